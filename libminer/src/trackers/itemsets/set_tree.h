// A prefix tree of itemsets that has every subset of each of its sets. So one of k items comes with
// 2^k others, and none has more than kMaxLength.
//
// Two sets that differ in their last item alone are siblings, and share a cell, which stands for
// their union. It is in their parent's triangle if both have a seat there. Otherwise it is in a
// table of the pairs that occur or, for two items that seldom do, follows from a filter's count.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "trackers/itemsets/pair_filter.h"
#include "trackers/itemsets/pair_table.h"
#include "trackers/itemsets/records.h"
#include "trackers/itemsets/triangles.h"

namespace miner {

class SetTree {
 public:
  using NodeId = std::uint32_t;
  using LinkId = std::uint32_t;

  /// A node's id with kTracked, or a distance from the threshold, where 0 is "unknown".
  using Cell = Triangles::Cell;
  static constexpr Cell kTracked = Cell{1} << 31;

  static constexpr NodeId kRoot = 0;
  static constexpr std::size_t kMaxLength = 31;
  static constexpr std::int32_t kNoMargin = std::numeric_limits<std::int32_t>::max();

  /// What a record's visit reads.
  struct Node {
    Triangles::Handle triangle = 0;  ///< Over its children's seats.
    std::uint32_t count = 0;
    std::uint32_t seat = 0;  ///< Among its parent's children.

    /// Above 0: at most its count less that of any tracked superset. Only a record that leaves can
    /// narrow that gap, and only by one. Below 0: it is not closed, because all its records hold
    /// the item in slot ~guard. Only a record that enters without that item can change this.
    std::int32_t guard = kNoMargin;
  };

  /// What changing the tree reads.
  struct Joint {
    Triangles::Seating seating;
    Slot slot = 0;               ///< Of its last item.
    LinkId subsets = kNoLink;    ///< The first of `length`; the i-th is to the set without item i.
    LinkId supersets = kNoLink;  ///< The first of a list. Not kept for Kind::all.
    std::uint8_t length = 0;     ///< 0 for the root and for a free node.
    bool frequent = false;
    bool selected = false;  ///< By the filters.
    bool qualified = false;
    bool touched = false;
  };

  /// All must outlive it.
  SetTree(const TrackedRecords& records, const Query& query, Budget& budget, Meter& meter)
      : records_(records),
        lists_supersets_(query.kind != Kind::all),
        budget_(budget),
        meter_(meter),
        triangles_(query.limits.max_memory, budget, meter) {}

