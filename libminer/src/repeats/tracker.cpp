// Keeps the repeats of a sliding window current: the results of Koh and Chou's I-Closed and
// I-Maximum, and all repeats, from one trie of the frequent repeats and their border.
//
// Each position starts a walk down the trie, which counts at every node that it reaches and waits
// at the first that is not frequent. When a node becomes frequent, the walks that wait there go on.
// When a position leaves, its walk is uncounted from where it stands up to the root.
//
// Invariant: a node whose parent is frequent has its true count; any other has at most that.
// Cost: a slide takes as many steps as the longest frequent repeats at the window's two ends have
// symbols, amortised, whatever the window's size.
#include "repeats/tracker.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

namespace miner {
namespace {

using NodeId = std::uint32_t;
using Index = std::uint32_t;  // Into the text. 0 is before every window.

constexpr NodeId kRoot = 0;
constexpr std::size_t kMaxNodes = std::size_t{1} << 31;
constexpr std::size_t kMinSpareText = 4096;

// Emptied nodes stay for reuse. This many fit in the L2 cache, and hold every pair of the papers'
// 100 symbols.
constexpr std::size_t kMinNodesBeforeSweep = 16'384;

// The frequent repeats that are one symbol longer, on one side.
struct Extensions {
  std::uint32_t number = 0;
  NodeId sole = 0;  // The XOR of their ids.

  void toggle(NodeId id, bool frequent) {
    number += frequent ? 1 : -1;
    sole ^= id;
  }
};

struct Node {
  std::uint32_t count = 0;
  NodeId parent = kRoot;
  std::uint32_t length = 0;
  Index newest = 0;       // Where its newest occurrence starts.
  Index waiting = 0;      // The newest walk that waits here.
  NodeId suffix = kRoot;  // Itself without its first symbol. Set while it is frequent.
  bool frequent = false;
  bool selected = false;  // By the filters. Set while it is frequent.
  bool fragile = false;   // One count more or less may change whether it is closed.
  bool touched = false;
  bool in_answer = false;
};

struct Sides {
  Extensions left;
  Extensions right;
};

struct Edge {
  NodeId parent = kRoot;
  Item symbol = 0;
  NodeId child = kRoot;  // The root marks an empty bucket.
};

enum class Barrier : std::uint8_t { none, boundary, absent };

struct Walk {
  NodeId at;
  Index next_waiting;  // The next older one at the same node.
};

class RepeatTracker final : public Tracker {
 public:
  RepeatTracker(const Plan& plan, Budget& budget, Meter& meter) : Tracker(plan, budget, meter) {
    nodes_.push_back({.frequent = true});
    sides_.push_back({});
    rehash(1);
  }

  void slide(const Slide& slide, bool log) override {
    if (nodes_.size() - free_.size() > sweep_at_) sweep();
    if (end_ + slide.items.size() > text_.size()) make_room(slide.items.size());
    const bool threshold_moved = std::exchange(min_count_, slide.min_count) != slide.min_count;

    for (std::size_t i = 0; i < slide.leaving; ++i) evict();
    if (threshold_moved) apply_threshold();
    append(slide);
    if (!rising_.empty()) promote_rising();
    if (!touched_.empty()) judge_touched(log);
  }

  [[nodiscard]] bool can_reach(Count /*min_count*/) const override { return true; }

  std::span<const Item> list(Buffer<Pattern>& out) override {
    for (const Node& node : nodes_) {
      meter_.spend(1);
      if (node.in_answer) out.push_back(pattern_of(node));
    }
    return {text_.data() + begin_, text_.data() + end_};
  }

  [[nodiscard]] std::size_t occurrences() const override { return end_ - begin_; }

 private:
  [[nodiscard]] Pattern pattern_of(const Node& node) const {
    return {{text_.data() + node.newest, node.length}, node.count};
  }

  void touch(NodeId id) {
    if (!std::exchange(nodes_[id].touched, true)) touched_.push_back(id);
  }

  void evict() {
    const NodeId deepest = walks_[begin_++].at;
    meter_.spend(nodes_[deepest].length + 1);
    for (NodeId id = deepest; id != kRoot; id = nodes_[id].parent) {
      Node& node = nodes_[id];
      --node.count;
      if (node.fragile | (node.frequent & (node.count < min_count_))) touch(id);
      if (closed_ && nodes_[node.suffix].fragile) touch(node.suffix);
    }
  }

  void append(const Slide& slide) {
    const Index old_end = end_;
    for (std::size_t i = 0; i < slide.items.size(); ++i, ++end_) {
      meter_.spend(1);
      text_[end_] = slide.items[i];
      walks_[end_].at = kRoot;
      barriers_[end_] = is_absent(slide.items[i])           ? Barrier::absent
                        : slide.records[i].follows_boundary ? Barrier::boundary
                                                            : Barrier::none;
    }
    const Index first = std::max(begin_, std::min(first_at_end_, old_end));
    first_at_end_ = end_;
    for (Index start = first; start < end_; ++start) walk(start);
  }

