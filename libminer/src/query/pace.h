// Ways to write long loops so that a deadline or a cancellation still ends them promptly.
#pragma once

#include <algorithm>
#include <cstddef>

#include "query/budget.h"

namespace miner {

/// Checks the budget once in many small steps. For one thread.
class Pace {
 public:
  explicit Pace(const Budget& budget) : budget_(budget) {}

  void step(std::size_t steps = 1) {
    steps_ += steps;
    if (steps_ < kStepsBetweenChecks) [[likely]]
      return;
    steps_ = 0;
    budget_.check();
  }

  /// Calls `visit(i)` for each i from `begin` up to `end`.
  template <class Visit>
  [[gnu::always_inline]] void for_each(std::size_t begin, std::size_t end, Visit visit) {
    while (begin < end) {
      const std::size_t pause = std::min(end, begin + kStepsBetweenChecks);
      step(pause - begin);
      for (; begin < pause; ++begin) visit(begin);
    }
  }

  /// Makes `buffer` hold `size` copies of `value`.
  template <class T>
  void fill(Buffer<T>& buffer, std::size_t size, T value) {
    buffer.resize(size);
    for_each(0, size, [data = buffer.data(), value](std::size_t i) { data[i] = value; });
  }

  /// Gives `buffer` room for `more` elements.
  template <class T>
  void make_room(Buffer<T>& buffer, std::size_t more) {
    if (buffer.size() + more > buffer.capacity()) [[unlikely]]
      grow(buffer, std::max(buffer.size() + more, 2 * buffer.capacity()));
  }

  /// Likewise, for one that seldom passes `ceiling`: it gets there in fewer copies, and stops.
  template <class T>
  void make_room(Buffer<T>& buffer, std::size_t more, std::size_t ceiling) {
    const std::size_t needed = buffer.size() + more;
    if (needed > buffer.capacity()) [[unlikely]]
      grow(buffer, needed <= ceiling ? std::min(4 * needed, ceiling) : needed + needed / 2);
  }

 private:
  static constexpr std::size_t kStepsBetweenChecks = 16'384;

  template <class T>
  [[gnu::noinline]] void grow(Buffer<T>& buffer, std::size_t capacity) {
    Buffer<T> larger(buffer.get_allocator());
    larger.reserve(capacity);
    larger.resize(buffer.size());
    for_each(0, buffer.size(),
             [from = buffer.data(), to = larger.data()](std::size_t i) { to[i] = from[i]; });
    buffer.swap(larger);
  }

  const Budget& budget_;
  std::size_t steps_ = 0;
};

}  // namespace miner
