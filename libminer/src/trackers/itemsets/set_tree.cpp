#include "trackers/itemsets/set_tree.h"

#include <algorithm>
#include <utility>

namespace miner {
namespace {

// A sweep is paid for once a node has retired for this many buckets and nodes.
constexpr std::size_t kSweptPerRetired = 16;

}  // namespace

SetTree::Rival SetTree::rival(NodeId id, Count enough) const {
  std::uint32_t most = 0;
  for (LinkId at = joints_[id].supersets; at != kNoLink; at = links_[at].next) {
    meter_.spend(2);
    most = std::max(most, nodes_[links_[at].superset].count);
    if (most >= enough) return {most, at};
  }
  return {most, kNoLink};
}

Slot SetTree::added_slot(LinkId link) const {
  NodeId id = links_[link].superset;
  const std::size_t index = link - joints_[id].subsets;
  while (joints_[id].length > index + 1) id = parent(id);
  return joints_[id].slot;
}

void SetTree::write_sparse(NodeId family, NodeId a, NodeId b, Cell cell) {
  if (pairs_.full()) sweep();
  pairs_.write(a, b, cell, records_.newest_number());
  if (family == kRoot) filter_(a, b).listed = 1;
}

// It fills up as the window grows, and with what dropped items leave behind.
void SetTree::refill_filter() {
  Buffer<NodeId> items(budget_);
  const auto for_each_record = [&](auto visit) {
    for (std::uint32_t index = 0; index < records_.size(); ++index) {
      items.clear();
      for (const auto& occurrence : records_.record(records_.oldest_number() + index)) {
        meter_.spend(1);
        if (const NodeId id = records_[occurrence.slot].node; id != kRoot) items.push_back(id);
      }
      visit();
    }
  };
  std::size_t twice_the_pairs = 0;
  for_each_record([&] { twice_the_pairs += items.size() * (items.size() - 1); });
  filter_.reset(std::max(twice_the_pairs, records_.occurrences()), threshold_);
  for_each_record([&] {
    const auto seated = [&](NodeId id) { return nodes_[id].seat != Triangles::kNoSeat; };
    for (auto a = std::partition(items.begin(), items.end(), seated); a != items.end(); ++a) {
      meter_.spend(a - items.begin());
      for (auto b = items.begin(); b != a; ++b) filter_.add(filter_(*a, *b));
    }
  });
  mark_listed_pairs();
}

void SetTree::mark_listed_pairs() {
  pairs_.for_each([&](const PairTable::Entry& entry) {
    if (joints_[entry.low].length == 1) filter_(entry.low, entry.high).listed = 1;
  });
}

SetTree::NodeId SetTree::add(std::span<const NodeId> subsets, Slot slot, std::uint32_t count) {
  const std::size_t length = subsets.size();
  meter_.spend(16 + 4 * length);
  const NodeId id = allocate(length);
  const NodeId family = subsets.back();
  const std::uint32_t seat = triangles_.take_seat(nodes_[family].triangle, joints_[family].seating,
                                                  family == kRoot ? threshold_ : 0);
  crowded_ |= seat == Triangles::kNoSeat;
  nodes_[id] = {.count = count, .seat = seat};
  Joint& joint = joints_[id];
  joint = {.slot = slot, .subsets = joint.subsets, .length = static_cast<std::uint8_t>(length)};
  for (LinkId i = 0; i < length; ++i) {
    const LinkId link = joint.subsets + i;
    links_[link] = {subsets[i], id, kNoLink, kNoLink};
    if (!lists_supersets_ || length == 1) continue;
    links_[link].next = std::exchange(joints_[subsets[i]].supersets, link);
    links_[links_[link].next].previous = link;
  }
  return id;
}

void SetTree::drop(NodeId id, Cell distance) {
  Joint& joint = joints_[id];
  const NodeId family = parent(id);
  meter_.spend(16 + 4 * joint.length);
  if (family != kRoot) {
    const NodeId sibling = subset(id, joint.length - 2);
    if (both_seated(nodes_[family].seat, nodes_[sibling].seat)) {
      dense_cell(parent(family), family, sibling) = distance;
    } else {
      write_sparse(parent(family), family, sibling, distance);
    }
    for (LinkId i = 0; i < joint.length && lists_supersets_; ++i) {
      const Link& link = links_[joint.subsets + i];
      links_[link.next].previous = link.previous;
      (link.previous == kNoLink ? joints_[link.subset].supersets : links_[link.previous].next) =
          link.next;
    }
  }
  triangles_.give_up_seat(nodes_[family].triangle, joints_[family].seating, nodes_[id].seat);
  triangles_.release(nodes_[id].triangle, joint.seating);
  const std::uint32_t length = std::exchange(joint.length, 0);
  if (!joints_[family].seating.turned_away) return recycle(id, length);
  retired_.push_back({id, length});
  if (retired_.size() * kSweptPerRetired > pairs_.buckets() + nodes_.size()) sweep();
}

// A free node keeps its links, so it is reused at the same length.
void SetTree::recycle(NodeId id, std::size_t length) {
  nodes_[id].seat = std::exchange(free_[length], id);
}

SetTree::NodeId SetTree::allocate(std::size_t length) {
  if (free_[length] != kRoot) return std::exchange(free_[length], nodes_[free_[length]].seat);
  const std::size_t id = nodes_.size();
  if (links_.size() + length >= kTracked) throw Overrun();
  grow_metered(nodes_, id + 1, meter_);
  grow_metered(joints_, id + 1, meter_);
  joints_[id].subsets = static_cast<LinkId>(links_.size());
  grow_metered(links_, links_.size() + length, meter_);
  return static_cast<NodeId>(id);
}

// A distance is only kept while its pair may be in the window: each record that enters writes it.
void SetTree::sweep() {
  Buffer<std::uint8_t> gone(budget_);
  grow_metered(gone, nodes_.size(), meter_);
  for (const auto [id, length] : retired_) {
    meter_.spend(4);
    gone[id] = 1;
    recycle(id, length);
  }
  retired_.clear();
  const std::uint32_t newest = records_.newest_number();
  const std::size_t size = records_.size();
  pairs_.sweep([&](const PairTable::Entry& entry) {
    return ((entry.cell >= kTracked) | (newest - entry.written < size)) &
           ((gone[entry.low] | gone[entry.high]) == 0);
  });
  // A mark that is left over costs a look-up, so only a large table is worth a pass over the
  // filter.
  if (pairs_.buckets() * kSweptPerRetired < filter_.size()) return;
  filter_.unlist_all();
  mark_listed_pairs();
}

}  // namespace miner
