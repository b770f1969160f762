#include <miner/patterns.h>

#include <algorithm>
#include <utility>

#include "query/budget.h"
#include "query/rank.h"

namespace miner {

// No limit binds Patterns::rank(), so it sorts pieces whose keys take 20 MB at most.
static void sort_in_pieces(std::span<Pattern> patterns, const ItemOrder& order, Budget& budget) {
  constexpr std::size_t kMostInAPiece = 500'000;
  if (patterns.size() <= kMostInAPiece) return sort_by_rank(patterns, order, budget);
  const std::size_t half = patterns.size() / 2;
  std::nth_element(patterns.begin(), patterns.begin() + half, patterns.end(),
                   [&](const Pattern& a, const Pattern& b) { return ranks_before(a, b, order); });
  sort_in_pieces(patterns.first(half), order, budget);
  sort_in_pieces(patterns.subspan(half), order, budget);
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
    sort_in_pieces({list_.get(), size()}, order, budget);
  });
}

}  // namespace miner
