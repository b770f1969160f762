#pragma once

#include "query/sink.h"
#include "window/snapshot.h"

namespace miner {

/// Gives `sink` every itemset of `snapshot` that its plan asks for. `snapshot` outlives the forks.
void search_itemsets(const Snapshot& snapshot, Sink& sink);

}  // namespace miner
