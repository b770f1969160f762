#pragma once

#include <fmt/core.h>
#include <miner/types.h>

#include <cstddef>
#include <string>

namespace miner::app {

/// The longest line, row or word. A stream of symbols may run on one line without end.
inline constexpr std::size_t kMaxLineBytes = std::size_t{16} << 20;

/// The message for a record past kMaxRecordWidth.
inline std::string too_wide() {
  return fmt::format(
      "this record has more than the limit of {} items. Check --format and --group; for one long "
      "stream of symbols, use miner repeats.",
      kMaxRecordWidth);
}

}  // namespace miner::app
