// Decides, read by read, whether a standing query updates or mines anew.
//
// Mining anew is the yardstick, and is timed. A tracker is built on trial, for no longer than it
// could win back while the window turns over once. It then earns credit by each update that beats
// the yardstick, and is dropped when it runs out. After a trial that lost time, several times as
// much goes by in mining before the next, which bounds the share that trials can waste.
#pragma once

#include <miner/standing.h>

#include <chrono>
#include <cstddef>

#include "trackers/meter.h"

namespace miner {

/// All times are in nanoseconds.
class Chooser {
 public:
  Chooser(Strategy strategy, std::chrono::nanoseconds timeout);

  /// Whether to build a tracker for a window of `size`, of which `moved` records have just changed.
  [[nodiscard]] bool wants_tracker(std::size_t moved, std::size_t size) const;

  /// Whether to mine anew beside a tracker, because the yardstick may be out of date.
  [[nodiscard]] bool wants_yardstick(std::size_t size) const {
    return automatic_ && (since_mined_ > kYardstickLife * mining_ || size / 2 > mined_size_);
  }

  /// `scale` is the number of items in the window and of patterns in the answer.
  [[nodiscard]] Allowance to_build(std::size_t moved, std::size_t size, Count scale) const;
  [[nodiscard]] Allowance to_update(Count scale) const { return allow(scale, credit_ + mining_); }

  void mined(double time, std::size_t size);

  /// A read has been answered by another kind of tracker, which is then the one to beat.
  void answered_otherwise(double time) {
    mining_ += (time - mining_) / kReadsAveraged;
    pause_ -= time;
  }

  void built(double time);

  /// False if the tracker no longer pays.
  bool updated(double time, bool timed) {
    balance_ += mining_ - time;
    credit_ = std::min(credit_ + mining_ - time, max_credit_);
    since_mined_ += timed ? time : 0;
    return !automatic_ || credit_ >= 0;
  }

  /// The tracker is gone, and `time` was spent in vain on this read.
  void dropped(double time);

 private:
  // For each unit of scale, a tracker may take this much and, where no clock decides, this long.
  // Past that, the frequent patterns have exploded or the stream is periodic.
  static constexpr Count kStepsPerUnit = 256;
  static constexpr Count kBytesPerUnit = 512;
  static constexpr Count kFreeUnits = 32'768;

  static constexpr double kYardstickLife = 128;
  static constexpr double kReadsAveraged = 64;

  [[nodiscard]] Allowance allow(Count scale, double time) const {
    const Count units = (scale + kFreeUnits) << overruns_;
    if (automatic_) return {~Count{0}, kBytesPerUnit * units, std::min(time, max_time())};
    return {kStepsPerUnit * units, kBytesPerUnit * units, max_time()};
  }

  // Leaves time to mine anew before the deadline.
  [[nodiscard]] double max_time() const {
    return std::min(timeout_ / 2, timeout_ - 2 * searching_);
  }

  const bool automatic_;
  const bool may_track_;
  const double timeout_;

  double searching_ = 0;  // What a search takes.
  double mining_ = 0;     // The yardstick: that, or what another tracker takes.
  int searches_due_;      // Before it can be trusted.
  std::size_t mined_size_ = 0;
  double since_mined_ = 0;  // Spent on updates long enough to rival a search.

  double balance_ = 0;  // What this tracker has saved, less its building.
  double credit_ = 0;
  double max_credit_ = 0;
  double pause_ = 0;     // Still to be spent on mining before the next trial.
  int lost_trials_ = 0;  // In a row.
  int overruns_ = 0;     // The first few each double the allowance.
};

}  // namespace miner
