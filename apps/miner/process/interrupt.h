// Ctrl-C and SIGTERM, turned into a flag that the run polls. A second signal ends it at once.
#pragma once

#include <atomic>
#include <csignal>
#include <exception>

namespace miner::app {

/// The signal that came, or 0.
inline std::atomic<int> interrupting_signal = 0;

inline bool interrupted() { return interrupting_signal.load(std::memory_order_relaxed) != 0; }

class Interrupted : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

inline void stop_if_interrupted() {
  if (interrupted()) throw Interrupted();
}

inline void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) {
    struct sigaction action {};
    action.sa_handler = [](int number) { interrupting_signal = number; };
    action.sa_flags = SA_RESETHAND;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace miner::app
