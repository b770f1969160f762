#include "query/rank.h"

#include <utility>

namespace miner {

void sort_by_rank(std::span<Pattern> patterns, const ItemOrder& order, Budget& budget) {
  budget.check();
  std::sort(patterns.begin(), patterns.end(),
            [&](const Pattern& a, const Pattern& b) { return ranks_before(a, b, order); });
}

Patterns::Patterns(Summary summary, std::vector<Pattern> patterns,
                   std::shared_ptr<const void> storage)
    : summary_(summary), patterns_(std::move(patterns)), storage_(std::move(storage)) {
  summary_.patterns = patterns_.size();
}

void Patterns::rank(const ItemOrder& order) {
  const Limits unlimited{.max_memory = 0};
  Budget budget(unlimited);
  reporting_allocation_failure([&] { sort_by_rank(patterns_, order, budget); });
}

}  // namespace miner
