// Standard output, buffered so that a report is prompt without costing a system call.
//
// The writer appends to a buffer and publishes how much of it is finished. A background thread
// writes out the finished part every few milliseconds, whatever the writer is busy with, and draws
// the progress line in between. The writer takes the lock only when the buffer is full.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstring>
#include <memory>
#include <mutex>
#include <string_view>
#include <thread>

namespace miner::app {

class Progress;

class Channel {
 public:
  /// `progress` may be null.
  explicit Channel(Progress* progress = nullptr);

  /// Writes what is finished. An unfinished report is dropped, unless some of it is already out.
  ~Channel();

  /// Room for at least `bytes`. Write there, then call advance().
  char* reserve(std::size_t bytes) {
    if (bytes > static_cast<std::size_t>(limit_ - end_)) [[unlikely]] {
      make_room(bytes);
    }
    return end_;
  }

  void advance(char* end) { end_ = end; }

  void append(std::string_view text) {
    std::memcpy(reserve(text.size()), text.data(), text.size());
    end_ += text.size();
  }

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
  void make_room(std::size_t bytes);
  void write_up_to(const char* end);
  void run();
  [[noreturn]] void throw_fault() const;

  // The writer's own.
  std::unique_ptr<char[]> buffer_;
  char* end_;
  char* limit_;
  bool partly_out_ = false;

  std::atomic<const char*> finished_;
  std::atomic<int> fault_ = 0;  ///< The errno of the first failed write.

  // Under the lock.
  std::mutex mutex_;
  std::condition_variable wake_;
  const char* written_;
  Progress* progress_;
  bool may_reach_screen_;  ///< All but a plain file may: a pipe often ends in `head` or `jq`.
  bool at_line_start_ = true;
  bool stopping_ = false;

  std::thread thread_;
};

}  // namespace miner::app
