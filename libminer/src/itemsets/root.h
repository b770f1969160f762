// The root of the search: the frequent items of the records that hold all of `with`.
#pragma once

#include <optional>

#include "itemsets/workspace.h"
#include "query/sink.h"
#include "window/snapshot.h"

namespace miner::itemsets {

/// Fills `database` and returns the root; or nothing if no itemset can be frequent.
std::optional<Node> make_root(const Snapshot& snapshot, Sink& sink, Database& database);

}  // namespace miner::itemsets
