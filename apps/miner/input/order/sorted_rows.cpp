#include "input/order/sorted_rows.h"

#include <algorithm>
#include <utility>

namespace miner::app {

inline void SortedRows::name_group(std::size_t row) {
  rows_[row].group = groups_.intern(unnamed_[row % kAhead]);
}

void SortedRows::add(const Unit& row) {
  if (!options_.group.empty()) {
    if (rows_.size() >= kAhead) name_group(rows_.size() - kAhead);
    std::string& label = unnamed_[rows_.size() % kAhead];
    label.assign(reinterpret_cast<const char*>(&row.key), options_.key.empty() ? 0 : sizeof(Item));
    groups_.prefetch(label += row.group);
  }
  rows_.push_back({row.time, row.key, 0, items_.size(), row.items.size()});
  for (const Item item : row.items) items_.push_back(item);
}

void SortedRows::sort() {
  for (std::size_t back = std::min(kAhead, rows_.size()); back > 0 && !options_.group.empty();
       --back) {
    name_group(rows_.size() - back);
  }
  if (!options_.group.empty() && options_.gap == 0) return bring_groups_together();
  std::stable_sort(rows_.begin(), rows_.end(),
                   [](const Row& left, const Row& right) { return left.time < right.time; });
}

void SortedRows::bring_groups_together() {
  // The time and index of the row whose place each group takes.
  std::vector<std::pair<Time, std::size_t>> anchors(groups_.item_limit(), {-kMaxTime, 0});
  std::vector<std::size_t> places(anchors.size());
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    const Row& row = rows_[index];
    const bool first = places[row.group]++ == 0;
    if (options_.time.empty() ? first : row.time >= anchors[row.group].first) {
      anchors[row.group] = {row.time, index};
    }
  }
  std::sort(anchors.begin(), anchors.end());
  std::size_t placed = 0;
  for (const auto& [time, index] : anchors) {
    const std::size_t rows = std::exchange(places[rows_[index].group], placed);
    placed += rows;
  }
  order_.resize(rows_.size());
  for (std::size_t index = 0; index < rows_.size(); ++index)
    order_[places[rows_[index].group]++] = index;
}

Unit SortedRows::operator[](std::size_t index) const {
  if (index + kAhead < order_.size()) {
    __builtin_prefetch(&rows_[order_[index + kAhead]]);
    __builtin_prefetch(items_.data() + rows_[order_[index + kAhead / 2]].first_item);
  }
  const Row& row = rows_[order_.empty() ? index : order_[index]];
  Unit unit{row.time, row.key, {}, std::span(items_).subspan(row.first_item, row.items)};
  if (!options_.group.empty()) {
    unit.group = groups_.text(row.group).substr(options_.key.empty() ? 0 : sizeof(Item));
  }
  return unit;
}

}  // namespace miner::app
