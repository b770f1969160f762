#include "repeats/graph.h"

#include <miner/error.h>

#include <algorithm>
#include <utility>

#include "query/pace.h"
#include "repeats/position_lists.h"

namespace miner::repeats {
namespace {

using Edge = Graph::Edge;
using Index = Graph::Index;
using Node = Graph::Node;

constexpr Index kNone = std::numeric_limits<Index>::max();

// In nanoseconds (the repeats suite, logs): for a symbol that cannot be told from what came before,
// for an edge that is followed, and for a position in one split of the position lists.
constexpr std::size_t kSurpriseCost = 230;
constexpr std::size_t kEdgeCost = 8;
constexpr std::size_t kSplitCost = 5;
constexpr std::size_t kListCost = 6;  // And for a position, besides its splits.

// A surprise costs more as the graph outgrows the caches.
constexpr std::size_t kNodesPerNanosecond = 1'024;

// Any text is new at first, so the graph may fall behind by a nanosecond a symbol, within these
// bounds. All other threads wait for it meanwhile (./run scaling).
constexpr std::size_t kLeastGrace = 10'000;
constexpr std::size_t kMostGrace = 2'000'000;

// The longest edge that is followed between two checks of the budget.
constexpr std::size_t kLongestMatch = 1 << 20;

[[noreturn]] void throw_too_many_edges() {
  throw Error(ErrorCode::out_of_memory,
              "the window has too many distinct repeats to index; use a smaller window, raise "
              "`min_count`, or use `max_length`");
}

// Invariant: the text before `at_` is in the graph, and the longest suffix of it that occurs twice
// is the repeat of `node_` followed by the codes from `from_` on, which end within one edge. A stop
// equals nothing, not even another stop.
class Builder {
 public:
  Builder(const Text& text, Graph& graph, Budget& budget)
      : codes_(text.codes()),
        size_(text.size()),
        graph_(graph),
        nodes_(graph.nodes),
        edges_(graph.edges),
        pace_(budget) {}

