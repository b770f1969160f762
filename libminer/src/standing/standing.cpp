// A push knows nothing of standing queries. A read catches up, with a tracker or by mining anew,
// and the ledger turns either's answer into what entered and left.
#include <miner/standing.h>
#include <miner/window.h>

#include <algorithm>
#include <chrono>
#include <type_traits>
#include <utility>

#include "api/window_state.h"
#include "query/rank.h"
#include "standing/follower.h"
#include "standing/ledger.h"

namespace miner {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kPatternsPerCheck = 16'384;

double nanoseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
}

// Takes over what a search leaves charged, and refunds it when the read ends.
class Loan {
 public:
  explicit Loan(Budget& budget) : budget_(budget) {}
  Loan(const Loan&) = delete;
  ~Loan() { budget_.refund(bytes_); }

  template <class Search>
  auto cover(Search search) {
    const std::size_t before = budget_.used();
    try {
      auto found = search();
      bytes_ += budget_.used() - before;
      return found;
    } catch (...) {
      bytes_ += budget_.used() - before;
      throw;
    }
  }

 private:
  Budget& budget_;
  std::size_t bytes_ = 0;
};

// Makes an answer that owns its items. `viewed` holds them now, and long repeats share it.
Patterns own(const Summary& summary, std::span<const Pattern> patterns, Count total_items,
             std::span<const Item> viewed, Budget& budget) {
  const bool share = total_items > viewed.size();
  const std::size_t cells = share ? viewed.size() : total_items;
  budget.charge(cells * sizeof(Item) + patterns.size() * sizeof(Pattern));
  auto storage = std::make_shared<std::vector<Item>>();
  storage->reserve(cells);
  if (share) storage->assign(viewed.begin(), viewed.end());
  std::vector<Pattern> owned;
  owned.reserve(patterns.size());
  for (const auto& [items, count] : patterns) {
    if (owned.size() % kPatternsPerCheck == 0) budget.check();
    const std::size_t offset = share ? items.data() - viewed.data() : storage->size();
    if (!share) storage->insert(storage->end(), items.begin(), items.end());
    owned.push_back({{storage->data() + offset, items.size()}, count});
  }
  return {summary, std::move(owned), std::move(storage)};
}

}  // namespace

class StandingQuery::State {
 public:
  State(std::shared_ptr<const Window::State> window, Query query, Strategy strategy)
      : window_(std::move(window)),
        query_(std::move(query)),
        follower_(*window_, plan_, strategy, budget_) {}

  Patterns patterns() {
    return read(
        [&](Tracker& tracker) {
          Listing listing = list(tracker);
          if (query_.top == 0) sort_by_rank(listing.patterns, query_.order, budget_);
          return Loan(budget_).cover([&] {
            return own(follower_.summary(), listing.patterns, listing.items, listing.viewed,
                       budget_);
          });
        },
        [&] {
          Loan loan(budget_);
          const Clock::time_point start = Clock::now();
          Patterns found = remine(loan, &Window::State::mine);
          if (query_.top == 0 && !found.empty()) {
            // Patterns::rank() would know nothing of the limits.
            sort_by_rank({const_cast<Pattern*>(&found[0]), found.size()}, query_.order, budget_);
          }
          follower_.mined(found.summary(), nanoseconds_since(start));
          return found;
        });
  }

  Summary count() {
    return read(
        [&](Tracker& tracker) {
          Summary summary = follower_.summary();
          if (query_.top != 0) summary.patterns = list(tracker).patterns.size();
          return summary;
        },
        [&] {
          Loan loan(budget_);
          const Clock::time_point start = Clock::now();
          const Summary summary = remine(loan, &Window::State::count);
          follower_.mined(summary, nanoseconds_since(start));
          return summary;
        });
  }

  Changes changes() {
    const Summary summary = read(
        [&](Tracker& tracker) {
          if (!follower_.logging()) return report_listed(tracker);
          if (tracker.changed()) {
            check_size(tracker.patterns(), tracker.pattern_items());
            ledger_.report_difference(tracker.entered(), tracker.left());
            follower_.start_log();
          }
          return follower_.summary();
        },
        [&] {
          Loan loan(budget_);
          const Clock::time_point start = Clock::now();
          const Patterns found = remine(loan, &Window::State::mine);
          follower_.stop_log();
          ledger_.report_answer({found.begin(), found.end()});
          follower_.mined(found.summary(), nanoseconds_since(start));
          return found.summary();
        });
    return {summary, ledger_.entered(), ledger_.left()};
  }

