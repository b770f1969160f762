#include <gtest/gtest.h>
#include <miner/miner_c.h>

#include <map>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace {

using Items = std::vector<uint32_t>;
using Answer = std::map<Items, uint64_t>;

template <class Result>
struct Owned {
  Result* pointer = nullptr;
  ~Owned() { miner_free(pointer); }
  const Result* operator->() const { return pointer; }
};

Answer answer_of(const miner_patterns& found, size_t begin, size_t end) {
  Answer answer;
  for (size_t i = begin; i < end; ++i) {
    answer[Items(found.items + found.offsets[i], found.items + found.offsets[i + 1])] =
        found.counts[i];
  }
  return answer;
}

class CApi : public testing::Test {
 protected:
  ~CApi() override {
    miner_standing_free(standing);
    miner_window_free(window);
  }

  void open(int32_t content, uint64_t size = 0, int64_t span = 0) {
    ASSERT_EQ(miner_window_new(content, size, span, &window, &error), MINER_OK) << error.message;
  }

  void push(const Items& record, int64_t time = 0) {
    ASSERT_EQ(miner_push_record(window, record.data(), record.size(), time, &error), MINER_OK);
  }

  void push_symbols(const Items& symbols) {
    ASSERT_EQ(miner_push_symbols(window, symbols.data(), nullptr, symbols.size(), &error),
              MINER_OK);
  }

  Answer mine(const miner_query& query) {
    Owned<miner_patterns> found;
    EXPECT_EQ(miner_mine(window, &query, &found.pointer, &error), MINER_OK) << error.message;
    return found.pointer != nullptr ? answer_of(*found.pointer, 0, found->size) : Answer{};
  }

  miner_status failure(const miner_query& query) {
    miner_patterns stale{};
    miner_patterns* found = &stale;
    const miner_status status = miner_mine(window, &query, &found, &error);
    EXPECT_EQ(found, nullptr);
    return status;
  }

  miner_window* window = nullptr;
  miner_standing* standing = nullptr;
  miner_error error{};
};

TEST_F(CApi, ABatchIsMinedWithEveryFilter) {
  open(MINER_RECORDS, 4);
  const Items items{9, 1, 2, 3, 1, 2, 1, 3};
  const size_t offsets[] = {0, 1, 4, 6, 6, 8};
  ASSERT_EQ(miner_push_records(window, items.data(), 8, offsets, nullptr, 5, &error), MINER_OK);
  const uint32_t two = 2;
  EXPECT_EQ(mine({.min_count = 2, .kind = MINER_CLOSED}),
            (Answer{{{1}, 3}, {{1, 2}, 2}, {{1, 3}, 2}}));
  EXPECT_EQ(mine({.min_support = 0.5, .kind = MINER_MAXIMAL}), (Answer{{{1, 2}, 2}, {{1, 3}, 2}}));
  EXPECT_EQ(mine({.top = 1}), (Answer{{{1}, 3}}));
  EXPECT_EQ(mine({.min_count = 1, .min_length = 3}), (Answer{{{1, 2, 3}, 1}}));
  EXPECT_EQ(mine({.min_count = 2, .with_items = &two, .with_count = 1}),
            (Answer{{{2}, 2}, {{1, 2}, 2}}));
  EXPECT_EQ(mine({.min_count = 2, .max_length = 1, .without_items = &two, .without_count = 1}),
            (Answer{{{1}, 3}, {{3}, 2}}));
  EXPECT_EQ(mine({.min_count = 4}), Answer{});

  miner_statistics statistics;
  ASSERT_EQ(miner_window_statistics(window, &statistics, &error), MINER_OK);
  EXPECT_EQ(statistics.position, 5U);
  EXPECT_EQ(statistics.size, 4U);
  EXPECT_EQ(statistics.distinct_items, 3U);
  EXPECT_GT(statistics.queries, 0U);
}

