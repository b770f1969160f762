#include "output/leaders.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "failure.h"

// The memory taken here is beyond a query's limit, so it has to stay well below the answer's own.
namespace miner::app {

Patterns leading_patterns(const Patterns& found, std::size_t limit, const ItemOrder& order) {
  // Rank goes by count and length before it looks at any item.
  const auto key_of = [](const Pattern& pattern) {
    return ~pattern.count << 32 | pattern.items.size();
  };
  std::uint64_t last_key = ~std::uint64_t{0};
  std::vector<Pattern> chosen;
  const auto keep_best = [&] {
    Patterns ranked({}, std::move(chosen), nullptr);
    ranked.rank(order);
    chosen = {ranked.begin(), ranked.begin() + std::min(limit, ranked.size())};
  };
  for (const Pattern& pattern : found) {
    if (key_of(pattern) > last_key) continue;
    chosen.push_back(pattern);
    if (chosen.size() / 4 < limit) continue;
    keep_best();
    last_key = key_of(chosen.back());
  }
  keep_best();
  return {found.summary(), std::move(chosen), nullptr};
}

std::vector<std::uint32_t> leading_rules(const Rules& rules, std::size_t limit) {
  if (rules.size() > std::numeric_limits<std::uint32_t>::max()) {
    throw Failure(ExitStatus::limit, "over 2^32 rules are too many to rank; use --output csv");
  }
  // A float has more digits than any view shows, and the bits of positive ones sort as they do.
  const auto falling = [](double measure) -> std::uint64_t {
    return ~std::bit_cast<std::uint32_t>(static_cast<float>(measure));
  };
  std::vector<__uint128_t> keys(rules.size());
  for (std::uint32_t index = 0; index < keys.size(); ++index) {
    const Rule rule = rules[index];
    keys[index] = __uint128_t{falling(rule.lift) << 32 | falling(rule.confidence)} << 64 |
                  ~rule.count << 32 | index;
  }
  std::vector<std::uint32_t> leaders(std::min(limit, keys.size()));
  const auto end = keys.begin() + static_cast<std::ptrdiff_t>(leaders.size());
  std::nth_element(keys.begin(), end, keys.end());
  std::sort(keys.begin(), end);
  std::transform(keys.begin(), end, leaders.begin(),
                 [](const auto& key) { return static_cast<std::uint32_t>(key); });
  return leaders;
}

}  // namespace miner::app
