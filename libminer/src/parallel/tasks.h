// The library's only contact with TBB. Work runs in the caller's arena.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace miner {

/// `requested` (0 for all), capped by the size of the caller's arena.
unsigned usable_threads(unsigned requested);

/// Tasks that may add further tasks. While it waits, a thread takes on none of the host's work.
class TaskGroup {
 public:
  /// Runs `first` on this thread, and returns once every task has ended. No task may throw.
  static void run(const std::function<void(TaskGroup&)>& first);

  void add(std::function<void()> task);

 private:
  struct Tasks;
  explicit TaskGroup(Tasks& tasks) : tasks_(tasks) {}

  Tasks& tasks_;
};

/// Calls `body` for each index below `count` on at most `threads` threads, taking indices in
/// ascending order. The first exception stops further calls, and is passed on.
void parallel_for(unsigned threads, std::size_t count,
                  const std::function<void(std::size_t)>& body);

}  // namespace miner
