#include "trackers/repeats/walks.h"

namespace miner {
namespace {

constexpr std::size_t kMinSpareText = 256;

}  // namespace

void Walks::release(NodeId id) {
  resuming_.clear();
  Index start = std::exchange(trie_[id].waiting, 0);
  for (; start >= begin_; start = walks_[start].next_waiting) {
    meter_.spend(1);
    resuming_.push_back(start);
  }
  std::for_each(resuming_.rbegin(), resuming_.rend(), [&](Index each) { resume(each); });
}

void Walks::set_min_count(std::uint32_t min_count) {
  min_count_ = min_count;
  for (NodeId id = kRoot + 1; id < trie_.size(); ++id) {
    meter_.spend(1);
    if (trie_[id].frequent == (trie_[id].count >= min_count_)) continue;
    if (trie_[id].frequent) {
      trie_.touch(id);
    } else {
      rising_.push_back(id);
    }
  }
}

void Walks::deepen(std::uint32_t depth) {
  const std::uint32_t old_depth = std::exchange(depth_, depth);
  for (NodeId id = kRoot + 1; id < trie_.size(); ++id) {
    meter_.spend(1);
    if (trie_[id].length != old_depth) continue;
    trie_[id].waiting = 0;
    if (trie_[id].frequent) trie_.touch(id);
  }
  for (Index start = begin_; start < end_; ++start) {
    meter_.spend(1);
    if (trie_[walks_[start].at].length == old_depth) resume(start);
  }
}

// Takes a walk that has waited as far as it can go.
void Walks::resume(Index start) {
  NodeId id = walks_[start].at;
  for (Index next = start + trie_[id].length;; ++next) {
    meter_.spend(2);
    if (next == end_) {
      first_at_end_ = std::min(first_at_end_, start);
      break;
    }
    if (next - start == depth_ || barriers_[next] != 0) break;
    if (!trie_[id].frequent) {
      wait(start, trie_[id]);
      break;
    }
    id = trie_.child(id, text_[next]);
    arrive<true>(start, id, trie_[id]);
  }
  walks_[start].at = id;
}

// Moves the window to the front of the text, with enough room after it to pay for the move.
void Walks::make_room(std::size_t arriving) {
  const Index shift = begin_ - 1;
  const auto moved = [&](Index index) { return std::max(index, shift) - shift; };
  const std::size_t size = end_ - begin_;
  const std::size_t spare = std::max({(size + arriving) / 2, 2 * trie_.size(), kMinSpareText});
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
  for (NodeId id = kRoot; id < trie_.size(); ++id) {
    meter_.spend(1);
    Node& node = trie_[id];
    node.newest = moved(node.newest);
    node.waiting = moved(node.waiting);
  }
  first_at_end_ = moved(first_at_end_);
  begin_ -= shift;
  end_ -= shift;
  shift_ += shift;
}

}  // namespace miner
