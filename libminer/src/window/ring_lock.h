#pragma once

#include <atomic>
#include <thread>

namespace miner {

/// Guards a ring. It is held for nanoseconds by a push and microseconds by a reader, less than a
/// sleep would take, so it spins. A pusher that never pauses would starve the readers, so it gives
/// way to them, for a bounded time.
class RingLock {
 public:
  /// For readers.
  void lock() noexcept {
    if (try_lock()) return;
    waiting_readers_.fetch_add(1, std::memory_order_relaxed);
    spin();
    waiting_readers_.fetch_sub(1, std::memory_order_relaxed);
  }

  void lock_to_push() noexcept {
    for (int i = 0; waiting_readers_.load(std::memory_order_relaxed) != 0 && i < kSpins; ++i) {
    }
    if (!try_lock()) spin();
  }

  void unlock() noexcept { held_.store(false, std::memory_order_release); }

 private:
  static constexpr int kSpins = 2048;  // About a microsecond.

  bool try_lock() noexcept { return !held_.exchange(true, std::memory_order_acquire); }

  void spin() noexcept {
    for (unsigned i = 1; held_.load(std::memory_order_relaxed) || !try_lock(); ++i) {
      if (i % kSpins == 0) std::this_thread::yield();
    }
  }

  std::atomic<bool> held_ = false;
  std::atomic<int> waiting_readers_ = 0;
};

}  // namespace miner
