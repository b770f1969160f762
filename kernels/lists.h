// Kernels over lists of 32-bit numbers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/target.h"

namespace miner::kernels {

/// How many numbers the kernels may read or write past the end of a list.
inline constexpr std::size_t kListPadding = 16;

/// Rows laid end to end, as two lists: each value, and the index of the row that it came from.
struct Flattened {
  std::uint32_t* values;
  std::uint32_t* rows;
  std::size_t size;
  std::size_t capacity;  ///< Without the padding.
};

struct ListKernels {
  /// Row i lies at `cells + starts[i]`: its length, then values below 2^31. Appends the values
  /// below `bound` of the rows from `begin` up to `end`, and returns the first that it had no room
  /// for, or `end`.
  std::size_t (*flatten)(const std::uint32_t* cells, const std::uint32_t* starts, std::size_t begin,
                         std::size_t end, std::uint32_t bound, Flattened& out);

  /// Appends, of the cells that lie from `begin` up to `end` in its own arrays, those whose value
  /// has a mark other than 0. `cells.size` is at most `begin`.
  void (*sift)(const std::uint32_t* marks, std::size_t begin, std::size_t end, Flattened& cells);

  /// Moves the `values` whose key is `key` to the front, and returns how many there are. Writes the
  /// others, and their keys, apart. Both keep their order, and all four arrays need padding.
  std::size_t (*set_apart)(std::uint32_t key, const std::uint32_t* keys, std::uint32_t* values,
                           std::size_t size, std::uint32_t* other_keys,
                           std::uint32_t* other_values);

  /// The first index from `begin` on that holds `value`, or `end`. Reads nothing past `end`.
  std::size_t (*find)(std::uint32_t value, const std::uint32_t* values, std::size_t begin,
                      std::size_t end);
};

const ListKernels& list_kernels(Target target);

}  // namespace miner::kernels
