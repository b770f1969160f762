#include <gtest/gtest.h>
#include <miner/miner.h>

#include <numeric>
#include <random>

#include "tests/support/reference.h"

namespace miner {
namespace {

using reference::Items;
using reference::listed;

// Records in which each of `items` items has the same chance.
ItemsetWindow random_window(std::size_t records, Item items, double chance) {
  std::mt19937 random(items);
  std::bernoulli_distribution has(chance);
  ItemsetWindow window;
  for (std::size_t i = 0; i < records; ++i) {
    Items record;
    for (Item item = 0; item < items; ++item) {
      if (has(random)) record.push_back(item);
    }
    window.push(record);
  }
  return window;
}

void spell(std::span<const Pattern> patterns, std::string& bytes) {
  for (const Pattern& pattern : patterns) {
    for (const Item item : pattern.items) bytes += static_cast<char>('A' + item);
    bytes += std::to_string(pattern.count);
  }
}

template <class Call>
std::optional<ErrorCode> error_of(Call call) {
  try {
    call();
    return std::nullopt;
  } catch (const Error& error) {
    return error.code();
  }
}

TEST(Query, ASupportOnTheBoundaryPasses) {
  for (const auto& [count, size] : {std::pair(7, 100), {3, 7}, {1, 49}, {29, 100}, {57, 100}}) {
    ItemsetWindow window;
    for (int i = 0; i < size; ++i) window.push(i < count ? Items{1} : Items{});
    const double support = static_cast<double>(count) / size;
    EXPECT_EQ(window.mine({.min_support = support}).size(), 1);
    EXPECT_EQ(window.mine({.min_support = std::nextafter(support, 1)}).size(), 0);
  }
}

TEST(Query, WrongOptionsAreRefused) {
  for (const Query& query :
       {Query{}, Query{.min_support = 1.5}, Query{.min_support = std::nan("")},
        Query{.kind = Kind::maximal, .top = 5}, Query{.top = 5, .min_length = 3, .max_length = 2},
        Query{.top = 5, .with = {1}, .without = {1}}, Query{.top = 5, .simd = "mmx"}}) {
    EXPECT_EQ(error_of([&] { return ItemsetWindow().mine(query); }), ErrorCode::invalid_options);
  }
}

TEST(Query, MaxPatternsBindsAnAnswerAndNotACount) {
  const ItemsetWindow window = random_window(100, 12, 0.5);
  const Count size = window.count({.min_count = 2}).patterns;
  EXPECT_EQ(window.mine({.min_count = 2, .limits = {.max_patterns = size}}).size(), size);
  Query query{.min_count = 2, .limits = {.max_patterns = size - 1}};
  EXPECT_EQ(error_of([&] { return window.mine(query); }), ErrorCode::too_many_patterns);
  EXPECT_EQ(window.count(query).patterns, size);
  query.top = size;
  EXPECT_EQ(error_of([&] { return window.mine(query); }), ErrorCode::too_many_patterns);
  EXPECT_EQ(window.count(query).patterns, size);
}

TEST(Query, ALargeAnswerStreamsInOrderInLittleMemory) {
  for (const ItemsetWindow& window :
       {random_window(300, 24, 0.7), random_window(5000, 500, 0.03)}) {
    const Count min_count = window.size() == 300 ? 20 : 2;
    Query query{.min_count = min_count, .kind = Kind::closed, .threads = 1};
    const Patterns expected = window.mine(query);
    ASSERT_GT(expected.size(), 200'000);
    query.threads = 2;
    EXPECT_EQ(listed(window.mine(query)), listed(expected));

    query.limits.max_memory = 8'000'000;
    EXPECT_EQ(error_of([&] { return window.mine(query); }), ErrorCode::out_of_memory);
    std::size_t next = 0;
    std::size_t same = 0;
    window.stream(query, [&](Pattern pattern) {
      same += std::ranges::equal(pattern.items, expected[next++ % expected.size()].items) ? 1 : 0;
    });
    EXPECT_EQ(next, expected.size());
    EXPECT_EQ(same, expected.size());
  }
}

TEST(Query, WhatACallbackThrowsIsPassedOn) {
  const ItemsetWindow window = random_window(300, 24, 0.7);
  Count seen = 0;
  const auto visit = [&](Pattern) {
    if (++seen == 100'000) throw std::range_error("enough");
  };
  EXPECT_THROW(window.stream({.min_count = 10}, visit), std::range_error);
  EXPECT_EQ(seen, 100'000);

  const auto refuse = [](auto&&...) { throw std::range_error("enough"); };
  EXPECT_THROW(window.stream({.min_count = 10}, refuse, [](auto) {}), std::range_error);
  EXPECT_THROW(window.stream({.min_count = 10}, spell, refuse), std::range_error);
}

TEST(Query, AnEncodedAnswerIsWrittenInOrderAndInSmallPieces) {
  RepeatWindow periodic;
  periodic.push(Items(3000, 7));
  const ItemsetWindow dense = random_window(300, 24, 0.7);
  for (const Window* window : std::initializer_list<const Window*>{&dense, &periodic}) {
    for (const Count top : {0, 2500}) {
      const Query query{.min_count = 25, .kind = Kind::closed, .top = top, .threads = 2};
      const Patterns found = window->mine(query);
      std::string expected;
      spell({found.begin(), found.end()}, expected);
      std::string written;
      std::size_t largest = 0;
      const Summary summary = window->stream(query, spell, [&](std::string_view bytes) {
        written += bytes;
        largest = std::max(largest, bytes.size());
      });
      EXPECT_EQ(summary, found.summary());
      EXPECT_TRUE(written == expected);
      EXPECT_LT(largest, 600'000);
    }
  }
}

TEST(Query, TopIsTheHeadOfTheRankedAnswer) {
  for (const ItemsetWindow& window :
       {random_window(200, 14, 0.8), random_window(2000, 150, 0.03)}) {
    for (const Kind kind : {Kind::all, Kind::closed}) {
      for (const std::size_t min_length : {1, 3}) {
        const auto expected = reference::ranked(reference::answer_of(
            window.mine({.min_count = 2, .kind = kind, .min_length = min_length})));
        for (const std::ptrdiff_t top : {1, 20, 60, 600}) {
          ASSERT_GE(expected.size(), top);
          EXPECT_EQ(
              listed(window.mine({.kind = kind, .top = Count(top), .min_length = min_length})),
              std::vector(expected.begin(), expected.begin() + top));
        }
      }
    }
  }
}

TEST(Query, RankingFollowsCountThenLengthThenItems) {
  std::mt19937 random(1);
  for (const Item alphabet : {2U, 300U, ~0U}) {
    reference::Answer answer;
    while (answer.size() < 3000) {
      Items items(1 + random() % 14);
      for (Item& item : items) item = random() % alphabet;
      answer[items] = random() % 50 == 0 ? random() % kMaxWindowSize : random() % 3;
    }
    std::vector<Pattern> patterns;
    for (const auto& [items, count] : answer) patterns.push_back({items, count});
    std::shuffle(patterns.begin(), patterns.end(), random);
    Patterns ranked({}, patterns, nullptr);
    ranked.rank();
    EXPECT_EQ(listed(ranked), reference::ranked(answer));
  }
}

}  // namespace
}  // namespace miner
