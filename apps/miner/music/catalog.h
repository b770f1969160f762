#pragma once

#include <miner/types.h>

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "labels/labels.h"
#include "labels/marks.h"
#include "music/options.h"

namespace miner::app {

/// Songs by the item of their id's label. Ids and chord-sets are both labels in one table.
class Catalog {
 public:
  Catalog(const CatalogOptions& options, const std::string& encoding, Labels& labels);

  [[nodiscard]] bool has(Item id) const { return songs_.contains(id); }

  /// The song's distinct chord-sets, ascending; none for an unknown id.
  [[nodiscard]] std::span<const Item> melody(Item id) const;

  [[nodiscard]] const std::string& title(Item id) const { return songs_.at(id).title; }

  /// In the file's order.
  [[nodiscard]] const std::vector<std::string>& ids() const { return ids_; }

  void mark(Marks& marks) const;

 private:
  struct Song {
    std::string title;
    std::vector<Item> melody;
  };

  std::unordered_map<Item, Song> songs_;
  std::vector<std::string> ids_;
};

}  // namespace miner::app
