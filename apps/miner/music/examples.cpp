#include "music/examples.h"

#include <algorithm>

namespace miner::app {

std::vector<std::string> Examples::behind(std::span<const Item> pattern) {
  constexpr std::size_t kExamples = 3;
  if (unread_ != nullptr) read(*std::exchange(unread_, nullptr));
  std::vector<const std::vector<std::uint32_t>*> lists;
  for (const Item item : pattern) lists.push_back(&holders_[item]);
  std::sort(lists.begin(), lists.end(),
            [](const auto* left, const auto* right) { return left->size() < right->size(); });
  std::vector<std::string> titles;
  for (const std::uint32_t place : *lists.front()) {
    const auto holds = [&](const auto* list) {
      return std::binary_search(list->begin(), list->end(), place);
    };
    if (!std::all_of(lists.begin() + 1, lists.end(), holds)) continue;
    titles.push_back(catalog_.title(ranked_[place]));
    if (titles.size() == kExamples) break;
  }
  return titles;
}

void Examples::read(const ItemsetWindow& songs) {
  Patterns asked = songs.mine({.min_count = 1, .max_length = 1, .threads = 1});
  asked.rank(order_);
  ranked_.clear();
  for (auto& [item, places] : holders_) places.clear();
  for (const Pattern& song : asked) {
    for (const Item item : catalog_.melody(song.items[0])) holders_[item].push_back(ranked_.size());
    ranked_.push_back(song.items[0]);
  }
}

}  // namespace miner::app
