// Keeps the repeats of a sliding window current: the results of Koh and Chou's I-Closed and
// I-Maximum, and all repeats, from one trie of the frequent repeats and their border.
//
// Each position starts a walk down the trie, which counts at every node that it reaches and waits
// at the first that is not frequent. When a node becomes frequent, the walks that wait there go on.
// The walks that have run out of text stand on one chain of suffix links, so a new symbol moves
// them all with one look-up. When a position leaves, its walk is uncounted from where it stands.
//
// Invariant: a node whose parent is frequent has its true count; any other has at most that.
// Cost: a slide takes as many steps as the longest frequent repeats at the window's two ends have
// symbols, amortised, whatever the window's size.
#include "trackers/repeats/trie_tracker.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <utility>

namespace miner {
namespace {

using NodeId = std::uint32_t;
using Index = std::uint32_t;  // Into the text. 0 is before every window.

constexpr NodeId kRoot = 0;
constexpr std::size_t kMaxNodes = std::size_t{1} << 31;
constexpr std::int32_t kNoMargin = std::numeric_limits<std::int32_t>::max();
constexpr std::size_t kMinSpareText = 256;

// Emptied nodes stay for reuse. This many fit in the L2 cache, and hold every pair of the papers'
// 100 symbols.
constexpr std::size_t kMinNodesBeforeSweep = 16'384;

// A sparse table spares the look-up its mispredicted second probe (standing suite, repeats).
constexpr std::size_t kBucketsPerNode = 3;
constexpr std::size_t kMinBuckets = 256;

// The sample that speeds up filling a large window (standing suite, repeats).
constexpr std::size_t kSampleOneIn = 32;
constexpr Count kLeastSampleCount = 16;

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
  NodeId suffix = kRoot;  // Itself without its first symbol.
  std::uint32_t length = 0;
  Index newest = 0;   // Where its newest occurrence starts.
  Index waiting = 0;  // The newest walk that waits here.

  // For closed repeats: its count less that of a sole extension, less the occurrences that have
  // left since. Only those narrow the gap, and the one at the end of the text.
  std::int32_t margin = kNoMargin;

  bool frequent = false;
  bool selected = false;  // By the filters. Set while it is frequent.
  bool touched = false;
  bool qualified = false;

  // Whether one count more or less may change whether it is closed.
  [[nodiscard]] bool fragile() const { return margin <= 1; }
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

  [[nodiscard]] bool can_follow(const Slide& /*slide*/) const override { return true; }

  void slide(const Slide& slide, bool log) override {
    if (sweep_due_) sweep();
    if (end_ + slide.items.size() > text_.size()) make_room(slide.items.size());
    closed_ ? move<true>(slide) : move<false>(slide);
    if (!touched_.empty()) judge_touched();
    publish(log);
  }

  [[nodiscard]] std::size_t occurrences() const override { return end_ - begin_; }

 private:
  [[nodiscard]] Pattern pattern_of(const Node& node) const {
    return {{text_.data() + node.newest, node.length}, node.count};
  }

  std::span<const Item> spell(std::span<const Id> ids, Buffer<Pattern>& out,
                              Buffer<Item>& /*room*/) override {
    for (const NodeId id : ids) {
      meter_.spend(1);
      out.push_back(pattern_of(nodes_[id]));
    }
    return {text_.data() + begin_, text_.data() + end_};
  }

  void write_counts(std::span<const Id> ids, std::uint32_t* out) const override {
    for (const NodeId id : ids) *out++ = nodes_[id].count;
  }

  void touch(NodeId id) {
    if (!std::exchange(nodes_[id].touched, true)) touched_.push_back(id);
  }

  template <bool kClosed>
  void move(const Slide& slide) {
    for (std::size_t i = 0; i < slide.leaving; ++i) evict<kClosed>();
    std::size_t sampled = 0;
    if (begin_ == end_ && slide.min_count >= kSampleOneIn * kLeastSampleCount) [[unlikely]] {
      // What is frequent in the first stretch lets walks through early. Few then have to wait, and
      // a wrong guess is undone at the end of the slide.
      sampled = slide.items.size() / kSampleOneIn;
      apply_threshold(slide.min_count / (kSampleOneIn + kSampleOneIn / 4));
      append_all<kClosed>(slide, 0, sampled);
    }
    if (slide.min_count != threshold_) apply_threshold(slide.min_count);
    append_all<kClosed>(slide, sampled, slide.items.size());
  }

  template <bool kClosed>
  [[gnu::always_inline]] void append_all(const Slide& slide, std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      append<kClosed>(slide.items[i], slide.records[i].follows_boundary);
      if (!rising_.empty()) promote_rising();
    }
  }

