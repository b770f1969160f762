// The root of the search: the frequent items of the records that hold all of `with`.
#pragma once

#include <optional>

#include "itemsets/workspace.h"
#include "window/snapshot.h"

namespace miner::itemsets {

/// Fills `database` and returns the root, in `arena`; or nothing if no itemset can reach
/// `min_count`. Items are put in Query::order only if `ordered`.
std::optional<Node> make_root(const Snapshot& snapshot, const Plan& plan, std::uint32_t min_count,
                              bool ordered, Budget& budget, Arena& arena, Database& database);

}  // namespace miner::itemsets
