// The rows that a view for people shows first, found without sorting those that it leaves out.
#pragma once

#include <miner/patterns.h>
#include <miner/rules.h>

#include <cstddef>
#include <vector>

namespace miner::app {

/// In rank order, and beginning with the first `limit` of `found`. It views `found`'s items.
Patterns leading_patterns(const Patterns& found, std::size_t limit, const ItemOrder& order);

/// The indexes of at most `limit` rules: by lift, then confidence, then count.
std::vector<std::size_t> leading_rules(const Rules& rules, std::size_t limit);

}  // namespace miner::app
