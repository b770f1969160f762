#include <numeric>

#include "tests/standing/checks.h"
#include "tests/support/heap.h"

namespace miner::checks {
namespace {

Items range(Item first, std::size_t length) {
  Items items(length);
  std::iota(items.begin(), items.end(), first);
  return items;
}

class Limited : public testing::TestWithParam<Strategy> {
 protected:
  // Three wide records pass through, and the limit must bind while two are in the window.
  static void expect_failure_and_recovery(const Limits& limits, std::size_t width, ErrorCode code) {
    ItemsetWindow window({.size = 6});
    StandingQuery standing = window.watch({.min_count = 2, .limits = limits}, GetParam());
    Subscriber subscriber;
    const auto slide = [&](const Items& record, int times) {
      for (int i = 0; i < times; ++i) {
        window.push(record);
        subscriber.expect(standing.changes(), reference::answer_of(window.mine({.min_count = 2})));
      }
    };
    slide({100, 101}, 3);
    slide(range(0, width), 1);
    for (int i = 0; i < 2; ++i) {
      window.push(range(0, width));
      EXPECT_EQ(error_of([&] { standing.changes(); }), code);
      EXPECT_EQ(error_of([&] { standing.patterns(); }), code);
    }
    for (int i = 0; i < 4; ++i) window.push({101, 102});
    slide({101, 102}, 3);
  }
};

INSTANTIATE_TEST_SUITE_P(Limits, Limited, testing::ValuesIn(kStrategies));

TEST_P(Limited, TooManyPatternsFailTheReadAndLoseNothing) {
  expect_failure_and_recovery({.max_patterns = 50}, 7, ErrorCode::too_many_patterns);
}

TEST_P(Limited, TooLittleMemoryFailsTheReadAndLosesNothing) {
  expect_failure_and_recovery({.max_memory = 1 << 20}, 20, ErrorCode::out_of_memory);
}

TEST_P(Limited, CountingIsNotBoundByMaxPatterns) {
  ItemsetWindow window;
  StandingQuery standing =
      window.watch({.min_count = 1, .limits = {.max_patterns = 3}}, GetParam());
  for (const std::size_t width : {1, 2, 5, 40}) {
    window.push(range(0, width));
    EXPECT_EQ(standing.count().patterns, (Count{1} << width) - 1);
  }
}

TEST_P(Limited, APassedDeadlineFailsTheRead) {
  RepeatWindow window;
  window.push(Items(3000, 7));
  const Limits limits{.timeout = std::chrono::nanoseconds(1)};
  StandingQuery standing = window.watch({.min_count = 2, .limits = limits}, GetParam());
  EXPECT_EQ(error_of([&] { standing.changes(); }), ErrorCode::timeout);
}

// The cancellation comes at each poll in turn, until a read gets through.
TEST_P(Limited, AReadThatIsCancelledAnywhereLosesNothing) {
  int polls_left = 0;
  ItemsetWindow window({.size = 8});
  const Query query{
      .min_count = 2, .limits = {.cancelled = [&] { return polls_left-- <= 0; }}, .threads = 1};
  StandingQuery standing = window.watch(query, GetParam());
  Subscriber subscriber;
  int failures = 0;
  for (Item step = 0; step < 16; ++step) {
    window.push(range(step / 4 * 6, 12));
    std::optional<Changes> changes;
    for (int polls = 0; !changes; polls += 1 + polls / 8) {
      polls_left = polls;
      const auto code = error_of([&] { changes = standing.changes(); });
      ASSERT_EQ(code.value_or(ErrorCode::cancelled), ErrorCode::cancelled);
      failures += code ? 1 : 0;
    }
    subscriber.expect(*changes, reference::answer_of(window.mine({.min_count = 2})));
  }
  EXPECT_GT(failures, 16);
}

// Each read has an allocation fail at random, so that between them they hit every part of one.
template <class Push>
void expect_reads_to_survive_failed_allocations(const Window& window, const Query& query,
                                                Strategy strategy, Push push) {
  int failures = 0;
  for (unsigned seed = 0; seed < 12 && !testing::Test::HasFailure(); ++seed) {
    Dice dice(seed);
    StandingQuery standing = window.watch(query, strategy);
    Subscriber subscriber;
    for (int step = 0; step < 40; ++step) {
      push(dice);
      std::optional<Changes> changes;
      heap::fail_at(1 + dice.below(1 + dice.below(150)), dice.one_in(2));
      const auto code = error_of([&] { changes = standing.changes(); });
      failures += heap::recover() ? 1 : 0;
      ASSERT_EQ(code.value_or(ErrorCode::out_of_memory), ErrorCode::out_of_memory);
      subscriber.expect(changes ? *changes : standing.changes(),
                        reference::answer_of(window.mine(query)));
    }
  }
  EXPECT_GT(failures, 20);
}

TEST_P(Limited, AReadThatCannotAllocateLosesNothing) {
  const Query query{
      .min_count = 6, .kind = Kind::closed, .limits = {.max_memory = 1 << 20}, .threads = 1};
  RepeatWindow symbols({.size = 100});
  expect_reads_to_survive_failed_allocations(symbols, query, GetParam(),
                                             [&](Dice& dice) { symbols.push(dice.below(3)); });
  ItemsetWindow sparse({.size = 60});
  expect_reads_to_survive_failed_allocations(sparse, query, GetParam(), [&](Dice& dice) {
    sparse.push({dice.below(6), dice.below(6), dice.below(6), dice.below(6)});
  });
  ItemsetWindow dense({.size = 30});
  expect_reads_to_survive_failed_allocations(
      dense, query, GetParam(), [&](Dice& dice) { dense.push(dense_record(dice, 30, 0)); });
}

// The limits run from too little for a search to enough for any tracker.
TEST_P(Limited, EachMemoryLimitGivesTheWholeChangesOrAnError) {
  int failures = 0;
  int answers = 0;
  for (std::size_t limit = 2000; limit < 1'000'000 && !HasFailure(); limit += limit / 4) {
    Dice dice(limit);
    ItemsetWindow window({.size = 30});
    StandingQuery standing = window.watch(
        {.min_count = 6, .kind = Kind::closed, .limits = {.max_memory = limit}}, GetParam());
    Subscriber subscriber;
    for (int step = 0; step < 60; ++step) {
      window.push(dense_record(dice, step < 30 ? 6 : 30, 0));
      std::optional<Changes> changes;
      const auto code = error_of([&] { changes = standing.changes(); });
      ASSERT_EQ(code.value_or(ErrorCode::out_of_memory), ErrorCode::out_of_memory);
      ++(changes ? answers : failures);
      if (!changes) continue;
      const Patterns expected = window.mine({.min_count = 6, .kind = Kind::closed});
      subscriber.expect(*changes, reference::answer_of(expected));
    }
  }
  EXPECT_GT(failures, 0);
  EXPECT_GT(answers, 500);
}

TEST_P(Limited, AnOrderThatThrowsLosesNothing) {
  bool throwing = false;
  const auto order = [&](Item a, Item b) {
    if (throwing) throw std::runtime_error("no labels");
    return a < b;
  };
  ItemsetWindow window({.size = 4});
  StandingQuery standing = window.watch({.min_count = 1, .order = order}, GetParam());
  Subscriber subscriber;
  for (Item step = 0; step < 12; ++step) {
    window.push({step, step + 1});
    throwing = step % 3 == 2;
    if (throwing) {
      EXPECT_THROW(standing.changes(), std::runtime_error);
    }
    throwing = false;
    subscriber.expect(standing.changes(), reference::answer_of(window.mine({.min_count = 1})));
  }
}

TEST_P(Limited, WideRecordsKeepTheirFewClosedAndMaximalSets) {
  for (const Kind kind : {Kind::closed, Kind::maximal}) {
    ItemsetWindow window({.size = 5});
    const Query query{.min_count = 2, .kind = kind};
    StandingQuery standing = window.watch(query, GetParam());
    Subscriber subscriber;
    for (Item step = 0; step < 20; ++step) {
      window.push(range(step * 50, 600));
      subscriber.expect(standing.changes(), reference::answer_of(window.mine(query)));
    }
  }
}

TEST_P(Limited, ALongPeriodicWindowKeepsItsMaximalRepeat) {
  for (const Item period : {1, 7}) {
    RepeatWindow window({.size = 60'000});
    const Query query{.min_count = 10, .kind = Kind::maximal};
    StandingQuery standing = window.watch(query, GetParam());
    Subscriber subscriber;
    for (Item position = 0; position < 60'004; ++position) {
      window.push(position % period);
      if (position < 60'000) continue;
      subscriber.expect(standing.changes(), reference::answer_of(window.mine(query)));
    }
  }
}

}  // namespace
}  // namespace miner::checks
