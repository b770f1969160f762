// Rank order: the higher count first, then the shorter pattern, then by the first item that
// differs.
#pragma once

#include <miner/patterns.h>
#include <miner/query.h>

#include <algorithm>
#include <span>

#include "query/budget.h"

namespace miner {

inline bool ranks_before(const Pattern& a, const Pattern& b, const ItemOrder& order) {
  if (a.count != b.count) return a.count > b.count;
  if (a.items.size() != b.items.size()) return a.items.size() < b.items.size();
  const auto [in_a, in_b] = std::mismatch(a.items.begin(), a.items.end(), b.items.begin());
  if (in_a == a.items.end()) return false;
  return order ? order(*in_a, *in_b) : *in_a < *in_b;
}

/// If it throws, `patterns` are as they were.
void sort_by_rank(std::span<Pattern> patterns, const ItemOrder& order, Budget& budget);

}  // namespace miner
