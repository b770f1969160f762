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
// Cost: for each record, its tracked subsets and their border.
#include "itemsets/tracker.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <utility>

#include "itemsets/tracker_records.h"

namespace miner {
namespace {

using NodeId = std::uint32_t;
using LinkId = std::uint32_t;
using Occurrence = TrackedRecords::Occurrence;

// A node's id with kTracked, or a distance from the threshold, where 0 is "unknown".
using Cell = std::uint32_t;
constexpr Cell kTracked = Cell{1} << 31;

constexpr NodeId kRoot = 0;
constexpr LinkId kNoLink = 0;
constexpr std::size_t kMaxLength = 31;
constexpr std::uint32_t kNoSeat = ~std::uint32_t{0};
constexpr std::int32_t kNoMargin = std::numeric_limits<std::int32_t>::max();

// What a visit reads.
struct Node {
  Cell* cells = nullptr;  // A triangle over its children's seats.
  std::uint32_t count = 0;
  std::uint32_t seat = 0;  // Among its parent's children.

  // For closed sets: at most its count less that of any tracked superset. Only a record that
  // leaves can narrow that gap, and only by one.
  std::int32_t margin = kNoMargin;

  LinkId subsets = kNoLink;  // The first of `length`; the i-th is to the set without item i.
  std::uint8_t length = 0;   // 0 for the root and for a free node.
  bool frequent = false;
  bool selected = false;  // By the filters.
  bool touched = false;
  bool in_answer = false;
};

// What changing the tree reads.
struct Joint {
  std::uint32_t triangle = 0;  // 0 while it has never had a child.
  std::uint32_t seats = 0;
  std::uint32_t free_seat = kNoSeat;  // Each names the next in its cell on the diagonal.
  Slot slot = 0;                      // Of its last item.
  LinkId supersets = kNoLink;         // Not kept for Kind::all.
};

// Joins a set to a subset with one item less, in that subset's list of supersets.
struct Link {
  NodeId subset;
  NodeId superset;
  LinkId next;
  LinkId previous;
};

// A child that the visiting record holds.
struct Member {
  NodeId node;
  std::uint32_t seat;
};

std::size_t cell_index(std::size_t a, std::size_t b) {
  const std::size_t high = std::max(a, b);
  return high * (high + 1) / 2 + std::min(a, b);
}

class ItemsetTracker final : public Tracker {
 public:
  ItemsetTracker(const Plan& plan, Budget& budget, Meter& meter, bool threshold_may_fall)
      : Tracker(plan, budget, meter), threshold_may_fall_(threshold_may_fall) {
    triangles_.emplace_back(budget);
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
    if (!touched_.empty()) judge_touched(log);
  }

  [[nodiscard]] bool can_reach(Count min_count) const override { return min_count >= admit_; }

  std::span<const Item> list(Buffer<Pattern>& out) override {
    grow_metered(listed_items_, pattern_items(), meter_);
    Item* items = listed_items_.data();
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      meter_.spend(1);
      if (nodes_[id].in_answer) out.push_back(spell(id, items));
    }
    return {listed_items_.data(), items};
  }

  [[nodiscard]] std::size_t occurrences() const override { return records_.occurrences(); }

 private:
  [[nodiscard]] NodeId subset(NodeId id, std::size_t without) const {
    return links_[nodes_[id].subsets + without].subset;
  }

  [[nodiscard]] NodeId parent(NodeId id) const { return subset(id, nodes_[id].length - 1); }

  // Of the union of two children of `family`.
  [[nodiscard]] Cell& cell(NodeId family, NodeId a, NodeId b) const {
    return nodes_[family].cells[cell_index(nodes_[a].seat, nodes_[b].seat)];
  }

  void touch(NodeId id) {
    if (!std::exchange(nodes_[id].touched, true)) touched_.push_back(id);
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
      const Node& node = nodes_[id];
      if (node.length == 0) continue;
      if (node.frequent != (node.count >= min_count_) || node.count < keep_) touch(id);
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
    visit_record<true>(record);
  }

  void leave() {
    visit_record<false>(records_.oldest());
    records_.pop();
  }

  template <bool kEntering>
  void visit_record(std::span<const Occurrence> record) {
    const std::size_t room = record.size() * (kMaxLength + 1);
    if (members_.size() < room) grow_metered(members_, room, meter_);
    Member* end = members_.data();
    for (const Occurrence& occurrence : record) {
      const NodeId id = records_[occurrence.slot].node;
      *end = {id, nodes_[id].seat};
      end += id != kRoot ? 1 : 0;
    }
    visit<kEntering>(kRoot, members_.data(), end);
  }

