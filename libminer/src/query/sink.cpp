#include "query/sink.h"

#include <miner/error.h>

#include <utility>

#include "query/run.h"

namespace miner {

Sink::Sink(Run& run, std::list<OpenJob>::iterator job)
    : run_(run),
      job_(job),
      plan_(run.plan_),
      budget_(run.budget_),
      top_(run.top_ ? &*run.top_ : nullptr),
      counting_(run.counting_) {}

void Sink::keep(std::shared_ptr<const void> storage) {
  const std::lock_guard lock(run_.mutex_);
  run_.storage_->kept.push_back(std::move(storage));
}

void Sink::expect(Count patterns, Count items) const {
  if (top_ == nullptr && !counting_) plan_.check_answer_size(patterns, items);
}

bool Sink::poll() { return run_.poll(submitted_bytes_); }

void Sink::fork(Job job) { run_.fork(job_, std::move(job)); }

std::uint64_t Sink::lead() const { return run_.lead(); }

void Sink::afterwards(Job job) {
  const std::lock_guard lock(run_.mutex_);
  run_.later_jobs_.push_back(std::move(job));
}

void Sink::next_chunk(std::size_t cells) {
  const std::size_t capacity = chunk_.capacity();
  submitted_bytes_ += chunk_.bytes();
  if (capacity != 0) run_.submit(job_->share, std::exchange(chunk_, {}));
  chunk_ = Chunk::after(capacity, cells, budget_);
}

void Sink::close() {
  if (chunk_.capacity() != 0) run_.submit(job_->share, std::exchange(chunk_, {}));
  run_.finish(job_, counted_);
}

void Sink::throw_uncountable() {
  throw Error(ErrorCode::too_many_patterns,
              "there are more than 2^63 patterns, too many to count; raise `min_count`, set `kind` "
              "to closed or maximal, or use `max_length`");
}

}  // namespace miner
