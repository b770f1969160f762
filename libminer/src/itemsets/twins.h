// Twins are items that are in just the same records, as most items of very wide records are. A
// closed or maximal set has all of them or none, so the search takes one to stand for the rest.
#pragma once

#include <cstdint>
#include <span>

#include "itemsets/selected_records.h"
#include "itemsets/workspace.h"

namespace miner::itemsets {

/// Links the twins in `database`, if the records are wide enough for that to pay. `slots` has the
/// slot of each label. Sets `is_later` for each label that an earlier one stands for.
void link_twins(const SelectedRecords& records, std::span<const Slot> slots, Database& database,
                Buffer<std::uint8_t>& is_later);

}  // namespace miner::itemsets
