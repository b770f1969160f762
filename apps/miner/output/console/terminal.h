#pragma once

#include <cstddef>
#include <optional>

namespace miner::app {

struct Terminal {
  std::size_t columns = 80;
  std::size_t rows = 24;
  bool moves_cursor = true;  ///< Not where TERM is dumb.
  bool styled = true;        ///< Nor where NO_COLOR is set.
};

/// The terminal behind a file descriptor, at its present size, if there is one.
std::optional<Terminal> terminal_at(int descriptor);

}  // namespace miner::app
