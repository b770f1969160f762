#pragma once

#include <miner/query.h>

#include <cstddef>
#include <limits>
#include <vector>

#include "kernels/target.h"

namespace miner {

inline constexpr std::size_t kAnyLength = std::numeric_limits<std::size_t>::max();

/// The least count, at least 1, that passes both thresholds of `query` in a window of `size`.
Count min_count_for(const Query& query, Count size);

/// A valid query with its defaults resolved, for a window of one size. `query` must outlive it.
struct Plan {
  /// Throws if `query` is not valid.
  Plan(const Query& query, Count size);

  /// Whether item `a` sorts before `b`.
  [[nodiscard]] bool before(Item a, Item b) const {
    return query.order ? query.order(a, b) : a < b;
  }

  [[nodiscard]] bool admits_length(std::size_t length) const {
    return min_length <= length && length <= max_length;
  }

  /// Throws unless an answer may have this many patterns, with this many items in all.
  void check_answer_size(Count patterns, Count items) const;

  const Query& query;
  Count size;
  Count min_count;
  std::size_t min_length;     ///< At least 1.
  std::size_t max_length;     ///< kAnyLength if unset.
  std::vector<Item> with;     ///< Distinct, ascending by value.
  std::vector<Item> without;  ///< Likewise.
  kernels::Target target;
  unsigned threads;  ///< At least 1.
};

}  // namespace miner
