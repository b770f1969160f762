#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include "checkpoint/codec.h"
#include "labels/labels.h"
#include "labels/marks.h"
#include "replay/lane.h"
#include "replay/options.h"

namespace miner::app {

/// The lanes by their keys. Without --key there is one, whose key is 0. None ever moves.
class Lanes {
 public:
  Lanes(const ReplayOptions& options, const Labels& labels) : options_(options), labels_(labels) {}

  /// Null if there is none.
  Lane* find(Item key) {
    if (last_ != nullptr && last_->key == key) return last_;
    const auto found = lanes_.find(key);
    return found == lanes_.end() ? nullptr : last_ = &found->second;
  }

  Lane& add(Item key);
  void erase(Item key);
  void clear();
  [[nodiscard]] std::size_t size() const { return lanes_.size(); }

  /// By their keys' labels.
  void sort(std::vector<Lane*>& lanes) const;
  [[nodiscard]] std::vector<Lane*> in_order();

  void mark(Marks& marks) const;

  /// Call it after labels were given back.
  void forget_items();

  /// The reports are saved apart, because the last ones come after the windows are saved.
  void save_windows(Encoder& encoder);
  void save_reports(Encoder& encoder);
  void load_windows(Decoder& decoder);
  void load_reports(Decoder& decoder);

 private:
  const ReplayOptions& options_;
  const Labels& labels_;
  std::unordered_map<Item, Lane> lanes_;
  Lane* last_ = nullptr;
};

}  // namespace miner::app
