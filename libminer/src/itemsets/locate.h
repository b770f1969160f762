#pragma once

#include <miner/types.h>

#include <span>

#include "window/snapshot.h"

namespace miner {

/// The bit-sequence of a non-empty itemset, laid out as Snapshot::bit_sequences does: the AND of
/// those of its items.
kernels::AlignedArray<Word> locate_itemset(const Snapshot& snapshot, std::span<const Item> pattern);

}  // namespace miner
