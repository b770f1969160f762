#include <gtest/gtest.h>
#include <miner/miner.h>

#include <bit>
#include <random>

#include "tests/support/records.h"
#include "tests/support/reference.h"

namespace miner {
namespace {

using reference::Answer;
using reference::answer_of;
using reference::Items;
using reference::listed;

constexpr std::array kKinds{Kind::all, Kind::closed, Kind::maximal};

// Every way to ask, on every target, at one and two threads, gives the reference's answer, and in
// one order.
void expect_reference_answer(const ItemsetWindow& window, const Records& held, Query query) {
  const Answer expected = reference::itemsets(held, query);
  const Patterns found = window.mine(query);
  ASSERT_EQ(answer_of(found), expected);
  const auto in_order = listed(found);
  if (query.top != 0) {
    ASSERT_EQ(in_order, reference::ranked(expected));
  }
  for (const std::string& simd : simd_available()) {
    for (const unsigned threads : {1, 2}) {
      SCOPED_TRACE(simd + " with threads: " + std::to_string(threads));
      query.simd = simd;
      query.threads = threads;
      ASSERT_EQ(window.count(query), found.summary());
      std::size_t next = 0;
      window.stream(query, [&](Pattern pattern) {
        ASSERT_LT(next, found.size());
        ASSERT_TRUE(std::ranges::equal(pattern.items, found[next].items));
        ASSERT_EQ(pattern.count, found[next++].count);
      });
      ASSERT_EQ(next, found.size());
    }
  }
}

// Records are noisy copies of a few themes, over items whose popularity falls off.
struct Source {
  Source(unsigned seed, Item item_count, std::size_t theme_length, double keep, std::size_t noise)
      : random(seed), items(item_count), keeps(keep), noise_items(noise), themes(2 + seed % 7) {
    for (Items& theme : themes) {
      while (theme.size() < theme_length) theme.push_back(pick());
    }
  }

