#include "replay/schedule.h"

#include <algorithm>

namespace miner::app {

Count Schedule::position_after(Count position) const {
  if (every_count_ == 0) return std::numeric_limits<Count>::max();
  const Count first = window_.size != 0 ? window_.size : every_count_;
  return position < first ? first : position + every_count_ - (position - first) % every_count_;
}

void Schedule::start(Time first, Time now) {
  first_time_ = first;
  next_time_ = time_after(now);
}

Time Schedule::time_after(Time time) const {
  if (every_time_ == 0) return std::numeric_limits<Time>::max();
  const Time first = first_time_ + (window_.span != 0 ? window_.span : every_time_);
  return time < first ? first : time + every_time_ - (time - first) % every_time_;
}

void Schedule::note_arrival(Lane& lane, Time now) {
  if (lane.enters_at != next_time_) {
    lane.enters_at = next_time_;
    visit_again(lane.key);
  }
  if (window_.span != 0 && lane.leaves_at <= now + window_.span) {
    changing_[lane.leaves_at = time_after(now + window_.span)].push_back(lane.key);
  }
}

void Schedule::take_due(std::vector<Item>& keys) {
  keys.swap(again_);
  again_.clear();
  if (const auto due = changing_.extract(next_time_)) {
    keys.insert(keys.end(), due.mapped().begin(), due.mapped().end());
  }
  std::sort(keys.begin(), keys.end());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
}

void Schedule::move_on(Time now) {
  next_time_ = again_.empty() ? time_after(now) : next_time_ + every_time_;
  if (!changing_.empty()) next_time_ = std::min(next_time_, changing_.begin()->first);
}

}  // namespace miner::app
