// A rule is kept as a Pattern, so that it shares the sink's storage, limits and order. Its items
// are a header and then X and Y. The measures are worked out when it is read.
#pragma once

#include <miner/rules.h>

#include <cstddef>
#include <limits>

namespace miner::rules {

enum Header : std::size_t { kAntecedentCount, kConsequentCount, kAntecedentLength, kHeaderCells };

inline double ratio(Count a, Count b) { return static_cast<double>(a) / static_cast<double>(b); }

/// The products are exact, by kMaxWindowSize, so independent items have a lift of exactly 1.
inline double lift(Count both, Count antecedent, Count consequent, Count size) {
  return ratio(both * size, antecedent * consequent);
}

inline Rule unpack(const Pattern& packed, Count size) {
  const Count both = packed.count;
  const Count antecedent = packed.items[kAntecedentCount];
  const Count consequent = packed.items[kConsequentCount];
  const std::size_t length = packed.items[kAntecedentLength];
  const auto excess = static_cast<std::int64_t>(both * size - antecedent * consequent);
  return {.antecedents = packed.items.subspan(kHeaderCells, length),
          .consequents = packed.items.subspan(kHeaderCells + length),
          .count = both,
          .support = ratio(both, size),
          .confidence = ratio(both, antecedent),
          .lift = lift(both, antecedent, consequent, size),
          .leverage = static_cast<double>(excess) / static_cast<double>(size * size),
          .conviction = both == antecedent
                            ? std::numeric_limits<double>::infinity()
                            : ratio((size - consequent) * antecedent, (antecedent - both) * size)};
}

}  // namespace miner::rules
