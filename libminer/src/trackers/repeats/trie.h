// A trie of repeats with suffix links. With each repeat it has every part of it.
#pragma once

#include <miner/types.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include "query/budget.h"
#include "trackers/meter.h"

namespace miner {

class Trie {
 public:
  using NodeId = std::uint32_t;
  using Index = std::uint32_t;  ///< Into the tracker's text. 0 is before every window.

  static constexpr NodeId kRoot = 0;
  static constexpr std::size_t kMaxNodes = std::size_t{1} << 31;
  static constexpr std::int32_t kNoMargin = std::numeric_limits<std::int32_t>::max();

  struct Node {
    std::uint32_t count = 0;
    NodeId parent = kRoot;
    NodeId suffix = kRoot;     ///< Itself without its first symbol.
    std::uint32_t length = 0;  ///< 0 for the root and for a free node.
    Index newest = 0;          ///< Where its newest occurrence starts.
    Index waiting = 0;         ///< The newest walk that waits here.

    /// For closed repeats: its count less that of a sole extension, less the occurrences that have
    /// left since. Only those narrow the gap, and the one at the end of the text.
    std::int32_t margin = kNoMargin;

    bool frequent = false;
    bool selected = false;  ///< By the filters. Set while it is frequent.
    bool touched = false;
    bool qualified = false;

    /// Whether one count more or less may change whether it is closed.
    [[nodiscard]] bool fragile() const { return margin <= 1; }
  };

  /// The frequent repeats that are one symbol longer, on one side.
  struct Extensions {
    std::uint32_t number = 0;
    NodeId sole = 0;  ///< The XOR of their ids.

    void toggle(NodeId id, bool frequent) {
      number += frequent ? 1 : -1;
      sole ^= id;
    }
  };

  struct Sides {
    Extensions left;
    Extensions right;
  };

  Trie(Budget& budget, Meter& meter) : budget_(budget), meter_(meter) { rehash(1); }

  /// Ids are below this.
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] Node& operator[](NodeId id) { return nodes_[id]; }
  [[nodiscard]] const Node& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] Sides& sides(NodeId id) { return sides_[id]; }

  /// Lists a node, once, as one that may have entered or left the answer in this slide.
  void touch(NodeId id) {
    if (!std::exchange(nodes_[id].touched, true)) touched_.push_back(id);
  }
  [[nodiscard]] Buffer<NodeId>& touched() { return touched_; }

  /// Made if it is new, which moves the nodes.
  NodeId child(NodeId parent, Item symbol) {
    const NodeId id = find_child(parent, symbol);
    return id != kRoot ? id : add_with_suffixes(parent, symbol);
  }

  /// Frees the nodes with a count of 0, once enough have been added to pay for that.
  void tidy() {
    if (sweep_due_) sweep();
  }

 private:
  // Emptied nodes stay for reuse. This many fit in the L2 cache, and hold every pair of the papers'
  // 100 symbols.
  static constexpr std::size_t kMinNodesBeforeSweep = 16'384;

  struct Edge {
    NodeId parent = kRoot;
    Item symbol = 0;
    NodeId child = kRoot;  // The root marks an empty bucket.
  };

  [[nodiscard]] std::size_t home(NodeId parent, Item symbol) const {
    const std::uint64_t key = std::uint64_t{parent} * 0x9E3779B1 + symbol;
    return (key * std::uint64_t{0x9E3779B97F4A7C15}) >> edge_shift_;
  }

  // The root if there is none.
  [[nodiscard]] NodeId find_child(NodeId parent, Item symbol) const {
    for (std::size_t at = home(parent, symbol);; at = (at + 1) & edge_mask_) {
      const Edge& edge = edges_[at];
      if (((edge.parent == parent) & (edge.symbol == symbol)) | (edge.child == kRoot)) {
        return edge.child;
      }
    }
  }

  NodeId add_with_suffixes(NodeId parent, Item symbol);
  NodeId add_child(NodeId parent, Item symbol);
  void insert(const Edge& edge);
  void rehash(std::size_t nodes);
  void sweep();

  Budget& budget_;
  Meter& meter_;
  Buffer<Node> nodes_{1, Node{.frequent = true}, budget_};
  Buffer<Sides> sides_{1, Sides{}, budget_};
  Buffer<NodeId> touched_{budget_};
  Buffer<NodeId> free_{budget_};
  std::size_t sweep_at_ = kMinNodesBeforeSweep;
  bool sweep_due_ = false;
  Buffer<Edge> edges_{budget_};
  std::size_t edge_mask_ = 0;
  std::size_t edge_shift_ = 0;
};

}  // namespace miner
