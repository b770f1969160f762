#pragma once

#include <miner/types.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace miner::app {

/// A line on standard error with the position, the rate and the time left. It shows on a terminal
/// only, and only once the work has lasted a second.
class Progress {
 public:
  /// `unit` names what a position counts.
  explicit Progress(std::string_view unit);

  /// One thread may call this while another draws.
  void note(Count position, std::uint64_t done, std::uint64_t total) {
    if (first_position_.load(std::memory_order_relaxed) == kUnset) first_position_ = position;
    position_.store(position, std::memory_order_relaxed);
    done_.store(done, std::memory_order_relaxed);
    total_.store(total, std::memory_order_relaxed);
  }

  /// Draws the line if that is due.
  void draw();

  /// Makes way for other output, and stays away for a moment in case more follows.
  void erase();

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr Count kUnset = ~Count{0};

  [[nodiscard]] std::string line(double seconds) const;

  std::string_view unit_;
  bool enabled_;
  bool shown_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point due_ = start_ + std::chrono::seconds(1);
  std::atomic<Count> first_position_ = kUnset;  ///< A resumed replay does not start from 0.
  std::atomic<Count> position_ = 0;
  std::atomic<std::uint64_t> done_ = 0;
  std::atomic<std::uint64_t> total_ = 0;
};

}  // namespace miner::app
