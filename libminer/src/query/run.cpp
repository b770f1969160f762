#include "query/run.h"

#include <algorithm>
#include <utility>

namespace miner {
namespace {

// Waking a thread costs a tenth of this, so a shorter search never forks (mine_bench).
constexpr std::chrono::microseconds kSerialStart{400};

// Listing this many takes about as long as that.
constexpr Count kPatternsToListInParallel = 50'000;

// How far a streaming search may run ahead of its callback, for each thread, and how much one job
// finds before it gives the rest of its work away (./run scaling, streamed).
constexpr std::size_t kUndeliveredBytesPerThread = std::size_t{4} << 20;
constexpr std::size_t kStreamedBytesPerJob = std::size_t{1} << 18;

// Ends a job after another has failed. It never reaches the caller.
struct Abandoned {};

}  // namespace

Run::Run(const Plan& plan, Budget& budget)
    : plan_(plan), budget_(budget), storage_(std::make_shared<Storage>()) {
  if (plan.query.top != 0) top_.emplace(plan, budget);
}

Patterns Run::collect(Count position, const Job& search) {
  const Summary summary = execute(position, search);
  budget_.charge(summary.patterns * sizeof(Pattern));
  Patterns found;
  found.summary_ = summary;
  found.list_.reset(kernels::make_aligned<Pattern>(summary.patterns).release(),
                    kernels::FreeAligned());

  // The list's pages are first touched here, and that costs as much as a search on many threads.
  const std::vector<Chunk>& chunks = storage_->chunks;
  std::vector<Pattern*> starts{found.list_.get()};
  starts.reserve(chunks.size() + 1);
  for (const Chunk& chunk : chunks) starts.push_back(starts.back() + chunk.patterns());
  const unsigned threads = summary.patterns >= kPatternsToListInParallel ? plan_.threads : 1;
  parallel_for(threads, chunks.size(), [&](std::size_t index) {
    budget_.check();
    Pattern* next = starts[index];
    chunks[index].for_each([&](const Pattern& pattern) { std::construct_at(next++, pattern); });
  });
  found.storage_ = std::move(storage_);
  return found;
}

Summary Run::count(Count position, const Job& search) {
  counting_ = !top_;
  return execute(position, search);
}

Summary Run::stream(Count position, const Job& search, Receiver& receiver) {
  receiver_ = &receiver;
  return execute(position, search);
}

Summary Run::execute(Count position, const Job& search) {
  do {
    run_with_forks(search);
    while (!later_jobs_.empty()) {
      const Job job = std::move(later_jobs_.back());
      later_jobs_.pop_back();
      run_with_forks(job);
    }
  } while (top_ && top_->start_again());
  if (top_) {
    shares_.emplace_back();
    for (Chunk& chunk : top_->finish()) submit(shares_.begin(), std::move(chunk));
  }
  return {position, plan_.size, plan_.min_count, patterns_};
}

void Run::run_with_forks(const Job& search) {
  budget_.check();
  open_jobs_ = workers_ = 1;
  jobs_.push_back({shares_.emplace(shares_.end())});
  if (plan_.threads == 1) {
    work(jobs_.begin(), search);
    take_waiting_jobs();
  } else {
    first_fork_ = std::chrono::steady_clock::now() + kSerialStart;
    TaskGroup::run([&](TaskGroup& tasks) {
      tasks_ = &tasks;
      work(jobs_.begin(), search);
      take_waiting_jobs();
    });
  }
  if (failure_) std::rethrow_exception(failure_);
}

void Run::work(JobPosition position, const Job& job) noexcept {
  try {
    Sink sink(*this, position);
    if (!failed_) job(sink);
    sink.close();
  } catch (...) {
    const std::lock_guard lock(mutex_);
    if (!failed_.exchange(true)) failure_ = std::current_exception();
    delivered_.notify_all();
  }
  --open_jobs_;
}

void Run::take_waiting_jobs() noexcept {
  for (std::unique_lock lock(mutex_);; lock.lock()) {
    const auto first = std::find_if(jobs_.begin(), jobs_.end(),
                                    [](const OpenJob& each) { return each.waiting != nullptr; });
    if (first == jobs_.end() || failed_) {
      --workers_;
      return;
    }
    const Job job = std::exchange(first->waiting, nullptr);
    lock.unlock();
    work(first, job);
  }
}

bool Run::poll(std::size_t submitted_bytes) {
  if (failed_.load(std::memory_order_relaxed)) throw Abandoned();
  budget_.check();
  if (receiver_ != nullptr && plan_.threads > 1 && submitted_bytes >= kStreamedBytesPerJob)
    return true;
  return open_jobs_.load(std::memory_order_relaxed) < plan_.threads &&
         std::chrono::steady_clock::now() >= first_fork_;
}

std::uint64_t Run::lead() const {
  return receiver_ != nullptr && !top_ ? 2 * kStreamedBytesPerJob / sizeof(Item) : Sink::kAnyLead;
}

void Run::fork(JobPosition after, Job job) {
  {
    const std::lock_guard lock(mutex_);
    jobs_.insert(std::next(after), {shares_.emplace(std::next(after->share)), std::move(job)});
    ++open_jobs_;
    if (workers_ >= plan_.threads) return;
    ++workers_;
  }
  tasks_->add([this] { take_waiting_jobs(); });
}

void Run::submit(SharePosition share, Chunk chunk) {
  Parcel parcel{std::move(chunk)};
  if (receiver_ != nullptr) receiver_->prepare(parcel);
  std::unique_lock lock(mutex_);
  patterns_ += parcel.chunk.patterns();
  items_ += parcel.chunk.items();
  plan_.check_answer_size(patterns_, items_);
  undelivered_bytes_ += parcel.bytes();
  share->parcels.push_back(std::move(parcel));
  deliver(lock);
  if (receiver_ == nullptr) return;
  std::size_t most = plan_.threads * kUndeliveredBytesPerThread;
  if (const std::size_t limit = plan_.query.limits.max_memory) most = std::min(most, limit / 4);
  delivered_.wait(lock,
                  [&] { return failed_ || share->parcels.empty() || undelivered_bytes_ <= most; });
}

void Run::finish(JobPosition job, Count counted) {
  std::unique_lock lock(mutex_);
  if (counted > Sink::kMaxCount - patterns_) Sink::throw_uncountable();
  patterns_ += counted;
  const SharePosition share = job->share;
  jobs_.erase(job);
  share->done = true;
  if (share->parcels.empty() && share != shares_.begin()) shares_.erase(share);
  deliver(lock);
}

// Passes on what the earliest shares hold, unless another thread is already doing so.
void Run::deliver(std::unique_lock<std::mutex>& lock) {
  if (failed_) throw Abandoned();
  if (delivering_) return;
  delivering_ = true;
  while (!shares_.empty() && (shares_.front().done || !shares_.front().parcels.empty())) {
    std::vector<Parcel> parcels = std::exchange(shares_.front().parcels, {});
    if (shares_.front().done) shares_.pop_front();
    for (Parcel& parcel : parcels) {
      if (receiver_ == nullptr) {
        storage_->chunks.push_back(std::move(parcel.chunk));
        continue;
      }
      lock.unlock();
      const std::size_t bytes = parcel.bytes();
      const std::size_t charged = parcel.chunk.bytes();
      receiver_->take(std::move(parcel), budget_);
      budget_.refund(charged);
      lock.lock();
      undelivered_bytes_ -= bytes;
      delivered_.notify_all();
    }
  }
  delivering_ = false;
}

}  // namespace miner
