// Itemsets whose frequent subsets are too many for the prefix tree, in sparse data with a few wide
// records. Every read is compared with mining anew.
#include <string>

#include "tests/standing/checks.h"

namespace miner::checks {
namespace {

// Mostly a few items, some common and some rare. Now and then most of a long list, which drifts.
Items make_record(Dice& dice, Item drift, Item width) {
  Items record;
  for (unsigned left = dice.below(7); left != 0; --left) {
    record.push_back(dice.one_in(2) ? dice.below(4) : drift + dice.below(1 + dice.below(80)));
  }
  if (width == 0 || !dice.one_in(10)) return record;
  for (Item item = 0; item < width; ++item) {
    if (!dice.one_in(width / 2)) record.push_back(1000 + drift + item);
  }
  return record;
}

Query make_query(Dice& dice, Kind kind) {
  const auto targets = simd_available();
  Query query{.min_count = 1 + dice.below(4),
              .kind = kind,
              .limits = {.max_memory = 4 << 20},
              .threads = 1,
              .simd = targets[dice.below(targets.size())]};
  if (dice.one_in(5)) query.min_support = 0.05;
  if (dice.one_in(4)) query.min_length = 2;
  if (dice.one_in(4)) query.max_length = 25 + dice.below(15);
  if (dice.one_in(5)) query.with = {1};
  if (dice.one_in(4)) query.without = {2, 1010};
  if (dice.one_in(4)) query.top = 10 + dice.below(40);
  return query;
}

TEST(LowThresholds, ClosedAndMaximalItemsetsAreTrackedBesideWideRecords) {
  Count reads = 0;
  Count searches = 0;
  for (unsigned seed = 0; seed < 48 && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const Query query = make_query(dice, seed % 2 == 0 ? Kind::closed : Kind::maximal);
    ItemsetWindow window(dice.one_in(3) ? WindowOptions{.span = 70} : WindowOptions{.size = 70});
    CheckedQuery checked(window, query);
    const unsigned read_odds = dice.one_in(2) ? 1 : 4;
    Time now = 0;
    for (Item step = 0; step < 250 && !HasFailure(); ++step) {
      now += dice.below(3);
      window.push(make_record(dice, step / 40 * 10, 36), now);
      if (step >= 60 && dice.one_in(read_odds)) checked.read(dice.one_in(8));
    }
    reads += checked.reads();
    searches += checked.searches();
  }
  EXPECT_LT(searches, reads / 4);
}

// The pairs that occur do not fit the budget, and the frequent ones do.
TEST(LowThresholds, AllItemsetsOfWideRecordsAreTrackedWithoutTheirBorder) {
  for (unsigned seed = 0; seed < 4 && !HasFailure(); ++seed) {
    Dice dice(seed);
    Query query{.min_count = 3, .limits = {.max_memory = 1 << 20}, .threads = 1};
    if (seed == 1) query.max_length = 2;
    if (seed == 2) query.with = {0};
    if (seed == 3) query.top = 900;
    ItemsetWindow window({.size = 40});
    CheckedQuery checked(window, query);
    for (Item step = 0; step < 140 && !HasFailure(); ++step) {
      Items record{dice.one_in(8) ? 1U : 0U};
      while (record.size() < 80) record.push_back(step * 4 + dice.below(1600));
      window.push(record);
      if (step >= 40) checked.read(step % 10 == 0);
    }
    EXPECT_LT(checked.searches(), checked.reads() / 2);
  }
}

// An item is rare or common by its share of a window, which here takes several lines of bits.
TEST(LowThresholds, ALongWindowIsTrackedAsItsBitSequencesWrap) {
  for (const Kind kind : {Kind::closed, Kind::maximal}) {
    Dice dice(1);
    ItemsetWindow window({.size = 1500});
    CheckedQuery checked(window, {.min_count = 2, .kind = kind, .limits = {.max_memory = 8 << 20}});
    for (Item step = 0; step < 5000 && !HasFailure(); ++step) {
      Items record = make_record(dice, step / 500 * 10, 0);
      for (Item item = 0; item < 36 && step % 300 == 0; ++item) record.push_back(1000 + item);
      window.push(record);
      if (step >= 1500 && step % 25 == 0) checked.read(step % 500 == 0);
    }
    EXPECT_LT(checked.searches(), checked.reads() / 4);
  }
}

}  // namespace
}  // namespace miner::checks
