// Keeps the itemsets of a sliding window current: all, closed or maximal, from one prefix tree of
// the frequent sets and their border.
//
// A record that enters or leaves visits the tracked sets that it holds, and changes their counts.
// The cell of two siblings names their union's node or, on the border, a number of records that
// must still enter with the union before it can be frequent. Only when that runs out is it counted.
//
// Invariant: every set with a count of `admit_` or more is tracked.
// Cost: for each record, its tracked subsets and their border.
#include "trackers/itemsets/tree_tracker.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "trackers/itemsets/records.h"
#include "trackers/itemsets/set_tree.h"
#include "trackers/itemsets/tree_walk.h"

namespace miner {
namespace {

using NodeId = SetTree::NodeId;
using Cell = SetTree::Cell;
using Node = SetTree::Node;
using Joint = SetTree::Joint;
using Occurrence = TrackedRecords::Occurrence;

constexpr Cell kTracked = SetTree::kTracked;
constexpr NodeId kRoot = SetTree::kRoot;
constexpr std::size_t kMaxLength = SetTree::kMaxLength;

class TreeTracker final : public Tracker {
 public:
  TreeTracker(const Plan& plan, Budget& budget, Meter& meter, bool threshold_may_fall)
      : Tracker(plan, budget, meter), threshold_may_fall_(threshold_may_fall) {}

  [[nodiscard]] bool can_follow(const Slide& slide) const override {
    return slide.min_count >= admit_;
  }

  void slide(const Slide& slide, bool log) override {
    if (slide.min_count != min_count_) apply_threshold(slide.min_count);
    const std::size_t entering = slide.records.size();
    records_.reserve(records_.size() + entering - std::min(entering, slide.leaving));

    // Taking turns keeps the counts near those at either end, so that few sets come and go.
    std::size_t leaving = slide.leaving;
    for (; leaving > entering; --leaving) leave();
    slide.for_each_record([&](std::span<const Item> items) {
      if (leaving != 0) --leaving, leave();
      enter(items);
    });
    if (!touched_.empty()) judge_touched();
    publish(log);
    if (!dropping_.empty()) drop_rare();
  }

  [[nodiscard]] std::size_t occurrences() const override { return records_.occurrences(); }

 private:
  friend TreeWalk<TreeTracker>;

  void touch(NodeId id) {
    if (!std::exchange(tree_.joint(id).touched, true)) touched_.push_back(id);
  }

  template <class Members>
  void recounted(const Members& members) {
    for (std::size_t i = 0; notes_counts() && i < members.size(); ++i) recount(members[i].node);
  }

  void apply_threshold(Count min_count) {
    min_count_ = min_count;
    // Raising it only after a clear rise keeps a wavering threshold within reach.
    if (!threshold_may_fall_ || admit_ == 0 || min_count - min_count / 4 > admit_ + 1) {
      const Count admit = threshold_may_fall_ ? min_count - min_count / 8 : min_count;
      admit_ = static_cast<std::uint32_t>(std::min(admit, kMaxWindowSize + 1));
      // Else a set at the threshold would be made and dropped over and over.
      keep_ = admit_ - admit_ / 8;
      tree_.set_threshold(admit_);
    }
    walk_.set_thresholds(min_count_, keep_);
    for (NodeId id = kRoot + 1; id < tree_.size(); ++id) {
      meter_.spend(1);
      const std::uint32_t count = tree_[id].count;
      if (tree_.joint(id).length == 0) continue;
      if (tree_.joint(id).frequent != (count >= min_count_) || count < keep_) touch(id);
    }
  }

  void enter(std::span<const Item> items) {
    tree_.tidy();
    const auto record = records_.push(counted(items));
    for (const Occurrence& occurrence : record) {
      const TrackedRecords::Entry& entry = records_[occurrence.slot];
      if (entry.node == kRoot && entry.count >= admit_) admit_item(occurrence.slot);
    }
    walk_.enter(record);
  }

  void leave() {
    walk_.leave(records_.oldest());
    records_.pop();
  }

  // The cell of the union of siblings `a` and `b`, which the entering record may have made
  // frequent. A node is left for the visit to count the record in.
  [[gnu::noinline]] Cell examine(NodeId family, NodeId a, NodeId b) {
    const std::size_t length = tree_.joint(family).length + 2;
    meter_.spend(2 * length);
    std::array<NodeId, kMaxLength + 1> subsets;
    subsets[length - 1] = a;
    subsets[length - 2] = b;
    std::uint32_t least = std::min(tree_[a].count, tree_[b].count);
    for (std::size_t i = 0; i + 2 < length && least >= admit_; ++i) {
      const Cell below =
          tree_.cell(tree_.subset(family, i), tree_.subset(a, i), tree_.subset(b, i));
      if (below < kTracked) return below;
      subsets[i] = below - kTracked;
      least = std::min(least, tree_[subsets[i]].count);
    }
    if (least < admit_) return admit_ - least;

    std::array<Slot, kMaxLength + 1> slots;
    const Slot added = slots[0] = tree_.joint(b).slot;
    tree_.write_slots(a, slots.data() + 1);
    const std::uint32_t count = records_.count({slots.data(), length});
    if (count < admit_) return admit_ - count;
    return add_node({subsets.data(), length}, added, count) + kTracked;
  }

