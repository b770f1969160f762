// The compact directed acyclic word graph (CDAWG) of a text, built on line as Inenaga and others
// (2005) describe. Its nodes are exactly the closed repeats. A node also stands for those suffixes
// of its repeat that have the same occurrences; its link leads to the longest that has more.
//
// Building takes linear time on any text. Where the text repeats itself, as logs and periodic
// streams do, it mostly compares words along edges of a graph that is small enough for the cache.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "query/budget.h"
#include "repeats/text.h"

namespace miner::repeats {

struct Graph {
  using Index = std::uint32_t;

  static constexpr Index kRoot = 0;  ///< The empty pattern.
  static constexpr Index kOnce = 1;  ///< All that occur once.

  /// The length of an edge to kOnce, which runs up to the next stop.
  static constexpr std::uint32_t kOpen = std::numeric_limits<std::uint32_t>::max();

  struct Node {
    std::uint32_t length;
    Index link;
    Position end;         ///< Of one occurrence.
    std::uint32_t count;  ///< While it is built, only of the occurrences before a stop.
    Index table;          ///< Its edges are a hash table in `edges`, from here on.
    std::uint32_t mask;   ///< The table's size − 1.
    std::uint32_t degree;
  };

  struct Edge {
    Code code;       ///< Its first; kStop in an empty place.
    Position start;  ///< Of its label, in an occurrence that follows the source's whole repeat.
    std::uint32_t length;
    Index target;
  };

  explicit Graph(Budget& budget) : nodes(budget), edges(budget), by_length(budget) {}

  /// The places of a node's table, empty ones too.
  [[nodiscard]] std::span<const Edge> table(const Node& node) const {
    return {edges.data() + node.table, std::size_t{node.mask} + 1};
  }

  /// The edge that starts with `code`, or else an empty or another edge's place.
  [[nodiscard]] Index place(const Node& node, Code code) const {
    const Edge* const places = edges.data() + node.table;
    if (node.mask == 1) return node.table + (places[0].code != code ? 1 : 0);
    std::uint32_t at = (code * 0x9E3779B97F4A7C15U) >> 32 & node.mask;
    while (places[at].code != code && places[at].code != kStop) at = (at + 1) & node.mask;
    return node.table + at;
  }

  Buffer<Node> nodes;
  Buffer<Edge> edges;
  std::uint32_t longest = 0;
  Buffer<Index> by_length;  ///< The nodes but kOnce, shortest first.
};

enum class Effort {
  any,
  if_repetitive,  ///< Give up once so much of the text is new that position lists are cheaper.
};

/// Builds `graph`, which must be empty, with its counts. False if it gave up.
bool build_graph(const Text& text, Effort effort, Graph& graph);

}  // namespace miner::repeats
