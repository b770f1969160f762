// What the two layouts of bit columns have in common.
#pragma once

#include <cstdint>

namespace miner::kernels {

/// A column's position and count in one number, so that a descending sort puts the higher count
/// first, and the lower position among equals.
using Key = std::int64_t;

constexpr Key make_key(std::uint32_t position, std::uint64_t count) {
  return static_cast<Key>(count << 32 | ~position);
}
constexpr std::uint32_t position_of(Key key) { return ~static_cast<std::uint32_t>(key); }
constexpr std::uint32_t count_of(Key key) { return static_cast<std::uint32_t>(key >> 32); }

/// Sorts columns by their count within a selection of rows. Each list needs room for all of them,
/// and is filled in order of position.
struct Tally {
  std::uint32_t min_count;
  std::uint32_t whole;  ///< The count of the selection itself.

  std::uint32_t* perfect;  ///< Positions of the columns that are in every selected row.
  Key* frequent;           ///< The others that reach `min_count`.
  std::uint32_t perfect_size = 0;
  std::uint32_t frequent_size = 0;

  /// Free of branches, which the counts would defeat.
  void add(std::uint32_t position, std::uint64_t count) {
    perfect[perfect_size] = position;
    frequent[frequent_size] = make_key(position, count);
    perfect_size += count == whole ? 1 : 0;
    frequent_size += (count >= min_count ? 1 : 0) & (count != whole ? 1 : 0);
  }
};

/// The result of a greedy look-ahead: how many columns were taken, and their joint count.
struct Grown {
  std::uint32_t size;
  std::uint32_t count;
};

}  // namespace miner::kernels
