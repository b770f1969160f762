#pragma once

#include <stdexcept>
#include <string>

namespace miner::app {

enum class ExitStatus {
  done = 0,
  bad_input = 1,  ///< Or an I/O fault.
  bad_options = 2,
  limit = 3,
};

/// Ends the run. The message names the cause and the way out; main() prints it as plain text.
class Failure : public std::runtime_error {
 public:
  /// `details` are lines to print below it, which hold none of the user's text.
  Failure(ExitStatus status, const std::string& message, const char* details = nullptr)
      : std::runtime_error(message), status_(status), details_(details) {}

  [[nodiscard]] ExitStatus status() const noexcept { return status_; }
  [[nodiscard]] const char* details() const noexcept { return details_; }

 private:
  ExitStatus status_;
  const char* details_;
};

}  // namespace miner::app
