#pragma once

#include <miner/patterns.h>
#include <miner/rules.h>

#include "query/sink.h"
#include "rules/subset_counts.h"

namespace miner::rules {

/// Gives `sink` the packed rules of each of `itemsets` in turn; with `top`, only the first so many.
/// The arguments outlive the forks.
void derive(const RuleQuery& query, const Patterns& itemsets, const SubsetCounts& counts,
            Sink& sink);

}  // namespace miner::rules
