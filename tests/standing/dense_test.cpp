// Closed and maximal itemsets whose frequent subsets are too many for brute force and for the
// prefix tree. Every read is compared with mining anew.
#include <string>

#include "tests/standing/checks.h"

namespace miner::checks {
namespace {

Query make_query(Dice& dice, Kind kind) {
  Query query{.kind = kind, .limits = {.max_memory = 2 << 20}, .threads = 1};
  if (dice.one_in(3)) {
    query.min_support = 0.25;
  } else {
    query.min_count = 8 + dice.below(16);
  }
  if (dice.one_in(4)) query.min_length = 20;
  if (dice.one_in(4)) query.with = {4};
  if (dice.one_in(4)) query.without = {3, 8};
  if (dice.one_in(4)) query.top = 30;
  return query;
}

TEST(Dense, ClosedAndMaximalItemsetsAreTrackedBetweenSearches) {
  Count reads = 0;
  Count searches = 0;
  for (unsigned seed = 0; seed < 60 && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const Item width = Items{24, 42, 90}[seed % 3];  // Masks of one, two and more words.
    const Query query = make_query(dice, seed % 2 == 0 ? Kind::closed : Kind::maximal);
    ItemsetWindow window(dice.one_in(3) ? WindowOptions{.span = 60} : WindowOptions{.size = 60});
    CheckedQuery checked(window, query);
    Time now = 0;
    for (Item step = 0; step < 200; ++step) {
      now += dice.below(3);
      window.push(dice.one_in(20) ? Items{} : dense_record(dice, width, step / 50), now);
      if (step >= 50 && !dice.one_in(4)) checked.read(dice.one_in(8));
    }
    reads += checked.reads();
    searches += checked.searches();
  }
  EXPECT_LT(searches, reads / 2);
}

TEST(Dense, ItemsThatNeverReturnStayWithinASmallBudget) {
  Dice dice(1);
  ItemsetWindow window({.size = 24});
  const Query query{.min_count = 8, .kind = Kind::closed, .limits = {.max_memory = 512 << 10}};
  StandingQuery standing = window.watch(query, Strategy::incremental);
  for (Item step = 0; step < 6000; ++step) {
    Items record = dense_record(dice, 24, 0);
    for (Item& item : record) item += step / 20 * 100;
    window.push(record);
    const Summary summary = standing.changes().summary;
    if (step % 100 == 0) {
      ASSERT_EQ(summary, window.count(query));
    }
  }
}

}  // namespace
}  // namespace miner::checks
