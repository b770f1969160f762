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
    : summary_(summary), storage_(std::move(storage)) {
  summary_.patterns = patterns.size();
  const auto owner = std::make_shared<std::vector<Pattern>>(std::move(patterns));
  list_ = {owner, owner->data()};
}

void Patterns::rank(const ItemOrder& order) {
  const Limits unlimited{.max_memory = 0};
  Budget budget(unlimited);
  reporting_allocation_failure([&] {
    if (list_.use_count() > 1) *this = Patterns(summary_, {begin(), end()}, storage_);
    sort_by_rank({list_.get(), size()}, order, budget);
  });
}

}  // namespace miner