TEST_F(CApi, SymbolsAreCountedLocatedAndPredicted) {
  open(MINER_SYMBOLS);
  push_symbols({1, 2, 1, 2, 1});
  ASSERT_EQ(miner_push_boundary(window, &error), MINER_OK);
  push_symbols({2, 1});
  const uint32_t pattern[] = {1, 2};
  uint64_t count = 0;
  ASSERT_EQ(miner_count_of(window, pattern, 2, &count, &error), MINER_OK);
  EXPECT_EQ(count, 2U);
  Owned<miner_positions> at;
  ASSERT_EQ(miner_positions_of(window, pattern, 2, &at.pointer, &error), MINER_OK);
  EXPECT_EQ(std::vector(at->positions, at->positions + at->size), (std::vector<uint64_t>{2, 4}));

  const miner_query query{.min_count = 2};
  Owned<miner_predictions> next;
  ASSERT_EQ(miner_predict(window, &query, &next.pointer, &error), MINER_OK);
  ASSERT_EQ(next->size, 1U);
  EXPECT_EQ(next->guesses[0].symbol, 2U);
  EXPECT_EQ(next->guesses[0].count, 2U);
  EXPECT_EQ(next->guesses[0].context_length, 1U);
}

TEST_F(CApi, ARuleHasItsTwoSidesAndItsMeasures) {
  open(MINER_RECORDS);
  for (const Items& record : {Items{1, 2}, {1, 2}, {1}, {3}}) push(record);
  const miner_query query{.min_count = 2};
  Owned<miner_rules> rules;
  ASSERT_EQ(miner_mine_rules(window, &query, 0.8, 0, &rules.pointer, &error), MINER_OK);
  ASSERT_EQ(rules->size, 1U);
  EXPECT_EQ(std::vector(rules->offsets, rules->offsets + 3), (std::vector<size_t>{0, 1, 2}));
  EXPECT_EQ(Items(rules->items, rules->items + 2), (Items{2, 1}));
  EXPECT_EQ(rules->measures[0].count, 2U);
  EXPECT_DOUBLE_EQ(rules->measures[0].support, 0.5);
  EXPECT_DOUBLE_EQ(rules->measures[0].confidence, 1);
  EXPECT_DOUBLE_EQ(rules->measures[0].lift, 4.0 / 3);
  EXPECT_DOUBLE_EQ(rules->measures[0].leverage, 0.125);
}

TEST_F(CApi, ATimeWindowResumesFromItsCheckpoint) {
  open(MINER_RECORDS, 0, 10);
  push({1}, 100);
  push({2}, 105);
  EXPECT_EQ(miner_push_record(window, nullptr, 0, 104, &error), MINER_INVALID_INPUT);
  Owned<miner_checkpoint> saved;
  ASSERT_EQ(miner_window_save(window, &saved.pointer, &error), MINER_OK);
  miner_window_free(window);
  EXPECT_EQ(miner_window_load(MINER_RECORDS, saved->bytes, saved->size - 1, &window, &error),
            MINER_INVALID_INPUT);
  ASSERT_EQ(miner_window_load(MINER_RECORDS, saved->bytes, saved->size, &window, &error), MINER_OK);
  ASSERT_EQ(miner_advance(window, 110, &error), MINER_OK);
  EXPECT_EQ(mine({.min_count = 1}), (Answer{{{2}, 1}}));
}

TEST_F(CApi, AStandingQueryReportsChangesAndOutlivesItsWindow) {
  open(MINER_RECORDS, 1);
  const miner_query query{.min_count = 1};
  ASSERT_EQ(miner_watch(window, &query, MINER_AUTOMATIC, &standing, &error), MINER_OK);
  push({1});
  Owned<miner_changes> first;
  ASSERT_EQ(miner_standing_changes(standing, &first.pointer, &error), MINER_OK);
  EXPECT_EQ(first->restarted, 1);
  push({2});
  miner_window_free(std::exchange(window, nullptr));

  Owned<miner_changes> second;
  ASSERT_EQ(miner_standing_changes(standing, &second.pointer, &error), MINER_OK);
  EXPECT_EQ(second->restarted, 0);
  EXPECT_EQ(answer_of(second->patterns, 0, second->entered), (Answer{{{2}, 1}}));
  EXPECT_EQ(answer_of(second->patterns, second->entered, second->patterns.size),
            (Answer{{{1}, 1}}));
  Owned<miner_patterns> now;
  ASSERT_EQ(miner_standing_patterns(standing, &now.pointer, &error), MINER_OK);
  EXPECT_EQ(answer_of(*now.pointer, 0, now->size), (Answer{{{2}, 1}}));
  miner_summary summary;
  ASSERT_EQ(miner_standing_count(standing, &summary, &error), MINER_OK);
  EXPECT_EQ(summary.position, 2U);
}