  // Takes the walk from `start` as far as it can go. Walks reach each node oldest first.
  [[gnu::always_inline]] void walk(Index start) {
    NodeId id = walks_[start].at;
    Node* node = &nodes_[id];
    if (node->fragile) touch(id);
    for (Index next = start + node->length;; ++next) {
      meter_.spend(1);
      if (!node->frequent) {
        walks_[start].next_waiting = std::exchange(node->waiting, start);
        break;
      }
      if (next - start == depth_limit_) break;
      if (next == end_) {
        first_at_end_ = std::min(first_at_end_, start);
        break;
      }
      if (barriers_[next] != Barrier::none) [[unlikely]] {
        if (next != start || barriers_[next] == Barrier::absent) break;
      }
      id = child(id, text_[next]);
      node = &nodes_[id];
      node->newest = start;
      if ((++node->count == min_count_) & !node->frequent) rising_.push_back(id);
      if (node->fragile) touch(id);
    }
    walks_[start].at = id;
  }

  void apply_threshold() {
    for (NodeId id = kRoot + 1; id < nodes_.size(); ++id) {
      meter_.spend(1);
      if (nodes_[id].frequent == (nodes_[id].count >= min_count_)) continue;
      if (nodes_[id].frequent) {
        touch(id);
      } else {
        rising_.push_back(id);
      }
    }
    std::sort(rising_.begin(), rising_.end(), [&](NodeId a, NodeId b) {
      meter_.spend(1);
      return nodes_[a].length < nodes_[b].length;
    });
  }

  // A parent is always listed before its child, and the list grows as the walks go on.
  void promote_rising() {
    for (std::size_t i = 0; i < rising_.size(); ++i) {
      const NodeId id = rising_[i];
      const Node before = nodes_[id];
      const auto symbols = pattern_of(before).items;
      if (before.length > 1) {
        const NodeId suffix = child(nodes_[before.parent].suffix, symbols.back());
        nodes_[id].suffix = suffix;
      }
      nodes_[id].selected = plan_.admits_length(before.length) && holds_required(symbols);
      nodes_[id].waiting = 0;
      set_frequent(id, true);

      resuming_.clear();
      for (Index start = before.waiting; start >= begin_; start = walks_[start].next_waiting) {
        meter_.spend(1);
        resuming_.push_back(start);
      }
      for (auto start = resuming_.rbegin(); start != resuming_.rend(); ++start) walk(*start);
    }
    rising_.clear();
  }

  void set_frequent(NodeId id, bool frequent) {
    meter_.spend(4);
    Node& node = nodes_[id];
    node.frequent = frequent;
    touch(id);
    if (plan_.query.kind == Kind::all || node.length == 1) return;
    sides_[node.parent].right.toggle(id, frequent);
    sides_[node.suffix].left.toggle(id, frequent);
    touch(node.parent);
    touch(node.suffix);
  }

  void judge_touched(bool log) {
    for (std::size_t i = 0, listed = touched_.size(); i < listed; ++i) {
      const Node& node = nodes_[touched_[i]];
      if (node.frequent && node.count < min_count_) set_frequent(touched_[i], false);
    }
    for (const NodeId id : touched_) {
      meter_.spend(1);
      Node& node = nodes_[id];
      const Sides& sides = sides_[id];
      node.touched = false;
      const bool eligible = node.frequent && node.selected;
      node.fragile = closed_ && eligible && (sides.left.number == 1 || sides.right.number == 1);
      if (node.in_answer == (eligible && is_of_kind(node, sides))) continue;
      node.in_answer = !node.in_answer;
      tally(node.in_answer, node.length);
      if (log) log_change(node.in_answer, pattern_of(node));
    }
    touched_.clear();
  }

  // I-Maximum: it has no frequent extension. I-Closed: none with its count, and such a one would
  // take all its occurrences, and so be the only one on its side.
  [[nodiscard]] bool is_of_kind(const Node& node, const Sides& sides) const {
    if (!closed_) return sides.left.number + sides.right.number == 0;
    const auto absorbs = [&](const Extensions& side) {
      return side.number == 1 && nodes_[side.sole].count == node.count;
    };
    return !absorbs(sides.left) && !absorbs(sides.right);
  }

  [[nodiscard]] std::size_t home(NodeId parent, Item symbol) const {
    const std::uint64_t key = std::uint64_t{parent} * 0x9E3779B1 + symbol;
    return (key * std::uint64_t{0x9E3779B97F4A7C15}) >> edge_shift_;
  }

