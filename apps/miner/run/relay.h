#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "input/batches/readers.h"

namespace miner::app {

/// Hands batches to a thread of its own, so that the next are read while the last are pushed.
class Relay {
 public:
  explicit Relay(BatchSink sink);

  /// Drops the batches that still wait.
  ~Relay();

  /// Copies `batch`. This and drain() throw what the sink has thrown.
  void pass(const Batch& batch);

  /// Returns once the sink has had every batch.
  void drain();

 private:
  struct Copy {
    std::vector<Item> items;
    std::vector<std::size_t> offsets;
  };

  // Each side wakes the other only for half as many, since a wake costs a tenth of a batch.
  static constexpr std::size_t kCopies = 8;

  void wait_until_at_most(std::size_t waiting, std::unique_lock<std::mutex>& lock);
  void run();

  BatchSink sink_;
  std::array<Copy, kCopies> copies_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t passed_ = 0;
  std::size_t done_ = 0;
  bool stopping_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace miner::app