  Item pick() { return static_cast<Item>(random() % (1 + random() % items)) * 2'654'435'761U; }

  Items next() {
    Items record;
    for (const Item item : themes[random() % themes.size()]) {
      if (keeps(random)) record.push_back(item);
    }
    for (std::size_t i = random() % (noise_items + 1); i != 0; --i) record.push_back(pick());
    return record;
  }

  Records take(std::size_t count) {
    Records records(count);
    for (Items& record : records) record = next();
    return records;
  }

  std::mt19937 random;
  Item items;
  std::bernoulli_distribution keeps;
  std::size_t noise_items;
  Records themes;
};

TEST(ItemsetSearch, GivesTheWorkedExampleOfLiEtAl) {
  enum : Item { a, b, c, d, e };
  ItemsetWindow window = window_of({{a, c, d}, {b, c, e}, {a, b, c, e}}, 3);
  EXPECT_EQ(answer_of(window.mine({.min_support = 0.6})), (Answer{{{a}, 2},
                                                                  {{b}, 2},
                                                                  {{c}, 3},
                                                                  {{e}, 2},
                                                                  {{a, c}, 2},
                                                                  {{b, c}, 2},
                                                                  {{b, e}, 2},
                                                                  {{c, e}, 2},
                                                                  {{b, c, e}, 2}}));
  window.push({b, e});
  EXPECT_EQ(
      answer_of(window.mine({.min_support = 0.6})),
      (Answer{
          {{b}, 3}, {{c}, 2}, {{e}, 3}, {{b, c}, 2}, {{b, e}, 3}, {{c, e}, 2}, {{b, c, e}, 2}}));
  EXPECT_FALSE(reference::holds(window.items(), d));
}

TEST(ItemsetSearch, AgreesWithBruteForceOnEveryTinyStream) {
  // Every stream of four records over three items, through a window of three.
  for (unsigned code = 0; code < 1U << 12; ++code) {
    Records records(4);
    for (unsigned bit = 0; bit < 12; ++bit) {
      if ((code >> bit & 1) != 0) records[bit / 3].push_back(bit % 3);
    }
    const ItemsetWindow window = window_of(records, 3);
    records.erase(records.begin());
    for (const Kind kind : kKinds) {
      ASSERT_NO_FATAL_FAILURE(
          expect_reference_answer(window, records, {.min_count = 1 + code % 8 % 3, .kind = kind}))
          << "stream " << code;
    }
  }
}

TEST(ItemsetSearch, AgreesWithBruteForceAsTheRingWraps) {
  for (const std::size_t size : {1, 63, 64, 65, 511, 512, 513}) {
    Source source(size, 24, 7, 0.7, 3);
    ItemsetWindow window({.size = size});
    Records held;
    for (std::size_t position = 1; position <= 6000; ++position) {
      held.push_back(source.next());
      window.push(held.back());
      if (position % 211 != 0) continue;
      held.erase(held.begin(), held.end() - std::min(held.size(), size));
      ASSERT_NO_FATAL_FAILURE(expect_reference_answer(
          window, held, {.min_support = 0.04, .kind = kKinds[position % 3]}))
          << "size " << size << " at " << position;
    }
  }
}

TEST(ItemsetSearch, AgreesWithBruteForceFromSparseToDense) {
  struct Case {
    Item items;
    std::size_t theme_length;
    double keep;
    std::size_t noise;
    std::size_t records;
    Count min_count;
  };
  // Between them they reach each form, each change of form, and repacking of over 64 columns.
  const std::vector<Case> cases{{3000, 6, 0.3, 12, 3000, 2},  {400, 7, 0.6, 10, 2000, 4},
                                {12, 14, 0.85, 2, 5000, 150}, {150, 6, 0.8, 20, 3000, 40},
                                {90, 9, 0.9, 4, 150, 2},      {9000, 3, 0.9, 6, 9000, 3},
                                {120, 4, 0.5, 40, 4000, 250}};
  unsigned seed = 0;
  for (const Case& each : cases) {
    const Records records =
        Source(++seed, each.items, each.theme_length, each.keep, each.noise).take(each.records);
    const ItemsetWindow window = window_of(records);
    for (const Kind kind : kKinds) {
      ASSERT_NO_FATAL_FAILURE(
          expect_reference_answer(window, records, {.min_count = each.min_count, .kind = kind}))
          << "case " << seed << ", kind " << static_cast<int>(kind);
    }
  }
}

TEST(ItemsetSearch, AgreesWithBruteForceWhereThreadsShareTheRoot) {
  for (const Item items : {150, 3000}) {
    Records records = Source(1, items, 2, 0.9, 6).take(90'000);
    const ItemsetWindow window = window_of(records, 89'001);
    records.erase(records.begin(), records.begin() + 999);
    ASSERT_NO_FATAL_FAILURE(expect_reference_answer(
        window, records, {.min_count = items == 150 ? 2500U : 60U, .kind = Kind::closed}));
  }
}

TEST(ItemsetSearch, AgreesWithBruteForceWhereSparseRecordsRecur) {
  Source source(2, 300, 2, 0.5, 30);
  const Records songs = source.take(60);
  Records records(6000);
  for (Items& record : records) {
    record = songs[source.random() % (1 + source.random() % songs.size())];
    record.push_back(source.random());
    std::shuffle(record.begin(), record.end(), source.random);
  }
  // A song has too many subsets for brute force, so only the short ones are asked for.
  const ItemsetWindow window = window_of(records);
  Answer expected;
  for (Items record : records) {
    std::sort(record.begin(), record.end());
    record.erase(std::unique(record.begin(), record.end()), record.end());
    for (std::size_t i = 0; i < record.size(); ++i) {
      ++expected[{record[i]}];
      for (std::size_t j = 0; j < i; ++j) ++expected[{record[j], record[i]}];
    }
  }
  std::erase_if(expected, [](const auto& pattern) { return pattern.second < 30; });
  EXPECT_EQ(answer_of(window.mine({.min_count = 30, .max_length = 2})), expected);
  const Patterns closed = window.mine({.min_count = 30, .kind = Kind::closed});
  EXPECT_GE(closed.size(), songs.size());
  for (const Pattern& pattern : closed) ASSERT_EQ(pattern.count, window.count_of(pattern.items));
}

TEST(ItemsetSearch, AppliesFiltersAndTopAsTheReferenceDoes) {
  for (unsigned seed = 0; seed < 120; ++seed) {
    Source source(seed, seed % 2 == 0 ? 14 : 600, 7, 0.5 + seed % 6 / 10.0, 3);
    const Records records = source.take(seed % 5 == 0 ? 600 : 40);
    std::mt19937& random = source.random;
    Query query{.min_count = 1 + random() % 4, .kind = kKinds[seed % 3]};
    if (random() % 2 == 0) query.top = 1 + random() % 60;
    if (query.top != 0 && query.kind != Kind::maximal && random() % 2 == 0) query.min_count = 0;
    if (random() % 3 == 0) query.min_length = random() % 5;
    if (random() % 2 == 0) query.max_length = query.min_length + random() % 5;
    while (random() % 3 == 0) query.with.push_back(source.themes[0][random() % 7]);
    while (random() % 3 == 0) {
      if (const Item item = source.pick(); !reference::holds(query.with, item)) {
        query.without.push_back(item);
      }
    }
    ASSERT_NO_FATAL_FAILURE(expect_reference_answer(window_of(records), records, query))
        << "seed " << seed;
  }
}

TEST(ItemsetSearch, DependsOnTheOrderOfItemsAndNotOnTheirNumbers) {
  const Records records = Source(5, 300, 8, 0.7, 8).take(2000);
  Records flipped = records;
  for (Items& record : flipped) {
    for (Item& item : record) item = ~item;
  }
  for (const Kind kind : kKinds) {
    for (const Count top : {0, 500}) {
      auto expected = listed(window_of(records).mine({.min_count = 3, .kind = kind, .top = top}));
      for (auto& pattern : expected) {
        for (Item& item : pattern.first) item = ~item;
      }
      EXPECT_EQ(listed(window_of(flipped).mine(
                    {.min_count = 3, .kind = kind, .top = top, .order = std::greater<>()})),
                expected);
    }
  }
}

TEST(ItemsetSearch, CountsTheSubsetsOfAWideRecordByFormula) {
  EXPECT_EQ(window_of({first_items(63)}).count({.min_count = 1}).patterns, (Count{1} << 63) - 1);
  const ItemsetWindow window = window_of({first_items(675)});
  EXPECT_EQ(window.count({.min_count = 1, .max_length = 2}).patterns, 675 + 675 * 674 / 2);
  EXPECT_EQ(window.mine({.min_count = 1, .min_length = 674}).size(), 676);
  EXPECT_EQ(window.mine({.min_count = 1, .kind = Kind::closed}).size(), 1);
}

TEST(ItemsetSearch, FindsTheClosedSetsOfAFewVeryWideRecords) {
  // An item's lowest bits tell which records have it, so each choice of records shares other items.
  constexpr Item kRecords = 5;
  Records records(kRecords);
  std::vector<Items> shared(1U << kRecords);
  for (Item item = 0; item < 60'000; ++item) {
    for (Item record = 0; record < kRecords; ++record) {
      if ((item >> record & 1) != 0) records[record].push_back(item);
    }
    for (Item choice = 1; choice < shared.size(); ++choice) {
      if ((item & choice) == choice) shared[choice].push_back(item);
    }
  }
  Answer expected;
  for (Item choice = 1; choice < shared.size(); ++choice)
    expected[shared[choice]] = std::popcount(choice);
  const ItemsetWindow window = window_of(records);
  EXPECT_TRUE(answer_of(window.mine({.min_count = 1, .kind = Kind::closed})) == expected);
  std::erase_if(expected, [](const auto& pattern) { return pattern.second != 2; });
  EXPECT_TRUE(answer_of(window.mine({.min_count = 2, .kind = Kind::maximal})) == expected);
}

// Each item of a small window becomes a family of twins, which changes only the sets' lengths.
TEST(ItemsetSearch, TreatsItemsInTheSameRecordsAsOne) {
  constexpr Item kKindsOfItem = 9;
  const auto with_twins = [](const Items& items) {
    Items all;
    for (Item twin = 0; twin < 400; ++twin) {
      for (Item item = 0; item < kKindsOfItem; ++item) {
        if (reference::holds(items, item) && twin <= 50 * item) all.push_back(twin * 10 + item);
      }
    }
    return all;
  };
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    Records records(seed % 2 == 0 ? 12 : 200);
    Records widened;
    for (Items& record : records) {
      for (Item item = 0; item < kKindsOfItem; ++item) {
        if (random() % 3 != 0) record.push_back(item);
      }
      widened.push_back(with_twins(record));
    }
    Query query{.min_count = 1 + random() % (records.size() / 5), .kind = kKinds[1 + seed / 2 % 2]};
    if (seed % 5 == 0) query.with = {3};
    const std::size_t min_length = seed % 3 == 0 ? 700 : 0;
    const std::size_t max_length = seed % 7 == 0 ? 1000 : 0;
    Answer expected;
    for (const auto& [items, count] : reference::itemsets(records, query)) {
      const Items all = with_twins(items);
      if (all.size() >= min_length && (max_length == 0 || all.size() <= max_length)) {
        expected[all] = count;
      }
    }
    query.min_length = min_length;
    query.max_length = max_length;
    const ItemsetWindow window = window_of(widened);
    ASSERT_TRUE(answer_of(window.mine(query)) == expected) << "seed " << seed;
    ASSERT_EQ(window.count(query).patterns, expected.size()) << "seed " << seed;
  }
}

TEST(ItemsetSearch, FindsTheTopAmongEndlessTies) {
  const Patterns found = window_of({first_items(675)}).mine({.top = 2, .min_length = 10});
  Items second = first_items(10);
  second.back() = 10;
  EXPECT_EQ(answer_of(found), (Answer{{first_items(10), 1}, {second, 1}}));
}

TEST(ItemsetSearch, CountsAndLocatesAnyItemset) {
  const Records records = Source(3, 40, 6, 0.7, 5).take(3000);
  const ItemsetWindow window = window_of(records, 1500);
  for (std::size_t i = 0; i < records.size(); i += 37) {
    Items pattern = records[i];
    pattern.resize(std::clamp<std::size_t>(pattern.size(), 1, 1 + i % 4), 12345);
    std::vector<Count> expected;
    for (std::size_t at = 1500; at < records.size(); ++at) {
      const auto held = [&](Item item) { return reference::holds(records[at], item); };
      if (std::all_of(pattern.begin(), pattern.end(), held)) expected.push_back(at + 1);
    }
    EXPECT_EQ(window.positions_of(pattern), expected);
    EXPECT_EQ(window.count_of(pattern), expected.size());
  }
}

}  // namespace
}  // namespace miner
