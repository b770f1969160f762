#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include "query/pace.h"
#include "query/sink.h"
#include "repeats/source.h"
#include "repeats/wanted.h"

namespace miner::repeats {

/// Passes spans of the text through the filters and into one job's sink. A small answer gets copies
/// of its few items. A larger one points into one copy of the window, at any length in fixed time.
class Report {
 public:
  Report(const Source& source, const Wanted& wanted, Sink& sink)
      : source_(source), wanted_(wanted), sink_(sink), spelled_(source.spelled()) {}

  [[nodiscard]] Sink& sink() const { return sink_; }

  /// The least count that is of use now.
  [[nodiscard]] Count floor() const { return std::max(wanted_.min_count, sink_.floor()); }

  /// Whether patterns of wanted lengths may go straight to Sink::add_count.
  [[nodiscard]] bool only_counts() const {
    return sink_.counting() && source_.alphabet().with.empty();
  }

  /// With only_counts(): this many repeats of each length from `shortest` to `longest`.
  void count(Count repeats, std::size_t shortest, std::size_t longest) {
    shortest = std::max(shortest, wanted_.min_length);
    longest = std::min(longest, wanted_.max_length);
    if (shortest <= longest) sink_.add_count(repeats * (longest - shortest + 1));
  }

  /// The repeats that begin at `start` and have from `shortest` to `longest` symbols.
  void add(Position start, std::size_t shortest, std::size_t longest, Count count) {
    pace_.step();
    shortest = std::max({shortest, wanted_.min_length, source_.shortest_from(start)});
    longest = std::min(longest, wanted_.max_length);
    if (shortest > longest) return;
    if (sink_.counting()) return sink_.add_count(longest - shortest + 1);
    while (put(start, shortest, count) && shortest++ < longest) pace_.step();
  }

 private:
  bool put(Position start, std::size_t length, Count count) {
    return spelled_ != nullptr ? sink_.add_view({spelled_ + start, length}, count)
                               : put_copy(start, length, count);
  }

  bool put_copy(Position start, std::size_t length, Count count);

  const Source& source_;
  const Wanted wanted_;
  Sink& sink_;
  const Item* spelled_;
  std::size_t copied_ = 0;
  Pace pace_{sink_.budget()};
};

/// Runs `report(sink, piece)` for the pieces from `begin` up to `end`, and forks some whenever a
/// thread is idle. The output is in their order, so it must be the last that `sink` gets. `report`
/// has to own or share what it reads.
void report_pieces(Sink& sink, std::size_t begin, std::size_t end,
                   const std::function<void(Sink&, std::size_t)>& report);

}  // namespace miner::repeats
