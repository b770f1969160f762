// Finds the answers of many keys at once, ahead of their turns to be written.
//
// It works in waves of a few milliseconds, which bounds the memory of the answers that wait. A
// search that outlasts its wave is cancelled, and like one that fails it is left for its turn, when
// it has all the threads and the memory limit to itself.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>

#include "process/threads.h"
#include "replay/lane.h"
#include "replay/question.h"

namespace miner::app {

class LookAhead {
 public:
  explicit LookAhead(Threads& threads) : threads_(threads) {}

  /// Calls `report` for each of `lanes` in turn, some of them with their `answer` set.
  void for_each(std::span<Lane* const> lanes, const Question& question,
                const std::function<void(Lane&)>& report);

  /// For the question's Limits::cancelled.
  [[nodiscard]] bool is_overdue() const { return deadline_ && Clock::now() > *deadline_; }

 private:
  using Clock = std::chrono::steady_clock;

  /// Returns how many of `lanes` it came to. Those of `heavy_size` or more are passed over.
  std::size_t wave(std::span<Lane* const> lanes, const Question& question, Count heavy_size);

  Threads& threads_;
  std::optional<Clock::time_point> deadline_;
};

}  // namespace miner::app
