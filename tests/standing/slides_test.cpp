// Seeded streams, with every read of every strategy compared with brute force.
#include <deque>
#include <string>
#include <type_traits>
#include <vector>

#include "tests/standing/checks.h"

namespace miner::checks {
namespace {

struct Event {
  Items items;
  Time time = 0;
  bool follows_boundary = false;
};

// Stretches of noise, of drift to new items, of one short cycle, and of bursts of one record.
std::vector<Event> make_stream(Dice& dice, std::size_t length, bool symbols) {
  const unsigned alphabet = symbols ? 2 + dice.below(4) : 4 + dice.below(6);
  const unsigned boundary_odds = dice.one_in(2) ? 12 : 1000;
  std::vector<Event> stream;
  Item lowest = 0;
  Time now = 0;
  while (stream.size() < length) {
    const unsigned period = dice.one_in(3) ? 1 + dice.below(4) : 0;
    const unsigned pace = dice.below(4);
    lowest += dice.one_in(3) ? dice.below(3) : 0;
    for (unsigned i = 0, stretch = 5 + dice.below(40); i < stretch; ++i) {
      now += dice.below(pace + 1);
      Event event{.time = now, .follows_boundary = symbols && dice.one_in(boundary_odds)};
      if (period != 0 && i >= period) {
        event.items = stream[stream.size() - period].items;
      } else {
        event.items.resize(symbols ? 1 : dice.below(7));
        for (Item& item : event.items) item = lowest + dice.below(alphabet);
      }
      stream.push_back(std::move(event));
    }
  }
  return stream;
}

Query make_query(Dice& dice, Kind kind) {
  const auto targets = simd_available();
  Query query{.kind = kind, .threads = 1, .simd = targets[dice.below(targets.size())]};
  if (dice.one_in(3)) query.min_support = 0.05 * (1 + dice.below(8));
  if (query.min_support == 0 || dice.one_in(2)) {
    query.min_count = 1 + dice.below(dice.one_in(3) ? 12 : 4);
  }
  if (dice.one_in(5)) query.min_length = 2;
  if (dice.one_in(5)) query.max_length = 2 + dice.below(2);
  if (dice.one_in(6)) query.with = dice.one_in(3) ? Items{2, 3} : Items{2};
  if (dice.one_in(5)) query.without = {1};
  if (dice.one_in(4)) query.top = 1 + dice.below(8);
  if (query.top != 0 && kind != Kind::maximal && dice.one_in(2)) {
    query.min_count = 0;
    query.min_support = 0;
  }
  return query;
}

Answer brute_force(const std::deque<Event>& window, const Query& query, bool symbols) {
  std::vector<Items> lists;
  for (const Event& event : window) {
    if (!symbols || event.follows_boundary || lists.empty()) lists.emplace_back();
    lists.back().insert(lists.back().end(), event.items.begin(), event.items.end());
  }
  return symbols ? reference::repeats(lists, query) : reference::itemsets(lists, query);
}

template <class AnyWindow>
void check_stream(unsigned seed, Kind kind) {
  SCOPED_TRACE("seed " + std::to_string(seed) + ", kind " + std::to_string(static_cast<int>(kind)));
  constexpr bool kSymbols = std::is_same_v<AnyWindow, RepeatWindow>;
  Dice dice(seed);
  WindowOptions options;
  if (!dice.one_in(4)) options.size = 1 + dice.below(50);
  if (dice.one_in(3)) options.span = 1 + dice.below(40);
  const Query query = make_query(dice, kind);
  const unsigned read_odds = dice.one_in(3) ? 1 + dice.below(12) : 1;
  const bool mixed_reads = dice.one_in(2);

  AnyWindow window(options);
  std::vector<std::pair<StandingQuery, Subscriber>> watchers;
  for (const Strategy strategy : kStrategies) {
    watchers.emplace_back(window.watch(query, strategy), Subscriber());
  }
  std::deque<Event> held;
  for (const Event& event : make_stream(dice, options == WindowOptions{} ? 50 : 160, kSymbols)) {
    if (options.span != 0 && dice.one_in(10)) {
      window.advance(event.time);
    } else {
      if constexpr (kSymbols) {
        if (event.follows_boundary) window.boundary();
        window.push(event.items[0], event.time);
      } else {
        window.push(event.items, event.time);
      }
      held.push_back(event);
    }
    while (!held.empty() && ((options.size != 0 && held.size() > options.size) ||
                             (options.span != 0 && held[0].time <= event.time - options.span))) {
      held.pop_front();
    }
    if (!dice.one_in(read_odds)) continue;

    const Answer expected = brute_force(held, query, kSymbols);
    const Summary summary = window.count(query);
    const unsigned reads = mixed_reads ? 1 + dice.below(7) : 4;
    for (auto& [standing, subscriber] : watchers) {
      if ((reads & 1) != 0) {
        EXPECT_EQ(standing.count(), summary);
      }
      if ((reads & 2) != 0) {
        const Patterns found = standing.patterns();
        EXPECT_EQ(reference::listed(found), reference::ranked(expected));
        EXPECT_EQ(found.summary(), summary);
      }
      if ((reads & 4) != 0) {
        const Changes changes = standing.changes();
        subscriber.expect(changes, expected);
        EXPECT_EQ(changes.summary, summary);
      }
      ASSERT_FALSE(testing::Test::HasFailure()) << "at position " << window.position();
    }
  }
}

TEST(Slides, RepeatsMatchBruteForceAndTheirChangesAddUp) {
  for (unsigned seed = 0; seed < 270 && !HasFailure(); ++seed) {
    check_stream<RepeatWindow>(seed, kKinds[seed % 3]);
  }
}

TEST(Slides, ItemsetsMatchBruteForceAndTheirChangesAddUp) {
  for (unsigned seed = 0; seed < 270 && !HasFailure(); ++seed) {
    check_stream<ItemsetWindow>(seed, kKinds[seed % 3]);
  }
}

}  // namespace
}  // namespace miner::checks
