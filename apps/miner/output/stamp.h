#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace miner::app {

/// Written as ISO 8601 in UTC.
using Timestamp = std::chrono::sys_time<std::chrono::microseconds>;

/// What a report says of itself, beyond the position and size in its Summary.
struct Stamp {
  std::optional<Timestamp> time{};
  std::string_view key{};  ///< Read only if OutputOptions::keyed.
};

}  // namespace miner::app
