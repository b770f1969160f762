#include "run/relay.h"

#include <utility>

#include "process/heap.h"

namespace miner::app {

Relay::Relay(BatchSink sink) : sink_(std::move(sink)), thread_([this] { run(); }) {}

Relay::~Relay() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Relay::pass(const Batch& batch) {
  Copy& copy = copies_[passed_ % kCopies];
  copy.items.assign(batch.items.begin(), batch.items.end());
  copy.offsets.assign(batch.offsets.begin(), batch.offsets.end());
  std::unique_lock lock(mutex_);
  const std::size_t waiting = ++passed_ - done_;
  if (waiting == kCopies) return wait_until_at_most(kCopies / 2, lock);
  lock.unlock();
  if (waiting == kCopies / 2) changed_.notify_all();
}

void Relay::drain() {
  std::unique_lock lock(mutex_);
  wait_until_at_most(0, lock);
}

void Relay::wait_until_at_most(std::size_t waiting, std::unique_lock<std::mutex>& lock) {
  changed_.notify_all();
  changed_.wait(lock, [&] { return failure_ || passed_ - done_ <= waiting; });
  if (failure_) std::rethrow_exception(failure_);
}

void Relay::run() {
  use_huge_pages();
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || done_ != passed_; });
    if (stopping_) return;
    const Copy& copy = copies_[done_ % kCopies];
    lock.unlock();
    try {
      sink_({copy.items, copy.offsets});
    } catch (...) {
      lock.lock();
      failure_ = std::current_exception();
      changed_.notify_all();
      return;
    }
    lock.lock();
    const std::size_t waiting = passed_ - ++done_;
    if (waiting == 0 || waiting == kCopies / 2) changed_.notify_all();
  }
}

}  // namespace miner::app
