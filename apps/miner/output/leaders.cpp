#include "output/leaders.h"

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>

namespace miner::app {

Patterns leading_patterns(const Patterns& found, std::size_t limit, const ItemOrder& order) {
  // Rank goes by count and length before it looks at any item.
  const auto key_of = [](const Pattern& pattern) {
    return ~pattern.count << 32 | pattern.items.size();
  };
  std::uint64_t last_key = ~std::uint64_t{0};
  if (limit < found.size()) {
    std::vector<std::uint64_t> keys(found.size());
    std::transform(found.begin(), found.end(), keys.begin(), key_of);
    std::nth_element(keys.begin(), keys.begin() + static_cast<std::ptrdiff_t>(limit), keys.end());
    last_key = keys[limit];
  }
  std::vector<Pattern> chosen;
  chosen.reserve(std::min(limit, found.size()));
  for (const Pattern& pattern : found) {
    if (key_of(pattern) <= last_key) chosen.push_back(pattern);
  }
  Patterns leaders(found.summary(), std::move(chosen), nullptr);
  leaders.rank(order);
  return leaders;
}

std::vector<std::size_t> leading_rules(const Rules& rules, std::size_t limit) {
  std::vector<std::tuple<double, double, Count, std::size_t>> keys(rules.size());
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const Rule rule = rules[index];
    keys[index] = {-rule.lift, -rule.confidence, ~rule.count, index};
  }
  std::vector<std::size_t> leaders(std::min(limit, keys.size()));
  const auto end = keys.begin() + static_cast<std::ptrdiff_t>(leaders.size());
  std::nth_element(keys.begin(), end, keys.end());
  std::sort(keys.begin(), end);
  std::transform(keys.begin(), end, leaders.begin(),
                 [](const auto& key) { return std::get<3>(key); });
  return leaders;
}

}  // namespace miner::app
