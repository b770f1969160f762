#include "repeats/source.h"

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>

#include "parallel/tasks.h"
#include "query/pace.h"

namespace miner::repeats {
namespace {

constexpr std::size_t kSymbolsPerTask = 131'072;
constexpr std::uint32_t kNever = std::numeric_limits<std::uint32_t>::max();

}  // namespace

Source::Source(const Snapshot& snapshot, Alphabet alphabet, Sink& sink)
    : alphabet_(std::move(alphabet)),
      text_(snapshot, alphabet_, sink.plan().threads, sink.budget()),
      shortest_(sink.budget()) {
  if (!alphabet_.with.empty()) apply_with(sink.plan().max_length, sink.budget());
}

// Every occurrence of a pattern that passes the filters is kept, with a symbol to either side. So
// its count is unchanged, as are the counts that decide whether it is closed or maximal.
void Source::apply_with(std::size_t max_length, Budget& budget) {
  Pace pace(budget);
  pace.fill(shortest_, text_.size(), kNever);
  // For a symbol of `with`, its occurrences from `start` on; for any other, kNever.
  Buffer<std::uint32_t> seen(budget);
  pace.fill(seen, alphabet_.items.size(), kNever);
  for (const Code code : alphabet_.with) seen[code] = 0;

  const Codes codes = text_.codes();
  const std::size_t reach = std::min(max_length, text_.size()) + 1;
  Buffer<Range> kept(budget);
  std::size_t missing = alphabet_.with.size();
  std::size_t stretch = 0;
  std::size_t start = 0;
  const auto drop_first = [&] {
    std::uint32_t& occurrences = seen[codes[start++]];
    if (occurrences != kNever && --occurrences == 0) ++missing;
    pace.step();
  };
  pace.for_each(0, text_.size(), [&](std::size_t at) {
    const Code code = codes[at];
    if (code == kStop) {
      while (missing != alphabet_.with.size()) drop_first();
      if (!kept.empty()) kept.back().end = std::min<std::size_t>(kept.back().end, at);
      stretch = start = at + 1;
      return;
    }
    if (seen[code] == kNever || seen[code]++ != 0 || --missing != 0) return;
    for (; missing == 0; drop_first()) shortest_[start] = at + 1 - start;
    if (shortest_[start - 1] > max_length) return;
    const auto begin = static_cast<Position>(std::max(stretch + reach, at + 1) - reach);
    const auto end = static_cast<Position>(std::min(start - 1 + reach, text_.size()));
    if (kept.empty() || kept.back().end < begin) {
      pace.make_room(kept, 1);
      kept.push_back({begin, end});
    }
    kept.back().end = end;
  });
  text_ = Text(text_, kept, budget);
}

const Item* Source::spell(Sink& sink, unsigned threads) const {
  const std::lock_guard lock(mutex_);
  if (const Item* const items = spelled()) return items;
  const std::size_t size = text_.size();
  sink.budget().charge(size * sizeof(Item));
  const std::shared_ptr<Item[]> items = kernels::make_aligned<Item>(size);
  parallel_for(threads, (size - 1) / kSymbolsPerTask + 1, [&](std::size_t task) {
    sink.budget().check();
    const std::size_t begin = task * kSymbolsPerTask;
    text_.codes().spell(begin, std::min(kSymbolsPerTask, size - begin), alphabet_.items.data(),
                        items.get() + begin);
  });
  sink.keep(items);
  spelled_.store(items.get(), std::memory_order_release);
  return items.get();
}

}  // namespace miner::repeats
