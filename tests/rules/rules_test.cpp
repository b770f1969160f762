#include <gtest/gtest.h>
#include <miner/miner.h>

#include <cmath>
#include <random>

#include "tests/support/records.h"
#include "tests/support/reference.h"

namespace miner {
namespace {

using reference::Items;
using Sides = std::pair<Items, Items>;

// Noisy copies of three themes.
Records records_of(std::size_t count, Item items, std::size_t theme_length, std::mt19937& random) {
  Records records(count);
  for (Items& record : records) {
    const std::size_t theme = random() % 3;
    for (std::size_t i = 0; i < theme_length; ++i) {
      if (random() % 8 != 0) record.push_back((3 * theme + i) % items);
    }
    for (std::size_t i = random() % 3; i != 0; --i) record.push_back(random() % items);
  }
  return records;
}

std::vector<Sides> sides_of(const Rules& rules) {
  std::vector<Sides> sides;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    const Rule rule = rules[i];
    sides.emplace_back(Items(rule.antecedents.begin(), rule.antecedents.end()),
                       Items(rule.consequents.begin(), rule.consequents.end()));
  }
  return sides;
}

struct Counts {
  double both;
  double antecedent;
  double consequent;
};

std::map<Sides, Counts> by_brute_force(const Records& held, const RuleQuery& query) {
  const reference::Answer all = reference::itemsets(held, {.min_count = query.itemsets.min_count});
  std::map<Sides, Counts> rules;
  for (const auto& [items, count] : reference::itemsets(held, query.itemsets)) {
    for (unsigned split = 1; split + 1 < 1U << items.size(); ++split) {
      Sides sides;
      for (std::size_t i = 0; i < items.size(); ++i) {
        ((split >> i & 1) != 0 ? sides.first : sides.second).push_back(items[i]);
      }
      if (query.max_consequents != 0 && sides.second.size() > query.max_consequents) continue;
      const Counts counts{static_cast<double>(count), static_cast<double>(all.at(sides.first)),
                          static_cast<double>(all.at(sides.second))};
      const double lift =
          static_cast<double>(count * held.size()) / (counts.antecedent * counts.consequent);
      if (counts.both / counts.antecedent >= query.min_confidence && lift >= query.min_lift) {
        rules[sides] = counts;
      }
    }
  }
  return rules;
}

void expect_measures(const Rule& rule, const Counts& counts, double size) {
  const double confidence = counts.both / counts.antecedent;
  const double consequent = counts.consequent / size;
  ASSERT_EQ(rule.count, counts.both);
  ASSERT_EQ(rule.support, counts.both / size);
  ASSERT_EQ(rule.confidence, confidence);
  ASSERT_NEAR(rule.lift, confidence / consequent, 1e-9);
  ASSERT_NEAR(rule.leverage, rule.support - counts.antecedent / size * consequent, 1e-12);
  if (confidence == 1) {
    ASSERT_TRUE(std::isinf(rule.conviction));
  } else {
    ASSERT_NEAR(rule.conviction, (1 - consequent) / (1 - confidence), 1e-9);
  }
}

template <class Call>
ErrorCode error_of(Call call) {
  try {
    (void)call();
  } catch (const Error& error) {
    return error.code();
  }
  throw std::logic_error("it did not fail");
}

TEST(Rules, AgreeWithBruteForceWhateverTheKindAndFilters) {
  for (unsigned seed = 0; seed < 240; ++seed) {
    std::mt19937 random(seed);
    const std::size_t size = seed % 8 == 0 ? 1500 : 1 + random() % 70;
    Records held = records_of(size + 50, seed % 2 == 0 ? 400 : 10, 2 + seed % 5, random);
    const ItemsetWindow window = window_of(held, size);
    held.erase(held.begin(), held.begin() + 50);
    RuleQuery query{.itemsets = {.min_count = 1 + random() % 4, .kind = Kind(seed % 3)},
                    .min_confidence = static_cast<double>(random() % 6) / 5,
                    .min_lift = random() % 2 == 0 ? 0 : static_cast<double>(random() % 8) / 2};
    if (random() % 4 == 0) query.itemsets.min_length = random() % 5;
    if (random() % 4 == 0) query.itemsets.max_length = query.itemsets.min_length + random() % 4;
    if (random() % 4 == 0) query.itemsets.with = {3};
    if (random() % 4 == 0) query.itemsets.without = {4};
    if (random() % 3 == 0) query.max_consequents = 1 + random() % 3;
    SCOPED_TRACE(seed);

    const std::map<Sides, Counts> expected = by_brute_force(held, query);
    const Rules found = window.rules(query);
    const std::vector<Sides> sides = sides_of(found);
    ASSERT_EQ(found.size(), expected.size());
    ASSERT_EQ(std::set(sides.begin(), sides.end()).size(), expected.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      ASSERT_NO_FATAL_FAILURE(expect_measures(found[i], expected.at(sides[i]), size));
    }
    query.itemsets.threads = 1;
    query.itemsets.simd = simd_available()[seed % simd_available().size()];
    ASSERT_EQ(sides_of(window.rules(query)), sides);
    ASSERT_EQ(window.count_rules(query), found.summary());
  }
}

TEST(Rules, AConfidenceExactlyOnTheThresholdPassesAndNoLowerOne) {
  for (Count both = 1; both <= 12; ++both) {
    ItemsetWindow window;
    for (Count i = 0; i < both; ++i) window.push({1, 2});
    for (Count antecedent = both + 1; antecedent <= 100; ++antecedent) {
      window.push({1});
      const double exact = static_cast<double>(both) / static_cast<double>(antecedent);
      for (const double least : {exact, std::nextafter(exact, 1.0), 0.0, -0.0}) {
        ASSERT_EQ(window.rules({{.min_count = 1}, least}).size(), least > exact ? 1 : 2);
      }
    }
  }
}

TEST(Rules, TopKeepsThoseWithTheHighestCounts) {
  std::mt19937 random(1);
  const ItemsetWindow window = window_of(records_of(400, 30, 7, random));
  const Rules all = window.rules({.itemsets = {.min_count = 1}, .min_confidence = 1});
  std::vector<Count> counts;
  for (std::size_t i = 0; i < all.size(); ++i) counts.push_back(all[i].count);
  std::ranges::sort(counts, std::greater());
  for (const Count top : {Count{1}, Count{20}, Count{3000}, all.size() + 1}) {
    const RuleQuery query{.itemsets = {.top = top}, .min_confidence = 1};
    const Rules found = window.rules(query);
    ASSERT_EQ(found.size(), std::min<Count>(top, all.size()));
    EXPECT_EQ(window.count_rules(query), found.summary());
    for (std::size_t i = 0; i < found.size(); ++i) {
      ASSERT_EQ(found[i].count, counts[i]);
      ASSERT_EQ(found[i].confidence, 1);
    }
  }
}

TEST(Rules, FromAWideRecordAreCountedByFormulaOrRefused) {
  const RuleQuery closed{.itemsets = {.min_count = 1, .kind = Kind::closed}};
  EXPECT_EQ(window_of({first_items(60), {}}).count_rules(closed).patterns, (Count{1} << 60) - 2);
  for (const Item width : {675, 3000}) {
    const ItemsetWindow window = window_of({first_items(width), {0, 1}, {2}});
    EXPECT_EQ(error_of([&] { return window.rules(closed); }), ErrorCode::too_many_patterns);
    EXPECT_EQ(error_of([&] { return window.count_rules(closed); }), ErrorCode::too_many_patterns);
    EXPECT_EQ(window.rules({.itemsets = closed.itemsets, .min_lift = 4}).size(), 0);
  }
  const ItemsetWindow window = window_of({first_items(675)});
  EXPECT_EQ(error_of([&] { return window.rules({.itemsets = {.min_count = 1}}); }),
            ErrorCode::too_many_patterns);
  EXPECT_EQ(window.rules({.itemsets = {.top = 20}}).size(), 20);
}

TEST(Rules, HonourTheLimits) {
  const ItemsetWindow window = window_of({first_items(16)});
  const auto within = [&](const Limits& limits) {
    return window.rules({.itemsets = {.min_count = 1, .kind = Kind::closed, .limits = limits}});
  };
  EXPECT_EQ(within({.max_patterns = 65'534}).size(), 65'534);
  EXPECT_EQ(error_of([&] { return within({.max_patterns = 65'533}); }),
            ErrorCode::too_many_patterns);
  EXPECT_EQ(error_of([&] { return within({.max_memory = 1 << 20}); }), ErrorCode::out_of_memory);
  std::atomic<int> polls = 0;
  EXPECT_EQ(error_of([&] { return within({.cancelled = [&] { return ++polls > 100; }}); }),
            ErrorCode::cancelled);
}

TEST(Rules, SayWhenTooFewPassToFillTop) {
  const ItemsetWindow window = window_of({first_items(20)});
  try {
    ADD_FAILURE() << window.rules({{.top = 5, .limits = {.max_patterns = 1000}}, 0.8, 2}).size();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::too_many_patterns);
    EXPECT_NE(std::string(error.what()).find("fewer rules than `top`"), std::string::npos);
  }
}

TEST(Rules, RefuseMeasuresOutOfRange) {
  for (const auto& [confidence, lift] : {std::pair(1.5, 0.0), {-0.1, 0}, {NAN, 0}, {0.5, -1}}) {
    const RuleQuery query{.itemsets = {.top = 1}, .min_confidence = confidence, .min_lift = lift};
    EXPECT_EQ(error_of([&] { validate(query); }), ErrorCode::invalid_options);
  }
}

}  // namespace
}  // namespace miner
