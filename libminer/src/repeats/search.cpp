// Chooses, by cost, among three ways to find repeats:
// - shift-and-AND on the appearing bit-sequences, while patterns are few (bit_levels.h);
// - the graph of the closed repeats, where the text mostly repeats itself (graph.h);
// - else position lists, which leave the longest patterns to a graph (position_lists.cpp).
// Each choice follows from the window's symbols and the query alone, and so does the output's
// order.
#include "repeats/search.h"

#include <algorithm>
#include <functional>
#include <memory>

#include "repeats/bit_levels.h"
#include "repeats/graph_repeats.h"
#include "repeats/position_lists.h"

namespace miner {
namespace repeats {
namespace {

// The first threshold for `top` leaves room for this many times as many patterns as random symbols
// would have. A log has far fewer that are closed, once they are past the first few
// (repeats_bench).
constexpr Count kTopMargin = 2;
constexpr Count kClosedTopMargin = 16;

// For this few it first tries the symbols whose bit-sequences the ring keeps, which is cheap.
constexpr Count kFewPatterns = 100;

// Whether patterns or sequences are so short that position lists take a split or two, however much
// the text repeats. They then beat the graph, which has one thread.
bool is_shallow(const Snapshot& snapshot, const Text& text, const Wanted& wanted) {
  const std::size_t depth = 2 * text.codes().per_word();
  const std::size_t boundaries = text.size() - snapshot.size;
  return wanted.max_length < depth || boundaries * depth > text.size();
}

// Returns whether it read the window's symbols, as against their bit-sequences alone.
bool search(const Snapshot& snapshot, Wanted wanted, Methods methods, Sink& sink) {
  Alphabet alphabet(snapshot, sink.plan(), wanted.min_count, sink.budget());
  if (alphabet.size() == 0 || alphabet.with.size() < sink.plan().with.size()) return false;
  if (methods.bit_levels) search_bit_levels(snapshot, alphabet, wanted, sink);
  if (wanted.done()) return false;

  if (wanted.kind != Kind::maximal) wanted.min_count = std::max(wanted.min_count, sink.floor());
  const auto source = std::make_shared<const Source>(snapshot, std::move(alphabet), wanted, sink);
  if (wanted.min_count == 1 || !methods.lists) {
    search_graph(source, source->text(), Effort::any, wanted, sink);
  } else if (!methods.graph_first || is_shallow(snapshot, source->text(), wanted) ||
             !search_graph(source, source->text(), Effort::if_repetitive, wanted, sink)) {
    search_position_lists(source, wanted, sink);
  }
  return true;
}

// A threshold that the first `top` patterns are likely to pass.
Count guess_threshold(const Snapshot& snapshot, const Plan& plan, Budget& budget) {
  const Count top = std::min<Count>(plan.query.top, snapshot.size);
  const bool many_closed = plan.query.kind == Kind::closed && top > kFewPatterns;
  const Count margin = many_closed ? kClosedTopMargin : kTopMargin;
  Count guess = snapshot.size / top / margin;
  if (const Count rank = top * plan.min_length; rank <= snapshot.counts.size()) {
    Buffer<std::uint32_t> counts(snapshot.counts.begin(), snapshot.counts.end(), budget);
    std::nth_element(counts.begin(), counts.begin() + (rank - 1), counts.end(), std::greater());
    if (counts[rank - 1] != 0) guess = counts[rank - 1];
  }
  for (const Slot slot : snapshot.slots_of(plan.with)) {
    if (slot == ItemTable::kNone) return snapshot.size;
    guess = std::min(guess, snapshot.counts[slot] / top / margin);
  }
  return std::max<Count>(guess, 2);
}

void search_top(const Snapshot& snapshot, Wanted wanted, Methods methods, Sink& sink) {
  const Plan& plan = sink.plan();
  const Count likely = guess_threshold(snapshot, plan, sink.budget());
  const bool few = plan.query.top <= kFewPatterns && plan.with.empty();
  sink.guess_floor(std::max<Count>(likely, few ? snapshot.size / kDenseOneIn : 0), likely);
  wanted.min_count = sink.floor();
  const bool read_symbols = search(snapshot, wanted, methods, sink);
  if (wanted.min_count > likely) {
    sink.guess_next(likely);
  } else if (read_symbols) {
    sink.guess_next(2);  // The sink's rising floor then does better than another guess.
  }
}

}  // namespace

void search_by(Methods methods, const Snapshot& snapshot, Sink& sink) {
  const Plan& plan = sink.plan();
  Wanted wanted{.kind = plan.query.kind,
                .min_count = plan.min_count,
                .min_length = std::max(plan.min_length, plan.with.size()),
                .max_length = std::min(plan.max_length, snapshot.size)};
  if (wanted.done()) return;
  if (plan.query.top != 0 && wanted.kind != Kind::maximal) {
    return search_top(snapshot, wanted, methods, sink);
  }
  search(snapshot, wanted, methods, sink);
}

}  // namespace repeats

void search_repeats(const Snapshot& snapshot, Sink& sink) {
  repeats::search_by({}, snapshot, sink);
}

}  // namespace miner
