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
  Failure(ExitStatus status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  [[nodiscard]] ExitStatus status() const noexcept { return status_; }

 private:
  ExitStatus status_;
};

}  // namespace miner::app
