// The readers of the formats that have no columns, and so no times, groups or keys.
#pragma once

#include <miner/types.h>

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>

#include "input/options.h"
#include "input/source/text_source.h"
#include "labels/labels.h"

namespace miner::app {

/// Items in flat arrays. They start at offsets[0], and each later offset ends a record or a
/// sequence. Symbols past the last offset belong to a sequence that goes on.
struct Batch {
  std::span<const Item> items;
  std::span<const std::size_t> offsets;
};

/// A reader holds no items but the batch's while this runs, and none once it has returned.
using BatchSink = std::function<void(const Batch&)>;

/// What a line end does among words.
enum class LineEnd { blank, ends_sequence, ends_record };

/// The names that an SPMF file has given to its numbers.
using SpmfNames = std::map<std::string, std::string, std::less<>>;

/// Reads all of `source`. `names` may hold those of an earlier part of the stream.
void read_batches(TextSource& source, const InputOptions& options, SpmfNames& names, Labels& labels,
                  const BatchSink& sink);

void read_words(TextSource& source, LineEnd line_end, Labels& labels, const BatchSink& sink);

}  // namespace miner::app
