#include <miner/error.h>
#include <miner/rules.h>
#include <miner/window.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "api/window_state.h"
#include "query/run.h"
#include "rules/derive.h"
#include "rules/packed_rule.h"

namespace miner {

struct Rules::State {
  Patterns packed;
};

namespace {

// With `top`, how many itemsets are tried first, and by what factor that grows until they have
// enough rules.
constexpr Count kFirstItemsets = 256;
constexpr Count kGrowth = 8;

// Passes the limit only once as many itemsets as it allows have proved too few.
Count next_to_try(Count tried, Count limit) {
  const Count more = std::max(kFirstItemsets, tried * kGrowth);
  return tried < limit ? std::min(more, limit) : more;
}

Count size_of(const Patterns& rules) { return rules.size(); }
Count size_of(const Summary& summary) { return summary.patterns; }

[[noreturn]] void throw_too_many_rules(Count limit) {
  throw Error(ErrorCode::too_many_patterns,
              (limit == 0 ? "there are more than 2^63 rules, too many to count"
                          : "the rules pass the limit that `max_patterns` sets, of " +
                                std::to_string(limit) + " with 100 times as many items") +
                  "; raise `min_confidence`, `min_count` or `min_support`, or use `top` or "
                  "`max_length`");
}

[[noreturn]] void throw_too_few_rules(ErrorCode code, Count itemsets) {
  throw Error(
      code,
      "the " + std::to_string(itemsets) +
          " most frequent itemsets have fewer rules than `top` asks for, and more would pass " +
          (code == ErrorCode::out_of_memory ? "`max_memory`" : "`max_patterns`") +
          "; lower `min_confidence` or `min_lift`, or give `min_count` or `max_length`");
}

// Mines the itemsets, then has `finish`, which is Run::collect or Run::count, take their rules.
template <class Answer>
Answer ask(const Window::State& state, const RuleQuery& query, Count max_patterns,
           Answer (Run::*finish)(Count, const Job&)) {
  validate(query);
  Budget budget(query.itemsets.limits);
  const Snapshot snapshot = state.snapshot();
  const Count top = query.itemsets.top;

  Query for_itemsets = query.itemsets;
  for_itemsets.limits.max_patterns = max_patterns;
  for_itemsets.min_length = std::max<std::size_t>(for_itemsets.min_length, 2);
  const Query for_rules{.min_count = Plan(query.itemsets, snapshot.size).min_count,
                        .limits = {.max_patterns = max_patterns},
                        .threads = query.itemsets.threads};
  const Plan rule_plan(for_rules, snapshot.size);
  const auto take_rules = [&](const Job& derive) {
    try {
      return (Run(rule_plan, budget).*finish)(snapshot.position, derive);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::too_many_patterns) throw_too_many_rules(max_patterns);
      throw;
    }
  };
  if (for_itemsets.max_length == 1) return take_rules([](Sink&) {});

  for (for_itemsets.top = 0;; budget.refund(budget.used())) {
    const Count tried = for_itemsets.top;
    if (top != 0) for_itemsets.top = next_to_try(tried, max_patterns);
    const Plan plan(for_itemsets, snapshot.size);
    Patterns itemsets;
    try {
      itemsets = state.mine(snapshot, plan, budget);
    } catch (const Error& error) {
      const bool too_large =
          error.code() == ErrorCode::too_many_patterns || error.code() == ErrorCode::out_of_memory;
      if (tried != 0 && too_large) throw_too_few_rules(error.code(), tried);
      throw;
    }
    const rules::SubsetCounts counts(snapshot, itemsets, plan, budget);
    Answer answer = take_rules([&](Sink& sink) { rules::derive(query, itemsets, counts, sink); });
    if (top == 0 || size_of(answer) == top || itemsets.size() < for_itemsets.top) return answer;
  }
}

}  // namespace

void validate(const RuleQuery& query) {
  validate(query.itemsets);
  if (std::isnan(query.min_confidence) || query.min_confidence < 0 || query.min_confidence > 1) {
    throw Error(ErrorCode::invalid_options, "`min_confidence` is a fraction from 0 to 1");
  }
  if (!std::isfinite(query.min_lift) || query.min_lift < 0) {
    throw Error(ErrorCode::invalid_options, "`min_lift` must be a number of 0 or more");
  }
}

Rules ItemsetWindow::rules(const RuleQuery& query) const {
  return reporting_allocation_failure([&] {
    Patterns packed = ask(state(), query, query.itemsets.limits.max_patterns, &Run::collect);
    return Rules(std::make_shared<const Rules::State>(Rules::State{std::move(packed)}));
  });
}

Summary ItemsetWindow::count_rules(const RuleQuery& query) const {
  return reporting_allocation_failure([&] { return ask(state(), query, 0, &Run::count); });
}

Rules::Rules(std::shared_ptr<const State> state) : state_(std::move(state)) {}

std::size_t Rules::size() const noexcept { return state_->packed.size(); }

Rule Rules::operator[](std::size_t index) const {
  return rules::unpack(state_->packed[index], state_->packed.summary().size);
}

Summary Rules::summary() const noexcept { return state_->packed.summary(); }

}  // namespace miner