  template <bool kClosed>
  void evict() {
    Node* const nodes = nodes_.data();
    const std::uint32_t min_count = min_count_;
    const NodeId deepest = walks_[begin_++].at;
    __builtin_prefetch(nodes + walks_[std::min(begin_, end_ - 1)].at);
    meter_.spend(nodes[deepest].length + 1);
    for (NodeId id = deepest; id != kRoot; id = nodes[id].parent) {
      Node& node = nodes[id];
      if (node.count-- == min_count) touch(id);
      if constexpr (kClosed) {
        --node.margin;
        if (node.fragile()) touch(id);
        if (nodes[node.suffix].fragile()) touch(node.suffix);
      }
    }
  }

  template <bool kClosed>
  [[gnu::always_inline]] void append(Item symbol, bool follows_boundary) {
    const Index last = end_++;
    const bool absent = is_absent(symbol);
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
    for (; !nodes_[walks[start].at].frequent; ++start) wait(start, nodes_[walks[start].at]);
    start += last - start == depth_limit_ ? 1 : 0;
    first_at_end_ = start;

    NodeId id = child(walks[start].at, symbol);
    Node* const nodes = nodes_.data();
    for (; start <= last; ++start, id = nodes[id].suffix) {
      if (kClosed && nodes[walks[start].at].fragile()) touch(walks[start].at);
      walks[start].at = id;
      arrive<kClosed>(start, id, nodes[id]);
    }
  }

  // Walks reach each node oldest first.
  template <bool kClosed>
  [[gnu::always_inline]] void arrive(Index start, NodeId id, Node& node) {
    node.newest = start;
    if (++node.count == min_count_ && !node.frequent) rising_.push_back(id);
    if (kClosed && node.fragile()) touch(id);
  }

  void wait(Index start, Node& node) {
    walks_[start].next_waiting = std::exchange(node.waiting, start);
  }

  // Takes a walk that has waited as far as it can go.
  void resume(Index start) {
    NodeId id = walks_[start].at;
    for (Index next = start + nodes_[id].length;; ++next) {
      meter_.spend(2);
      if (next == end_) {
        first_at_end_ = std::min(first_at_end_, start);
        break;
      }
      if (next - start == depth_limit_ || barriers_[next] != 0) break;
      if (!nodes_[id].frequent) {
        wait(start, nodes_[id]);
        break;
      }
      id = child(id, text_[next]);
      arrive<true>(start, id, nodes_[id]);
    }
    walks_[start].at = id;
  }

  [[gnu::noinline]] void apply_threshold(Count threshold) {
    threshold_ = threshold;
    min_count_ = static_cast<std::uint32_t>(std::min(threshold, kMaxWindowSize + 1));
    for (NodeId id = kRoot + 1; id < nodes_.size(); ++id) {
      meter_.spend(1);
      if (nodes_[id].frequent == (nodes_[id].count >= min_count_)) continue;
      if (nodes_[id].frequent) {
        touch(id);
      } else {
        rising_.push_back(id);
      }
    }
    promote_rising();
  }

