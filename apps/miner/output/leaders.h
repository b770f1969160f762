// The rows that a view for people shows first, found without sorting those that it leaves out.
#pragma once

#include <miner/patterns.h>
#include <miner/rules.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace miner::app {

/// The first `limit` of `found` in rank order, where `limit` is not 0. It views `found`'s items.
Patterns leading_patterns(const Patterns& found, std::size_t limit, const ItemOrder& order);

/// The indexes of at most `limit` rules: by lift, then confidence, then count.
std::vector<std::uint32_t> leading_rules(const Rules& rules, std::size_t limit);

}  // namespace miner::app
