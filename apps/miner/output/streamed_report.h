#pragma once

#include <miner/window.h>

#include <string>

#include "output/buffer.h"
#include "output/options.h"
#include "output/stamp.h"
#include "output/writers/line_writer.h"

namespace miner::app {

/// Searches `window`, and appends the whole report to `out` or, if the search fails, none of it.
/// `scratch` is for a HeldReport.
void stream_report(const Stamp& stamp, const Window& window, const Query& query, Subject subject,
                   LineWriter& lines, std::string& scratch, Buffer& out);

}  // namespace miner::app