  /// Ids are below this.
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] Node& operator[](NodeId id) { return nodes_[id]; }
  [[nodiscard]] const Node& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] Joint& joint(NodeId id) { return joints_[id]; }

  [[nodiscard]] NodeId subset(NodeId id, std::size_t without) const {
    return links_[joints_[id].subsets + without].subset;
  }

  [[nodiscard]] NodeId parent(NodeId id) const { return subset(id, joints_[id].length - 1); }

  /// Last first.
  void write_slots(NodeId id, Slot* slots) const {
    for (; id != kRoot; id = parent(id)) *slots++ = joints_[id].slot;
  }

  /// The count of a set's most frequent superset, or of the first to reach `enough`. In that case,
  /// `link` leads to it.
  struct Rival {
    std::uint32_t count = 0;
    LinkId link = kNoLink;
  };
  [[nodiscard]] Rival rival(NodeId id, Count enough) const;

  /// Of the item that a link's superset has and its subset lacks.
  [[nodiscard]] Slot added_slot(LinkId link) const;

  /// The count that distances are from. It may only rise.
  void set_threshold(std::uint32_t threshold) { threshold_ = threshold; }

  /// Whether some child has gone without a seat. Until then, all cells are in triangles.
  [[nodiscard]] bool crowded() const { return crowded_; }

  /// They move when the set gains a child.
  [[nodiscard]] Cell* triangle(NodeId id) { return triangles_.cells(nodes_[id].triangle); }

  static bool both_seated(std::uint32_t seat, std::uint32_t other) {
    return (seat | other) != Triangles::kNoSeat;
  }

  /// Of the union of two children of `family`.
  [[nodiscard]] Cell cell(NodeId family, NodeId a, NodeId b) {
    if (!both_seated(nodes_[a].seat, nodes_[b].seat)) return sparse_cell(family, a, b).cell;
    return dense_cell(family, a, b);
  }

  /// The next three are for children of which one has no seat.
  void prefetch_sparse(NodeId family, NodeId a, NodeId b) {
    family == kRoot ? __builtin_prefetch(&filter_(a, b)) : pairs_.prefetch(a, b);
  }

  /// A record enters with their union. Their cell becomes `advance(cell)`, which is returned.
  template <class Advance>
  Cell enter_sparse(NodeId family, NodeId a, NodeId b, Advance advance) {
    const auto [old, listed] = sparse_cell(family, a, b);
    const Cell cell = advance(old);
    if (family == kRoot) filter_.add(filter_(a, b));
    if (listed || old <= 1) write_sparse(family, a, b, cell);
    return cell;
  }

  Cell leave_sparse(NodeId family, NodeId a, NodeId b) {
    if (family == kRoot) filter_.remove(filter_(a, b));
    return sparse_cell(family, a, b).cell;
  }

  /// Counts a record that entered before one of two items was added.
  void count_late(NodeId a, NodeId b) {
    both_seated(nodes_[a].seat, nodes_[b].seat) ? void(--dense_cell(kRoot, a, b))
                                                : filter_.add(filter_(a, b));
  }

  /// Call it between records.
  void tidy() {
    if (filter_.overloaded()) refill_filter();
  }

  /// Adds the set with these subsets, whose last item is in `slot`. Writes no cell for it.
  NodeId add(std::span<const NodeId> subsets, Slot slot, std::uint32_t count);

  /// Removes a set whose supersets have gone, and leaves `distance` in its cell.
  void drop(NodeId id, Cell distance);

 private:
  static constexpr LinkId kNoLink = 0;

  // Joins a set to a subset with one item less, in that subset's list of supersets.
  struct Link {
    NodeId subset;
    NodeId superset;
    LinkId next;
    LinkId previous;
  };

  struct SparseCell {
    Cell cell;
    bool listed;  // In the pair table.
  };

  [[nodiscard]] Cell& dense_cell(NodeId family, NodeId a, NodeId b) {
    return triangle(family)[Triangles::index(nodes_[a].seat, nodes_[b].seat)];
  }

  [[nodiscard]] SparseCell sparse_cell(NodeId family, NodeId a, NodeId b) {
    Cell unlisted = 0;
    if (family == kRoot) {
      const PairFilter::Counter counter = filter_(a, b);
      unlisted = threshold_ - std::min<std::uint32_t>(counter.count, threshold_);
      if (counter.listed == 0) return {unlisted, false};
    }
    const PairTable::Entry& entry = pairs_.find(a, b);
    return {entry.low != 0 ? entry.cell : unlisted, entry.low != 0};
  }

  void write_sparse(NodeId family, NodeId a, NodeId b, Cell cell);
  void refill_filter();
  void mark_listed_pairs();
  NodeId allocate(std::size_t length);
  void recycle(NodeId id, std::size_t length);
  void sweep();

  const TrackedRecords& records_;
  const bool lists_supersets_;
  Budget& budget_;
  Meter& meter_;

  Buffer<Node> nodes_{1, Node{}, budget_};
  Buffer<Joint> joints_{1, Joint{}, budget_};
  Buffer<Link> links_{1, Link{}, budget_};
  std::array<NodeId, kMaxLength + 1> free_{};  // By length; each names the next in its `seat`.

  Triangles triangles_;
  PairTable pairs_{budget_, meter_};
  PairFilter filter_{budget_, meter_};  // Has every occurrence of two items that share no triangle.
  std::uint32_t threshold_ = 0;
  bool crowded_ = false;

  // Dropped nodes that the pair table may still name. They are reused after its next sweep.
  struct Retired {
    NodeId id;
    std::uint32_t length;
  };
  Buffer<Retired> retired_{budget_};
};

}  // namespace miner
