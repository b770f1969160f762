// A prefix tree of itemsets that has every subset of each of its sets. So one of k items comes with
// 2^k others, and none has more than kMaxLength.
//
// Two sets that differ in their last item alone are siblings, and share a cell, which stands for
// their union. It is in their parent's triangle if both have a seat there, and otherwise in a table
// of the pairs that occur.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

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

  /// What a cell of two single items holds until it is first written. It may only rise.
  void set_first_distance(Cell distance) { first_distance_ = distance; }

  /// Whether some child has gone without a seat. Until then, all cells are in triangles.
  [[nodiscard]] bool crowded() const { return crowded_; }

  /// They move when the set gains a child.
  [[nodiscard]] Cell* triangle(NodeId id) { return triangles_.cells(nodes_[id].triangle); }

  static bool both_seated(std::uint32_t seat, std::uint32_t other) {
    return (seat | other) != Triangles::kNoSeat;
  }

  /// Of the union of two children of `family`.
  [[nodiscard]] Cell cell(NodeId family, NodeId a, NodeId b) {
    if (!both_seated(nodes_[a].seat, nodes_[b].seat)) return sparse_cell(family, a, b);
    return triangle(family)[Triangles::index(nodes_[a].seat, nodes_[b].seat)];
  }
  void set_cell(NodeId family, NodeId a, NodeId b, Cell cell);

  /// The same, where one of them is known to have no seat.
  [[nodiscard]] Cell sparse_cell(NodeId family, NodeId a, NodeId b) {
    const PairTable::Entry& entry = pairs_.find(a, b);
    return entry.low != 0 ? entry.cell : initial_cell(family);
  }
  void set_sparse_cell(NodeId a, NodeId b, Cell cell) {
    if (pairs_.full()) sweep();
    pairs_.write(a, b, cell, records_.newest_number());
  }
  void prefetch_sparse_cell(NodeId a, NodeId b) const { pairs_.prefetch(a, b); }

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

  [[nodiscard]] Cell initial_cell(NodeId family) const {
    return family == kRoot ? first_distance_ : 0;
  }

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
  Cell first_distance_ = 0;
  bool crowded_ = false;

  // Dropped nodes that the pair table may still name. They are reused after its next sweep.
  struct Retired {
    NodeId id;
    std::uint32_t length;
  };
  Buffer<Retired> retired_{budget_};
};

}  // namespace miner
