#pragma once

#include <miner/types.h>

#include <span>
#include <string_view>

namespace miner::app {

/// A row of an input with columns, or a whole group of them. It owns nothing.
struct Unit {
  Time time = 0;  ///< 0 without --time.
  Item key = 0;   ///< The item of the key's label; 0 without --key.
  std::string_view group{};
  std::span<const Item> items{};
};

}  // namespace miner::app
