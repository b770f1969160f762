// Keeps the itemsets of a sliding window current: all, closed or maximal, from one prefix tree of
// the frequent sets and their border.
//
// A record that enters or leaves visits the tracked sets that it holds, and changes their counts.
// Two tracked sets that differ in their last item alone share a cell, which stands for their union.
// It names the union's node or, on the border, a number of records that must still enter with the
// union before it can be frequent. Only when that runs out is it counted, on the bit-sequences.
//
// Invariant: every set with a count of `admit_` or more is tracked, and so is every subset of a
// tracked set. So one of k items comes with 2^k others, and none has more than kMaxLength.
// Cost: for each record, its tracked subsets and their border. Memory also grows with the square of
// the number of frequent items.
#include "trackers/itemsets/tree_tracker.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <utility>

#include "trackers/itemsets/records.h"
#include "trackers/itemsets/triangles.h"

namespace miner {
namespace {

using NodeId = std::uint32_t;
using LinkId = std::uint32_t;
using Occurrence = TrackedRecords::Occurrence;

// A node's id with kTracked, or a distance from the threshold, where 0 is "unknown".
using Cell = Triangles::Cell;
constexpr Cell kTracked = Cell{1} << 31;

constexpr NodeId kRoot = 0;
constexpr LinkId kNoLink = 0;
constexpr std::size_t kMaxLength = 31;
constexpr std::int32_t kNoMargin = std::numeric_limits<std::int32_t>::max();

// Pairs visited between two looks at the meter.
constexpr std::size_t kPairsPerStride = 4096;

// What a visit reads.
struct Node {
  Triangles::Handle triangle = 0;  // Over its children's seats.
  std::uint32_t count = 0;
  std::uint32_t seat = 0;  // Among its parent's children.

  // Above 0: at most its count less that of any tracked superset. Only a record that leaves can
  // narrow that gap, and only by one. Below 0: it is not closed, because all its records hold the
  // item in slot ~guard. Only a record that enters without that item can change this.
  std::int32_t guard = kNoMargin;
};

// What changing the tree reads.
struct Joint {
  Triangles::Seating seating;
  Slot slot = 0;               // Of its last item.
  LinkId subsets = kNoLink;    // The first of `length`; the i-th is to the set without item i.
  LinkId supersets = kNoLink;  // Not kept for Kind::all.
  std::uint8_t length = 0;     // 0 for the root and for a free node.
  bool frequent = false;
  bool selected = false;  // By the filters.
  bool touched = false;
  bool qualified = false;
};

// Joins a set to a subset with one item less, in that subset's list of supersets.
struct Link {
  NodeId subset;
  NodeId superset;
  LinkId next;
  LinkId previous;
};

// A tracked set that the visiting record holds. Siblings are listed together, by ascending slot.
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

class ItemsetTracker final : public Tracker {
 public:
  ItemsetTracker(const Plan& plan, Budget& budget, Meter& meter, bool threshold_may_fall)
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
    const Item* items = slide.items.data();
    for (const Slide::Record& record : slide.records) {
      if (leaving != 0) --leaving, leave();
      enter({items, record.length});
      items += record.length;
    }
    if (!touched_.empty()) judge_touched();
    publish(log);
    if (!dropping_.empty()) drop_rare();
  }

  [[nodiscard]] std::size_t occurrences() const override { return records_.occurrences(); }

 private:
  [[nodiscard]] NodeId subset(NodeId id, std::size_t without) const {
    return links_[joints_[id].subsets + without].subset;
  }

  [[nodiscard]] NodeId parent(NodeId id) const { return subset(id, joints_[id].length - 1); }

  // Of the union of two children of `family`.
  [[nodiscard]] Cell& cell(NodeId family, NodeId a, NodeId b) {
    const std::size_t index = Triangles::index(nodes_[a].seat, nodes_[b].seat);
    return triangles_.cells(nodes_[family].triangle)[index];
  }

  void touch(NodeId id) {
    if (!std::exchange(joints_[id].touched, true)) touched_.push_back(id);
  }

