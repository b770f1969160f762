#pragma once

#include <optional>
#include <string_view>

#include "text/spell.h"

namespace miner::app {

/// What a report says of itself, beyond the position and size in its Summary.
struct Stamp {
  std::optional<Timestamp> time{};
  std::string_view key{};  ///< Read only if OutputOptions::keyed.
};

}  // namespace miner::app
