// Small makers of records and windows.
#pragma once

#include <miner/miner.h>

#include <numeric>
#include <vector>

namespace miner {

using Records = std::vector<std::vector<Item>>;

inline ItemsetWindow window_of(const Records& records, Count size = 0) {
  ItemsetWindow window({.size = size});
  for (const std::vector<Item>& record : records) window.push(record);
  return window;
}

inline std::vector<Item> first_items(Item count) {
  std::vector<Item> items(count);
  std::iota(items.begin(), items.end(), 0);
  return items;
}

}  // namespace miner
