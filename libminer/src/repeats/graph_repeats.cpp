// Reads patterns off the graph. The closed ones are its nodes. A maximal one is a node that no
// frequent node extends, by an edge or by a link. Each pattern of any kind is a string of one node
// and then part of one edge, so `all` is counted by multiplying.
#include "repeats/graph_repeats.h"

#include <algorithm>

#include "query/pace.h"
#include "repeats/report.h"

namespace miner::repeats {
namespace {

using Edge = Graph::Edge;
using Index = Graph::Index;
using Node = Graph::Node;

constexpr std::size_t kNodesPerPiece = 8'192;

class GraphRepeats {
 public:
  GraphRepeats(std::shared_ptr<const Source> source, const Wanted& wanted, Budget& budget)
      : source_(std::move(source)),
        wanted_(wanted),
        graph_(budget),
        stretches_(budget),
        extends_left_(budget) {}

  bool build(const Text& text, Effort effort, Budget& budget) {
    if (!build_graph(text, effort, graph_)) return false;
    Pace pace(budget);
    if (wanted_.min_count == 1) list_stretches(text, pace);
    if (wanted_.kind == Kind::maximal) find_left_extensions(text, pace);
    return true;
  }

  [[nodiscard]] std::size_t pieces() const {
    return (graph_.by_length.size() - 1) / kNodesPerPiece + 1;
  }

  void report_piece(std::size_t piece, Sink& sink) const {
    Report report(*source_, wanted_, sink);
    Pace pace(sink.budget());
    const std::size_t end = std::min(graph_.by_length.size(), (piece + 1) * kNodesPerPiece);
    for (std::size_t i = piece * kNodesPerPiece; i < end; ++i) {
      const Index index = graph_.by_length[i];
      const Node& node = graph_.nodes[index];
      const bool is_root = index == Graph::kRoot;
      if (!is_root && node.count < report.floor()) continue;
      if (wanted_.kind == Kind::all) {
        for (const Edge& edge : graph_.table(node)) report_edge(node, edge, report);
        pace.step(node.mask);
        continue;
      }
      if (!is_root && (wanted_.kind == Kind::closed || is_maximal(index))) {
        report.add(node.end - node.length, node.length, node.length, node.count);
      }
      if (report.floor() == 1) report_single_stretches(node, report, pace);
    }
  }

 private:
  void list_stretches(const Text& text, Pace& pace) {
    const Codes codes = text.codes();
    Position begin = 0;
    pace.for_each(0, text.size(), [&](Position at) {
      if (codes[at] != kStop) return;
      pace.make_room(stretches_, 1);
      if (begin < at) stretches_.push_back({begin, at});
      begin = at + 1;
    });
  }

  [[nodiscard]] Range stretch_of(Position at) const {
    return *std::partition_point(stretches_.begin(), stretches_.end(),
                                 [&](const Range& stretch) { return stretch.end <= at; });
  }

  void find_left_extensions(const Text& text, Pace& pace) {
    const Buffer<Node>& nodes = graph_.nodes;
    pace.fill(extends_left_, nodes.size(), std::uint32_t{0});
    if (wanted_.min_count > 1) {
      pace.for_each(2, nodes.size(), [&](std::size_t i) {
        extends_left_[nodes[i].link] |= nodes[i].count >= wanted_.min_count ? 1 : 0;
      });
      return;
    }
    // One occurrence is frequent, so any that is not a whole stretch extends the repeat.
    pace.for_each(2, nodes.size(), [&](std::size_t i) { extends_left_[i] = nodes[i].count; });
    const Codes codes = text.codes();
    for (const Range& stretch : stretches_) {
      Index index = Graph::kRoot;
      for (std::size_t at = stretch.begin; at < stretch.end; pace.step()) {
        const Edge& edge = graph_.edges[graph_.place(nodes[index], codes[at])];
        at += edge.length;
        index = edge.target;
      }
      --extends_left_[index];
    }
  }

  [[nodiscard]] bool is_maximal(Index index) const {
    const auto edges = graph_.table(graph_.nodes[index]);
    return extends_left_[index] == 0 &&
           std::none_of(edges.begin(), edges.end(), [&](const Edge& edge) {
             return graph_.nodes[edge.target].count >= wanted_.min_count;
           });
  }

  // What occurs once is closed and maximal only if it runs from stop to stop.
  void report_single_stretches(const Node& node, Report& report, Pace& pace) const {
    for (const Edge& edge : graph_.table(node)) {
      pace.step();
      if (edge.target != Graph::kOnce) continue;
      const auto [begin, end] = stretch_of(edge.start);
      if (begin + node.length == edge.start) report.add(begin, end - begin, end - begin, 1);
    }
  }

  void report_edge(const Node& node, const Edge& edge, Report& report) const {
    const Count count = graph_.nodes[edge.target].count;
    if (count < report.floor()) return;
    const std::size_t label =
        edge.target == Graph::kOnce ? stretch_of(edge.start).end - edge.start : edge.length;
    const std::size_t shortest = node.length == 0 ? 0 : graph_.nodes[node.link].length + 1;
    if (report.only_counts() && shortest + 1 >= wanted_.min_length &&
        node.length + label <= wanted_.max_length) {
      return report.sink().add_count((node.length + 1 - shortest) * label);
    }
    const std::size_t end = std::min<std::size_t>(node.length + 1, wanted_.max_length);
    for (std::size_t before = shortest; before < end; ++before) {
      report.add(edge.start - before, before + 1, before + label, count);
    }
  }

  std::shared_ptr<const Source> source_;
  Wanted wanted_;
  Graph graph_;
  Buffer<Range> stretches_;             // From stop to stop. Only for a threshold of 1.
  Buffer<std::uint32_t> extends_left_;  // Not 0 if a frequent pattern does. Only for maximal.
};

}  // namespace

bool search_graph(const std::shared_ptr<const Source>& source, const Text& text, Effort effort,
                  const Wanted& wanted, Sink& sink) {
  const auto repeats = std::make_shared<GraphRepeats>(source, wanted, sink.budget());
  if (!repeats->build(text, effort, sink.budget())) return false;
  report_pieces(sink, 0, repeats->pieces(),
                [repeats](Sink& to, std::size_t piece) { repeats->report_piece(piece, to); });
  return true;
}

}  // namespace miner::repeats
