#pragma once

#include <miner/types.h>

#include <stdexcept>
#include <string>

namespace miner {

enum class ErrorCode {
  invalid_options,    ///< Options are out of range or contradict each other.
  invalid_input,      ///< Time went back, a batch is malformed, or a checkpoint is damaged.
  input_too_large,    ///< Past kMaxWindowSize or kMaxRecordWidth.
  too_many_patterns,  ///< Past Limits::max_patterns, or a count past 2^63.
  out_of_memory,      ///< Past Limits::max_memory, or an allocation failed.
  timeout,            ///< Past Limits::timeout.
  cancelled,          ///< Limits::cancelled returned true.
};

/// The one exception type. Its message gives the cause and the way out, and names options in
/// backticks, as in `min_count`, so that a front end can respell them.
class MINER_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace miner
