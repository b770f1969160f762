// Streams of long runs, whose repeats outgrow the trie. Every read is compared with mining anew,
// and some with brute force.
#include <string>
#include <vector>

#include "tests/standing/checks.h"

namespace miner::checks {
namespace {

constexpr Item kBoundary = 99;

// Runs of a few cycles from any phase, some with runs inside them. They meet head on, or with noise
// or a boundary between, and now and then an earlier stretch comes again.
Items make_stream(Dice& dice, std::size_t length) {
  std::vector<Items> cycles(1 + dice.below(3));
  for (Items& cycle : cycles) {
    cycle.resize(1 + dice.below(dice.one_in(3) ? 24 : 5));
    for (Item& symbol : cycle) symbol = dice.one_in(2) ? 0 : dice.below(3);
  }
  const unsigned longest = dice.one_in(2) ? 40 : 250;
  Items stream;
  while (stream.size() < length) {
    const Items& cycle = cycles[dice.below(cycles.size())];
    for (unsigned at = dice.below(24), end = at + 10 + dice.below(longest); at < end; ++at) {
      stream.push_back(cycle[at % cycle.size()]);
    }
    if (dice.one_in(2)) stream.push_back(dice.one_in(3) ? kBoundary : dice.below(12));
    if (!dice.one_in(12)) continue;
    for (std::size_t from = dice.below(stream.size()), left = 60; left != 0; --left) {
      stream.push_back(Item{stream[from++]});
    }
  }
  return stream;
}

Query make_query(Dice& dice, Kind kind) {
  Query query{.min_count = 2 + dice.below(dice.one_in(2) ? 6 : 30), .kind = kind, .threads = 1};
  if (dice.one_in(4)) query.min_support = 0.05;
  if (dice.one_in(5)) query.min_length = 10 + dice.below(20);
  if (dice.one_in(5)) query.max_length = 30 + dice.below(30);
  if (dice.one_in(8)) query.with = {1};
  if (dice.one_in(8)) query.without = {2};
  if (dice.one_in(6)) query.top = 1 + dice.below(40);
  return query;
}

Answer brute_force(std::span<const Item> stream, std::size_t size, const Query& query) {
  std::size_t begin = stream.size();
  while (size != 0) size -= stream[--begin] != kBoundary ? 1 : 0;
  std::vector<Items> sequences(1);
  for (const Item symbol : stream.subspan(begin)) {
    symbol == kBoundary ? void(sequences.emplace_back()) : sequences.back().push_back(symbol);
  }
  return reference::repeats(sequences, query);
}

TEST(Runs, PeriodicRepeatsMatchMiningAnewAndBruteForce) {
  Count reads = 0;
  Count searches = 0;
  for (unsigned seed = 0; seed < 60 && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const Query query = make_query(dice, kKinds[seed % 3]);
    const std::size_t size = 20 + dice.below(query.kind == Kind::all ? 100 : 250);
    RepeatWindow window(dice.one_in(3) ? WindowOptions{.span = static_cast<Time>(size)}
                                       : WindowOptions{.size = size});
    CheckedQuery checked(window, query);
    StandingQuery counting = window.watch(query, Strategy::incremental);
    const unsigned read_odds = dice.one_in(2) ? 1 : 1 + dice.below(20);
    const Items stream = make_stream(dice, 700);
    Time now = 0;
    for (std::size_t i = 0; i < stream.size() && !HasFailure(); ++i) {
      now += dice.one_in(100) ? dice.below(size) : dice.below(2);
      stream[i] == kBoundary ? window.boundary() : window.push(stream[i], now);
      if (!dice.one_in(read_odds)) continue;
      const bool whole = dice.one_in(100);
      const Patterns expected = checked.read(whole);
      EXPECT_EQ(counting.count(), expected.summary());
      if (!whole) continue;
      EXPECT_EQ(reference::answer_of(expected),
                brute_force({stream.data(), i + 1}, window.size(), query));
    }
    reads += checked.reads();
    searches += checked.searches();
  }
  EXPECT_LT(searches, reads / 20);
}

// A trie of these repeats would have millions of nodes.
TEST(Runs, ALongRetryLoopIsTrackedInLittleMemory) {
  for (const Kind kind : kKinds) {
    RepeatWindow window({.size = 20'000});
    const Query query{.min_count = 20,
                      .kind = kind,
                      .min_length = kind == Kind::all ? 18'500U : 0,
                      .limits = {.max_memory = 8 << 20}};
    StandingQuery standing = window.watch(query, Strategy::incremental);
    Summary summary;
    for (Item position = 0; position < 40'000; ++position) {
      window.push(position % 19'500 == 0 ? 100 : position % 50);
      if (position % 7 == 0) summary = standing.count();
    }
    summary = standing.count();
    EXPECT_EQ(window.statistics().queries, 1);
    EXPECT_EQ(summary, window.count(query));
    if (kind == Kind::all) continue;
    EXPECT_EQ(standing.patterns().size(), summary.patterns);
  }
}

// Long repeats that are not periodic come first, and deepen the trie.
TEST(Runs, ADeepTrieIsReplacedOnceOnlyRunsNeedIt) {
  Dice dice(1);
  Items passage(100);
  for (Item& symbol : passage) symbol = dice.below(20);
  RepeatWindow window({.size = 400});
  const Query query{.min_count = 3, .kind = Kind::maximal};
  StandingQuery standing = window.watch(query, Strategy::incremental);
  Summary summary;
  for (Item position = 0; position < 4000; ++position) {
    window.push(position < 400 ? passage[position % 100] : position % 2);
    summary = standing.count();
  }
  EXPECT_EQ(window.statistics().queries, 2);
  EXPECT_EQ(summary, window.count(query));
}

}  // namespace
}  // namespace miner::checks
