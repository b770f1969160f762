#include "replay/change_log.h"

#include <utility>

namespace miner::app {

Changes ChangeLog::follow(const Changes& changes, const ItemOrder& order) {
  const auto key = [](const Pattern& pattern) {
    return std::vector<Item>(pattern.items.begin(), pattern.items.end());
  };
  // In the query's first report all has entered, and the rest of what was printed has left.
  gone_.clear();
  if (std::exchange(resumed_, false)) gone_.swap(printed_);
  entered_.clear();
  for (const Pattern& pattern : changes.entered) {
    if (auto known = gone_.extract(key(pattern))) {
      printed_.insert(std::move(known));
    } else {
      printed_.emplace(key(pattern), pattern.count);
      entered_.push_back(pattern);
    }
  }
  for (const Pattern& pattern : changes.left) gone_.insert(printed_.extract(key(pattern)));
  if (gone_.empty()) return {changes.summary, entered_, {}};

  std::vector<Pattern> left;
  for (const auto& [items, count] : gone_) left.push_back({items, count});
  left_ = Patterns({}, std::move(left), nullptr);
  left_.rank(order);
  return {changes.summary, entered_, {left_.begin(), left_.end()}};
}

void ChangeLog::mark(Marks& marks) const {
  for (const auto& [items, count] : printed_) marks.add(items);
}

void ChangeLog::save(Encoder& encoder) const {
  encoder.number(printed_.size());
  for (const auto& [items, count] : printed_) {
    encoder.list(std::span(items));
    encoder.number(count);
  }
}

void ChangeLog::load(Decoder& decoder) {
  for (std::size_t left = decoder.length(); left > 0; --left) {
    std::vector<Item> items = decoder.items();
    const Count count = decoder.number(kMaxWindowSize);
    Decoder::require(!items.empty() && count != 0);
    printed_.emplace(std::move(items), count);
  }
  resumed_ = true;
}

}  // namespace miner::app
