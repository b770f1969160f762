#include "standing/follower.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "trackers/itemsets/tree_tracker.h"
#include "trackers/repeats/trie_tracker.h"

namespace miner {
namespace {

// More items or records than this are read from a snapshot, so that the pusher does not wait for
// them. A snapshot copies the item table, so a large one raises the bar (service_bench, ingest).
constexpr std::size_t kMaxReadUnderLock = 2048;
constexpr std::size_t kCopiedPerRead = 4;

// A tracker for a larger answer would take gigabytes.
constexpr Count kMaxTrackedPatterns = Count{1} << 24;

template <class ItemOf>
void add_record(Slide& slide, std::span<const Slot> record, bool follows_boundary, ItemOf item_of) {
  Slide::Record& added = slide.records.emplace_back();
  added.length = static_cast<std::uint32_t>(record.size());
  added.follows_boundary = follows_boundary;
  for (const Slot slot : record) slide.items.push_back(item_of(slot));
}

[[gnu::noinline]] void add_newest(Slide& slide, const Snapshot& snapshot, std::size_t count,
                                  Meter& meter) {
  const std::size_t first = snapshot.size - count;
  const auto first_in = [&](const Segment& segment) {
    return std::min(segment.begin + std::max(first, segment.index) - segment.index, segment.end);
  };
  std::size_t items = 0;
  for (const Segment& segment : snapshot.segments) {
    items += segment.block->records(first_in(segment), segment.end).size();
  }
  slide.records.clear();
  slide.items.clear();
  slide.records.reserve(count);
  slide.items.reserve(items);
  for (const Segment& segment : snapshot.segments) {
    const Block& block = *segment.block;
    for (std::size_t i = first_in(segment); i < segment.end; ++i) {
      meter.spend(1 + block.record(i).size() / 4);
      add_record(slide, block.record(i), block.starts && block.starts[i] != 0,
                 [&](Slot slot) { return snapshot.items[slot]; });
    }
  }
}

// Two standard deviations below `count`, which chance alone seldom takes it to.
Count floor_below(Count count, std::size_t size) {
  if (count == 0) return 0;
  const double share = std::min(static_cast<double>(count) / static_cast<double>(size), 1.0);
  const double deviation = std::sqrt(static_cast<double>(count) * (1 - share));
  return count - std::min(static_cast<Count>(2 * deviation) + 1, count / 4);
}

}  // namespace

Follower::Follower(const Window::State& window, const Plan& plan, Strategy strategy, Budget& budget,
                   const Ledger& ledger)
    : window_(window),
      plan_(plan),
      budget_(budget),
      ledger_(ledger),
      meter_(budget, [this] { return allowance(); }),
      seeder_(window, plan, budget, meter_),
      tree_chooser_(strategy, plan.query.limits.timeout),
      closed_chooser_(tree_chooser_),
      slide_(budget),
      follows_bar_(plan.query.top != 0 && plan.query.kind != Kind::maximal) {}

Allowance Follower::allowance() const {
  const Count scale = (tracker_ != nullptr ? tracker_->occurrences() : 0) + size_ +
                      slide_.items.capacity() + mined_patterns_;
  Allowance allowed =
      building_ ? chooser_->to_build(moved_, size_, scale) : chooser_->to_update(scale);
  allowed.bytes += ledger_.bytes();
  return allowed;
}

inline void Follower::measure(Count position, std::size_t size) {
  if (size != size_) min_count_ = min_count_for(plan_.query, size);
  position_ = position;
  size_ = size;
  slide_.min_count = std::max(min_count_, top_floor_);
}

// Sets `slide_` to how the window has moved, or to the whole of it. False if nothing that the
// tracker has is still in the window.
[[gnu::flatten]] bool Follower::fetch(bool whole) {
  slide_.records.clear();
  slide_.items.clear();
  const Count old_position = position_;
  const std::size_t old_size = size_;
  std::size_t arrived = 0;
  const auto overlaps_at = [&](Count position, std::size_t size) {
    measure(position, size);
    arrived = whole ? size : position - old_position;
    return whole || arrived < size;
  };

  bool overlaps = false;
  const bool done = window_.read([&](const Ring& ring) {
    overlaps = overlaps_at(ring.position(), ring.size());
    if (!overlaps) return true;
    const std::size_t most = kMaxReadUnderLock + ring.distinct_items() / kCopiedPerRead;
    if (arrived > most) return false;
    bool fits = true;
    ring.for_each_newest(arrived, [&](std::span<const Slot> record, bool follows_boundary) {
      fits = fits && slide_.items.size() + record.size() <= most;
      if (!fits) return;
      add_record(slide_, record, follows_boundary, [&](Slot slot) { return ring.item(slot); });
    });
    return fits;
  });
  if (!done) {
    const Snapshot snapshot = window_.snapshot();
    overlaps = overlaps_at(snapshot.position, snapshot.size);
    if (overlaps) add_newest(slide_, snapshot, arrived, meter_);
  }
  slide_.leaving = whole ? 0 : old_size + arrived - size_;
  return overlaps;
}

Tracker* Follower::update() {
  building_ = false;
  if (chooser_->wants_yardstick(size_)) return nullptr;
  if (follows_bar_ && tracker_->bar() != bar_) follow_bar();
  if (!fetch(false)) {
    drop(0);
    return nullptr;
  }
  if (slide_.records.empty() && slide_.leaving == 0) return tracker_.get();
  if (!tracker_->can_follow(slide_)) [[unlikely]] {
    const std::size_t moved = std::max(slide_.records.size(), slide_.leaving);
    if (chooser_ == &tree_chooser_ || !seeder_.suits(slide_.min_count, moved) ||
        tree_chooser_.wants_tracker(moved, size_)) {
      drop(0);
      return nullptr;
    }
    seed();
    return if_whole();
  }
  if (tracker_->changed()) {
    tracker_->clear_log();
    logging_ = false;
  }
  tracker_->slide(slide_, logging_);
  logging_ &= !tracker_->log_broken();
  return if_whole();
}

// The floor moves only once the bar has clearly moved. Only the tree of repeats can go down.
void Follower::follow_bar() {
  bar_ = tracker_->bar();
  const Count floor = floor_below(bar_, size_);
  const Count slack = bar_ - floor;
  const bool can_fall = window_.content() == Content::symbols || chooser_ == &closed_chooser_;
  if (floor > top_floor_ + slack || (can_fall && floor + slack / 2 < top_floor_)) {
    top_floor_ = floor;
  }
}

// With fewer than `top` patterns above the floor, the rest may lie below it.
inline Tracker* Follower::if_whole() {
  if (top_floor_ > min_count_ && tracker_->bar() == 0) drop(building_ ? meter_.cost() : 0);
  return tracker_.get();
}

Tracker* Follower::build() {
  if (mined_patterns_ > kMaxTrackedPatterns) return nullptr;
  const auto [position, size] =
      window_.read([](const Ring& ring) { return std::pair(ring.position(), ring.size()); });
  moved_ = position - position_ + (std::max(size_, size) - size);
  building_ = true;
  if (tree_chooser_.wants_tracker(moved_, size)) {
    chooser_ = &tree_chooser_;
    build_tree();
  } else if (closed_chooser_.wants_tracker(moved_, size) &&
             seeder_.suits(std::max(min_count_, top_floor_), moved_)) {
    chooser_ = &closed_chooser_;
    seed();
  } else {
    return nullptr;
  }
  return if_whole();
}

void Follower::build_tree() {
  if (window_.content() == Content::symbols) {
    tracker_ = make_trie_tracker(plan_, budget_, meter_, only_counts_);
  } else {
    const bool threshold_may_fall = window_.options().span != 0 && plan_.query.min_support != 0;
    tracker_ = make_tree_tracker(plan_, budget_, meter_, threshold_may_fall);
  }
  fetch(true);
  tracker_->slide(slide_, false);
  slide_.records = Buffer<Slide::Record>(budget_);
  slide_.items = Buffer<Item>(budget_);
}

void Follower::seed() {
  meter_.start_clock();
  tracker_.reset();
  logging_ = false;
  const Snapshot snapshot = window_.snapshot();
  measure(snapshot.position, snapshot.size);
  tracker_ = seeder_.seed(snapshot, slide_.min_count, mined_patterns_, allowance().nanoseconds);
  slide_.records.clear();
  slide_.items.clear();
  slide_.leaving = 0;
  tracker_->slide(slide_, false);
  mined_patterns_ = tracker_->patterns();
}

void Follower::mined(const Summary& summary, Count bar, double nanoseconds) {
  tree_chooser_.mined(nanoseconds, summary.size);
  closed_chooser_.mined(nanoseconds, summary.size);
  mined_patterns_ = std::min(summary.patterns, kMaxTrackedPatterns + 1);
  if (tracker_ != nullptr) return;
  position_ = summary.position;
  size_ = summary.size;
  min_count_ = summary.min_count;
  if (follows_bar_) top_floor_ = floor_below(bar, size_);
}

bool Follower::abandon() {
  if (chooser_ == nullptr) return false;
  drop(meter_.cost());
  return true;
}

void Follower::drop(double wasted) {
  std::exchange(chooser_, nullptr)->dropped(wasted);
  tracker_.reset();
  slide_ = Slide(budget_);
  logging_ = false;
}

}  // namespace miner
