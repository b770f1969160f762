#pragma once

#include <exception>

namespace miner::app {

/// Whoever read standard output has gone, as `head` does. That ends a run without a message.
class OutputClosed : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "standard output was closed"; }
};

}  // namespace miner::app
