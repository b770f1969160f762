// Running without the GIL, and coming back to it safely.
#pragma once

#include <nanobind/nanobind.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

namespace miner::python {

namespace nb = nanobind;

/// Lets other Python threads run while it lives.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil() { take_gil(); }

  /// Runs `work`, which must not throw, with the GIL.
  template <class Work>
  void pause(Work work) {
    take_gil();
    work();
    PyEval_SaveThread();
  }

 private:
  // At exit, Python ends a daemon thread here by unwinding it, which would abort the process.
  void take_gil() noexcept {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  }

  PyThreadState* state_ = PyEval_SaveThread();
};

/// A mutex for threads that hold the GIL. One that waits for it lets go of the GIL meanwhile.
class Turn {
 public:
  bool try_lock() {
    if (owner_ != std::thread::id() || !mutex_.try_lock()) return false;
    owner_ = std::this_thread::get_id();
    return true;
  }

  void lock() {
    if (try_lock()) return;
    if (owner_ == std::this_thread::get_id()) {
      throw std::runtime_error("a window or standing query was used from inside its own call");
    }
    {
      const WithoutGil waiting;
      mutex_.lock();
    }
    owner_ = std::this_thread::get_id();
  }

  void unlock() {
    owner_ = {};
    mutex_.unlock();
  }

 private:
  std::mutex mutex_;
  std::thread::id owner_;
};

/// Runs queries without the GIL, and ends them on Ctrl-C or when the caller's function says so.
class Interrupts {
 public:
  /// `cancelled` is a callable or None.
  explicit Interrupts(nb::object cancelled) : cancelled_(std::move(cancelled)) {}

  /// For Limits::cancelled. Only the thread that called run() asks Python.
  bool poll() {
    if (std::this_thread::get_id() == caller_ && !stop_ && Clock::now() >= next_) {
      released_->pause([this] { ask_python(); });
    }
    return stop_.load(std::memory_order_relaxed);
  }

  /// What a signal handler or `cancelled` raised is raised from here.
  template <class Work>
  auto run(Work work) {
    stop_ = false;
    caller_ = std::this_thread::get_id();
    ask_python();
    try {
      auto answer = [&] {
        WithoutGil released;
        released_ = &released;
        return work();
      }();
      finish();
      return answer;
    } catch (...) {
      finish();
      throw;
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Half of the 50 ms within which a query ends. Each wait for a busy GIL costs 5 ms.
  static constexpr std::chrono::milliseconds kInterval{25};

  void ask_python() noexcept {
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (!cancelled_.is_none() && nb::bool_(cancelled_())) stop_ = true;
    } catch (...) {
      raised_ = std::current_exception();
      stop_ = true;
    }
    next_ = Clock::now() + kInterval;
  }

  void finish() {
    caller_ = {};
    if (raised_) std::rethrow_exception(std::exchange(raised_, nullptr));
  }

  nb::object cancelled_;
  std::thread::id caller_;
  WithoutGil* released_ = nullptr;
  Clock::time_point next_;
  std::atomic<bool> stop_ = false;
  std::exception_ptr raised_;
};

}  // namespace miner::python
