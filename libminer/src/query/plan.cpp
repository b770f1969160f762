#include "query/plan.h"

#include <miner/error.h>
#include <miner/info.h>

#include <algorithm>
#include <string>

#include "parallel/tasks.h"
#include "query/budget.h"

namespace miner {
namespace {

constexpr Count kItemsPerPattern = 100;

void require(bool holds, const char* message) {
  if (!holds) throw Error(ErrorCode::invalid_options, message);
}

std::vector<Item> distinct(std::vector<Item> items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return items;
}

kernels::Target target_of(const Query& query) {
  if (const auto target = kernels::find_target(query.simd)) return *target;
  std::string names;
  for (const std::string& name : simd_available()) names += (names.empty() ? "" : ", ") + name;
  throw Error(ErrorCode::invalid_options, "`simd` must be one that this CPU has: " + names);
}

}  // namespace

void validate(const Query& query) {
  require(query.min_support >= 0 && query.min_support <= 1,
          "`min_support` is a fraction above 0 and at most 1; for a count, use `min_count`");
  const bool has_threshold = query.min_count != 0 || query.min_support != 0;
  require(has_threshold || query.top != 0, "give `min_count`, `min_support` or `top`");
  require(query.kind == Kind::all || query.kind == Kind::closed || query.kind == Kind::maximal,
          "`kind` must be all, closed or maximal");
  require(has_threshold || query.kind != Kind::maximal,
          "what is maximal depends on a threshold; give `min_count` or `min_support`");
  require(query.max_length == 0 || query.min_length <= query.max_length,
          "`min_length` must not be above `max_length`");
  require(query.limits.timeout.count() >= 0, "`timeout` must not be negative");
  reporting_allocation_failure([&] {
    const std::vector<Item> without = distinct(query.without);
    for (const Item item : query.with) {
      require(!std::binary_search(without.begin(), without.end(), item),
              "an item is in both `with` and `without`; drop it from one");
    }
    target_of(query);
  });
}

Count min_count_for(const Query& query, Count size) {
  Count least = 1;
  if (query.min_support != 0 && size != 0) {
    // The product may round either way; the quotient is the definition.
    const auto total = static_cast<double>(size);
    least = std::max<Count>(static_cast<Count>(query.min_support * total), 2) - 1;
    while (static_cast<double>(least) / total < query.min_support) ++least;
  }
  return std::max(least, query.min_count);
}

Plan::Plan(const Query& asked, Count window_size)
    : query(asked),
      size(window_size),
      min_count((validate(asked), min_count_for(asked, window_size))),
      min_length(std::max<std::size_t>(asked.min_length, 1)),
      max_length(asked.max_length == 0 ? kAnyLength : asked.max_length),
      with(distinct(asked.with)),
      without(distinct(asked.without)),
      target(target_of(asked)),
      threads(usable_threads(asked.threads)) {}

void Plan::check_answer_size(Count patterns, Count items) const {
  const Count limit = query.limits.max_patterns;
  const bool too_long = items != 0 && (items - 1) / kItemsPerPattern >= limit;
  if (limit == 0 || (patterns <= limit && !too_long)) return;

  std::string message = patterns > limit ? "there are more than " + std::to_string(limit) +
                                               " patterns, the limit that `max_patterns` sets; "
                                         : "the patterns hold more than " +
                                               std::to_string(limit * kItemsPerPattern) +
                                               " items in all, 100 times `max_patterns`; ";
  if (query.min_support != 0 && query.min_count == 0) {
    message += "in this window of " + std::to_string(size) +
               ", `min_support` asks for a count of " + std::to_string(min_count) +
               ", so add a `min_count` or raise `min_support`";
  } else {
    message += "raise `min_count`";
  }
  message += query.kind == Kind::all ? ", set `kind` to closed or maximal" : "";
  throw Error(ErrorCode::too_many_patterns,
              message + ", use `top` or `max_length`, or raise `max_patterns` (0 lifts it)");
}

}  // namespace miner