  // Its few records give the exact distance of each of its pairs, which saves counting them all.
  void admit_item(Slot slot) {
    const NodeId id = add_node(std::array{kRoot}, slot, records_[slot].count);
    const auto count_pairs = [&](std::uint32_t number) {
      if (number == records_.newest_number()) return;
      for (const Occurrence& occurrence : records_.record(number)) {
        const NodeId other = records_[occurrence.slot].node;
        if (other != kRoot) tree_.count_late(id, other);
      }
    };
    if (depth_limit_ > 1) records_.index(slot, count_pairs);
    records_[slot].node = id;
  }

  // `count` has the entering record in it.
  NodeId add_node(std::span<const NodeId> subsets, Slot slot, std::uint32_t count) {
    const std::size_t length = subsets.size();
    const NodeId id = tree_.add(subsets, slot, count - 1);
    touch(id);
    for (std::size_t i = 0; i < length && length > 1 && kind_ == Kind::closed; ++i) {
      Node& part = tree_[subsets[i]];
      if (part.guard < 0) continue;
      part.guard = std::min(part.guard, static_cast<std::int32_t>(part.count - count));
      if (part.guard == 0) touch(subsets[i]);
    }
    bool selected = plan_.admits_length(length);
    if (selected && !plan_.with.empty()) {
      std::array<Item, kMaxLength> items;
      write_items(id, {items.data(), length});
      selected = holds_required({items.data(), length});
    }
    tree_.joint(id).selected = selected;
    return id;
  }

  void drop_rare() {
    std::sort(dropping_.begin(), dropping_.end(), [&](NodeId a, NodeId b) {
      return meter_.spend(1), tree_.joint(a).length > tree_.joint(b).length;
    });
    for (const NodeId id : dropping_) {
      if (tree_.joint(id).length == 1) records_.unpin(tree_.joint(id).slot);
      tree_.drop(id, admit_ - tree_[id].count);
    }
    dropping_.clear();
  }

  void judge_touched() {
    for (std::size_t i = 0; i < touched_.size(); ++i) {
      const NodeId id = touched_[i];
      Node& node = tree_[id];
      Joint& joint = tree_.joint(id);
      meter_.spend(4);
      if (joint.frequent != (node.count >= min_count_)) {
        joint.frequent = !joint.frequent;
        if (kind_ == Kind::maximal && joint.length > 1) {
          for (std::size_t without = 0; without < joint.length; ++without) {
            touch(tree_.subset(id, without));
          }
        }
      }
      if (node.count < keep_) dropping_.push_back(id);
      node.guard = SetTree::kNoMargin;
      if (joint.qualified == (joint.frequent && joint.selected && is_of_kind(id))) continue;
      joint.qualified = !joint.qualified;
      joint.qualified ? qualify(id, joint.length) : disqualify(id);
    }
    for (const NodeId id : touched_) tree_.joint(id).touched = false;
    touched_.clear();
  }

  // Also sets the guard.
  bool is_of_kind(NodeId id) {
    if (kind_ == Kind::all) return true;
    if (kind_ == Kind::maximal) return tree_.rival(id, min_count_).count < min_count_;
    Node& node = tree_[id];
    const SetTree::Rival rival = tree_.rival(id, node.count);
    const bool closed = rival.count < node.count;
    node.guard = static_cast<std::int32_t>(closed ? node.count - rival.count
                                                  : ~tree_.added_slot(rival.link));
    return closed;
  }

  void write_items(NodeId id, std::span<Item> items) const {
    tree_.write_slots(id, items.data());
    records_.name_in_order(items);
  }

  std::span<const Item> spell(std::span<const Id> ids, Buffer<Pattern>& out,
                              Buffer<Item>& room) override {
    return spell_sets(
        ids, out, room, [&](NodeId id) { return tree_.joint(id).length; },
        [&](NodeId id, std::span<Item> items) {
          write_items(id, items);
          return tree_[id].count;
        });
  }

  void write_counts(std::span<const Id> ids, std::uint32_t* out) const override {
    for (const NodeId id : ids) *out++ = tree_[id].count;
  }

  const Kind kind_ = plan_.query.kind;
  const std::size_t depth_limit_ = depth_limit();
  const bool threshold_may_fall_;
  Count min_count_ = 0;
  std::uint32_t admit_ = 0;  // A set is tracked from this count on, which never falls.
  std::uint32_t keep_ = 0;   // And dropped below this.

  TrackedRecords records_{plan_, budget_, meter_};
  SetTree tree_{records_, plan_.query, budget_, meter_};
  TreeWalk<TreeTracker> walk_{*this,        tree_,   records_, kind_ == Kind::closed,
                              depth_limit_, budget_, meter_};

  Buffer<NodeId> touched_{budget_};  // May have entered or left the answer in this slide.
  Buffer<NodeId> dropping_{budget_};
};

}  // namespace

std::unique_ptr<Tracker> make_tree_tracker(const Plan& plan, Budget& budget, Meter& meter,
                                           bool threshold_may_fall) {
  return std::make_unique<TreeTracker>(plan, budget, meter, threshold_may_fall);
}

}  // namespace miner
