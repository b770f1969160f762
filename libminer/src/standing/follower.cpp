#include "standing/follower.h"

#include <algorithm>
#include <utility>

#include "itemsets/tracker.h"
#include "repeats/tracker.h"

namespace miner {
namespace {

// More records than this are read from a snapshot, so that the pusher does not wait for them.
// A snapshot copies the item table, so a large one raises the bar.
constexpr std::size_t kMaxRecordsUnderLock = 1024;
constexpr std::size_t kItemsCopiedPerRecord = 16;

// A tracker for a larger answer would take gigabytes.
constexpr Count kMaxTrackedPatterns = Count{1} << 24;

template <class ItemOf>
void add_record(Slide& slide, std::span<const Slot> record, bool follows_boundary, ItemOf item_of) {
  slide.records.push_back({static_cast<std::uint32_t>(record.size()), follows_boundary});
  for (const Slot slot : record) slide.items.push_back(item_of(slot));
}

void add_newest(Slide& slide, const Snapshot& snapshot, std::size_t count, Meter& meter) {
  const std::size_t first = snapshot.size - count;
  const auto first_in = [&](const Segment& segment) {
    return std::min(segment.begin + std::max(first, segment.index) - segment.index, segment.end);
  };
  std::size_t items = 0;
  for (const Segment& segment : snapshot.segments) {
    items += segment.block->records(first_in(segment), segment.end).size();
  }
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

}  // namespace

Follower::Follower(const Window::State& window, const Plan& plan, Strategy strategy, Budget& budget)
    : window_(window),
      plan_(plan),
      budget_(budget),
      chooser_(
          plan.query.min_count == 0 && plan.query.min_support == 0 ? Strategy::remine : strategy,
          plan.query.limits.timeout),
      meter_(budget),
      slide_(budget) {}

Count Follower::scale() const {
  return tracker_->occurrences() + size_ + slide_.items.size() + mined_patterns_;
}

// Sets `slide_` to how the window has moved, or to the whole of it. False if nothing that the
// tracker has is still in the window.
inline bool Follower::fetch(bool whole) {
  slide_.records.clear();
  slide_.items.clear();
  const Count old_position = position_;
  const std::size_t old_size = size_;
  std::size_t arrived = 0;
  const auto measure = [&](Count position, std::size_t size) {
    position_ = position;
    size_ = size;
    arrived = whole ? size : position - old_position;
    return whole || arrived < size;
  };

  bool overlaps = false;
  const bool done = window_.read([&](const Ring& ring) {
    overlaps = measure(ring.position(), ring.size());
    if (!overlaps) return true;
    if (arrived > kMaxRecordsUnderLock + ring.distinct_items() / kItemsCopiedPerRecord)
      return false;
    ring.for_each_newest(arrived, [&](std::span<const Slot> record, bool follows_boundary) {
      add_record(slide_, record, follows_boundary, [&](Slot slot) { return ring.item(slot); });
    });
    return true;
  });
  if (!done) {
    const Snapshot snapshot = window_.snapshot();
    overlaps = measure(snapshot.position, snapshot.size);
    if (overlaps) add_newest(slide_, snapshot, arrived, meter_);
  }
  slide_.leaving = whole ? 0 : old_size + arrived - size_;
  if (whole || size_ != old_size) slide_.min_count = min_count_for(plan_.query, size_);
  return overlaps;
}

Tracker* Follower::update() {
  just_built_ = false;
  meter_.start(chooser_.to_update(kMaxWindowSize));
  if (chooser_.wants_yardstick(size_)) return nullptr;
  if (!fetch(false) || !tracker_->can_reach(slide_.min_count)) {
    drop(0);
    return nullptr;
  }
  if (slide_.records.empty() && slide_.leaving == 0) return tracker_.get();
  if (tracker_->changed()) {
    tracker_->clear_log();
    logging_ = false;
  }
  meter_.allow(chooser_.to_update(scale()));
  tracker_->slide(slide_, logging_);
  return tracker_.get();
}

Tracker* Follower::build() {
  const auto [position, size] =
      window_.read([](const Ring& ring) { return std::pair(ring.position(), ring.size()); });
  const std::size_t moved = position - position_ + (std::max(size_, size) - size);
  if (mined_patterns_ > kMaxTrackedPatterns || !chooser_.wants_tracker(moved, size)) return nullptr;

  just_built_ = true;
  meter_.start(chooser_.to_build(moved, size, kMaxWindowSize));
  if (window_.content() == Content::symbols) {
    tracker_ = make_repeat_tracker(plan_, budget_, meter_);
  } else {
    const bool threshold_may_fall = window_.options().span != 0 && plan_.query.min_support != 0;
    tracker_ = make_itemset_tracker(plan_, budget_, meter_, threshold_may_fall);
  }
  fetch(true);
  meter_.allow(chooser_.to_build(moved, size, scale()));
  tracker_->slide(slide_, false);
  slide_.records = Buffer<Slide::Record>(budget_);
  slide_.items = Buffer<Item>(budget_);
  return tracker_.get();
}

void Follower::mined(const Summary& summary, double nanoseconds) {
  chooser_.mined(nanoseconds, summary.size);
  mined_patterns_ = std::min(summary.patterns, kMaxTrackedPatterns + 1);
  if (tracker_ != nullptr) return;
  position_ = summary.position;
  size_ = summary.size;
}

bool Follower::abandon() {
  if (tracker_ == nullptr) return false;
  drop(meter_.nanoseconds());
  return true;
}

void Follower::drop(double wasted) {
  chooser_.dropped(wasted);
  tracker_.reset();
  slide_ = Slide(budget_);
  logging_ = false;
}

}  // namespace miner
