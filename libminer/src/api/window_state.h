#pragma once

#include <miner/window.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <utility>

#include "query/budget.h"
#include "query/plan.h"
#include "query/receiver.h"
#include "window/ring.h"
#include "window/ring_lock.h"

namespace miner {

/// A ring shared between its pusher and its readers, and the miner that goes with it.
/// Without the attribute, it would be exported as Window is.
class [[gnu::visibility("hidden")]] Window::State {
 public:
  explicit State(Ring ring) : ring_(std::move(ring)) {}

  /// Calls `use(const Ring&)` while the pusher waits, so keep it to microseconds.
  template <class Use>
  auto read(Use && use) const {
    const std::lock_guard guard(lock_);
    return use(ring_);
  }

  /// Call it before a read that may be repeated without pause.
  void give_way() const { lock_.give_way(); }

  /// Calls `use(Ring&)`. For the pusher.
  template <class Use>
  void change(Use && use) {
    lock_.lock_to_push();
    const std::lock_guard guard(lock_, std::adopt_lock);
    reporting_allocation_failure([&] { use(ring_); });
  }

  /// These two never change, and need no lock.
  [[nodiscard]] Content content() const { return ring_.content(); }
  [[nodiscard]] const WindowOptions& options() const { return ring_.options(); }

  [[nodiscard]] Snapshot snapshot() const {
    const RingLock::LongRead guard(lock_);
    return ring_.snapshot();
  }

  /// A ring that shares this one's blocks, and so is only to be read.
  [[nodiscard]] Ring copy() const {
    const RingLock::LongRead guard(lock_);
    return ring_;
  }

  /// Search a snapshot of this window, and count towards its statistics. What they charge to
  /// `budget` may stay charged, so give each call a budget of its own.
  Patterns mine(const Snapshot& snapshot, const Plan& plan, Budget& budget) const;
  Summary count(const Snapshot& snapshot, const Plan& plan, Budget& budget) const;
  Summary stream(const Snapshot& snapshot, const Plan& plan, Budget& budget, Receiver& receiver)
      const;

  [[nodiscard]] Statistics statistics() const;

 private:
  class Timer;

  mutable RingLock lock_;
  Ring ring_;
  mutable std::atomic<Count> queries_ = 0;
  mutable std::atomic<std::int64_t> query_nanoseconds_ = 0;
};

}  // namespace miner
