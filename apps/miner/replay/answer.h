#pragma once

#include <miner/rules.h>
#include <miner/standing.h>
#include <miner/window.h>

#include <cstddef>
#include <optional>
#include <vector>

namespace miner::app {

/// What one report is made from. Only the parts that it shows or charts are set.
struct Answer {
  Summary summary{};
  Changes changes{};  ///< Valid until the lane is next asked.
  Patterns patterns{};
  std::optional<Rules> rules{};
  std::vector<Prediction> guesses{};

  [[nodiscard]] std::size_t rows() const {
    return patterns.size() + (rules ? rules->size() : 0) + guesses.size();
  }
};

}  // namespace miner::app
