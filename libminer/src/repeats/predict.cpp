// Each earlier position is a precedent: some of the newest symbols came before it too, and its own
// symbol followed them. The Z algorithm, on the window read backwards, measures all these contexts
// in linear time. Taken from the longest context down, a symbol is predicted as soon as it has
// enough precedents.
#include "repeats/predict.h"

#include <algorithm>
#include <utility>

#include "kernels/lists.h"
#include "query/pace.h"

namespace miner::repeats {
namespace {

constexpr Slot kGap = ItemTable::kNone;

// The window's slots, newest first, with a gap for each boundary, each symbol in `without` and the
// far end.
Buffer<Slot> read_backwards(const Snapshot& snapshot, const Plan& plan, Budget& budget) {
  Pace pace(budget);
  Buffer<std::uint8_t> absent(snapshot.items.size(), 0, budget);
  for (const Slot slot : snapshot.slots_of(plan.without)) {
    if (slot != ItemTable::kNone) absent[slot] = 1;
  }
  std::size_t size = snapshot.size + 1;
  for (const Segment& segment : snapshot.segments) {
    const std::uint8_t* const starts = segment.block->starts.get();
    pace.for_each(segment.begin, segment.end, [&](std::size_t i) { size += starts[i]; });
  }
  Buffer<Slot> text(size, budget);
  text[--size] = kGap;
  for (const Segment& segment : snapshot.segments) {
    const Block& block = *segment.block;
    pace.for_each(segment.begin, segment.end, [&](std::size_t i) {
      text[size - 1] = kGap;
      size -= 1 + block.starts[i];
      text[size] = absent[block.slots[i]] != 0 ? kGap : block.slots[i];
    });
  }
  return text;
}

// A symbol, and how many of the newest symbols came before it too.
struct Precedent {
  std::uint32_t length;
  Slot symbol;
};

// Only a place that holds the newest symbol has a context, so no other is looked at.
Buffer<Precedent> find_precedents(const Buffer<Slot>& text, const Plan& plan, Budget& budget) {
  constexpr std::size_t kStride = 65'536;
  const auto find = kernels::list_kernels(plan.target).find;
  Pace pace(budget);
  Buffer<Precedent> precedents(budget);
  Buffer<std::uint32_t> lengths(text.size(), budget);
  std::size_t begin = 0;  // The match that reaches furthest.
  std::size_t end = 0;
  for (std::size_t at = 1; at < text.size() && text[0] != kGap;) {
    const std::size_t pause = std::min(at + kStride, text.size());
    pace.step(pause - at);
    for (; (at = find(text[0], text.data(), at, pause)) != pause; ++at) {
      std::size_t length = at < end ? std::min<std::size_t>(lengths[at - begin], end - at) : 1;
      for (; text[at + length] == text[length] && text[length] != kGap; pace.step()) ++length;
      lengths[at] = length;
      if (at + length > end) {
        begin = at;
        end = at + length;
      }
      if (text[at - 1] == kGap || length < plan.min_length) continue;
      pace.make_room(precedents, 1, text.size());
      precedents.push_back(
          {static_cast<std::uint32_t>(std::min(length, plan.max_length)), text[at - 1]});
    }
  }
  return precedents;
}

// The symbols that followed each context, grouped by the context's length.
struct Precedents {
  Precedents(const Buffer<Precedent>& found, Budget& budget)
      : symbols(found.size(), budget), ends(budget) {
    Pace pace(budget);
    const auto for_each = [&](auto visit) {
      pace.for_each(0, found.size(),
                    [&](std::size_t i) { visit(found[i].length, found[i].symbol); });
    };
    std::size_t longest = 0;
    for_each([&](std::size_t length, Slot) { longest = std::max(longest, length); });
    pace.fill(ends, longest + 1, std::uint32_t{0});
    for_each([&](std::size_t length, Slot) { ++ends[length]; });
    std::uint32_t total = 0;
    pace.for_each(0, ends.size(), [&](std::size_t i) { total += std::exchange(ends[i], total); });
    for_each([&](std::size_t length, Slot symbol) { symbols[ends[length]++] = symbol; });
  }

  Buffer<Slot> symbols;
  Buffer<std::uint32_t> ends;  // By length.
};

// Drops the guesses whose context and symbol together lack something of `with`.
void apply_with(const Snapshot& snapshot, const Plan& plan, const Buffer<Slot>& text,
                std::vector<Prediction>& guesses, Pace& pace) {
  if (plan.with.empty() || guesses.empty()) return;
  // Those that the newest symbols hold, in the order in which a growing context takes them in.
  std::vector<std::pair<std::size_t, Item>> needs;
  std::vector<bool> found(plan.with.size(), false);
  pace.for_each(0, guesses.front().context_length, [&](std::size_t at) {
    const Item item = snapshot.items[text[at]];
    const auto place = std::lower_bound(plan.with.begin(), plan.with.end(), item);
    if (place == plan.with.end() || *place != item || found[place - plan.with.begin()]) return;
    found[place - plan.with.begin()] = true;
    needs.emplace_back(at + 1, item);
  });
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!found[i]) needs.emplace_back(kAnyLength, plan.with[i]);
  }
  std::erase_if(guesses, [&](const Prediction& guess) {
    const std::size_t needed = needs.size() - (needs.back().second == guess.symbol ? 1 : 0);
    return needed != 0 && needs[needed - 1].first > guess.context_length;
  });
}

}  // namespace

std::vector<Prediction> predict(const Snapshot& snapshot, const Plan& plan, Budget& budget) {
  budget.check();
  if (snapshot.size == 0 || snapshot.ends_with_boundary) return {};
  const Buffer<Slot> text = read_backwards(snapshot, plan, budget);
  const Precedents precedents(find_precedents(text, plan, budget), budget);

  Pace pace(budget);
  std::vector<Prediction> guesses;
  const std::size_t most = std::min(snapshot.items.size(), precedents.symbols.size());
  budget.charge(most * sizeof(Prediction));
  Buffer<std::uint32_t> counts(snapshot.items.size(), 0, budget);
  Buffer<Slot> fresh(budget);
  for (std::size_t length = precedents.ends.size(); length-- > plan.min_length; pace.step()) {
    const std::size_t begin = precedents.ends[length - 1];
    pace.for_each(begin, precedents.ends[length], [&](std::size_t i) {
      const Slot symbol = precedents.symbols[i];
      if (++counts[symbol] == plan.min_count) fresh.push_back(symbol);
    });
    std::sort(fresh.begin(), fresh.end(), [&](Slot a, Slot b) {
      pace.step();
      return counts[a] != counts[b] ? counts[a] > counts[b]
                                    : plan.before(snapshot.items[a], snapshot.items[b]);
    });
    for (const Slot symbol : fresh) {
      guesses.push_back({.symbol = snapshot.items[symbol],
                         .count = counts[symbol],
                         .context_length = length,
                         .context_count = precedents.symbols.size() - begin});
    }
    fresh.clear();
  }
  apply_with(snapshot, plan, text, guesses, pace);
  if (plan.query.top != 0 && guesses.size() > plan.query.top) guesses.resize(plan.query.top);
  plan.check_answer_size(guesses.size(), 0);
  return guesses;
}

}  // namespace miner::repeats
