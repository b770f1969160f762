#pragma once

#include <miner/window.h>

#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "music/catalog.h"

namespace miner::app {

/// Names the songs behind a pattern: of those that hold it, the most asked for in the window.
class Examples {
 public:
  Examples(const Catalog& catalog, ItemOrder order) : catalog_(catalog), order_(std::move(order)) {}

  /// Starts a report on a window of song ids. It costs nothing until behind() is called.
  void look_at(const ItemsetWindow& songs) { unread_ = &songs; }

  std::vector<std::string> behind(std::span<const Item> pattern);

 private:
  void read(const ItemsetWindow& songs);

  const Catalog& catalog_;
  ItemOrder order_;
  const ItemsetWindow* unread_ = nullptr;

  /// The window's songs, the most asked for first, and for each chord-set the places in that list
  /// of those that hold it.
  std::vector<Item> ranked_;
  std::unordered_map<Item, std::vector<std::uint32_t>> holders_;
};

}  // namespace miner::app
