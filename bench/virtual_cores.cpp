#include "virtual_cores.h"

#include <pthread.h>
#include <ucontext.h>

#include <algorithm>
#include <ctime>
#include <deque>
#include <memory>
#include <utility>

#include "parallel/tasks.h"

namespace miner::bench {
namespace {

// How far the clocks may drift apart. It is also about what waking a thread takes.
constexpr double kTurnSeconds = 100e-6;

constexpr std::size_t kStackBytes = std::size_t{1} << 20;

// The real core's time in this thread, so that other programs do not lengthen a chain.
double spent() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

class Machine {
 public:
  explicit Machine(unsigned cores) : cores_(cores) { current = this; }
  Machine(const Machine&) = delete;
  ~Machine() { current = nullptr; }

  static inline Machine* current = nullptr;

  Recording run(const std::function<void()>& work) {
    for (Core& core : cores_) {
      getcontext(&core.context);
      core.context.uc_stack = {.ss_sp = core.stack.get(), .ss_size = kStackBytes};
      makecontext(&core.context, start_core, 0);
    }
    bool done = false;
    tasks_.emplace_back([&] {
      work();
      stop_clock();
      done = true;
    });
    for (; !done; turn_begin_ += kTurnSeconds) {
      for (running_ = 0; running_ < cores_.size() && !done; ++running_) {
        Core& core = cores_[running_];
        if (core.clock >= turn_begin_ + kTurnSeconds || (core.ready && !core.ready())) continue;
        core.clock = std::max(core.clock, turn_begin_);
        swapcontext(&scheduler_, &core.context);
      }
    }
    return std::move(stretches_);
  }

  [[nodiscard]] unsigned size() const { return cores_.size(); }

  void add(std::function<void()> task) {
    tasks_.emplace_back([this, task = std::move(task), added = now()] {
      wait_for_time(added);
      task();
    });
  }

  void work_until(const std::function<bool()>& done) {
    while (!done()) {
      if (tasks_.empty()) {
        pause([&] { return done() || !tasks_.empty(); });
        continue;
      }
      const std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      task();
    }
  }

  /// Gives way until a later turn at which `ready` holds.
  void pause(std::function<bool()> ready = {}) {
    stop_clock();
    cores_[running_].ready = std::move(ready);
    swapcontext(&cores_[running_].context, &scheduler_);
    resumed_ = spent();
  }

  /// What another core did at `time` is not seen before then.
  void wait_for_time(double time) {
    stop_clock();
    cores_[running_].clock = std::max(cores_[running_].clock, time);
    take_turns();
  }

  void take_turns() {
    if (now() >= turn_begin_ + kTurnSeconds) pause();
  }

  [[nodiscard]] double now() const { return cores_[running_].clock + spent() - resumed_; }

  unsigned long notifications = 0;

 private:
  struct Core {
    ucontext_t context{};
    std::unique_ptr<char[]> stack = std::make_unique_for_overwrite<char[]>(kStackBytes);
    double clock = 0;
    std::size_t last_stretch = ~std::size_t{0};
    std::function<bool()> ready;
  };

  static void start_core() {
    current->resumed_ = spent();
    current->work_until([] { return false; });
  }

  void stop_clock() {
    Core& core = cores_[running_];
    const double end = now();
    if (core.last_stretch >= stretches_.size() || stretches_[core.last_stretch].end != core.clock) {
      core.last_stretch = stretches_.size();
      stretches_.push_back({running_, core.clock, end});
    }
    core.clock = stretches_[core.last_stretch].end = end;
    resumed_ = spent();
  }

  std::vector<Core> cores_;
  unsigned running_ = 0;
  double turn_begin_ = 0;
  double resumed_ = spent();
  ucontext_t scheduler_{};
  std::deque<std::function<void()>> tasks_;
  Recording stretches_;
};

}  // namespace

Recording record_on(unsigned cores, const std::function<void()>& work) {
  return Machine(cores).run(work);
}

bool take_turns() {
  Machine::current->take_turns();
  return false;
}

}  // namespace miner::bench

using miner::bench::Machine;

// The cores share a thread, so waiting for a lock or a condition has to give way, and not block.
// These replace the C library's, also for the C++ library.
#pragma GCC visibility push(default)

extern "C" int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  while (pthread_mutex_trylock(mutex) != 0) Machine::current->pause();
  return 0;
}

extern "C" int pthread_cond_wait(pthread_cond_t*, pthread_mutex_t* mutex) {
  Machine& machine = *Machine::current;
  pthread_mutex_unlock(mutex);
  machine.pause([&machine, seen = machine.notifications] { return machine.notifications != seen; });
  return pthread_mutex_lock(mutex);
}

extern "C" int pthread_cond_broadcast(pthread_cond_t*) noexcept {
  if (Machine::current != nullptr) ++Machine::current->notifications;
  return 0;
}

#pragma GCC visibility pop

namespace miner {

struct TaskGroup::Tasks {
  unsigned open = 0;
  double last_end = 0;
};

void TaskGroup::run(const std::function<void(TaskGroup&)>& first) {
  Tasks tasks;
  TaskGroup group(tasks);
  first(group);
  Machine::current->work_until([&] { return tasks.open == 0; });
  Machine::current->wait_for_time(tasks.last_end);
}

void TaskGroup::add(std::function<void()> task) {
  ++tasks_.open;
  Machine::current->add([&tasks = tasks_, task = std::move(task)] {
    task();
    tasks.last_end = std::max(tasks.last_end, Machine::current->now());
    --tasks.open;
  });
}

unsigned usable_threads(unsigned requested) {
  const unsigned cores = Machine::current->size();
  return requested == 0 ? cores : std::min(requested, cores);
}

void parallel_for(unsigned threads, std::size_t count,
                  const std::function<void(std::size_t)>& body) {
  std::size_t next = 0;
  const auto take_indices = [&] {
    for (; next < count; bench::take_turns()) body(next++);
  };
  TaskGroup::run([&](TaskGroup& group) {
    for (std::size_t i = 1; i < std::min<std::size_t>(threads, count); ++i) group.add(take_indices);
    take_indices();
  });
}

}  // namespace miner
