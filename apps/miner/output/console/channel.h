// Standard output, buffered so that a report is prompt without costing a system call.
//
// The writer appends to a buffer and publishes how much of it is finished. A background thread
// writes out the finished part every few milliseconds, whatever the writer is busy with, and draws
// the progress line in between. The writer takes the lock only when the buffer is full.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <thread>

#include "output/buffer.h"

namespace miner::app {

class Progress;

class Channel final : public Buffer {
 public:
  /// `progress` may be null. With `outlives_reader`, what a closed pipe refuses is dropped.
  explicit Channel(Progress* progress = nullptr, bool outlives_reader = false);

  /// Writes what is finished. An unfinished report is dropped, unless some of it is already out.
  ~Channel();

  /// Marks all that was appended as finished. Throws if an earlier write failed.
  void commit() {
    finished_.store(end_, std::memory_order_release);
    partly_out_ = false;
    if (fault_.load(std::memory_order_relaxed) != 0) [[unlikely]] {
      throw_fault();
    }
  }

  /// Returns once all that is finished is written.
  void flush();

  /// Flushes, and erases the progress line for good.
  void finish();

 private:
  void make_room(std::size_t bytes) override;
  void write_up_to(const char* end);
  void run();
  [[noreturn]] void throw_fault() const;

  // The writer's own.
  std::unique_ptr<char[]> buffer_;
  bool partly_out_ = false;

  std::atomic<const char*> finished_;
  std::atomic<int> fault_ = 0;  ///< The errno of the first failed write.

  // Under the lock.
  std::mutex mutex_;
  std::condition_variable wake_;
  const char* written_;
  Progress* progress_;
  bool outlives_reader_;
  bool may_reach_screen_;  ///< All but a plain file may: a pipe often ends in `head` or `jq`.
  bool at_line_start_ = true;
  bool stopping_ = false;

  std::thread thread_;
};

}  // namespace miner::app