TEST_F(CApi, AZeroedQueryIsProtectedAndEachLimitHasItsStatus) {
  open(MINER_RECORDS);
  Items wide(40);
  std::iota(wide.begin(), wide.end(), 0);
  push(wide);
  EXPECT_EQ(failure({.min_count = 1, .max_length = 2, .limits = {.max_patterns = 100}}),
            MINER_TOO_MANY_PATTERNS);
  EXPECT_EQ(
      failure({.min_count = 1, .limits = {.max_patterns = MINER_UNLIMITED, .max_memory = 1 << 20}}),
      MINER_OUT_OF_MEMORY);
  EXPECT_EQ(failure({.min_count = 1,
                     .limits = {.max_patterns = MINER_UNLIMITED, .timeout_nanoseconds = 1}}),
            MINER_TIMEOUT);
  const miner_status by_default = failure({.min_count = 1});
  EXPECT_TRUE(by_default == MINER_TOO_MANY_PATTERNS || by_default == MINER_OUT_OF_MEMORY);

  miner_cancel* cancel = nullptr;
  ASSERT_EQ(miner_cancel_new(&cancel, &error), MINER_OK);
  miner_cancel_set(cancel, 1);
  EXPECT_EQ(
      failure({.min_count = 1, .limits = {.max_patterns = MINER_UNLIMITED, .cancel = cancel}}),
      MINER_CANCELLED);
  miner_cancel_set(cancel, 0);
  const miner_query query{.min_count = 1, .max_length = 2, .limits = {.cancel = cancel}};
  miner_summary summary;
  EXPECT_EQ(miner_count(window, &query, &summary, &error), MINER_OK);
  EXPECT_EQ(summary.patterns, 820U);
  miner_cancel_free(cancel);
}

TEST_F(CApi, ChangesTooLargeToCopyStartAgainOnceTheyFit) {
  open(MINER_SYMBOLS, 4000);
  // The changes take 32 MB, so they fit once and not twice.
  const miner_query query{.min_count = 2, .limits = {.max_memory = 48 << 20}};
  ASSERT_EQ(miner_watch(window, &query, MINER_REMINE, &standing, &error), MINER_OK);
  Owned<miner_changes> first, too_large, again;
  ASSERT_EQ(miner_standing_changes(standing, &first.pointer, &error), MINER_OK);
  push_symbols(Items(4000, 5));
  EXPECT_EQ(miner_standing_changes(standing, &too_large.pointer, &error), MINER_OUT_OF_MEMORY);
  EXPECT_NE(std::string(error.message).find("flat result"), std::string::npos) << error.message;

  Items distinct(3998);
  std::iota(distinct.begin(), distinct.end(), 10);
  push_symbols(distinct);
  ASSERT_EQ(miner_standing_changes(standing, &again.pointer, &error), MINER_OK);
  EXPECT_EQ(again->restarted, 1);
  EXPECT_EQ(again->entered, 1U);
  EXPECT_EQ(answer_of(again->patterns, 0, again->patterns.size), (Answer{{{5}, 2}}));
}

TEST_F(CApi, MisuseIsAStatusWithAMessage) {
  EXPECT_EQ(miner_window_new(2, 0, 0, &window, nullptr), MINER_INVALID_OPTIONS);
  EXPECT_EQ(failure({.min_count = 1}), MINER_INVALID_OPTIONS);
  open(MINER_RECORDS);
  EXPECT_EQ(miner_push_boundary(window, &error), MINER_INVALID_OPTIONS);
  EXPECT_STREQ(error.message, "this call needs a window of MINER_SYMBOLS");
  EXPECT_EQ(miner_push_record(window, nullptr, 3, 0, &error), MINER_INVALID_OPTIONS);
  EXPECT_EQ(miner_mine(window, nullptr, nullptr, &error), MINER_INVALID_OPTIONS);
  EXPECT_EQ(failure({.min_count = 1, .kind = 3}), MINER_INVALID_OPTIONS);
  EXPECT_EQ(failure({.min_count = 1, .simd = "abacus"}), MINER_INVALID_OPTIONS);
  EXPECT_EQ(failure({}), MINER_INVALID_OPTIONS);
  const uint32_t item = 1;
  const size_t past_the_items[] = {0, 2};
  EXPECT_EQ(miner_push_records(window, &item, 1, past_the_items, nullptr, 1, &error),
            MINER_INVALID_INPUT);
}

}  // namespace
