// Finds the runs of a sliding window that have a given length or more, and a period of at most half
// of it, and sorts them by cycle. Two such runs overlap by less than that length (Fine and Wilf),
// so only the oldest can shrink, and only the newest grow.
#pragma once

#include <miner/types.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <span>
#include <utility>

#include "query/budget.h"
#include "trackers/meter.h"
#include "trackers/repeats/cycle.h"

namespace miner {

/// A window of symbols.
struct WindowText {
  Count begin = 0;  ///< The position of its first.
  std::span<const Item> symbols;
  const std::uint8_t* barriers = nullptr;  ///< 1 where no repeat may go on to the symbol.
};

/// Whether `symbols` repeat with a period of at most half their number.
bool is_periodic(std::span<const Item> symbols, Buffer<std::uint32_t>& scratch, Meter& meter);

class Runs {
 public:
  struct Family {
    Cycle cycle;
    std::uint32_t tag = 0;  ///< The caller's.
    bool changed = false;
  };

  /// By one turn of the cycle from phase 0, which is its least rotation.
  using Families =
      std::map<Buffer<Item>, Family, std::less<>, Charged<std::pair<const Buffer<Item>, Family>>>;

  Runs(Budget& budget, Meter& meter) : budget_(budget), meter_(meter) {}

  /// Forgets all runs, and from now on looks for those of `length`.
  void reset(std::uint32_t length);

  /// The window may have moved by any distance. Returns the families whose runs have changed, or
  /// all. Those with no run left last until the next call.
  std::span<const Families::iterator> catch_up(const WindowText& text, bool all);

 private:
  void trim(Count begin);
  void follow_newest(const WindowText& text);
  void look(const WindowText& text);
  void note(Families::iterator family);

  Budget& budget_;
  Meter& meter_;
  std::uint32_t length_ = 0;

  Families families_{budget_};
  std::deque<Families::iterator, Charged<Families::iterator>> order_{budget_};  // Of each run.
  Buffer<Families::iterator> changed_{budget_};
  bool newest_is_open_ = false;  // Whether it reached the end of the text.
  Count next_look_ = 0;          // No unknown run has `length_` before this position.
  Buffer<std::uint32_t> borders_{budget_};
};

}  // namespace miner