  // Counts the record in these children of `family`, and below them. Going from last to first
  // reaches every set after all its subsets. It recurses once for each item of a tracked set.
  template <bool kEntering>
  void visit(NodeId family, const Member* begin, Member* end) {
    Cell* const cells = nodes_[family].cells;
    const bool at_limit = nodes_[family].length + std::size_t{1} >= depth_limit_;
    for (const Member* member = end; member-- != begin;) {
      const auto [id, seat] = *member;
      meter_.spend(end - member + 1);
      count<kEntering>(id);
      if (at_limit) continue;
      Member* children_end = end;
      for (const Member* later = member + 1; later != end; ++later) {
        Cell& shared = cells[cell_index(seat, later->seat)];
        if constexpr (kEntering) {
          if (shared <= 1) [[unlikely]] {
            shared = examine(family, id, later->node);
          } else {
            shared -= shared < kTracked ? 1 : 0;
          }
        }
        children_end->node = shared - kTracked;
        children_end += shared >> 31;
      }
      if (children_end == end) continue;
      for (Member* child = end; child != children_end; ++child) {
        child->seat = nodes_[child->node].seat;
      }
      if (children_end == end + 1) {
        count<kEntering>(end->node);
      } else {
        visit<kEntering>(id, end, children_end);
      }
    }
  }

  template <bool kEntering>
  void count(NodeId id) {
    Node& node = nodes_[id];
    if constexpr (kEntering) {
      if ((++node.count == min_count_) | (node.margin <= 0)) touch(id);
    } else {
      const bool fell = node.count == min_count_ || node.count == keep_;
      --node.count;
      if (fell | (--node.margin <= 0)) touch(id);
    }
  }

