#pragma once

#include <miner/types.h>

#include <span>

#include "window/snapshot.h"

namespace miner {

/// The bits, laid out as Snapshot::bit_sequences does, of the positions behind the count of a
/// non-empty repeat.
kernels::AlignedArray<Word> locate_repeat(const Snapshot& snapshot, std::span<const Item> pattern);

}  // namespace miner
