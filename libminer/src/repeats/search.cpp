// Chooses, by cost, among three ways to find repeats:
// - shift-and-AND on the appearing bit-sequences, while patterns are few (bit_levels.h);
// - the graph of the closed repeats, where the text mostly repeats itself (graph.h);
// - else the sorted suffixes, which pass what is left at their depth to a graph (suffix_order.h).
// Each choice follows from the window's symbols and the query alone, and so does the output's
// order.
#include "repeats/search.h"

#include <algorithm>
#include <functional>
#include <memory>

#include "repeats/bit_levels.h"
#include "repeats/graph_repeats.h"
#include "repeats/sorted_repeats.h"

namespace miner {
namespace repeats {
namespace {

// The first threshold for `top` leaves room for this many times as many patterns.
constexpr Count kTopMargin = 4;

// Returns whether it read the window's symbols, as against their bit-sequences alone.
bool search(const Snapshot& snapshot, Wanted wanted, Methods methods, Sink& sink) {
  Alphabet alphabet(snapshot, sink.plan(), wanted.min_count, sink.budget());
  if (alphabet.size() == 0 || alphabet.with.size() < sink.plan().with.size()) return false;
  if (methods.bit_levels) search_bit_levels(snapshot, alphabet, wanted, sink);
  if (wanted.done()) return false;

  if (wanted.kind != Kind::maximal) wanted.min_count = std::max(wanted.min_count, sink.floor());
  const auto source = std::make_shared<const Source>(snapshot, std::move(alphabet), sink);
  if (wanted.min_count == 1 || !methods.sorting) {
    search_graph(source, source->text(), Effort::any, wanted, sink);
  } else if (!methods.graph_first ||
             !search_graph(source, source->text(), Effort::if_repetitive, wanted, sink)) {
    search_sorted(source, wanted, sink);
  }
  return true;
}

// A threshold that the first `top` patterns are likely to pass.
Count guess_threshold(const Snapshot& snapshot, const Plan& plan, Budget& budget) {
  const Count top = std::min<Count>(plan.query.top, snapshot.size);
  Count guess = snapshot.size / top / kTopMargin;
  if (const Count rank = top * plan.min_length; rank <= snapshot.counts.size()) {
    Buffer<std::uint32_t> counts(snapshot.counts.begin(), snapshot.counts.end(), budget);
    std::nth_element(counts.begin(), counts.begin() + (rank - 1), counts.end(), std::greater());
    if (counts[rank - 1] != 0) guess = counts[rank - 1];
  }
  for (const Slot slot : snapshot.slots_of(plan.with)) {
    if (slot == ItemTable::kNone) return snapshot.size;
    guess = std::min(guess, snapshot.counts[slot] / top / kTopMargin);
  }
  return std::max<Count>(guess, 2);
}

}  // namespace

void search_by(Methods methods, const Snapshot& snapshot, Sink& sink) {
  const Plan& plan = sink.plan();
  Wanted wanted{.kind = plan.query.kind,
                .min_count = plan.min_count,
                .max_count = snapshot.size,
                .min_length = std::max(plan.min_length, plan.with.size()),
                .max_length = std::min(plan.max_length, snapshot.size)};
  if (wanted.done()) return;
  if (plan.query.top != 0 && wanted.kind != Kind::maximal) {
    // Takes counts in bands, highest first, until the sink has enough. Once the symbols have to be
    // read, the threshold hardly matters to the cost, so the next band takes all that repeat.
    Count least = guess_threshold(snapshot, plan, sink.budget());
    while (least > plan.min_count) {
      wanted.min_count = least;
      const bool read_symbols = search(snapshot, wanted, methods, sink);
      if (sink.floor() >= least) return;
      wanted.max_count = least - 1;
      least = least == 2 ? 1 : std::max<Count>(read_symbols ? 0 : least / kTopMargin, 2);
    }
    wanted.min_count = plan.min_count;
  }
  search(snapshot, wanted, methods, sink);
}

}  // namespace repeats

void search_repeats(const Snapshot& snapshot, Sink& sink) {
  repeats::search_by({}, snapshot, sink);
}

}  // namespace miner