  // The cell of the union of siblings `a` and `b`, which the entering record may have made
  // frequent. A node is left for the visit to count the record in.
  [[gnu::noinline]] Cell examine(NodeId family, NodeId a, NodeId b) {
    const std::size_t length = nodes_[family].length + 2;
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
    for (std::uint32_t seat = 0; seat < joints_[kRoot].seats; ++seat) {
      if (seat != nodes_[id].seat) nodes_[kRoot].cells[cell_index(seat, nodes_[id].seat)] = admit_;
    }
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
    const std::uint32_t seat = take_seat(subsets.back());
    Node& node = nodes_[id];
    node = {.cells = node.cells,
            .count = count - 1,
            .seat = seat,
            .subsets = node.subsets,
            .length = static_cast<std::uint8_t>(length)};
    joints_[id] = {.triangle = joints_[id].triangle, .slot = slot};
    touch(id);
    for (LinkId i = 0; i < length; ++i) {
      const LinkId link = node.subsets + i;
      links_[link] = {subsets[i], id, kNoLink, kNoLink};
      if (kind_ == Kind::all || length == 1) continue;
      links_[link].next = std::exchange(joints_[subsets[i]].supersets, link);
      links_[links_[link].next].previous = link;
      if (kind_ != Kind::closed) continue;
      Node& part = nodes_[subsets[i]];
      part.margin = std::min(part.margin, static_cast<std::int32_t>(part.count - count));
      if (part.margin <= 0) touch(subsets[i]);
    }
    node.selected = plan_.admits_length(length);
    if (node.selected && !plan_.with.empty()) {
      std::array<Item, kMaxLength> items;
      write_items(id, items.data());
      node.selected = holds_required({items.data(), length});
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
    nodes_[id].subsets = static_cast<LinkId>(links_.size());
    grow_metered(links_, links_.size() + length, meter_);
    return static_cast<NodeId>(id);
  }

  // The seat's cells are unknown.
  std::uint32_t take_seat(NodeId family) {
    Joint& joint = joints_[family];
    if (joint.triangle == 0) {
      joint.triangle = static_cast<std::uint32_t>(triangles_.size());
      triangles_.emplace_back(budget_).reserve(kernels::kLineBytes / sizeof(Cell));
    }
    Buffer<Cell>& triangle = triangles_[joint.triangle];
    std::uint32_t seat = joint.free_seat;
    if (seat == kNoSeat) {
      seat = joint.seats++;
      grow_metered(triangle, cell_index(joint.seats, 0), meter_);
      nodes_[family].cells = triangle.data();
    } else {
      joint.free_seat = triangle[cell_index(seat, seat)];
    }
    meter_.spend(joint.seats);
    for (std::uint32_t other = 0; other < joint.seats; ++other) {
      triangle[cell_index(seat, other)] = 0;
    }
    return seat;
  }

  // Its supersets have gone.
  void drop(NodeId id) {
    Node& node = nodes_[id];
    const NodeId family = parent(id);
    meter_.spend(16 + 4 * node.length);
    if (family == kRoot) {
      records_.unpin(joints_[id].slot);
    } else {
      cell(parent(family), family, subset(id, node.length - 2)) = admit_ - node.count;
      for (LinkId i = 0; i < node.length && kind_ != Kind::all; ++i) {
        const Link& link = links_[node.subsets + i];
        links_[link.next].previous = link.previous;
        (link.previous == kNoLink ? joints_[link.subset].supersets : links_[link.previous].next) =
            link.next;
      }
    }
    cell(family, id, id) = std::exchange(joints_[family].free_seat, node.seat);
    Buffer<Cell>& triangle = triangles_[joints_[id].triangle];
    if (triangle.capacity() * sizeof(Cell) > kernels::kLineBytes) triangle = Buffer<Cell>(budget_);
    node.seat = std::exchange(free_[node.length], id);
    node.length = 0;
  }

  void judge_touched(bool log) {
    std::size_t flipped_items = 0;
    for (std::size_t i = 0; i < touched_.size(); ++i) {
      const NodeId id = touched_[i];
      Node& node = nodes_[id];
      meter_.spend(4);
      if (node.frequent != (node.count >= min_count_)) {
        node.frequent = !node.frequent;
        if (kind_ == Kind::maximal && node.length > 1) {
          for (std::size_t without = 0; without < node.length; ++without) {
            touch(subset(id, without));
          }
        }
      }
      if (node.count < keep_) dropping_.push_back(id);
      node.margin = kNoMargin;
      if (node.in_answer == (node.frequent && node.selected && is_of_kind(id))) continue;
      node.in_answer = !node.in_answer;
      tally(node.in_answer, node.length);
      if (log) flipped_.push_back(id);
      flipped_items += log ? node.length : 0;
    }
    for (const NodeId id : touched_) nodes_[id].touched = false;
    touched_.clear();

    if (logged_items_.size() < flipped_items) grow_metered(logged_items_, flipped_items, meter_);
    Item* items = logged_items_.data();
    for (const NodeId id : flipped_) log_change(nodes_[id].in_answer, spell(id, items));
    flipped_.clear();

    std::sort(dropping_.begin(), dropping_.end(), [&](NodeId a, NodeId b) {
      return meter_.spend(1), nodes_[a].length > nodes_[b].length;
    });
    for (const NodeId id : dropping_) drop(id);
    dropping_.clear();
  }

  // Also sets the margin.
  bool is_of_kind(NodeId id) {
    Node& node = nodes_[id];
    const Count enough = kind_ == Kind::closed ? node.count : min_count_;
    std::uint32_t most = 0;
    for (LinkId at = joints_[id].supersets; at != kNoLink && most < enough; at = links_[at].next) {
      meter_.spend(2);
      most = std::max(most, nodes_[links_[at].superset].count);
    }
    if (kind_ == Kind::closed) node.margin = static_cast<std::int32_t>(node.count - most);
    return most < enough;
  }

  void write_items(NodeId id, Item* items) const {
    for (; id != kRoot; id = parent(id)) *items++ = records_.item(joints_[id].slot);
  }

  // Writes the set's items in the query's order, and moves `items` past them.
  Pattern spell(NodeId id, Item*& items) const {
    const std::span spelled(items, nodes_[id].length);
    meter_.spend(4 * spelled.size());
    write_items(id, items);
    items += spelled.size();
    std::sort(spelled.begin(), spelled.end(), [&](Item a, Item b) { return plan_.before(a, b); });
    return {spelled, nodes_[id].count};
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
  Buffer<Buffer<Cell>> triangles_{budget_};
  std::array<NodeId, kMaxLength + 1> free_{};  // By length; each names the next in its `seat`.

  Buffer<Item> present_{budget_};
  Buffer<Member> members_{budget_};
  Buffer<NodeId> touched_{budget_};  // May have entered or left the answer in this slide.
  Buffer<NodeId> flipped_{budget_};
  Buffer<NodeId> dropping_{budget_};
  Buffer<Item> logged_items_{budget_};
  Buffer<Item> listed_items_{budget_};
};

}  // namespace

std::unique_ptr<Tracker> make_itemset_tracker(const Plan& plan, Budget& budget, Meter& meter,
                                              bool threshold_may_fall) {
  return std::make_unique<ItemsetTracker>(plan, budget, meter, threshold_may_fall);
}

}  // namespace miner
