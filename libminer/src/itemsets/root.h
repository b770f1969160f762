// The root of the search: the frequent items of the records that hold all of `with`.
#pragma once

#include <optional>

#include "itemsets/workspace.h"
#include "window/snapshot.h"

namespace miner::itemsets {

/// Fills `database` and returns the root; or nothing if no itemset can be frequent. Each further
/// `attempt` guesses a lower threshold for `top`. Items are put in Query::order only if `ordered`.
std::optional<Node> make_root(const Snapshot& snapshot, const Plan& plan, unsigned attempt, bool ordered, Budget& budget, Database& database);

}  // namespace miner::itemsets
