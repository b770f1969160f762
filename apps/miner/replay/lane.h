#pragma once

#include <miner/standing.h>
#include <miner/window.h>

#include <memory>
#include <optional>

#include "input/options.h"
#include "replay/answer.h"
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

  // The latest report times for which the Schedule has noted that something enters, and leaves.
  Time enters_at = -kMaxTime;
  Time leaves_at = -kMaxTime;

  std::unique_ptr<StandingQuery> standing{};
  ChangeLog change_log{};

  /// Found ahead of its turn, or kept from the last report.
  std::unique_ptr<Answer> answer{};
  bool slow = false;  ///< Its last answer took too long to be found ahead.

  // Of the last report.
  bool reported_any = false;
  std::optional<Count> reported_position{};
  Count reported_size = 0;
  Time reported_time = 0;
  bool reported_empty = false;  ///< Whether the window was.
  bool charted = false;         ///< It was made in this run, and is on the page.
  bool mute = false;            ///< The same report again would print nothing.
  bool rests = false;           ///< So it is passed over at report times, until its window changes.

  [[nodiscard]] Window& window() const {
    return records ? static_cast<Window&>(*records) : *symbols;
  }

  /// Whether the window still holds just what it did at the last report.
  [[nodiscard]] bool is_as_reported() const {
    return reported_position == position && reported_size == window().size();
  }
};

}  // namespace miner::app
