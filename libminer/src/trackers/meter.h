#pragma once

#include <miner/types.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <utility>

#include "query/budget.h"

namespace miner {

/// What an update may cost before mining anew is the better way.
struct Allowance {
  Count steps = 0;
  std::size_t bytes = 0;  ///< Charged to the query's budget, in all.
  double nanoseconds = 0;
};

/// Ends an update that has used up its allowance. It never reaches the caller.
struct Overrun {};

/// Counts the steps of an update, each about a table look-up. Only a long one reads the clock.
class Meter {
 public:
  /// `allowance` is asked at each poll, so a short update never pays for it.
  Meter(const Budget& budget, std::function<Allowance()> allowance)
      : budget_(budget), allowance_(std::move(allowance)) {}

  void start() {
    polled_steps_ = 0;
    until_poll_ = kStepsPerPoll;
  }

  /// Call it before work that counts no steps.
  void start_clock() {
    if (!timed()) spend(until_poll_ + 1);
  }

  /// Throws Overrun, or the budget's error.
  void spend(std::size_t steps) {
    until_poll_ -= static_cast<std::int64_t>(steps);
    if (until_poll_ < 0) [[unlikely]]
      poll();
  }

  /// Whether the update has been long enough to time.
  [[nodiscard]] bool timed() const { return polled_steps_ != 0; }

  /// Since start(): estimated up to the first poll, and measured from there.
  [[nodiscard]] double nanoseconds() const {
    if (!timed()) return static_cast<double>(kStepsPerPoll - until_poll_) * kStepNanoseconds;
    return kStepsPerPoll * kStepNanoseconds +
           std::chrono::duration<double, std::nano>(Clock::now() - first_poll_).count();
  }

  /// The same, less what the allowance cannot explain: time in which the process was suspended.
  [[nodiscard]] double cost() const { return timed() ? timed_cost() : nanoseconds(); }

 private:
  using Clock = std::chrono::steady_clock;

  // A poll costs about ten steps.
  static constexpr std::int64_t kStepsPerPoll = 2048;

  // From the `auto` table of the standing suite.
  static constexpr double kStepNanoseconds = 3;

  static constexpr double kSlowestStepNanoseconds = 100;

  [[gnu::noinline]] double timed_cost() const {
    const Allowance allowance = allowance_();
    return std::min({nanoseconds(), std::max(2 * allowance.nanoseconds, 1.0),
                     static_cast<double>(allowance.steps) * kSlowestStepNanoseconds});
  }

  [[gnu::noinline]] void poll() {
    if (!timed()) first_poll_ = Clock::now();
    polled_steps_ += kStepsPerPoll - until_poll_;
    until_poll_ = kStepsPerPoll;
    budget_.check();
    const Allowance allowance = allowance_();
    if (polled_steps_ > allowance.steps || budget_.used() > allowance.bytes ||
        nanoseconds() > allowance.nanoseconds) {
      throw Overrun();
    }
  }

  const Budget& budget_;
  const std::function<Allowance()> allowance_;
  Count polled_steps_ = 0;
  std::int64_t until_poll_ = kStepsPerPoll;
  Clock::time_point first_poll_;
};

/// Lengthens `buffer` to at least `size` value-initialised elements, in steps short enough for a
/// deadline.
template <class T>
void grow_metered(Buffer<T>& buffer, std::size_t size, Meter& meter) {
  constexpr std::size_t kStride = 4096;
  if (size > buffer.capacity()) {
    Buffer<T> larger(buffer.get_allocator());
    larger.reserve(std::max(size, buffer.capacity() + buffer.capacity() / 2));
    for (std::size_t at = 0; at < buffer.size(); at += kStride) {
      const std::size_t count = std::min(kStride, buffer.size() - at);
      meter.spend(count / 8);
      T* const from = buffer.data() + at;
      larger.insert(larger.end(), std::make_move_iterator(from),
                    std::make_move_iterator(from + count));
    }
    buffer = std::move(larger);
  }
  while (buffer.size() < size) {
    const std::size_t count = std::min(kStride, size - buffer.size());
    meter.spend(count / 8);
    buffer.resize(buffer.size() + count);
    std::fill_n(buffer.end() - static_cast<std::ptrdiff_t>(count), count, T{});
  }
}

}  // namespace miner
