#pragma once

#include <miner/types.h>

#include <cstddef>
#include <cstdint>

#include "query/budget.h"
#include "query/plan.h"
#include "window/snapshot.h"

namespace miner::repeats {

/// A frequent symbol's rank in Query::order, from 1. The search sees codes alone, which is why its
/// order of output owes nothing to the ring's slots or to how the caller numbers symbols.
using Code = std::uint32_t;

/// What no repeat may hold or cross: a boundary, or a symbol that is rare or in `without`.
inline constexpr Code kStop = 0;

/// The symbols that occur at least `min_count` times and are not in `without`.
struct Alphabet {
  Alphabet(const Snapshot& snapshot, const Plan& plan, Count min_count, Budget& budget);

  [[nodiscard]] std::size_t size() const { return slots.size(); }

  Buffer<Slot> slots;  ///< By code − 1.
  Buffer<Item> items;  ///< By code.
  Buffer<Code> codes;  ///< By slot.
  Buffer<Code> with;   ///< Of those in `with` that have one.
};

}  // namespace miner::repeats
