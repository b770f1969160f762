// The window's symbols, and the counts that they give a trie.
//
// Each position starts a walk down the trie, which counts at every node that it reaches and waits
// at the first that is not frequent. When a node becomes frequent, the walks that wait there go on.
// The walks that have run out of text stand on one chain of suffix links, so a new symbol moves
// them all with one look-up. When a position leaves, its walk is uncounted from where it stands.
//
// Invariant: a node whose parent is frequent has its true count; any other has at most that.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "trackers/repeats/runs.h"
#include "trackers/repeats/trie.h"

namespace miner {

class Walks {
 public:
  using NodeId = Trie::NodeId;
  using Node = Trie::Node;

  /// All must outlive it. No walk goes past `depth`.
  Walks(Trie& trie, std::uint32_t depth, Budget& budget, Meter& meter)
      : trie_(trie), depth_(depth), budget_(budget), meter_(meter) {}

  [[nodiscard]] std::size_t size() const { return end_ - begin_; }
  [[nodiscard]] std::uint32_t depth() const { return depth_; }
  [[nodiscard]] std::uint32_t min_count() const { return min_count_; }

  [[nodiscard]] WindowText window() const {
    return {
        shift_ + begin_, {text_.data() + begin_, text_.data() + end_}, barriers_.data() + begin_};
  }

  [[nodiscard]] std::span<const Item> symbols_of(const Node& node) const {
    return {text_.data() + node.newest, node.length};
  }

  /// What has left the window lasts until the next reserve().
  [[nodiscard]] std::span<const Item> symbols_at(Count position, std::size_t length) const {
    return {text_.data() + (position - shift_), length};
  }

  /// The nodes that have just reached the threshold. Mark each frequent, and then release() it,
  /// which may add more.
  [[nodiscard]] Buffer<NodeId>& rising() { return rising_; }
  void release(NodeId id);

  /// Also touches the nodes that fall below it.
  void set_min_count(std::uint32_t min_count);

  /// Also touches the frequent nodes at the old depth.
  void deepen(std::uint32_t depth);

  /// Call it before symbols arrive.
  void reserve(std::size_t arriving) {
    if (end_ + arriving > text_.size()) make_room(arriving);
  }

  /// With `kClosed`, these two also touch the nodes whose margins may have run out.
  template <bool kClosed>
  void evict() {
    Node* const nodes = &trie_[kRoot];
    const std::uint32_t min_count = min_count_;
    const NodeId deepest = walks_[begin_++].at;
    __builtin_prefetch(nodes + walks_[std::min(begin_, end_ - 1)].at);
    meter_.spend(nodes[deepest].length + 1);
    for (NodeId id = deepest; id != kRoot; id = nodes[id].parent) {
      Node& node = nodes[id];
      if (node.count-- == min_count) trie_.touch(id);
      if constexpr (kClosed) {
        --node.margin;
        if (node.fragile()) trie_.touch(id);
        if (nodes[node.suffix].fragile()) trie_.touch(node.suffix);
      }
    }
  }

  template <bool kClosed>
  [[gnu::always_inline]] void append(Item symbol, bool follows_boundary, bool absent) {
    const Index last = end_++;
    Walk* const walks = walks_.data();
    text_[last] = symbol;
    barriers_[last] = follows_boundary | absent;
    walks[last].at = kRoot;
    Index start = follows_boundary ? last : std::max(begin_, first_at_end_);
    meter_.spend(end_ - start + 1);
    if (absent) {
      first_at_end_ = end_;
      return;
    }
    for (; !trie_[walks[start].at].frequent; ++start) wait(start, trie_[walks[start].at]);
    start += last - start == depth_ ? 1 : 0;
    first_at_end_ = start;

    NodeId id = trie_.child(walks[start].at, symbol);
    Node* const nodes = &trie_[kRoot];
    for (; start <= last; ++start, id = nodes[id].suffix) {
      if (kClosed && nodes[walks[start].at].fragile()) trie_.touch(walks[start].at);
      walks[start].at = id;
      arrive<kClosed>(start, id, nodes[id]);
    }
  }

  /// Calls `visit(NodeId)` for each node that the position with this index counts in.
  template <class Visit>
  void for_each_node_of(std::size_t index, Visit visit) const {
    for (NodeId id = walks_[begin_ + index].at; id != kRoot; id = trie_[id].parent) visit(id);
  }

  /// Likewise for those that the last append() counted in.
  template <class Visit>
  void for_each_newest(Visit visit) const {
    for (Index start = first_at_end_; start < end_; ++start) visit(walks_[start].at);
  }

 private:
  using Index = Trie::Index;
  static constexpr NodeId kRoot = Trie::kRoot;

  struct Walk {
    NodeId at;
    Index next_waiting;  // The next older one at the same node.
  };

  // Walks reach each node oldest first.
  template <bool kClosed>
  [[gnu::always_inline]] void arrive(Index start, NodeId id, Node& node) {
    node.newest = start;
    if (++node.count == min_count_ && !node.frequent) rising_.push_back(id);
    if (kClosed && node.fragile()) trie_.touch(id);
  }

  void wait(Index start, Node& node) {
    walks_[start].next_waiting = std::exchange(node.waiting, start);
  }

  void resume(Index start);
  void make_room(std::size_t arriving);

  Trie& trie_;
  std::uint32_t depth_;
  std::uint32_t min_count_ = 1;
  Budget& budget_;
  Meter& meter_;

  // The window is from `begin_` up to `end_`. The walks from `first_at_end_` on have run out of
  // text.
  Buffer<Item> text_{budget_};
  Buffer<std::uint8_t> barriers_{budget_};  // 1 where no walk may step onto the symbol.
  Buffer<Walk> walks_{budget_};
  Index begin_ = 1;
  Index end_ = 1;
  Index first_at_end_ = 1;
  Count shift_ = 0;  // From an index to a position, which never changes.

  Buffer<NodeId> rising_{budget_};
  Buffer<Index> resuming_{budget_};
};

}  // namespace miner
