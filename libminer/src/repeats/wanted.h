#pragma once

#include <miner/query.h>

#include <cstddef>

namespace miner::repeats {

/// The patterns that a search has yet to report. Each method reports those up to some length, and
/// raises `min_length` past it for the next.
struct Wanted {
  [[nodiscard]] bool done() const { return min_length > max_length; }

  /// The longest patterns whose counts matter: whether one is closed or maximal takes one more.
  [[nodiscard]] bool needs_counts_beyond(std::size_t length) const {
    return kind == Kind::all ? length < max_length : length <= max_length;
  }

  /// The first length that the counts of all patterns up to `length` do not settle.
  [[nodiscard]] std::size_t unsettled_by(std::size_t length) const {
    return kind == Kind::all ? length + 1 : length;
  }

  Kind kind = Kind::all;
  Count min_count = 1;
  std::size_t min_length = 1;
  std::size_t max_length = 0;
};

}  // namespace miner::repeats