  void apply_threshold(Count min_count) {
    min_count_ = min_count;
    // Raising it only after a clear rise keeps a wavering threshold within reach.
    if (!threshold_may_fall_ || admit_ == 0 || min_count - min_count / 4 > admit_ + 1) {
      const Count admit = threshold_may_fall_ ? min_count - min_count / 8 : min_count;
      admit_ = static_cast<std::uint32_t>(std::min(admit, kMaxWindowSize + 1));
      // Else a set at the threshold would be made and dropped over and over.
      keep_ = admit_ - admit_ / 8;
    }
    for (NodeId id = kRoot + 1; id < nodes_.size(); ++id) {
      meter_.spend(1);
      const std::uint32_t count = nodes_[id].count;
      if (joints_[id].length == 0) continue;
      if (joints_[id].frequent != (count >= min_count_) || count < keep_) touch(id);
    }
  }

  void enter(std::span<const Item> items) {
    if (!plan_.without.empty()) {
      present_.clear();
      for (const Item item : items) {
        if (!is_absent(item)) present_.push_back(item);
      }
      items = present_;
    }
    // A record without the required items counts for no set that has them.
    const auto record = records_.push(holds_required(items) ? items : items.first(0));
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
    if (members_.size() < record.size()) grow_metered(members_, record.size(), meter_);
    std::size_t members = 0;
    for (const Occurrence& occurrence : record) {
      members_[members] = {records_[occurrence.slot].node, kRoot};
      members += members_[members].node != kRoot ? 1 : 0;
    }
    for (std::size_t length = 1; members != 0; ++length) {
      const std::size_t pairs = count_members<kEntering, kClosed>(members);
      if (pairs == 0) break;
      if (length == depth_limit_) {
        std::fill_n(starts_.data(), std::min(pairs, starts_.size()), 0);
        break;
      }
      if (pairs >= starts_.size()) make_room_for_pairs(members, pairs);
      members = visit_pairs<kEntering>(pairs);
      std::swap(members_, children_);
    }
  }

