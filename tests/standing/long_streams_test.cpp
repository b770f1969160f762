// Streams long enough for the trackers to recycle all that they hold, compared with mining anew.
// That the window was searched only a few times shows that the trackers did the work.
#include <thread>

#include "api/window_state.h"
#include "tests/standing/checks.h"

namespace miner::checks {
namespace {

// Pushes and reads `length` times, and compares now and then. Returns the searches that the
// standing query made.
template <class Push>
Count replay(const Window& window, const Query& query, Strategy strategy, Count length, Push push) {
  StandingQuery standing = window.watch(query, strategy);
  std::set<Items> reported;
  const Count searches_before = window.statistics().queries;
  Count comparisons = 0;
  for (Count step = 1; step <= length && !testing::Test::HasFailure(); ++step) {
    push(step);
    const Changes changes = standing.changes();
    for (const auto& left : reference::listed(changes.left)) {
      EXPECT_EQ(reported.erase(left.first), 1);
    }
    for (const auto& entered : reference::listed(changes.entered)) {
      EXPECT_TRUE(reported.insert(entered.first).second);
    }
    if (step % (length / 20) != 0) continue;
    ++comparisons;
    Patterns mined = window.mine(query);
    mined.rank();
    EXPECT_EQ(reference::listed(standing.patterns()), reference::listed(mined)) << "at " << step;
    EXPECT_EQ(changes.summary, mined.summary());
    EXPECT_EQ(reported.size(), mined.size());
    for (const auto& pattern : reference::listed(mined)) {
      EXPECT_TRUE(reported.contains(pattern.first));
    }
  }
  return window.statistics().queries - searches_before - comparisons;
}

Item skewed(Dice& dice, unsigned items) { return dice.below(1 + dice.below(items)); }

TEST(LongStreams, RepeatsOfItemsThatNeverReturnStayWithinASmallBudget) {
  for (const Kind kind : kKinds) {
    Dice dice(1);
    RepeatWindow window({.size = 300});
    const Query query{.min_count = 3, .kind = kind, .limits = {.max_memory = 4 << 20}};
    const auto push = [&](Count step) { window.push(step / 16 + dice.below(3)); };
    EXPECT_EQ(replay(window, query, Strategy::incremental, 120'000, push), 1);
  }
}

TEST(LongStreams, ItemsetsOfItemsThatNeverReturnStayWithinASmallBudget) {
  for (const Kind kind : kKinds) {
    Dice dice(2);
    ItemsetWindow window({.size = 40});
    const Query query{.min_count = 3, .kind = kind, .limits = {.max_memory = 512 << 10}};
    const auto push = [&](Count step) {
      const auto item = [&] { return static_cast<Item>(step / 2 + dice.below(6)); };
      window.push({item(), item(), item(), static_cast<Item>(1'000'000 + step)});
    };
    EXPECT_EQ(replay(window, query, Strategy::incremental, 40'000, push), 1);
  }
}

// The window is long enough for the rarest items to be counted without bit-sequences.
TEST(LongStreams, SparseRecordsAreTrackedOnEveryTarget) {
  unsigned seed = 0;
  for (const std::string& target : simd_available()) {
    Dice dice(++seed);
    ItemsetWindow window({.size = 20'000});
    const Query query{.min_count = 3, .kind = kKinds[seed % 3], .simd = target};
    const auto push = [&](Count /*step*/) {
      Items record(dice.one_in(8) ? (dice.one_in(200) ? 40 : 4) : 0);
      for (Item& item : record) item = skewed(dice, record.size() == 4 ? 800 : 100'000);
      if (!record.empty()) record.push_back(record[0] + 1);
      window.push(record);
    };
    EXPECT_EQ(replay(window, query, Strategy::incremental, 30'000, push), 1) << target;
  }
}

// A cell for every pair of the 6,000 frequent items would take 72 MB.
TEST(LongStreams, MemoryFollowsThePairsThatOccurAmongManyFrequentItems) {
  for (const Kind kind : kKinds) {
    Dice dice(10);
    ItemsetWindow window({.size = 12'000});
    const Query query{.min_count = 2, .kind = kind, .limits = {.max_memory = 24 << 20}};
    const auto push = [&](Count step) {
      const auto item = static_cast<Item>(step / 8 + dice.below(4000));
      window.push({item, 10'000 + item + dice.below(2), 50'000 + dice.below(3)});
    };
    EXPECT_EQ(replay(window, query, Strategy::incremental, 30'000, push), 1);
  }
}

// The budget leaves no room for a large triangle, and each passing hub is paired with more items
// than a small one seats.
TEST(LongStreams, SetsWithoutSeatsComeAndGoAtEveryLength) {
  for (const Kind kind : kKinds) {
    Dice dice(11);
    ItemsetWindow window({.size = 200});
    const Query query{.min_count = 3, .kind = kind, .limits = {.max_memory = 1 << 20}};
    const auto push = [&](Count step) {
      const Item item = dice.below(100);
      const auto hub = static_cast<Item>(1000 + step / 300 * 2);
      window.push({item, item + dice.below(2), dice.below(100), hub, hub + dice.below(2)});
    };
    EXPECT_EQ(replay(window, query, Strategy::incremental, 10'000, push), 1);
  }
}

TEST(LongStreams, AFractionFollowsATimeWindowThatSwellsAndShrinks) {
  for (const Kind kind : kKinds) {
    Dice dice(3);
    ItemsetWindow baskets({.span = 2000});
    RepeatWindow symbols({.span = 2000});
    const Query query{.min_count = 2, .min_support = 0.03, .kind = kind};
    const auto time_of = [](Count step) {
      return static_cast<Time>(step / 4000 * 7000 + step % 4000 +
                               std::min<Count>(step % 4000, 1000) * 3);
    };
    const auto push_basket = [&](Count step) {
      baskets.push({skewed(dice, 12), skewed(dice, 12), skewed(dice, 12)}, time_of(step));
    };
    const auto push_symbol = [&](Count step) { symbols.push(skewed(dice, 4), time_of(step)); };
    EXPECT_LT(replay(baskets, query, Strategy::incremental, 12'000, push_basket), 100);
    EXPECT_EQ(replay(symbols, query, Strategy::incremental, 12'000, push_symbol), 1);
  }
}

TEST(LongStreams, AutomaticStaysExactAsTheStreamChangesItsNature) {
  Dice dice(4);
  RepeatWindow symbols({.size = 600});
  replay(symbols, {.min_count = 4, .kind = Kind::maximal}, Strategy::automatic, 8000,
         [&](Count step) { symbols.push(step / 1000 % 2 == 0 ? dice.below(5) : step % 3); });
  ItemsetWindow baskets({.size = 60});
  replay(baskets, {.min_count = 4, .kind = Kind::closed}, Strategy::automatic, 3000,
         [&](Count step) {
           Items record{skewed(dice, 20), skewed(dice, 20)};
           for (Item item = 0; item < 30 && step / 500 % 2 == 1; ++item)
             record.push_back(50 + item);
           baskets.push(record);
         });
}

TEST(LongStreams, ManyRecordsBetweenReadsAreTrackedToo) {
  Dice dice(5);
  RepeatWindow symbols({.size = 9000});
  const auto push_symbols = [&](Count /*step*/) {
    for (int i = 0; i < 2500; ++i) {
      if (dice.one_in(9)) symbols.boundary();
      symbols.push(dice.below(4));
    }
  };
  const Query query{.min_count = 9, .kind = Kind::closed};
  EXPECT_EQ(replay(symbols, query, Strategy::incremental, 40, push_symbols), 1);
  ItemsetWindow baskets({.size = 9000});
  const auto push_baskets = [&](Count /*step*/) {
    for (int i = 0; i < 2500; ++i) baskets.push({skewed(dice, 30), skewed(dice, 30), 40});
  };
  EXPECT_EQ(replay(baskets, query, Strategy::incremental, 40, push_baskets), 1);
}

TEST(LongStreams, TopIsTrackedWithoutAThresholdAsItsBarRisesAndFalls) {
  for (const Kind kind : {Kind::all, Kind::closed}) {
    Dice dice(8);
    const Query query{.kind = kind, .top = 12};
    const auto item = [&](Count step) { return skewed(dice, step / 3000 % 2 == 0 ? 6 : 30); };
    RepeatWindow symbols({.size = 1000});
    const auto push_symbol = [&](Count step) { symbols.push(item(step)); };
    EXPECT_LT(replay(symbols, query, Strategy::incremental, 12'000, push_symbol), 1000);
    ItemsetWindow baskets({.size = 1000});
    const auto push_basket = [&](Count step) {
      baskets.push({item(step), item(step), item(step)});
    };
    EXPECT_LT(replay(baskets, query, Strategy::incremental, 12'000, push_basket), 1000);
  }
}

TEST(LongStreams, ALargeTopKeepsItsManyTiesInOrder) {
  for (const Kind kind : kKinds) {
    Dice dice(12);
    const Query query{.min_count = 2, .kind = kind, .top = 150, .threads = 1};
    RepeatWindow symbols({.size = 1200});
    ItemsetWindow baskets({.size = 500});
    CheckedQuery repeats(symbols, query);
    CheckedQuery itemsets(baskets, query);
    for (int step = 0; step < 1800 && !HasFailure(); ++step) {
      symbols.push(dice.below(16));
      baskets.push({dice.below(30), dice.below(30), dice.below(30)});
      if (step < 1200) continue;
      repeats.read(step % 50 == 0);
      itemsets.read(step % 50 == 0);
    }
    EXPECT_LT(repeats.searches() + itemsets.searches(), 20);
  }
}

// The tracker guesses from the start of a large window, which here is unlike the rest.
TEST(LongStreams, RepeatsAreTrackedFromAWindowThatWasAlreadyFull) {
  for (const Kind kind : kKinds) {
    Dice dice(9);
    RepeatWindow window({.size = 30'000});
    for (int i = 0; i < 30'000; ++i) window.push(i < 1000 ? dice.below(2) : 1 + skewed(dice, 4));
    const auto push = [&](Count /*step*/) { window.push(dice.below(3)); };
    EXPECT_EQ(replay(window, {.min_count = 600, .kind = kind}, Strategy::incremental, 4000, push),
              1);
  }
}

// A window that has already seen nearly 2^32 records.
class AgedWindow : public Window {
 public:
  explicit AgedWindow(Content content)
      : Window(std::make_shared<State>(Ring(content, {.size = 50}, (Count{1} << 32) - 200))) {}
  using Window::state;
};

TEST(LongStreams, PositionsPassTwoToTheThirtySecond) {
  Dice dice(6);
  const Query query{.min_count = 3, .kind = Kind::closed};
  const AgedWindow symbols(Content::symbols);
  const auto push_symbol = [&](Count /*step*/) {
    symbols.state().change([&](Ring& ring) { ring.push_symbol(dice.below(3), 0); });
  };
  EXPECT_EQ(replay(symbols, query, Strategy::incremental, 400, push_symbol), 1);
  const AgedWindow baskets(Content::records);
  const auto push_basket = [&](Count /*step*/) {
    const Items record{dice.below(6), dice.below(6), dice.below(6)};
    baskets.state().change([&](Ring& ring) { ring.push_record(record, 0); });
  };
  EXPECT_EQ(replay(baskets, query, Strategy::incremental, 400, push_basket), 1);
  EXPECT_GT(baskets.position(), Count{1} << 32);
}

TEST(LongStreams, EachReadAnswersForOneMomentWhileAnotherThreadPushes) {
  constexpr Count kSize = 4000;
  Dice dice(7);
  Items stream(400'000);
  for (Item& symbol : stream) symbol = dice.below(3);
  RepeatWindow window({.size = kSize});
  const Query query{.min_count = 100, .kind = Kind::closed};
  StandingQuery standing = window.watch(query, Strategy::incremental);
  std::vector<Patterns> answers;
  std::thread pusher([&] {
    for (const Item symbol : stream) window.push(symbol);
  });
  for (Count position = 0, kept = 0; position < stream.size();) {
    Patterns found = standing.patterns();
    position = found.summary().position;
    if (position / 10'000 == kept) continue;
    kept = position / 10'000;
    answers.push_back(std::move(found));
  }
  pusher.join();
  for (const Patterns& found : answers) {
    const Item* const end = stream.data() + found.summary().position;
    EXPECT_EQ(reference::answer_of(found), reference::repeats({Items(end - kSize, end)}, query));
  }
}

}  // namespace
}  // namespace miner::checks
