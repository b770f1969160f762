// The questions that both windows answer.
#include <miner/window.h>

#include <bit>

#include "api/window_state.h"
#include "itemsets/locate.h"
#include "repeats/locate.h"

namespace miner {
namespace {

// Calls `answer(snapshot, plan, budget)` for the window as it is now.
template <class Answer>
auto ask(const Window::State& state, const Query& query, Answer answer) {
  return reporting_allocation_failure([&] {
    Budget budget(query.limits);
    const Snapshot snapshot = state.snapshot();
    return answer(snapshot, Plan(query, snapshot.size), budget);
  });
}

// Calls `visit(word, position)` for each word of the pattern's bit-sequence, with the position
// that bit 0 stands for.
template <class Visit>
void locate(const Window::State& state, std::span<const Item> pattern, Visit visit) {
  if (pattern.empty()) throw Error(ErrorCode::invalid_options, "a pattern has at least one item");
  reporting_allocation_failure([&] {
    const Snapshot snapshot = state.snapshot();
    if (snapshot.size == 0) return;
    const auto bits =
        (snapshot.content == Content::records ? locate_itemset : locate_repeat)(snapshot, pattern);
    const Count first = snapshot.position - snapshot.size + 1 - snapshot.first_bit();
    for (std::size_t i = 0; i < snapshot.words(); ++i) visit(bits[i], first + i * kWordBits);
  });
}

}  // namespace

Window::Window(std::shared_ptr<State> state) : state_(std::move(state)) {}

Patterns Window::mine(const Query& query) const {
  return ask(*state_, query, [&](const Snapshot& snapshot, const Plan& plan, Budget& budget) {
    return state_->mine(snapshot, plan, budget);
  });
}

Summary Window::count(const Query& query) const {
  if (query.top != 0 && query.limits.max_patterns != 0) {
    Query unbound = query;  // The first K are gathered, but as working memory.
    unbound.limits.max_patterns = 0;
    return count(unbound);
  }
  return ask(*state_, query, [&](const Snapshot& snapshot, const Plan& plan, Budget& budget) {
    return state_->count(snapshot, plan, budget);
  });
}

Summary Window::stream(const Query& query, const std::function<void(Pattern)>& visit) const {
  return ask(*state_, query, [&](const Snapshot& snapshot, const Plan& plan, Budget& budget) {
    Receiver receiver(visit);
    return state_->stream(snapshot, plan, budget, receiver);
  });
}

Summary Window::stream(const Query& query, const Encode& encode, const Write& write) const {
  return ask(*state_, query, [&](const Snapshot& snapshot, const Plan& plan, Budget& budget) {
    Receiver receiver(encode, write);
    return state_->stream(snapshot, plan, budget, receiver);
  });
}

Count Window::count_of(std::span<const Item> pattern) const {
  Count count = 0;
  locate(*state_, pattern, [&](Word word, Count) { count += std::popcount(word); });
  return count;
}

std::vector<Count> Window::positions_of(std::span<const Item> pattern) const {
  std::vector<Count> positions;
  locate(*state_, pattern, [&](Word word, Count first) {
    for (; word != 0; word &= word - 1) positions.push_back(first + std::countr_zero(word));
  });
  return positions;
}

WindowOptions Window::options() const { return state_->options(); }

Count Window::size() const {
  return state_->read([](const Ring& ring) { return ring.size(); });
}

Count Window::position() const {
  return state_->read([](const Ring& ring) { return ring.position(); });
}

std::optional<Time> Window::now() const {
  return state_->read([](const Ring& ring) { return ring.now(); });
}

std::vector<Item> Window::items() const {
  return reporting_allocation_failure([&] {
    const Snapshot snapshot = state_->snapshot();
    std::vector<Item> items;
    for (Slot slot = 0; slot < snapshot.items.size(); ++slot) {
      if (snapshot.counts[slot] != 0) items.push_back(snapshot.items[slot]);
    }
    return items;
  });
}

Statistics Window::statistics() const { return state_->statistics(); }

}  // namespace miner
