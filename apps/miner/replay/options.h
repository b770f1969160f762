#pragma once

#include <miner/rules.h>
#include <miner/standing.h>
#include <miner/window.h>

#include <string>
#include <vector>

#include "input/options.h"
#include "music/options.h"
#include "output/options.h"

namespace miner::app {

/// All that the commands `itemsets`, `repeats`, `rules` and `music` are given.
struct ReplayOptions {
  InputOptions input{};
  CatalogOptions catalog{};
  OutputOptions output{};

  WindowOptions window{};
  Count every_count = 0;
  Time every_time = 0;
  Count max_keys = 100'000;

  /// Without its order, and without the items of `with` and `without`, which are labels here.
  RuleQuery query{};
  std::vector<std::string> with{};
  std::vector<std::string> without{};
  Strategy strategy = Strategy::automatic;

  std::string checkpoint{};
  Time checkpoint_every = kSecond;
  std::string resume{};
  bool same_input = false;
};

}  // namespace miner::app
