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

// Pairs visited between two looks at the meter.
constexpr std::size_t kPairsPerStride = 4096;

// Pairs whose cells are asked of memory together, before any is read (standing suite, many items).
constexpr std::size_t kPairsPerFetch = 64;

// Up to here, counting each item's rank beats a sort, whose branches cannot be predicted.
constexpr std::size_t kMaxRankedWidth = 32;

// A tracked set that the visiting record holds. Siblings are listed together, in the items' order.
struct Member {
  NodeId node;
  NodeId family;
};

// A member with later siblings. Its pairs with them are numbered in a row.
struct Elder {
  Cell* cells;  // Its family's.
  NodeId node;
  std::uint32_t seat;
  std::uint32_t to_sibling;  // From a pair's number to the sibling's index, modulo 2^32.
};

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
  void touch(NodeId id) {
    if (!std::exchange(tree_.joint(id).touched, true)) touched_.push_back(id);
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
    if (kind_ != Kind::closed) return visit<true, false>(record);
    if (lacks_.size() <= records_.slots()) lacks_.resize(records_.slots() + 1, 1);
    for (const Occurrence& occurrence : record) lacks_[occurrence.slot + 1] = 0;
    visit<true, true>(record);
    for (const Occurrence& occurrence : record) lacks_[occurrence.slot + 1] = 1;
  }

  void leave() {
    kind_ == Kind::closed ? visit<false, true>(records_.oldest())
                          : visit<false, false>(records_.oldest());
    records_.pop();
  }

  // Counts the record in the tracked sets that it holds, a length at a time, so that each comes
  // after its subsets. A length takes two flat loops, however its sets fall into families:
  // mispredicted branches would otherwise take most of the time.
  template <bool kEntering, bool kClosed>
  void visit(std::span<const Occurrence> record) {
    std::size_t members = list_items(record);
    for (std::size_t length = 1; members != 0; ++length) {
      const std::size_t pairs = count_members<kEntering, kClosed>(members);
      for (std::size_t i = 0; notes_counts() && i < members; ++i) recount(members_[i].node);
      if (pairs == 0) break;
      if (length == depth_limit_) {
        std::fill_n(starts_.data(), std::min(pairs, starts_.size()), 0);
        break;
      }
      if (pairs >= starts_.size()) make_room_for_pairs(members, pairs);
      if (children_.size() < pairs) grow_metered(children_, pairs, meter_);
      members =
          tree_.crowded() ? visit_sparse_pairs<kEntering>(pairs) : visit_pairs<kEntering>(pairs);
      std::swap(members_, children_);
    }
  }

  // Lists the record's tracked items as `members_`, by descending id. Those admitted last are
  // mostly the rarest, and with them first in each set, families are small.
  std::size_t list_items(std::span<const Occurrence> record) {
    if (item_nodes_.size() < record.size()) grow_metered(item_nodes_, record.size(), meter_);
    if (members_.size() < record.size()) grow_metered(members_, record.size(), meter_);
    NodeId* next = item_nodes_.data();
    for (const Occurrence& occurrence : record) {
      *next = records_[occurrence.slot].node;
      next += *next != kRoot ? 1 : 0;
    }
    const std::span ids(item_nodes_.data(), next);
    if (ids.size() > kMaxRankedWidth) {
      std::sort(ids.begin(), ids.end(), [&](NodeId a, NodeId b) { return meter_.spend(1), a > b; });
      for (std::size_t i = 0; i < ids.size(); ++i) members_[i] = {ids[i], kRoot};
      return ids.size();
    }
    for (const NodeId id : ids) {
      std::uint32_t rank = 0;
      for (const NodeId other : ids) rank += other > id ? 1 : 0;
      members_[rank] = {id, kRoot};
    }
    return ids.size();
  }

  // Also lists the elders and marks where their pairs start. Returns the number of pairs.
  template <bool kEntering, bool kClosed>
  std::size_t count_members(std::size_t members) {
    meter_.spend(members);
    if (elders_.size() <= members) {
      grow_metered(elders_, members + 1, meter_);
      grow_metered(seats_, members + 1, meter_);
    }
    Node* const nodes = &tree_[kRoot];
    const Member* const listed = members_.data();
    const std::uint8_t* const lacks = lacks_.data();
    std::uint32_t* const seats = seats_.data();
    std::uint32_t* const starts = starts_.data();
    const std::size_t last_start = starts_.size() - 1;
    const Count min_count = min_count_;
    const std::uint32_t keep = keep_;

    Elder* elder = elders_.data();
    std::size_t pairs = 0;
    std::size_t siblings = 0;
    NodeId last_family = kTracked;
    for (std::size_t i = members; i-- > 0;) {
      const auto [id, family] = listed[i];
      Node& node = nodes[id];
      bool due = false;
      if constexpr (kEntering) {
        due = ++node.count == min_count;
        if constexpr (kClosed) due |= lacks[-node.guard & (node.guard >> 31)] != 0;
      } else {
        due = (node.count == min_count) | (node.count == keep);
        --node.count;
        if constexpr (kClosed) due |= (node.guard -= node.guard > 0 ? 1 : 0) == 0;
      }
      if (due) [[unlikely]] {
        touch(id);
      }
      seats[i] = node.seat;
      siblings = (siblings + 1) & -std::size_t{family == last_family};
      last_family = family;
      *elder = {tree_.triangle(family), id, node.seat, static_cast<std::uint32_t>(i + 1 - pairs)};
      starts[std::min(pairs, last_start)] = 1;
      elder += siblings != 0 ? 1 : 0;
      pairs += siblings;
    }
    starts[std::min(pairs, last_start)] = 0;
    return pairs;
  }

  // Makes the marks that count_members() had no room for.
  void make_room_for_pairs(std::size_t members, std::size_t pairs) {
    grow_metered(starts_, pairs + 1, meter_);
    for (std::size_t i = members, start = 0, siblings = 0; i-- > 1; start += siblings) {
      siblings = members_[i - 1].family == members_[i].family ? siblings + 1 : 0;
      starts_[start] = start < pairs ? 1 : 0;
    }
  }

  // Lists the tracked unions of sibling members as `children_`, and returns their number.
  template <bool kEntering>
  std::size_t visit_pairs(std::size_t pairs) {
    const std::uint32_t* const seats = seats_.data();
    std::uint32_t* const starts = starts_.data();
    Member* child = children_.data();
    const Elder* elder = elders_.data();
    starts[0] = 0;
    for (std::size_t pair = 0; pair < pairs;) {
      const std::size_t end = std::min(pairs, pair + kPairsPerStride);
      meter_.spend(end - pair);
      for (; pair < end; ++pair) {
        elder += std::exchange(starts[pair], 0);
        const std::uint32_t sibling = elder->to_sibling + pair;
        Cell* const at = elder->cells + Triangles::index(elder->seat, seats[sibling]);
        Cell shared = *at;
        if constexpr (kEntering) *at = shared = advance(shared, elder->node, sibling);
        *child = {shared - kTracked, elder->node};
        child += shared >> 31;
      }
    }
    return child - children_.data();
  }

  // The same, where some members may have no seat.
  template <bool kEntering>
  std::size_t visit_sparse_pairs(std::size_t pairs) {
    struct Fetched {
      Cell* at;  // Null if it is in the pair table.
      NodeId elder;
      std::uint32_t sibling;
    };
    std::array<Fetched, kPairsPerFetch> fetched;
    Member* child = children_.data();
    const Elder* elder = elders_.data();
    starts_[0] = 0;
    for (std::size_t pair = 0; pair < pairs;) {
      const std::span batch(fetched.data(), std::min(pairs - pair, kPairsPerFetch));
      meter_.spend(2 * batch.size());
      for (Fetched& next : batch) {
        elder += std::exchange(starts_[pair], 0);
        const std::uint32_t sibling = elder->to_sibling + pair++;
        next = {nullptr, elder->node, sibling};
        if (SetTree::both_seated(elder->seat, seats_[sibling])) {
          next.at = elder->cells + Triangles::index(elder->seat, seats_[sibling]);
          __builtin_prefetch(next.at);
        } else {
          tree_.prefetch_sparse(members_[sibling].family, elder->node, members_[sibling].node);
        }
      }
      for (const Fetched& next : batch) {
        const auto [b, family] = members_[next.sibling];
        const auto advanced = [&](Cell cell) { return advance(cell, next.elder, next.sibling); };
        Cell shared = 0;
        if (next.at != nullptr) {
          shared = kEntering ? * next.at = advanced(*next.at) : *next.at;
        } else {
          shared = kEntering ? tree_.enter_sparse(family, next.elder, b, advanced)
                             : tree_.leave_sparse(family, next.elder, b);
        }
        *child = {shared - kTracked, next.elder};
        child += shared >> 31;
      }
    }
    return child - children_.data();
  }

  // What a cell becomes when a record enters with its union.
  [[gnu::always_inline]] Cell advance(Cell cell, NodeId elder, std::uint32_t sibling) {
    if (cell <= 1) [[unlikely]] {
      return examine(members_[sibling].family, elder, members_[sibling].node);
    }
    return cell - 1 + (cell >> 31);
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

  // For a visit.
  Buffer<std::uint8_t> lacks_{1, 0, budget_};  // After a 0, by slot: 0 if the record has the item.
  Buffer<NodeId> item_nodes_{budget_};
  Buffer<Member> members_{budget_};
  Buffer<Member> children_{budget_};
  Buffer<std::uint32_t> seats_{budget_};  // Of `members_`.
  Buffer<Elder> elders_{budget_};
  Buffer<std::uint32_t> starts_{1, 0, budget_};  // By pair: 1 at each elder's first.

  Buffer<NodeId> touched_{budget_};  // May have entered or left the answer in this slide.
  Buffer<NodeId> dropping_{budget_};
};

}  // namespace

std::unique_ptr<Tracker> make_tree_tracker(const Plan& plan, Budget& budget, Meter& meter,
                                           bool threshold_may_fall) {
  return std::make_unique<TreeTracker>(plan, budget, meter, threshold_may_fall);
}

}  // namespace miner
