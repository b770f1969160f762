#include "parallel/tasks.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>

// The prebuilt TBB hides its synchronisation from ThreadSanitizer, so race checks run the same
// tasks on plain threads.
#ifdef MINER_PLAIN_THREADS
#include <list>
#include <mutex>
#include <thread>
#else
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#endif

namespace miner {

#ifdef MINER_PLAIN_THREADS

static unsigned arena_size() { return std::max(2U, std::thread::hardware_concurrency()); }

struct TaskGroup::Tasks {
  std::mutex mutex;
  std::list<std::thread> threads;
};

void TaskGroup::run(const std::function<void(TaskGroup&)>& first) {
  Tasks tasks;
  TaskGroup group(tasks);
  first(group);
  for (std::unique_lock lock(tasks.mutex); !tasks.threads.empty(); lock.lock()) {
    std::thread thread = std::move(tasks.threads.front());
    tasks.threads.pop_front();
    lock.unlock();
    thread.join();
  }
}

void TaskGroup::add(std::function<void()> task) {
  const std::lock_guard lock(tasks_.mutex);
  tasks_.threads.emplace_back(std::move(task));
}

#else

static unsigned arena_size() { return tbb::this_task_arena::max_concurrency(); }

struct TaskGroup::Tasks {
  // Isolated, or cancelling a host's task group would drop tasks and so part of an answer.
  tbb::task_group_context context{tbb::task_group_context::isolated};
  tbb::task_group group{context};
};

void TaskGroup::run(const std::function<void(TaskGroup&)>& first) {
  tbb::this_task_arena::isolate([&] {
    Tasks tasks;
    TaskGroup group(tasks);
    first(group);
    tasks.group.wait();
  });
}

void TaskGroup::add(std::function<void()> task) { tasks_.group.run(std::move(task)); }

#endif

unsigned usable_threads(unsigned requested) {
  if (requested == 1) return 1;
  return requested == 0 ? arena_size() : std::min(requested, arena_size());
}

void parallel_for(unsigned threads, std::size_t count,
                  const std::function<void(std::size_t)>& body) {
  if (threads <= 1 || count <= 1) {
    for (std::size_t index = 0; index < count; ++index) body(index);
    return;
  }
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  const auto take_indices = [&] {
    for (std::size_t index = next++; index < count && !failed; index = next++) body(index);
  };
  TaskGroup::run([&](TaskGroup& group) {
    attempt([&] {
      for (std::size_t i = 1; i < std::min<std::size_t>(threads, count); ++i) {
        group.add([&] { attempt(take_indices); });
      }
      take_indices();
    });
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace miner