  bool run(Effort effort) {
    nodes_.reserve(std::min<std::size_t>(size_ / 2, 4'096));
    edges_.reserve(2 * nodes_.capacity());
    add_node(0, 0, 1);  // The root.
    nodes_[add_node(0, 0, 1)].count = 1;
    std::size_t cost = 0;
    std::size_t split_codes = 0;  // How many the position lists would have read.
    const std::size_t longest = kMostSplits * codes_.per_word();
    for (std::size_t before = 0; at_ < size_; cost += kEdgeCost) {
      pace_.step();
      split_codes += (at_ - std::exchange(before, at_)) *
                     std::min(nodes_[node_].length + at_ - from_, longest);
      const Code code = codes_[at_];
      Index edge = continuation(code);
      if (edge == kNone) {
        cost += code != kStop ? kSurpriseCost + nodes_.size() / kNodesPerNanosecond : 0;
        if (effort == Effort::if_repetitive && loses_to_lists(cost, split_codes)) return false;
        edge = branch(code);
      }
      if (edge != kNone) {
        follow(edge);
      } else {
        from_ = ++at_;
        skip_stops();
      }
    }
    return true;
  }

 private:
  // Whether it has fallen behind them, and at this rate the rest would cost more than all of them.
  [[nodiscard]] bool loses_to_lists(std::size_t cost, std::size_t split_codes) const {
    const std::size_t splitting = split_codes / codes_.per_word() * kSplitCost;
    if (cost <= std::min(kLeastGrace + size_, kMostGrace) + splitting) return false;
    return cost / at_ * (size_ - at_) > (splitting / at_ + kListCost) * size_;
  }

  // The edge on which the active suffix lies.
  [[nodiscard]] Index active_edge() const { return graph_.place(nodes_[node_], codes_[from_]); }

  // The edge along which the active suffix goes on with `code`, if it does.
  [[nodiscard]] Index continuation(Code code) const {
    if (code == kStop) return kNone;
    const Index edge = active_edge();
    const Code next = from_ == at_ ? edges_[edge].code : codes_[edges_[edge].start + at_ - from_];
    return next == code ? edge : kNone;
  }

  void skip_stops() {
    for (; at_ < size_ && codes_[at_] == kStop; from_ = at_) {
      const Word next = codes_.from(at_);
      at_ += std::min(codes_.per_word(), codes_.fit(std::countl_zero(next)));
      pace_.step();
    }
  }

  // Reads on for as long as the text matches `edge`.
  void follow(Index edge) {
    const Edge& label = edges_[edge];
    std::size_t matched = ++at_ - from_;
    if (matched != label.length) {
      const std::size_t more =
          codes_.match(label.start + matched, at_, std::min(label.length - matched, kLongestMatch));
      at_ += more;
      matched += more;
      pace_.step(more / 8);
      if (matched != label.length) return;
    }
    const std::uint32_t length = nodes_[node_].length + label.length;
    node_ = nodes_[label.target].length == length ? label.target : separate(edge, length);
    from_ = at_;
  }

  // Adds `code` after each suffix that it has not followed yet, longest first. Returns the edge on
  // which the next one does go on with it, if there is such a suffix.
  Index branch(Code code) {
    Index last = kNone;        // The node that got `code` last, and awaits its link.
    Index last_split = kNone;  // Where the edge that was split last had led.
    Index edge = kNone;
    do {
      pace_.step();
      Index node = node_;
      if (from_ != at_) {
        const Index active = active_edge();
        if (edges_[active].target == last_split) {
          edges_[active].length = at_ - from_;
          edges_[active].target = last;
          continue;
        }
        last_split = edges_[active].target;
        node = split(active);
      }
      attach(node, {code, static_cast<Position>(at_), Graph::kOpen, Graph::kOnce});
      if (last != kNone) nodes_[last].link = node;
      last = node;
    } while (shorten(at_) && (edge = continuation(code)) == kNone);
    if (edge != kNone) nodes_[last].link = node_;
    return edge;
  }

  // Moves to the next shorter suffix of the text before `end` that has other occurrences.
  bool shorten(std::size_t end) {
    if (node_ != Graph::kRoot) {
      node_ = nodes_[node_].link;
    } else if (from_++ == end) {
      return false;
    }
    while (from_ < end) {
      const Edge& edge = edges_[active_edge()];
      if (edge.length > end - from_) break;
      from_ += edge.length;
      node_ = edge.target;
      pace_.step();
    }
    return true;
  }

  // Makes a node of the active suffix, which lies within `edge`.
  Index split(Index edge) {
    const auto offset = static_cast<std::uint32_t>(at_ - from_);
    const Index node = add_node(nodes_[node_].length + offset, at_, 1);
    const Edge whole = edges_[edge];
    edges_[edge].length = offset;
    edges_[edge].target = node;
    attach(node,
           {codes_[whole.start + offset], whole.start + offset,
            whole.length == Graph::kOpen ? Graph::kOpen : whole.length - offset, whole.target});
    return node;
  }

  // The active suffix has reached a node by `edge`, but is shorter than that node's repeat, and so
  // now has more occurrences. Gives it, and its suffixes there, a node of their own.
  Index separate(Index edge, std::uint32_t length) {
    const Index original = edges_[edge].target;
    const Node old = nodes_[original];
    const Index node = add_node(length, old.end, old.mask);
    Node& copy = nodes_[node];
    copy.link = old.link;
    copy.count = old.count;
    copy.degree = old.degree;
    pace_.for_each(0, std::size_t{old.mask} + 1,
                   [&](std::size_t i) { edges_[copy.table + i] = edges_[old.table + i]; });
    nodes_[original].link = node;
    do {
      pace_.step();
      edges_[edge].target = node;
      if (!shorten(at_ - 1)) break;
      edge = active_edge();
    } while (edges_[edge].target == original && edges_[edge].length == at_ - from_);
    return node;
  }

  [[gnu::always_inline]] void attach(Index index, Edge edge) {
    Node& node = nodes_[index];
    if (edge.code == kStop) {
      ++node.count;
      return;
    }
    if (node.mask == 1 && node.degree < 2) {
      edges_[node.table + node.degree++] = edge;
      return;
    }
    if (++node.degree > node.mask - node.mask / 4) widen(node);
    edges_[graph_.place(node, edge.code)] = edge;
  }

  void widen(Node& node) {
    const Node old = node;
    node.mask = old.mask == 1 ? 7 : 2 * old.mask + 1;
    node.table = add_table(std::size_t{node.mask} + 1);
    pace_.for_each(old.table, std::size_t{old.table} + old.mask + 1, [&](std::size_t i) {
      if (edges_[i].code != kStop) edges_[graph_.place(node, edges_[i].code)] = edges_[i];
    });
  }

  // Written field by field: a whole Node would be copied from the stack, which stalls the loads.
  [[gnu::always_inline]] Index add_node(std::uint32_t length, Position end, std::uint32_t mask) {
    const Index table = add_table(std::size_t{mask} + 1);
    pace_.make_room(nodes_, 1, size_ + 2);
    Node& node = nodes_.emplace_back();
    node.length = length;
    node.link = Graph::kRoot;
    node.end = end;
    node.count = 0;
    node.table = table;
    node.mask = mask;
    node.degree = 0;
    graph_.longest = std::max(graph_.longest, length);
    return nodes_.size() - 1;
  }

  [[gnu::always_inline]] Index add_table(std::size_t size) {
    const std::size_t table = edges_.size();
    if (table + size >= kNone) throw_too_many_edges();
    pace_.make_room(edges_, size, 2 * size_ + 4);
    pace_.for_each(0, size, [&](std::size_t) { edges_.push_back({}); });
    return table;
  }

  const Codes codes_;
  const std::size_t size_;
  Graph& graph_;
  Buffer<Node>& nodes_;
  Buffer<Edge>& edges_;
  Pace pace_;

  Index node_ = Graph::kRoot;
  std::size_t from_ = 0;
  std::size_t at_ = 0;
};

void sort_by_length(Graph& graph, Budget& budget) {
  const Buffer<Node>& nodes = graph.nodes;
  Pace pace(budget);
  Buffer<Index> next(budget);
  pace.fill(next, std::size_t{graph.longest} + 1, Index{0});
  pace.for_each(2, nodes.size(), [&](std::size_t i) { ++next[nodes[i].length]; });
  Index total = 1;
  pace.for_each(0, next.size(), [&](std::size_t i) { total += std::exchange(next[i], total); });
  graph.by_length.resize(total);
  graph.by_length[0] = Graph::kRoot;
  pace.for_each(2, nodes.size(),
                [&](std::size_t i) { graph.by_length[next[nodes[i].length]++] = i; });
}

// An occurrence goes on along one edge or ends at a stop, and an edge leads to a longer repeat.
void add_up_counts(Graph& graph, Budget& budget) {
  Pace pace(budget);
  for (std::size_t i = graph.by_length.size(); i-- > 1;) {
    Node& node = graph.nodes[graph.by_length[i]];
    std::uint32_t count = node.count;
    for (const Edge& edge : graph.table(node)) count += graph.nodes[edge.target].count;
    node.count = count;
    pace.step(node.mask);
  }
}

}  // namespace

bool build_graph(const Text& text, Effort effort, Graph& graph) {
  Budget& budget = graph.nodes.get_allocator().budget();
  if (!Builder(text, graph, budget).run(effort)) return false;
  // Empty places lead to the root, and so count for nothing.
  graph.nodes[Graph::kRoot].count = 0;
  sort_by_length(graph, budget);
  add_up_counts(graph, budget);
  return true;
}

}  // namespace miner::repeats
