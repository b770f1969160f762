#pragma once

#include <miner/standing.h>
#include <miner/window.h>

#include <memory>
#include <optional>

#include "replay/change_log.h"

namespace miner::app {

/// One key's window, or the only one, and what its reports have said.
struct Lane {
  Item key = 0;

  /// One of the two is set.
  std::unique_ptr<ItemsetWindow> records{};
  std::unique_ptr<RepeatWindow> symbols{};

  /// For music: the id behind each of the records.
  std::unique_ptr<ItemsetWindow> songs{};

  Count position = 0;
  Count next_report = 0;  ///< A position.

  std::unique_ptr<StandingQuery> standing{};
  ChangeLog change_log{};

  // Of the last report.
  bool reported_any = false;
  std::optional<Count> reported_position{};  ///< None where it was made just before a time.
  Time reported_time = 0;
  bool reported_empty = false;  ///< Whether the window was.

  [[nodiscard]] Window& window() const {
    return records ? static_cast<Window&>(*records) : *symbols;
  }
};

}  // namespace miner::app