  // Also lists the elders and marks where their pairs start. Returns the number of pairs.
  template <bool kEntering, bool kClosed>
  std::size_t count_members(std::size_t members) {
    meter_.spend(members);
    if (elders_.size() <= members) {
      grow_metered(elders_, members + 1, meter_);
      grow_metered(seats_, members + 1, meter_);
    }
    Node* const nodes = nodes_.data();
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
      *elder = {triangles_.cells(nodes[family].triangle), id, node.seat,
                static_cast<std::uint32_t>(i + 1 - pairs)};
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
    if (children_.size() < pairs) grow_metered(children_, pairs, meter_);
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
        if constexpr (kEntering) {
          if (shared <= 1) [[unlikely]] {
            shared = examine(members_[sibling].family, elder->node, members_[sibling].node);
          } else {
            shared -= 1 - (shared >> 31);
          }
          *at = shared;
        }
        *child = {shared - kTracked, elder->node};
        child += shared >> 31;
      }
    }
    return child - children_.data();
  }

  // The cell of the union of siblings `a` and `b`, which the entering record may have made
  // frequent. A node is left for the visit to count the record in.
  [[gnu::noinline]] Cell examine(NodeId family, NodeId a, NodeId b) {
    const std::size_t length = joints_[family].length + 2;
    meter_.spend(2 * length);
    std::array<NodeId, kMaxLength + 1> subsets;
    subsets[length - 1] = a;
    subsets[length - 2] = b;
    std::uint32_t least = std::min(nodes_[a].count, nodes_[b].count);
    for (std::size_t i = 0; i + 2 < length && least >= admit_; ++i) {
      const Cell below = cell(subset(family, i), subset(a, i), subset(b, i));
      if (below < kTracked) return below;
      subsets[i] = below - kTracked;
      least = std::min(least, nodes_[subsets[i]].count);
    }
    if (least < admit_) return admit_ - least;

    std::array<Slot, kMaxLength + 1> slots;
    slots[0] = joints_[b].slot;
    for (NodeId id = a, i = 1; id != kRoot; id = parent(id)) slots[i++] = joints_[id].slot;
    const std::uint32_t count = records_.count({slots.data(), length});
    if (count < admit_) return admit_ - count;
    return add_node({subsets.data(), length}, slots[0], count) + kTracked;
  }

  // Its few records give the exact distance of each of its pairs, which saves counting them all.
  void admit_item(Slot slot) {
    const NodeId id = add_node(std::array{kRoot}, slot, records_[slot].count);
    records_.for_each_holder(slot, [&](std::span<const Occurrence> holder, std::size_t index) {
      if (index + 1 == records_.size()) return;
      for (const Occurrence& occurrence : holder) {
        const NodeId other = records_[occurrence.slot].node;
        if (other != kRoot) --cell(kRoot, id, other);
      }
    });
    records_[slot].node = id;
  }

  // `count` has the entering record in it.
  NodeId add_node(std::span<const NodeId> subsets, Slot slot, std::uint32_t count) {
    const std::size_t length = subsets.size();
    meter_.spend(16 + 4 * length);
    const NodeId id = allocate(length);
    const NodeId family = subsets.back();
    const std::uint32_t seat = triangles_.take_seat(
        nodes_[family].triangle, joints_[family].seating, family == kRoot ? admit_ : 0);
    nodes_[id] = {.count = count - 1, .seat = seat};
    Joint& joint = joints_[id];
    joint = {.slot = slot, .subsets = joint.subsets, .length = static_cast<std::uint8_t>(length)};
    touch(id);
    for (LinkId i = 0; i < length; ++i) {
      const LinkId link = joint.subsets + i;
      links_[link] = {subsets[i], id, kNoLink, kNoLink};
      if (kind_ == Kind::all || length == 1) continue;
      links_[link].next = std::exchange(joints_[subsets[i]].supersets, link);
      links_[links_[link].next].previous = link;
      Node& part = nodes_[subsets[i]];
      if (kind_ != Kind::closed || part.guard < 0) continue;
      part.guard = std::min(part.guard, static_cast<std::int32_t>(part.count - count));
      if (part.guard == 0) touch(subsets[i]);
    }
    joint.selected = plan_.admits_length(length);
    if (joint.selected && !plan_.with.empty()) {
      std::array<Item, kMaxLength> items;
      write_items(id, items.data());
      joint.selected = holds_required({items.data(), length});
    }
    return id;
  }

  // A free node keeps its links, so it is reused at the same length.
  NodeId allocate(std::size_t length) {
    if (free_[length] != kRoot) return std::exchange(free_[length], nodes_[free_[length]].seat);
    const std::size_t id = nodes_.size();
    if (links_.size() + length >= kTracked) throw Overrun();
    grow_metered(nodes_, id + 1, meter_);
    grow_metered(joints_, id + 1, meter_);
    joints_[id].subsets = static_cast<LinkId>(links_.size());
    grow_metered(links_, links_.size() + length, meter_);
    return static_cast<NodeId>(id);
  }

  void drop_rare() {
    std::sort(dropping_.begin(), dropping_.end(), [&](NodeId a, NodeId b) {
      return meter_.spend(1), joints_[a].length > joints_[b].length;
    });
    for (const NodeId id : dropping_) drop(id);
    dropping_.clear();
  }

  // Its supersets have gone.
  void drop(NodeId id) {
    Node& node = nodes_[id];
    Joint& joint = joints_[id];
    const NodeId family = parent(id);
    meter_.spend(16 + 4 * joint.length);
    if (family == kRoot) {
      records_.unpin(joint.slot);
    } else {
      cell(parent(family), family, subset(id, joint.length - 2)) = admit_ - node.count;
      for (LinkId i = 0; i < joint.length && kind_ != Kind::all; ++i) {
        const Link& link = links_[joint.subsets + i];
        links_[link.next].previous = link.previous;
        (link.previous == kNoLink ? joints_[link.subset].supersets : links_[link.previous].next) =
            link.next;
      }
    }
    triangles_.give_up_seat(nodes_[family].triangle, joints_[family].seating, node.seat);
    triangles_.release(node.triangle, joint.seating);
    node.seat = std::exchange(free_[joint.length], id);
    joint.length = 0;
  }

  void judge_touched() {
    for (std::size_t i = 0; i < touched_.size(); ++i) {
      const NodeId id = touched_[i];
      Node& node = nodes_[id];
      Joint& joint = joints_[id];
      meter_.spend(4);
      if (joint.frequent != (node.count >= min_count_)) {
        joint.frequent = !joint.frequent;
        if (kind_ == Kind::maximal && joint.length > 1) {
          for (std::size_t without = 0; without < joint.length; ++without) {
            touch(subset(id, without));
          }
        }
      }
      if (node.count < keep_) dropping_.push_back(id);
      node.guard = kNoMargin;
      if (joint.qualified == (joint.frequent && joint.selected && is_of_kind(id))) continue;
      joint.qualified = !joint.qualified;
      joint.qualified ? qualify(id, joint.length) : disqualify(id);
    }
    for (const NodeId id : touched_) joints_[id].touched = false;
    touched_.clear();
  }

  // Also sets the guard.
  bool is_of_kind(NodeId id) {
    Node& node = nodes_[id];
    const Count enough = kind_ == Kind::closed ? node.count : min_count_;
    std::uint32_t most = 0;
    for (LinkId at = joints_[id].supersets; at != kNoLink; at = links_[at].next) {
      meter_.spend(2);
      most = std::max(most, nodes_[links_[at].superset].count);
      if (most < enough) continue;
      if (kind_ == Kind::closed) node.guard = ~static_cast<std::int32_t>(added_slot(at));
      return false;
    }
    if (kind_ == Kind::closed) node.guard = static_cast<std::int32_t>(node.count - most);
    return true;
  }

  // Of the item that a link's superset has and its subset lacks.
  [[nodiscard]] Slot added_slot(LinkId link) const {
    NodeId id = links_[link].superset;
    const std::size_t index = link - joints_[id].subsets;
    while (joints_[id].length > index + 1) id = parent(id);
    return joints_[id].slot;
  }

  void write_items(NodeId id, Item* items) const {
    for (; id != kRoot; id = parent(id)) *items++ = records_.item(joints_[id].slot);
  }

  std::span<const Item> spell(std::span<const Id> ids, Buffer<Pattern>& out,
                              Buffer<Item>& room) override {
    std::size_t total = 0;
    for (const NodeId id : ids) total += joints_[id].length;
    if (room.size() < total) grow_metered(room, total, meter_);
    Item* next = room.data();
    for (const NodeId id : ids) {
      const std::span items(next, joints_[id].length);
      meter_.spend(4 * items.size());
      write_items(id, next);
      next += items.size();
      std::sort(items.begin(), items.end(), [&](Item a, Item b) { return plan_.before(a, b); });
      out.push_back({items, nodes_[id].count});
    }
    return {room.data(), total};
  }

  void write_counts(std::span<const Id> ids, std::uint32_t* out) const override {
    for (const NodeId id : ids) *out++ = nodes_[id].count;
  }

  const Kind kind_ = plan_.query.kind;
  const std::size_t depth_limit_ = depth_limit();
  const bool threshold_may_fall_;
  Count min_count_ = 0;
  std::uint32_t admit_ = 0;  // A set is tracked from this count on, which never falls.
  std::uint32_t keep_ = 0;   // And dropped below this.

  TrackedRecords records_{plan_.target, budget_, meter_};
  Buffer<Node> nodes_{1, Node{}, budget_};
  Buffer<Joint> joints_{1, Joint{}, budget_};
  Buffer<Link> links_{1, Link{}, budget_};
  Triangles triangles_{budget_, meter_};
  std::array<NodeId, kMaxLength + 1> free_{};  // By length; each names the next in its `seat`.

  // For a visit.
  Buffer<Item> present_{budget_};
  Buffer<std::uint8_t> lacks_{1, 0, budget_};  // After a 0, by slot: 0 if the record has the item.
  Buffer<Member> members_{budget_};
  Buffer<Member> children_{budget_};
  Buffer<std::uint32_t> seats_{budget_};  // Of `members_`.
  Buffer<Elder> elders_{budget_};
  Buffer<std::uint32_t> starts_{1, 0, budget_};  // By pair: 1 at each elder's first.

  Buffer<NodeId> touched_{budget_};  // May have entered or left the answer in this slide.
  Buffer<NodeId> dropping_{budget_};
};

}  // namespace

std::unique_ptr<Tracker> make_itemset_tracker(const Plan& plan, Budget& budget, Meter& meter,
                                              bool threshold_may_fall) {
  return std::make_unique<ItemsetTracker>(plan, budget, meter, threshold_may_fall);
}

}  // namespace miner
