#pragma once

#include <cstdio>
#include <string_view>

#include "text/spell.h"

namespace miner::app {

/// One line on standard error. `text` may quote the input.
inline void print_note(std::string_view text) {
  std::fprintf(stderr, "miner: %s\n", visible(text).c_str());
}

}  // namespace miner::app
