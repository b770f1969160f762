#include <gtest/gtest.h>
#include <miner/miner.h>

#include <deque>
#include <random>

#include "apps/miner/generate/quest.h"
#include "tests/support/reference.h"

namespace miner {
namespace {

using reference::Answer;
using reference::answer_of;
using reference::Items;

ItemsetWindow filled(app::QuestOptions model, Count size, Count pushes) {
  app::BasketModel baskets(model);
  ItemsetWindow window({.size = size});
  for (Count i = 0; i < pushes; ++i) window.push(baskets.next());
  return window;
}

TEST(Window, CountsAnItemGivenTwiceOnceAndAnEmptyRecordInItsSize) {
  ItemsetWindow window({.size = 3});
  window.push({7, 7, 7});
  window.push(Items{});
  EXPECT_EQ(window.size(), 2);
  EXPECT_EQ(answer_of(window.mine({.min_support = 0.5})), (Answer{{{7}, 1}}));
  EXPECT_TRUE(window.mine({.min_support = 0.6}).empty());
}

TEST(Window, PrunesAnItemWhoseCountFallsToZero) {
  ItemsetWindow window({.size = 100});
  std::size_t settled = 0;
  for (Item item = 0; item < 100'000; ++item) {
    window.push({item, ~item});
    if (item == 10'000) settled = window.statistics().bytes;
  }
  EXPECT_EQ(window.statistics().distinct_items, 200);
  EXPECT_LE(window.statistics().bytes, 2 * settled);
}

TEST(Window, HoldsWhatADequeHoldsAsItemsTurnDenseAndSparse) {
  for (const WindowOptions options : {WindowOptions{.size = 700}, WindowOptions{.span = 900},
                                      WindowOptions{.size = 1500, .span = 1500}}) {
    std::mt19937 random(options.size);
    ItemsetWindow window(options);
    std::deque<std::pair<Time, Items>> held;
    Time now = -5000;
    for (Item position = 0; position < 20'000; ++position) {
      now += random() % 3000 == 0 ? 2000 : random() % 3;
      Items record(random() % (position % 4000 < 50 ? 60 : 4));
      for (Item& item : record) item = position / 1000 + random() % (position / 3000 % 2 ? 4 : 900);
      window.push(record, now);
      held.emplace_back(now, record);
      while ((options.size != 0 && held.size() > options.size) ||
             (options.span != 0 && held.front().first <= now - options.span)) {
        held.pop_front();
      }
      ASSERT_EQ(window.size(), held.size());
      if (position % 331 != 0) continue;
      std::vector<Items> records;
      records.reserve(held.size());
      for (const auto& each : held) records.push_back(each.second);
      const Query query{.min_count = 5, .min_support = 0.01};
      ASSERT_EQ(answer_of(window.mine(query)), reference::itemsets(records, query)) << position;
    }
  }
}

TEST(Window, TakesABatchAsItTakesSingleRecords) {
  app::BasketModel baskets;
  ItemsetWindow single({.size = 1500});
  Items items;
  std::vector<std::size_t> offsets{0};
  while (offsets.size() <= 4000) {
    const auto record = baskets.next();
    single.push(record);
    items.insert(items.end(), record.begin(), record.end());
    offsets.push_back(items.size());
  }
  ItemsetWindow batched({.size = 1500});
  batched.push({.items = items, .offsets = offsets});
  EXPECT_EQ(batched.save(), single.save());

  offsets.back() += 1;
  EXPECT_THROW(batched.push({.items = items, .offsets = offsets}), Error);
  EXPECT_EQ(batched.position(), 4000);
}

TEST(Window, TakesABatchOfTimedSymbolsAsItTakesSingleOnes) {
  for (const WindowOptions options : {WindowOptions{.span = 3}, WindowOptions{.span = 900},
                                      WindowOptions{.size = 700, .span = 900}}) {
    std::mt19937 random(options.span);
    RepeatWindow single(options);
    RepeatWindow batched(options);
    Time now = 0;
    for (int batch = 0; batch < 100; ++batch) {
      Items symbols(1 + random() % 300);
      std::vector<Time> times;
      for (Item& symbol : symbols) {
        times.push_back(now += random() % 500 == 0 ? 1000 : random() % 3);
        single.push(symbol = random() % 5, now);
      }
      batched.push(symbols, times);
      ASSERT_EQ(batched.save(), single.save()) << batch;
      ASSERT_EQ(batched.count_of(Items{1, 2}), single.count_of(Items{1, 2})) << batch;
    }
    const std::vector<Time> going_back{now - 1, now};
    EXPECT_THROW(batched.push(Items{1, 2}, going_back), Error);
    EXPECT_EQ(batched.save(), single.save());
  }
}

TEST(Window, ASnapshotStaysAsItWas) {
  ItemsetWindow window = filled(app::kQuestBaskets, 1000, 1300);
  const auto snapshot = window.snapshot();
  const Answer before = answer_of(window.mine({.min_count = 3}));
  for (Item item = 0; item < 3000; ++item) window.push({item});
  EXPECT_EQ(answer_of(snapshot->mine({.min_count = 3})), before);
}

TEST(Window, NeedsAMegabyteAndFourToMineAtTheSettingOfLiEtAl) {
  const ItemsetWindow window = filled(app::kQuestBaskets, 20'000, 50'000);
  EXPECT_LE(window.statistics().bytes, 1'000'000);
  EXPECT_GT(
      window.mine({.min_support = 0.001, .limits = {.max_memory = 4'000'000}, .threads = 2}).size(),
      1000);
}

}  // namespace
}  // namespace miner
