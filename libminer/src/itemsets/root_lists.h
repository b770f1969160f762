#pragma once

#include <span>

#include "itemsets/selected_records.h"
#include "itemsets/workspace.h"

namespace miner::itemsets {

/// Gives `root` the form of lists, and `database` its rows. `slots` has the slot of each column.
void list_root_rows(const SelectedRecords& records, std::span<const Slot> slots, unsigned threads,
                    Database& database, Node& root);

}  // namespace miner::itemsets
