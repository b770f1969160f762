#include "repeats/source.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "parallel/tasks.h"
#include "query/pace.h"
#include "repeats/reach.h"

namespace miner::repeats {
namespace {

constexpr std::size_t kSymbolsPerTask = 131'072;

// Longer than any repeat.
constexpr std::uint32_t kNever = kMaxWindowSize + 1;

}  // namespace

Source::Source(const Snapshot& snapshot, Alphabet alphabet, const Wanted& wanted, Sink& sink)
    : alphabet_(std::move(alphabet)),
      text_(snapshot, alphabet_, sink.plan().threads, sink.budget()),
      shortest_(sink.budget()) {
  if (!alphabet_.with.empty()) apply_with(snapshot, wanted, sink.budget());
}

// The count of a pattern that passes the filters is unchanged, as are the counts that decide
// whether it is closed or maximal.
void Source::apply_with(const Snapshot& snapshot, const Wanted& wanted, Budget& budget) {
  const auto count_of = [&](Code code) { return snapshot.counts[alphabet_.slots[code - 1]]; };
  const Code rarest = std::ranges::min(alphabet_.with, {}, count_of);
  const Buffer<Range> kept = reach_of(rarest, count_of(rarest), text_, wanted, budget);
  text_ = Text(text_, kept, budget);

  Pace pace(budget);
  shortest_.resize(text_.size());
  for (const Code code : alphabet_.with) {
    const bool first = code == alphabet_.with.front();
    for (const Range& range : kept) {
      std::uint32_t length = kNever;
      pace.for_each(0, range.end - range.begin, [&, codes = text_.codes()](std::size_t back) {
        const std::size_t at = range.end - 1 - back;
        length = (std::min(length, kNever) & -std::uint32_t{codes[at] != code}) + 1;
        shortest_[at] = first ? length : std::max(length, shortest_[at]);
      });
    }
  }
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
