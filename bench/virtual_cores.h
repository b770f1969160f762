// Runs the library's tasks on any number of imagined cores, using one real one.
//
// A program that links virtual_cores.cpp gets it in place of the library's parallel/tasks.cpp. Each
// core is a coroutine with a clock of its own, which runs only while the core does, and the cores
// take turns so that their clocks stay together. A search therefore sees idle threads, splits and
// waits as it would on that many. The last clock to stop is the longest chain of work and waiting.
//
// Not imagined: the limits of memory bandwidth and clock speed, and lines that move between caches.
// Against that, all the cores here share the caches of one.
#pragma once

#include <functional>
#include <vector>

namespace miner::bench {

/// A stretch of time in which one core worked, in seconds.
struct Stretch {
  unsigned core;
  double begin;
  double end;
};

using Recording = std::vector<Stretch>;

Recording record_on(unsigned cores, const std::function<void()>& work);

/// Lets the other cores catch up. Give it to a query as Limits::cancelled; it returns false.
bool take_turns();

}  // namespace miner::bench
