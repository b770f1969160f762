#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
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
    if (try_lock()) return;
    pusher_waited_.store(true, std::memory_order_relaxed);
    crowded_.store(true, std::memory_order_relaxed);
    spin();
  }

  void unlock() noexcept { held_.store(false, std::memory_order_release); }

  /// For a reader that may come back every few nanoseconds, and would then pull the ring out of the
  /// pusher's cache at each push. If it has been in the way, it stands back for a moment.
  void give_way() noexcept {
    if (!crowded_.load(std::memory_order_relaxed)) return;
    crowded_.store(false, std::memory_order_relaxed);
    for (const auto end = Clock::now() + kShortPause; Clock::now() < end;) {
    }
  }

  /// For a reader that copies something for each distinct item, which can take milliseconds. If
  /// that holds the pusher up, the next such reader waits until the pusher has had its share.
  class LongRead {
   public:
    explicit LongRead(RingLock& lock) noexcept : lock_(lock) {
      for (lock.lock(); (start_ = Clock::now()) < lock.next_long_read_; lock.lock()) {
        const Clock::time_point turn = lock.next_long_read_;
        lock.unlock();
        std::this_thread::sleep_until(turn);
      }
    }
    LongRead(const LongRead&) = delete;

    ~LongRead() {
      if (lock_.pusher_waited_.exchange(false, std::memory_order_relaxed)) {
        const Clock::time_point end = Clock::now();
        lock_.next_long_read_ =
            end + std::min<Clock::duration>((end - start_) * kPusherShare, kLongestPause);
      }
      lock_.unlock();
    }

   private:
    RingLock& lock_;
    std::chrono::steady_clock::time_point start_;
  };

 private:
  using Clock = std::chrono::steady_clock;

  // The pusher keeps over 90% of the time (service_bench, ingest), and a deadline still holds.
  static constexpr int kPusherShare = 12;
  static constexpr std::chrono::milliseconds kLongestPause{20};
  static constexpr std::chrono::microseconds kShortPause{10};

  static constexpr int kSpins = 2048;  // About a microsecond.

  bool try_lock() noexcept { return !held_.exchange(true, std::memory_order_acquire); }

  void spin() noexcept {
    for (unsigned i = 1; held_.load(std::memory_order_relaxed) || !try_lock(); ++i) {
      if (i % kSpins == 0) std::this_thread::yield();
    }
  }

  std::atomic<bool> held_ = false;
  std::atomic<int> waiting_readers_ = 0;
  std::atomic<bool> pusher_waited_ = false;
  std::atomic<bool> crowded_ = false;
  Clock::time_point next_long_read_;
};

}  // namespace miner
