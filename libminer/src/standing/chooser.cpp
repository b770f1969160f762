#include "standing/chooser.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace miner {
namespace {

// These come from the `auto` table of the standing suite.

// An update that moves the whole window costs this many builds.
constexpr double kTurnoverInBuilds = 1.5;

// A build costs at least this many searches, and the first may take this many.
constexpr double kLeastBuild = 2;
constexpr double kFirstBuild = 128;

// How many times its loss a first lost trial pauses the next. Each further one doubles both this
// and the longest build, a few times.
constexpr double kFirstPause = 8;
constexpr int kMaxDoublings = 4;

// The most searches that a build may cost, if its updates are to beat searching.
double break_even(std::size_t moved, std::size_t size) {
  return static_cast<double>(size) / (kTurnoverInBuilds * static_cast<double>(moved));
}

}  // namespace

Chooser::Chooser(Strategy strategy, std::chrono::nanoseconds timeout)
    : automatic_(strategy == Strategy::automatic),
      may_track_(strategy != Strategy::remine),
      max_time_(timeout.count() == 0 ? std::numeric_limits<double>::infinity()
                                     : static_cast<double>(timeout.count()) / 2) {}

bool Chooser::wants_tracker(std::size_t moved, std::size_t size) const {
  if (!may_track_ || mining_ == 0 || pause_ > 0 || moved == 0 || moved >= size) return false;
  return !automatic_ || break_even(moved, size) >= kLeastBuild;
}

Allowance Chooser::to_build(std::size_t moved, std::size_t size, Count scale) const {
  const double longest = std::ldexp(kFirstBuild, lost_trials_);
  return allow(scale, mining_ * std::min(break_even(moved, size), longest));
}

void Chooser::mined(double time, std::size_t size) {
  // Noise only ever adds time, so one slow search counts for less than one fast one.
  const bool comparable = mining_ != 0 && size <= mined_size_;
  mining_ = std::max(comparable ? std::min(time, 1.5 * mining_) : time, 1.0);
  mined_size_ = size;
  since_mined_ = 0;
  pause_ = std::max(pause_ - time, 0.0);
}

void Chooser::built(double time) {
  balance_ = mining_ - time;
  credit_ = 2 * mining_;
  max_credit_ = 4 * std::max(time, 4 * mining_);
}

void Chooser::dropped(double time) {
  const double loss = automatic_ ? time - balance_ : time;
  if (loss > 0) {
    pause_ = std::ldexp(kFirstPause * loss, lost_trials_);
    lost_trials_ = std::min(lost_trials_ + 1, kMaxDoublings);
  } else {
    pause_ = time;
    lost_trials_ = 0;
  }
  balance_ = 0;
}

}  // namespace miner
