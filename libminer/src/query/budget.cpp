#include "query/budget.h"

#include <string>

namespace miner {

void Budget::restart_clock() {
  if (limits_.timeout.count() != 0) started_ = std::chrono::steady_clock::now();
}

void Budget::check() const {
  if (limits_.timeout.count() != 0 &&
      std::chrono::steady_clock::now() - started_ >= limits_.timeout) {
    throw Error(ErrorCode::timeout,
                "the query ran past its `timeout`; allow more time, or ask for less with a higher "
                "`min_count` or `min_support`, or with `top` or `max_length`");
  }
  if (limits_.cancelled && limits_.cancelled()) {
    throw Error(ErrorCode::cancelled, "the query was cancelled");
  }
}

void Budget::charge(std::size_t bytes) {
  const std::size_t used = used_.fetch_add(bytes, std::memory_order_relaxed) + bytes;
  if (limits_.max_memory != 0 && used > limits_.max_memory) {
    refund(bytes);
    throw Error(ErrorCode::out_of_memory,
                "the query needs more than its `max_memory` of " +
                    std::to_string(limits_.max_memory) +
                    " bytes; allow more, or ask for less with a higher `min_count` or "
                    "`min_support`, or with `top` or `max_length`");
  }
}

// Made beforehand, because a message needs memory and a copy of it does not.
static const Error kAllocationFailed(ErrorCode::out_of_memory,
                                     "the system has no more memory to give; use a smaller window "
                                     "or a lower `max_memory`, or ask for fewer patterns");

void throw_allocation_failed() { throw Error(kAllocationFailed); }

}  // namespace miner
