#pragma once

#include <miner/patterns.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "parallel/tasks.h"
#include "query/sink.h"

namespace miner {

/// One search, from its first job to its answer. Call one of the three ways to run it, once.
///
/// Shares are delivered in order as they fill. When streaming, a job that gets far ahead waits for
/// those before it. That cannot deadlock, because a free thread always takes the earliest job.
/// It is rare, because a job that has found much splits what it has left into waiting jobs, and so
/// the threads stay close to the front of the answer.
class Run {
 public:
  Run(const Plan& plan, Budget& budget);

  /// The answer's memory stays charged to the budget.
  Patterns collect(Count position, const Job& search);
  Summary count(Count position, const Job& search);
  Summary stream(Count position, const Job& search, Receiver& receiver);

 private:
  friend class Sink;
  using SharePosition = std::list<Share>::iterator;
  using JobPosition = std::list<OpenJob>::iterator;

  struct Storage {
    std::vector<Chunk> chunks;
    std::vector<std::shared_ptr<const void>> kept;
  };

  Summary execute(Count position, const Job& search);
  void run_with_forks(const Job& search);
  void work(JobPosition position, const Job& job) noexcept;
  void take_waiting_jobs() noexcept;
  void deliver(std::unique_lock<std::mutex>& lock);

  bool poll(std::size_t submitted_bytes);
  [[nodiscard]] std::uint64_t lead() const;
  void fork(JobPosition after, Job job);
  void submit(SharePosition share, Chunk chunk);
  void finish(JobPosition job, Count counted);

  const Plan& plan_;
  Budget& budget_;
  std::optional<TopPatterns> top_;
  bool counting_ = false;
  Receiver* receiver_ = nullptr;
  TaskGroup* tasks_ = nullptr;
  std::chrono::steady_clock::time_point first_fork_;

  std::atomic<unsigned> open_jobs_ = 1;
  std::atomic<bool> failed_ = false;

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable delivered_;
  std::list<Share> shares_;
  std::list<OpenJob> jobs_;      // In the order of their shares.
  std::vector<Job> later_jobs_;  // A stack.
  unsigned workers_ = 1;
  bool delivering_ = false;
  std::size_t undelivered_bytes_ = 0;
  Count patterns_ = 0;
  Count items_ = 0;
  std::shared_ptr<Storage> storage_;
  std::exception_ptr failure_;
};

}  // namespace miner
