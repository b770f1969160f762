// The memory and time that one query may use.
#pragma once

#include <miner/error.h>
#include <miner/query.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernels/aligned.h"

namespace miner {

/// Shared by a query's threads. `limits` must outlive it, and it the memory charged to it.
class Budget {
 public:
  explicit Budget(const Limits& limits) : limits_(limits) { restart_clock(); }

  /// Starts the timeout anew. Reads the clock only if there is one.
  void restart_clock();

  /// Throws past the deadline or once cancelled. Call it at least every few milliseconds of work.
  void check() const;

  /// Throws, and charges nothing, past the memory limit.
  void charge(std::size_t bytes);
  void refund(std::size_t bytes) noexcept { used_.fetch_sub(bytes, std::memory_order_relaxed); }

  [[nodiscard]] std::size_t used() const noexcept { return used_.load(std::memory_order_relaxed); }

 private:
  const Limits& limits_;
  std::chrono::steady_clock::time_point started_;
  std::atomic<std::size_t> used_ = 0;
};

/// Allocates against a budget, and leaves plain elements uninitialised. Words and raw bytes are
/// aligned to a line, for the kernels.
template <class T>
class Charged {
 public:
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  Charged(Budget& budget) noexcept : budget_(&budget) {}
  template <class U>
  Charged(const Charged<U>& other) noexcept : budget_(&other.budget()) {}

  T* allocate(std::size_t size) {
    budget_->charge(size * kElementBytes);
    try {
      if (is_plain(size)) return std::allocator<T>().allocate(size);
      return static_cast<T*>(kernels::allocate_aligned(size * kElementBytes));
    } catch (...) {
      budget_->refund(size * kElementBytes);
      throw;
    }
  }

  void deallocate(T* memory, std::size_t size) noexcept {
    is_plain(size) ? std::allocator<T>().deallocate(memory, size) : kernels::free_aligned(memory);
    budget_->refund(size * kElementBytes);
  }

  template <class U>
  void construct(U* element) {
    ::new (static_cast<void*>(element)) U;
  }

  [[nodiscard]] Budget& budget() const noexcept { return *budget_; }

  friend bool operator==(const Charged&, const Charged&) = default;

 private:
  static constexpr std::size_t kElementBytes = sizeof(T[1]);

  // An aligned allocation takes several times as long, which is much of a tiny query (the Python
  // suite).
  static constexpr bool is_plain(std::size_t size) {
    constexpr std::size_t kFewBytes = 4096;
    return size * kElementBytes < kFewBytes && !std::is_same_v<T, kernels::Word> &&
           !std::is_same_v<T, std::byte>;
  }

  Budget* budget_;
};

/// `Buffer<int> numbers(size, budget)` is uninitialised; `numbers(size, 0, budget)` is zeroed.
template <class T>
using Buffer = std::vector<T, Charged<T>>;

/// Sorts, and checks the budget as it goes. If that throws, the elements are no longer of use.
template <class Range, class Less>
void sort_within_budget(Range&& range, const Budget& budget, Less less) {
  std::uint16_t comparisons = 0;
  std::sort(range.begin(), range.end(), [&](const auto& a, const auto& b) {
    if (++comparisons == 0) [[unlikely]]
      budget.check();
    return less(a, b);
  });
}

[[noreturn]] void throw_allocation_failed();

/// Wraps the body of a public call, so that a failed allocation is an Error like any other.
template <class Call>
decltype(auto) reporting_allocation_failure(Call&& call) {
  try {
    return std::forward<Call>(call)();
  } catch (const std::bad_alloc&) {
    throw_allocation_failed();
  }
}

}  // namespace miner
