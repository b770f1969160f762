#include "standing/chooser.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace miner {
namespace {

// These come from the `auto` table of the standing suite.

// An update that moves the whole window costs this many builds.
constexpr double kTurnoverInBuilds = 1.5;

// A build costs at least this many searches, and the first may take this many, or this long for
// each unit of scale.
constexpr double kLeastBuild = 2;
constexpr double kFirstBuild = 128;
constexpr double kFirstBuildPerUnit = 100;

// How many times its loss a first lost trial pauses the next. Each further one doubles both this
// and the longest build, a few times.
constexpr double kFirstPause = 8;
constexpr int kMaxDoublings = 4;
constexpr int kMaxOverruns = 2;

// The most searches that a build may cost, if its updates are to beat searching.
double break_even(std::size_t moved, std::size_t size) {
  return static_cast<double>(size) / (kTurnoverInBuilds * static_cast<double>(moved));
}

}  // namespace

Chooser::Chooser(Strategy strategy, std::chrono::nanoseconds timeout)
    : automatic_(strategy == Strategy::automatic),
      may_track_(strategy != Strategy::remine),
      timeout_(timeout.count() == 0 ? std::numeric_limits<double>::infinity()
                                    : static_cast<double>(timeout.count())),
      // The first finds the caches cold, and every pattern new.
      searches_due_(automatic_ ? 2 : 1) {}

bool Chooser::wants_tracker(std::size_t moved, std::size_t size) const {
  if (!may_track_ || searches_due_ > 0 || pause_ > 0 || max_time() <= 0) return false;
  if (moved == 0 || moved >= size) return false;
  return !automatic_ || break_even(moved, size) >= kLeastBuild;
}

Allowance Chooser::to_build(std::size_t moved, std::size_t size, Count scale) const {
  const double first =
      std::max(kFirstBuild * searching_, kFirstBuildPerUnit * static_cast<double>(scale));
  return allow(scale, std::min(mining_ * break_even(moved, size), std::ldexp(first, lost_trials_)));
}

void Chooser::mined(double time, std::size_t size) {
  // Noise only ever adds time, so one slow search counts for less than one fast one.
  const bool comparable = searching_ != 0 && size <= mined_size_;
  mining_ = searching_ = std::max(comparable ? std::min(time, 1.5 * searching_) : time, 1.0);
  mined_size_ = size;
  searches_due_ -= searches_due_ > 0 ? 1 : 0;
  since_mined_ = 0;
  pause_ -= time;
}

void Chooser::built(double time) {
  balance_ = mining_ - time;
  credit_ = std::max(2 * mining_, time / 4);
  max_credit_ = std::max(4 * time, kFirstBuild * mining_);
}

void Chooser::dropped(double time) {
  if (time > 0) overruns_ = std::min(overruns_ + 1, kMaxOverruns);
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
