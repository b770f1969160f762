#include "trackers/repeats/trie.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace miner {
namespace {

// A sparse table spares the look-up its mispredicted second probe (standing suite, repeats).
constexpr std::size_t kBucketsPerNode = 3;
constexpr std::size_t kMinBuckets = 256;

}  // namespace

Trie::NodeId Trie::add_with_suffixes(NodeId parent, Item symbol) {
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

Trie::NodeId Trie::add_child(NodeId parent, Item symbol) {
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

void Trie::insert(const Edge& edge) {
  std::size_t at = home(edge.parent, edge.symbol);
  while (edges_[at].child != kRoot) at = (at + 1) & edge_mask_;
  edges_[at] = edge;
}

// Makes room for more than `nodes`, and drops the edges of freed nodes.
void Trie::rehash(std::size_t nodes) {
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
void Trie::sweep() {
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

}  // namespace miner
