// When reports are due. With a timed --every, it also knows which keys have anything to say at each
// report time: those that something enters or leaves, and those that asked to be visited again.
// The other keys, and times with none, cost nothing.
#pragma once

#include <limits>
#include <map>
#include <vector>

#include "replay/lane.h"
#include "replay/options.h"

namespace miner::app {

class Schedule {
 public:
  explicit Schedule(const ReplayOptions& options)
      : window_(options.window),
        every_count_(options.every_count),
        every_time_(options.every_time) {}

  [[nodiscard]] Count position_after(Count position) const;

  /// Report times count from `first`. Those up to `now` are past.
  void start(Time first, Time now);
  [[nodiscard]] Time first_time() const { return first_time_; }

  /// The next report time at which a key may be due.
  [[nodiscard]] Time next_time() const { return next_time_; }

  [[nodiscard]] Time time_after(Time time) const;

  /// `lane` is about to take something at `now`, which is before next_time().
  void note_arrival(Lane& lane, Time now);

  /// Makes `key` due at the first report time that has not been taken.
  void visit_again(Item key) { again_.push_back(key); }

  /// Sets `keys` to those due at next_time(), each once. Some may have been dropped.
  void take_due(std::vector<Item>& keys);

  /// Moves next_time() on after take_due(). Nothing arrives before `now`.
  void move_on(Time now);

 private:
  WindowOptions window_;
  Count every_count_;
  Time every_time_;
  Time first_time_ = 0;
  Time next_time_ = std::numeric_limits<Time>::max();
  std::map<Time, std::vector<Item>> changing_;
  std::vector<Item> again_;
};

}  // namespace miner::app
