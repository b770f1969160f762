#pragma once

#include "input/options.h"
#include "input/source/text_source.h"

namespace miner::app {

/// Tells the separator of rows of any width with no header. Unless `options` settle them, it
/// refuses first rows that could be a title, and a first column that could be ids.
char find_basket_separator(TextSource& source, const InputOptions& options);

}  // namespace miner::app