  // The list grows as the walks go on.
  [[gnu::noinline]] void promote_rising() {
    for (std::size_t i = 0; i < rising_.size(); ++i) {
      Node& node = nodes_[rising_[i]];
      node.selected = plan_.admits_length(node.length) && holds_required(pattern_of(node).items);
      set_frequent(rising_[i], true);
      resuming_.clear();
      Index start = std::exchange(node.waiting, 0);
      for (; start >= begin_; start = walks_[start].next_waiting) {
        meter_.spend(1);
        resuming_.push_back(start);
      }
      std::for_each(resuming_.rbegin(), resuming_.rend(), [&](Index each) { resume(each); });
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

  [[gnu::noinline]] void judge_touched() {
    for (std::size_t i = 0, listed = touched_.size(); i < listed; ++i) {
      const Node& node = nodes_[touched_[i]];
      if (node.frequent && node.count < min_count_) set_frequent(touched_[i], false);
    }
    for (const NodeId id : touched_) {
      meter_.spend(2);
      Node& node = nodes_[id];
      node.touched = false;
      node.margin = kNoMargin;
      if (node.qualified == (node.frequent && node.selected && is_of_kind(node, sides_[id]))) {
        continue;
      }
      node.qualified = !node.qualified;
      node.qualified ? qualify(id, node.length) : disqualify(id);
    }
    touched_.clear();
  }

  // I-Maximum: it has no frequent extension. I-Closed: none with its count, and such a one would
  // take all its occurrences, and so be the only one on its side. Also sets the margin.
  bool is_of_kind(Node& node, const Sides& sides) const {
    if (!closed_) return sides.left.number + sides.right.number == 0;
    for (const Extensions& side : {sides.left, sides.right}) {
      if (side.number != 1) continue;
      const auto gap = static_cast<std::int32_t>(node.count - nodes_[side.sole].count);
      node.margin = std::min(node.margin, gap);
    }
    return node.margin != 0;
  }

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

  // Made if it is new, which moves the nodes.
  NodeId child(NodeId parent, Item symbol) {
    const NodeId id = find_child(parent, symbol);
    return id != kRoot ? id : add_with_suffixes(parent, symbol);
  }

  [[gnu::noinline]] NodeId add_with_suffixes(NodeId parent, Item symbol) {
    const NodeId longest = add_child(parent, symbol);
    for (NodeId id = longest; parent != kRoot; id = nodes_[id].suffix) {
      parent = nodes_[parent].suffix;
      const NodeId found = find_child(parent, symbol);
      const NodeId suffix = found != kRoot ? found : add_child(parent, symbol);
      nodes_[id].suffix = suffix;
      if (found != kRoot) break;
    }
    return longest;
  }

  NodeId add_child(NodeId parent, Item symbol) {
    meter_.spend(8);
    const std::size_t in_use = nodes_.size() - free_.size();
    if (kBucketsPerNode * in_use > edges_.size()) rehash(in_use);
    sweep_due_ = in_use > sweep_at_;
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
    const std::size_t buckets = std::bit_ceil(std::max((kBucketsPerNode + 1) * nodes, kMinBuckets));
    const Buffer<Edge> old = std::exchange(edges_, Buffer<Edge>(budget_));
    grow_metered(edges_, buckets, meter_);
    edge_mask_ = buckets - 1;
    edge_shift_ = 64 - std::countr_zero(buckets);
    for (const Edge& edge : old) {
      meter_.spend(1);
      if (nodes_[edge.child].length != 0) insert(edge);
    }
  }

  // Frees the nodes that no walk counts in. Whatever has one as parent or suffix is among them.
  [[gnu::noinline]] void sweep() {
    for (NodeId id = kRoot + 1; id < nodes_.size(); ++id) {
      meter_.spend(1);
      if (nodes_[id].count != 0 || nodes_[id].length == 0) continue;
      nodes_[id] = {};
      free_.push_back(id);
    }
    const std::size_t in_use = nodes_.size() - free_.size();
    sweep_at_ = std::max({2 * in_use, nodes_.size() / 2, kMinNodesBeforeSweep});
    sweep_due_ = false;
    rehash(in_use);
  }

  // Moves the window to the front of the text, with enough room after it to pay for the move.
  [[gnu::noinline]] void make_room(std::size_t arriving) {
    const Index shift = begin_ - 1;
    const auto moved = [&](Index index) { return std::max(index, shift) - shift; };
    const std::size_t size = end_ - begin_;
    const std::size_t spare = std::max({(size + arriving) / 2, 2 * nodes_.size(), kMinSpareText});
    const std::size_t room = 1 + size + arriving + spare;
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
  Count threshold_ = 1;
  std::uint32_t min_count_ = 1;  // The same, cut to the width of a count.

  // The window is from `begin_` up to `end_`. The walks from `first_at_end_` on have run out of
  // text.
  Buffer<Item> text_{budget_};
  Buffer<std::uint8_t> barriers_{budget_};  // 1 where no walk may step onto the symbol.
  Buffer<Walk> walks_{budget_};
  Index begin_ = 1;
  Index end_ = 1;
  Index first_at_end_ = 1;

  Buffer<Node> nodes_{budget_};
  Buffer<Sides> sides_{budget_};
  Buffer<NodeId> free_{budget_};
  std::size_t sweep_at_ = kMinNodesBeforeSweep;
  bool sweep_due_ = false;
  Buffer<Edge> edges_{budget_};
  std::size_t edge_mask_ = 0;
  std::size_t edge_shift_ = 0;

  Buffer<NodeId> rising_{budget_};   // Have just reached the threshold.
  Buffer<NodeId> touched_{budget_};  // May have entered or left the answer in this slide.
  Buffer<Index> resuming_{budget_};
};

}  // namespace

std::unique_ptr<Tracker> make_repeat_tracker(const Plan& plan, Budget& budget, Meter& meter) {
  return std::make_unique<RepeatTracker>(plan, budget, meter);
}

}  // namespace miner
