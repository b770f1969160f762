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

// The share of its time that a build may take before it shows progress.
constexpr double kHeadStart = 1.0 / 8;

// A floor that proves too high for `top` falls by this part at a time.
constexpr Count kFloorPerFall = 8;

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
      seeded_chooser_(tree_chooser_),
      slide_(budget),
      follows_bar_(plan.query.top != 0 && plan.query.kind != Kind::maximal) {}

Allowance Follower::allowance() const {
  const Count scale = (tracker_ != nullptr ? tracker_->occurrences() : 0) + size_ +
                      slide_.items.capacity() + mined_patterns_;
  Allowance allowed =
      building_ ? chooser_->to_build(moved_, size_, scale) : chooser_->to_update(scale);
  allowed.bytes += ledger_.bytes();
  if (building_ && tracker_ != nullptr && !slide_.items.empty() &&
      window_.content() == Content::records) {
    // A record costs no less as the tree fills, so a build that is far behind will not make it.
    const double done =
        static_cast<double>(tracker_->occurrences()) / static_cast<double>(slide_.items.size());
    allowed.nanoseconds *= std::min(kHeadStart + done, 1.0);
  }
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
      slide_.add(record, follows_boundary, [&](Slot slot) { return ring.item(slot); });
    });
    return fits;
  });
  if (!done) {
    const Snapshot snapshot = window_.snapshot();
    overlaps = overlaps_at(snapshot.position, snapshot.size);
    if (overlaps) slide_.take_newest(snapshot, arrived, meter_);
  }
  slide_.leaving = whole ? 0 : old_size + arrived - size_;
  return overlaps;
}

Tracker* Follower::update() {
  building_ = false;
  if (chooser_->wants_yardstick(size_)) return nullptr;
  if (follows_bar_ && tracker_->bar() != bar_) follow_bar();
  if (!fetch(false)) return give_up();
  if (slide_.records.empty() && slide_.leaving == 0) return tracker_.get();
  if (chooser_ != &tree_chooser_) {
    moved_ = std::max(slide_.records.size(), slide_.leaving);
    if (tree_chooser_.wants_tracker(moved_, size_)) return give_up();
    if (!tracker_->can_follow(slide_)) {
      seed();
      return if_whole();
    }
  } else if (!tracker_->can_follow(slide_)) [[unlikely]] {
    return give_up();
  }
  if (tracker_->changed()) {
    tracker_->clear_log();
    logging_ = false;
  }
  tracker_->slide(slide_, logging_);
  logging_ &= !tracker_->log_broken();
  return if_whole();
}

// The floor moves only once the bar has clearly moved. The tree of itemsets cannot go down.
void Follower::follow_bar() {
  bar_ = tracker_->bar();
  const Count floor = floor_below(bar_, size_);
  const Count slack = bar_ - floor;
  const bool can_fall = window_.content() == Content::symbols || chooser_ == &seeded_chooser_;
  if (floor > top_floor_ + slack || (can_fall && floor + slack / 2 < top_floor_)) {
    top_floor_ = floor;
  }
}

// With fewer than `top` patterns above the floor, the rest may lie below it.
inline Tracker* Follower::if_whole() {
  while (top_floor_ > min_count_ && tracker_->bar() == 0) {
    if (window_.content() == Content::records) {
      drop(building_ ? meter_.cost() : 0);
      break;
    }
    top_floor_ -= top_floor_ / kFloorPerFall + 1;
    logging_ = false;
    stand_still();
  }
  return tracker_.get();
}

// Gives the tracker its threshold, and no records.
void Follower::stand_still() {
  slide_.records.clear();
  slide_.items.clear();
  slide_.leaving = 0;
  measure(position_, size_);
  tracker_->slide(slide_, false);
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
  } else if (seeder_.suits(moved_, size) && seeded_chooser_.wants_tracker(moved_, size)) {
    chooser_ = &seeded_chooser_;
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
  tracker_ =
      seeder_.seed(snapshot, slide_.min_count, moved_, mined_patterns_, allowance().nanoseconds);
  stand_still();
  mined_patterns_ = tracker_->patterns();
}

void Follower::mined(const Summary& summary, Count bar, double nanoseconds) {
  tree_chooser_.mined(nanoseconds, summary.size);
  seeded_chooser_.mined(nanoseconds, summary.size);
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
