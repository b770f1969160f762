// The threads that the app uses itself. Only threads.cpp includes TBB.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace miner::app {

/// Starts no thread before it is used. What a callback throws is passed on.
class Threads {
 public:
  /// `most` is as Query::threads.
  explicit Threads(unsigned most);
  ~Threads();

  /// The members below are only for a count above 1.
  [[nodiscard]] unsigned count();

  /// Calls `work` count() times at once.
  void on_each(const std::function<void()>& work);

  /// How many pieces in_order() has under way at most. Each has a slot below this to itself.
  [[nodiscard]] std::size_t slots() { return std::size_t{2} * count(); }

  /// Takes pieces through three steps, until `start` returns false. `work` runs on several at once;
  /// `start` and `finish` each on one at a time, in order.
  void in_order(const std::function<bool(std::size_t slot)>& start,
                const std::function<void(std::size_t slot)>& work,
                const std::function<void(std::size_t slot)>& finish);

 private:
  class Arena;

  unsigned most_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace miner::app