  // Made if it is new, which moves the nodes.
  NodeId child(NodeId parent, Item symbol) {
    for (std::size_t at = home(parent, symbol);; at = (at + 1) & edge_mask_) {
      const Edge& edge = edges_[at];
      if (edge.child == kRoot) return add_child(parent, symbol);
      if ((edge.parent == parent) & (edge.symbol == symbol)) return edge.child;
    }
  }

  [[gnu::noinline]] NodeId add_child(NodeId parent, Item symbol) {
    meter_.spend(8);
    const std::size_t in_use = nodes_.size() - free_.size();
    if (2 * in_use > edges_.size()) rehash(in_use);
    auto id = static_cast<NodeId>(nodes_.size());
    if (free_.empty()) {
      if (id == kMaxNodes) throw Overrun();
      grow_metered(nodes_, id + 1, meter_);
      grow_metered(sides_, id + 1, meter_);
    } else {
      id = free_.back();
      free_.pop_back();
    }
    nodes_[id] = {.parent = parent, .length = nodes_[parent].length + 1};
    insert({parent, symbol, id});
    return id;
  }

  void insert(const Edge& edge) {
    std::size_t at = home(edge.parent, edge.symbol);
    while (edges_[at].child != kRoot) at = (at + 1) & edge_mask_;
    edges_[at] = edge;
  }

  // Makes room for more than `nodes`, and drops the edges of freed nodes.
  void rehash(std::size_t nodes) {
    const std::size_t buckets = std::bit_ceil(std::max<std::size_t>(3 * nodes, 64));
    const Buffer<Edge> old = std::exchange(edges_, Buffer<Edge>(budget_));
    grow_metered(edges_, buckets, meter_);
    edge_mask_ = buckets - 1;
    edge_shift_ = 64 - std::countr_zero(buckets);
    for (const Edge& edge : old) {
      meter_.spend(1);
      if (nodes_[edge.child].length != 0) insert(edge);
    }
  }

  // Frees the nodes that no walk counts in. Their children are among them.
  void sweep() {
    for (NodeId id = kRoot + 1; id < nodes_.size(); ++id) {
      meter_.spend(1);
      if (nodes_[id].count != 0 || nodes_[id].length == 0) continue;
      nodes_[id] = {};
      free_.push_back(id);
    }
    const std::size_t in_use = nodes_.size() - free_.size();
    sweep_at_ = std::max({2 * in_use, nodes_.size() / 2, kMinNodesBeforeSweep});
    rehash(in_use);
  }

  // Moves the window to the front of the text, with room for half as much again.
  void make_room(std::size_t arriving) {
    const Index shift = begin_ - 1;
    const auto moved = [&](Index index) { return std::max(index, shift) - shift; };
    const std::size_t size = end_ - begin_;
    const std::size_t room = 1 + size + std::max({size / 2, arriving + size / 4, kMinSpareText});
    if (room > ~Index{0}) throw Overrun();
    grow_metered(text_, room, meter_);
    grow_metered(barriers_, room, meter_);
    grow_metered(walks_, room, meter_);
    for (Index from = begin_; from < end_; ++from) {
      meter_.spend(1);
      text_[from - shift] = text_[from];
      barriers_[from - shift] = barriers_[from];
      walks_[from - shift] = {walks_[from].at, moved(walks_[from].next_waiting)};
    }
    for (Node& node : nodes_) {
      meter_.spend(1);
      node.newest = moved(node.newest);
      node.waiting = moved(node.waiting);
    }
    first_at_end_ = moved(first_at_end_);
    begin_ -= shift;
    end_ -= shift;
  }

  const bool closed_ = plan_.query.kind == Kind::closed;
  const std::size_t depth_limit_ = depth_limit();
  Count min_count_ = 1;

  // The window is from `begin_` up to `end_`. The walks from `first_at_end_` on have run out of
  // text.
  Buffer<Item> text_{budget_};
  Buffer<Barrier> barriers_{budget_};
  Buffer<Walk> walks_{budget_};
  Index begin_ = 1;
  Index end_ = 1;
  Index first_at_end_ = 1;

  Buffer<Node> nodes_{budget_};
  Buffer<Sides> sides_{budget_};
  Buffer<NodeId> free_{budget_};
  std::size_t sweep_at_ = kMinNodesBeforeSweep;
  Buffer<Edge> edges_{budget_};
  std::size_t edge_mask_ = 0;
  std::size_t edge_shift_ = 0;

  Buffer<NodeId> rising_{budget_};   // Have reached the threshold in this slide.
  Buffer<NodeId> touched_{budget_};  // May have entered or left the answer in it.
  Buffer<Index> resuming_{budget_};
};

}  // namespace

std::unique_ptr<Tracker> make_repeat_tracker(const Plan& plan, Budget& budget, Meter& meter) {
  return std::make_unique<RepeatTracker>(plan, budget, meter);
}

}  // namespace miner
