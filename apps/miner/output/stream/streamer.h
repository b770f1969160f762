// Prints a report as lines in memory that does not grow with it, and only if its search succeeds.
//
// The patterns are held until the search has ended. If they prove too many to hold, the search goes
// on without them, to show that it keeps to its limits, and a second one prints as it finds. A
// search with no limit on its patterns or time is not held at all.
#pragma once

#include <miner/window.h>

#include <string>
#include <vector>

#include "labels/labels.h"
#include "output/buffer.h"
#include "output/stamp.h"
#include "output/stream/held_patterns.h"
#include "output/writers/line_writer.h"
#include "process/threads.h"

namespace miner::app {

class Streamer {
 public:
  Streamer(const Labels& labels, LineWriter& lines, Buffer& out, Threads& threads)
      : labels_(labels), lines_(lines), out_(out), threads_(threads) {}

  void report(const Stamp& stamp, const Window& window, const Query& query);

 private:
  struct Piece {
    std::string packs;
    Unpacked patterns;
    std::string lines;
  };

  /// False if the patterns are too many to hold.
  bool hold(const Window& window, const Query& query, HeldPatterns& held) const;
  void print(HeldPatterns& held);

  const Labels& labels_;
  LineWriter& lines_;
  Buffer& out_;
  Threads& threads_;
  std::vector<Piece> pieces_;
};

}  // namespace miner::app
