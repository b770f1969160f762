#include "input/sorted_rows.h"

#include <algorithm>
#include <utility>

namespace miner::app {

void SortedRows::add(const Unit& row) {
  Item group = 0;
  if (!options_.group.empty()) {
    const auto* key = reinterpret_cast<const char*>(&row.key);
    group = groups_.intern(
        options_.key.empty() ? row.group : label_.assign(key, sizeof(Item)).append(row.group));
  }
  rows_.push_back({row.time, row.key, group, items_.size(), row.items.size()});
  for (const Item item : row.items) items_.push_back(item);
}

void SortedRows::sort() {
  const auto earlier = [](const Row& left, const Row& right) { return left.time < right.time; };
  if (!std::is_sorted(rows_.begin(), rows_.end(), earlier)) {
    std::stable_sort(rows_.begin(), rows_.end(), earlier);
  }
  if (!options_.group.empty() && options_.gap == 0) bring_groups_together();
}

void SortedRows::bring_groups_together() {
  struct Group {
    std::size_t rows = 0;
    std::size_t anchor = 0;  ///< The row whose place the group takes.
    std::size_t next = 0;    ///< Where its next row goes.
  };
  std::vector<Group> groups(groups_.item_limit());
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    Group& group = groups[rows_[index].group];
    if (group.rows++ == 0 || !options_.time.empty()) group.anchor = index;
  }
  for (std::size_t index = 0, placed = 0; index < rows_.size(); ++index) {
    Group& group = groups[rows_[index].group];
    if (group.anchor == index) group.next = std::exchange(placed, placed + group.rows);
  }
  std::vector<Row> together(rows_.size());
  for (const Row& row : rows_) together[groups[row.group].next++] = row;
  rows_ = std::move(together);
}

Unit SortedRows::operator[](std::size_t index) const {
  const Row& row = rows_[index];
  Unit unit{row.time, row.key, {}, std::span(items_).subspan(row.first_item, row.items)};
  if (!options_.group.empty()) {
    unit.group = groups_.text(row.group).substr(options_.key.empty() ? 0 : sizeof(Item));
  }
  return unit;
}

}  // namespace miner::app
