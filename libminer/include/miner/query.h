#pragma once

#include <miner/types.h>

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace miner {

enum class Kind {
  all,      ///< Every frequent pattern.
  closed,   ///< Frequent, and no larger pattern that holds it has the same count.
  maximal,  ///< Frequent, and no larger pattern that holds it is frequent.
};

/// What one query may cost. Past a limit it throws; it never returns part of an answer.
struct Limits {
  /// The most patterns in an answer, with at most 100 times as many items in all. 0 lifts both.
  /// Counting stores nothing, and is not bound by this.
  Count max_patterns = 10'000'000;

  /// The most bytes that the query holds beyond the window, its answer included. 0 lifts it.
  std::size_t max_memory = std::size_t{1} << 30;

  /// How long the query may run. 0 is no limit.
  std::chrono::nanoseconds timeout{0};

  /// Polled often, from any of the query's threads and from several at once. True ends the query.
  std::function<bool()> cancelled{};
};

/// Whether one item sorts before another: a strict total order, safe to call from several threads.
using ItemOrder = std::function<bool(Item, Item)>;

/// What to find. Give `min_count`, `min_support` or `top`; all that are given must hold.
struct Query {
  /// The least count of a frequent pattern.
  Count min_count = 0;

  /// The least double(count) / double(size) of a frequent pattern, in (0, 1].
  double min_support = 0;

  Kind kind = Kind::all;

  /// Keeps the first `top` patterns by rank (see Patterns::rank). Kind::maximal needs a threshold.
  Count top = 0;

  /// These three select among the patterns of `kind`. They never change what is closed or maximal.
  std::size_t min_length = 0;
  std::size_t max_length = 0;
  std::vector<Item> with{};

  /// Items treated as absent. A record stays a record; a symbol keeps its position and matches
  /// nothing.
  std::vector<Item> without{};

  Limits limits{};

  /// The most threads to use, within the caller's TBB arena. 0 is all of them.
  unsigned threads = 0;

  /// One of simd_available(). Empty picks the best.
  std::string simd{};

  /// The order of items within an itemset, and in every tie. Empty is ascending by value. If your
  /// items stand for labels, compare the labels, and no answer will depend on how you number them.
  ItemOrder order{};
};

/// Throws the ErrorCode::invalid_options error that any use of `query` would throw.
MINER_API void validate(const Query& query);

}  // namespace miner