  [[nodiscard]] std::vector<Item> items() const { return ledger_.items(); }

 private:
  // A tracker's answer after `top`, and then in rank order.
  struct Listing {
    Buffer<Pattern> patterns;
    std::span<const Item> viewed;
    Count items = 0;
  };

  // Answers from the tracker if it can, and by mining if not. A tracker only saves time, so it
  // gives way when memory is short, and is never the cause of an error.
  template <class Tracked, class Mined>
  std::invoke_result_t<Mined> read(Tracked tracked, Mined mined) {
    budget_.restart_clock();
    ledger_.close_report();
    budget_.check();
    bool sliding = true;
    try {
      Tracker* const tracker = follower_.catch_up();
      sliding = false;
      if (tracker == nullptr) return mined();
      auto answer = tracked(*tracker);
      follower_.answered();
      return answer;
    } catch (const Overrun&) {
      follower_.abandon();
    } catch (const Error& error) {
      const bool short_of_memory = error.code() == ErrorCode::out_of_memory;
      const bool abandoned = (sliding || short_of_memory) && follower_.abandon();
      if (!abandoned || !short_of_memory) throw;
    } catch (...) {
      follower_.abandon();
      throw;
    }
    return mined();
  }

  template <class Answer>
  Answer remine(Loan& loan,
                Answer (Window::State::*search)(const Snapshot&, const Plan&, Budget&) const) {
    const Snapshot snapshot = window_->snapshot();
    const Plan plan(query_, snapshot.size);
    return loan.cover([&] { return (*window_.*search)(snapshot, plan, budget_); });
  }

  Summary report_listed(Tracker& tracker) {
    const Listing listing = list(tracker);
    ledger_.report_answer(listing.patterns);
    if (query_.top == 0) follower_.start_log();
    Summary summary = follower_.summary();
    summary.patterns = listing.patterns.size();
    return summary;
  }

  Listing list(Tracker& tracker) {
    Listing listing{Buffer<Pattern>(budget_), {}, tracker.pattern_items()};
    Buffer<Pattern>& patterns = listing.patterns;
    if (query_.top == 0) check_size(tracker.patterns(), listing.items);
    patterns.reserve(tracker.patterns());
    listing.viewed = tracker.list(patterns);
    if (query_.top == 0) return listing;

    const auto last = patterns.begin() + std::min<Count>(query_.top, patterns.size());
    std::size_t comparisons = 0;
    std::partial_sort(patterns.begin(), last, patterns.end(), [&](const auto& a, const auto& b) {
      if (++comparisons % kPatternsPerCheck == 0) budget_.check();
      return ranks_before(a, b, query_.order);
    });
    patterns.erase(last, patterns.end());
    listing.items = 0;
    for (const Pattern& pattern : patterns) listing.items += pattern.items.size();
    check_size(patterns.size(), listing.items);
    return listing;
  }

  void check_size(Count patterns, Count items) {
    plan_.size = follower_.summary().size;
    plan_.min_count = follower_.summary().min_count;
    plan_.check_answer_size(patterns, items);
  }

  std::shared_ptr<const Window::State> window_;
  Query query_;
  Plan plan_{query_, 0};
  Budget budget_{query_.limits};
  Ledger ledger_{query_.order, budget_};
  Follower follower_;
};

StandingQuery::StandingQuery(std::unique_ptr<State> state) : state_(std::move(state)) {}
StandingQuery::StandingQuery(StandingQuery&&) noexcept = default;
StandingQuery& StandingQuery::operator=(StandingQuery&&) noexcept = default;
StandingQuery::~StandingQuery() = default;

Patterns StandingQuery::patterns() {
  return reporting_allocation_failure([&] { return state_->patterns(); });
}

Summary StandingQuery::count() {
  return reporting_allocation_failure([&] { return state_->count(); });
}

Changes StandingQuery::changes() {
  return reporting_allocation_failure([&] { return state_->changes(); });
}

std::vector<Item> StandingQuery::items() const {
  return reporting_allocation_failure([&] { return state_->items(); });
}

StandingQuery Window::watch(Query query, Strategy strategy) const {
  return reporting_allocation_failure([&] {
    return StandingQuery(
        std::make_unique<StandingQuery::State>(state_, std::move(query), strategy));
  });
}

}  // namespace miner
