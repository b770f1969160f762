// The text's positions, ordered by the first `depth` symbols from each, so that the occurrences of
// any frequent pattern up to that length are one run of the order: its position list.
//
// Positions go into buckets by their first few codes. Each bucket is then sorted within the cache,
// a word of codes at a time, for as long as that leaves ever fewer positions in frequent groups.
// Each round costs a few nanoseconds a position, and the depth is bounded.
#pragma once

#include <cstddef>
#include <cstdint>

#include "query/budget.h"
#include "query/plan.h"
#include "repeats/source.h"
#include "repeats/text.h"
#include "repeats/wanted.h"

namespace miner::repeats {

struct SuffixOrder {
  /// The arrays of lengths have this many zeros past the last position, for the kernels.
  static constexpr std::size_t kPadding = 128;

  SuffixOrder(const Source& source, const Wanted& wanted, const Plan& plan, Budget& budget);

  std::size_t depth = 0;
  Buffer<Position> positions;

  /// How many symbols, up to `depth`, position i shares with the next.
  Buffer<std::uint8_t> shared;

  /// The same where the symbols before the two differ, and else 0. Not for Kind::all.
  Buffer<std::uint8_t> shared_after_change;

  /// How many it shares with the next `min_count` − 1.
  Buffer<std::uint8_t> frequent;

  /// The order from the first position that is no stop, cut between buckets, for sharing out.
  Buffer<Range> slices;

  /// Patterns of this length or more lie within one slice.
  std::size_t bucket_depth = 0;

  /// The runs of the frequent patterns that are `depth` long.
  Buffer<Range> deepest;
};

}  // namespace miner::repeats
