#include "output/console/channel.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <string>
#include <system_error>

#include "failure.h"
#include "output/console/closed.h"
#include "output/console/progress.h"

namespace miner::app {
namespace {

// Large enough to hide the system call, small enough to stay in cache (bench/suites/writers.py).
constexpr std::size_t kBufferBytes = std::size_t{256} << 10;
constexpr std::chrono::milliseconds kFlushEvery{10};

bool is_plain_file(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace

Channel::Channel(Progress* progress, bool outlives_reader)
    : buffer_(std::make_unique_for_overwrite<char[]>(kBufferBytes)),
      finished_(buffer_.get()),
      written_(buffer_.get()),
      progress_(progress),
      outlives_reader_(outlives_reader),
      may_reach_screen_(!is_plain_file(STDOUT_FILENO)),
      thread_([this] { run(); }) {
  end_ = buffer_.get();
  limit_ = end_ + kBufferBytes;
}

Channel::~Channel() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    if (progress_ != nullptr) progress_->erase();
    write_up_to(partly_out_ ? end_ : finished_.load());
  }
  wake_.notify_one();
  thread_.join();
}

void Channel::flush() {
  const std::lock_guard lock(mutex_);
  write_up_to(finished_);
  if (fault_ != 0) throw_fault();
}

void Channel::finish() {
  {
    const std::lock_guard lock(mutex_);
    if (progress_ != nullptr) progress_->erase();
    progress_ = nullptr;
  }
  flush();
}

void Channel::make_room(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  partly_out_ = partly_out_ || finished_ != end_;
  write_up_to(end_);
  if (bytes > static_cast<std::size_t>(limit_ - buffer_.get())) {
    buffer_ = std::make_unique_for_overwrite<char[]>(bytes);
    limit_ = buffer_.get() + bytes;
  }
  finished_ = written_ = end_ = buffer_.get();
  if (fault_ != 0) throw_fault();
}

void Channel::write_up_to(const char* end) {
  if (written_ >= end) return;
  if (progress_ != nullptr && may_reach_screen_) progress_->erase();
  at_line_start_ = end[-1] == '\n';
  while (written_ < end && fault_ == 0) {
    const ssize_t bytes = write(STDOUT_FILENO, written_, end - written_);
    if (bytes >= 0) {
      written_ += bytes;
    } else if (errno == EAGAIN) {
      pollfd output{STDOUT_FILENO, POLLOUT, 0};
      poll(&output, 1, -1);
    } else if (errno == EPIPE && outlives_reader_) {
      written_ = end;
    } else if (errno != EINTR) {
      fault_ = errno;
    }
  }
}

void Channel::run() {
  // Ctrl-C is for the thread that reads the input, whose wait it must end.
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  std::unique_lock lock(mutex_);
  while (!wake_.wait_for(lock, kFlushEvery, [this] { return stopping_; })) {
    write_up_to(finished_.load(std::memory_order_acquire));
    if (progress_ != nullptr && (at_line_start_ || !may_reach_screen_)) progress_->draw();
  }
}

void Channel::throw_fault() const {
  if (fault_ == EPIPE) throw OutputClosed();
  throw Failure(ExitStatus::bad_input,
                "cannot write to standard output: " + std::generic_category().message(fault_));
}

}  // namespace miner::app
