#pragma once

#include "input/source/text_source.h"

namespace miner::app {

/// Tells the separator of rows of any width with no header. `separator` is the user's, or 0. With
/// `may_have_title`, first rows that could be a title as well as baskets are refused.
char find_basket_separator(TextSource& source, char separator, bool may_have_title);

}  // namespace miner::app
