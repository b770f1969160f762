// Counts a record in the sets of a tree that it holds, a length at a time, so that each comes after
// its subsets. A length takes two flat loops, however its sets fall into families: mispredicted
// branches would otherwise take most of the time.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "trackers/itemsets/records.h"
#include "trackers/itemsets/set_tree.h"

namespace miner {

/// It calls three members of its owner:
/// - `touch(id)` for a set that crossed a threshold, or whose guard has failed;
/// - `examine(family, a, b)` for the new cell of two siblings, when their distance has run out;
/// - `recounted(members)` with all the sets of a length, each as a member's `node`.
template <class Owner>
class TreeWalk {
 public:
  using Occurrence = TrackedRecords::Occurrence;

  /// All must outlive it. It keeps the guards if `closed`, and goes no deeper than `depth_limit`.
  TreeWalk(Owner& owner, SetTree& tree, const TrackedRecords& records, bool closed,
           std::size_t depth_limit, Budget& budget, Meter& meter)
      : owner_(owner),
        tree_(tree),
        records_(records),
        closed_(closed),
        depth_limit_(depth_limit),
        budget_(budget),
        meter_(meter) {}

  /// `keep` is only watched from above.
  void set_thresholds(Count min_count, std::uint32_t keep) {
    min_count_ = min_count;
    keep_ = keep;
  }

  void enter(std::span<const Occurrence> record) {
    if (!closed_) return visit<true, false>(record);
    if (lacks_.size() <= records_.slots()) lacks_.resize(records_.slots() + 1, 1);
    for (const Occurrence& occurrence : record) lacks_[occurrence.slot + 1] = 0;
    visit<true, true>(record);
    for (const Occurrence& occurrence : record) lacks_[occurrence.slot + 1] = 1;
  }

  void leave(std::span<const Occurrence> record) {
    closed_ ? visit<false, true>(record) : visit<false, false>(record);
  }

 private:
  using NodeId = SetTree::NodeId;
  using Cell = SetTree::Cell;
  using Node = SetTree::Node;

  static constexpr Cell kTracked = SetTree::kTracked;
  static constexpr NodeId kRoot = SetTree::kRoot;

  // Pairs visited between two looks at the meter.
  static constexpr std::size_t kPairsPerStride = 4096;

  // Pairs whose cells are asked of memory together, before any is read (standing suite, many
  // items).
  static constexpr std::size_t kPairsPerFetch = 64;

  // Up to here, counting each item's rank beats a sort, whose branches cannot be predicted.
  static constexpr std::size_t kMaxRankedWidth = 32;

  // A tracked set that the visiting record holds. Siblings are listed together, in the items'
  // order.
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

  template <bool kEntering, bool kClosed>
  void visit(std::span<const Occurrence> record) {
    std::size_t members = list_items(record);
    for (std::size_t length = 1; members != 0; ++length) {
      const std::size_t pairs = count_members<kEntering, kClosed>(members);
      owner_.recounted(std::span(members_.data(), members));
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
        owner_.touch(id);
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
      return owner_.examine(members_[sibling].family, elder, members_[sibling].node);
    }
    return cell - 1 + (cell >> 31);
  }

  Owner& owner_;
  SetTree& tree_;
  const TrackedRecords& records_;
  const bool closed_;
  const std::size_t depth_limit_;
  Budget& budget_;
  Meter& meter_;
  Count min_count_ = 0;
  std::uint32_t keep_ = 0;

  Buffer<std::uint8_t> lacks_{1, 0, budget_};  // After a 0, by slot: 0 if the record has the item.
  Buffer<NodeId> item_nodes_{budget_};
  Buffer<Member> members_{budget_};
  Buffer<Member> children_{budget_};
  Buffer<std::uint32_t> seats_{budget_};  // Of `members_`.
  Buffer<Elder> elders_{budget_};
  Buffer<std::uint32_t> starts_{1, 0, budget_};  // By pair: 1 at each elder's first.
};

}  // namespace miner
