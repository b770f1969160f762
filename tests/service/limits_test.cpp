#include <gtest/gtest.h>
#include <pthread.h>

#include <atomic>
#include <numeric>

#include "tests/checkpoint/sealed.h"
#include "tests/support/questions.h"

namespace miner::service {
namespace {

template <class W>
class Limit : public testing::Test {
 protected:
  Limit() { slide(window, 1500); }

  // Calls `check(question, query, size of the answer)` for every question and kind.
  template <class Check>
  void for_each_question(Check check) {
    const std::vector<std::byte> before = window.save();
    for (const Question& question : questions(window)) {
      for (const Query& query : queries(3)) {
        SCOPED_TRACE(describe(question, query));
        const Count size = question.prepare(query)();
        check(question, query, size);
        EXPECT_EQ(question.prepare(query)(), size);
      }
    }
    EXPECT_EQ(window.save(), before);
  }

  W window{{.size = 1000}};
};
using Windows = testing::Types<ItemsetWindow, RepeatWindow>;
TYPED_TEST_SUITE(Limit, Windows);

TYPED_TEST(Limit, MaxPatternsBindsWhatIsStoredAndNotWhatIsCounted) {
  this->for_each_question([&](const Question& question, Query query, Count size) {
    const Count patterns = this->window.count(query).patterns;
    query.limits.max_patterns = std::max(size, patterns);
    EXPECT_EQ(question.prepare(query)(), size);
    query.limits.max_patterns = size - 1;
    if (question.stores) {
      EXPECT_EQ(error_of(question.prepare(query)), ErrorCode::too_many_patterns);
    } else if (query.top == 0) {
      EXPECT_EQ(question.prepare(query)(), size);
    }
  });
}

TYPED_TEST(Limit, EachMemoryLimitGivesTheWholeAnswerOrAnError) {
  this->for_each_question([&](const Question& question, Query query, Count size) {
    Count found = 0;
    query.limits.max_memory = 16;
    while (const auto error = error_of([&] { return found = question.prepare(query)(); })) {
      ASSERT_EQ(error, ErrorCode::out_of_memory);
      query.limits.max_memory *= 2;
    }
    EXPECT_GT(query.limits.max_memory, 16U);
    EXPECT_EQ(found, size);
  });
}

TYPED_TEST(Limit, APassedDeadlineEndsEveryQuestion) {
  this->for_each_question([&](const Question& question, Query query, Count size) {
    query.limits.timeout = std::chrono::nanoseconds(1);
    EXPECT_EQ(error_of(question.prepare(query)), ErrorCode::timeout);
    query.limits.timeout = std::chrono::nanoseconds::max();
    EXPECT_EQ(question.prepare(query)(), size);
  });
}

TYPED_TEST(Limit, AQuestionCancelledAtAnyPollCanBeAskedAgain) {
  this->for_each_question([&](const Question& question, Query query, Count size) {
    std::atomic<int> polls_left = 0;
    query.limits.cancelled = [&] { return --polls_left == 0; };
    for (int poll = 1;; poll += 1 + poll / 8) {
      const Asker ask = question.prepare(query);
      polls_left = poll;
      const auto error = error_of(ask);
      if (polls_left.exchange(0) > 0 && poll > 1) return;
      ASSERT_EQ(error, ErrorCode::cancelled) << poll;
      ASSERT_EQ(ask(), size) << poll;
    }
  });
}

TYPED_TEST(Limit, PositionsCountOnPast32Bits) {
  // The position is the checkpoint's fifth word.
  std::vector<std::byte> checkpoint = TypeParam({.size = 700}).save();
  const Count start = (Count{1} << 32) - 1000;
  for (int i = 0; i < 8; ++i) checkpoint[32 + i] = static_cast<std::byte>(start >> 8 * i);
  this->window = TypeParam::load(sealed(checkpoint));

  const Query query{.min_count = 4, .kind = Kind::closed};
  StandingQuery standing = this->window.watch(query, Strategy::incremental);
  for (Count steps = 50; steps <= 2000; steps += 50) {
    slide(this->window, 50);
    const Patterns found = this->window.mine(query);
    ASSERT_EQ(found.summary().position, start + steps);
    ASSERT_EQ(reference::answer_of(found), answer_at<TypeParam>(found.summary(), query));
    ASSERT_EQ(reference::answer_of(standing.patterns()), reference::answer_of(found));
    const Count last = this->window.positions_of(Items{1}).back();
    ASSERT_GT(last + 50, start + steps);
    ASSERT_TRUE(symbol_at(last) == 1 || reference::holds(record_at(last), 1));
  }
}

TYPED_TEST(Limit, StatisticsFollowTheWindowAndItsQueries) {
  const Statistics before = this->window.statistics();
  EXPECT_EQ(before.position, 1500U);
  EXPECT_EQ(before.size, 1000U);
  EXPECT_EQ(before.queries, 0U);
  EXPECT_EQ(before.query_time.count(), 0);

  static_cast<void>(this->window.mine({.min_count = 3}));
  EXPECT_EQ(this->window.count({.min_count = 1, .max_length = 1}).patterns, before.distinct_items);
  EXPECT_TRUE(
      error_of([&] { return this->window.mine({.top = 9, .limits = {.max_patterns = 1}}); }));
  EXPECT_EQ(this->window.statistics().queries, 3U);
  EXPECT_GT(this->window.statistics().query_time.count(), 0);
}

Items first_items(std::size_t count) {
  Items items(count);
  std::iota(items.begin(), items.end(), 0);
  return items;
}

TEST(DefaultLimits, EndQueriesThatExplode) {
  ItemsetWindow wide;
  wide.push(first_items(675));
  RepeatWindow periodic;
  for (Item position = 0; position < 200'000; ++position) periodic.push(position % 7);

  const Query all{.min_count = 1};
  const Query closed{.min_count = 1, .kind = Kind::closed};
  const auto too_many = ErrorCode::too_many_patterns;
  EXPECT_EQ(error_of([&] { return wide.mine(all); }), too_many);
  EXPECT_EQ(error_of([&] { return wide.count(all); }), too_many);
  EXPECT_EQ(error_of([&] { return wide.rules({all}); }), too_many);
  EXPECT_EQ(error_of([&] { return wide.rules({closed}); }), too_many);
  EXPECT_EQ(error_of([&] { return wide.count_rules({closed}); }), too_many);
  EXPECT_EQ(error_of([&] { return periodic.mine(all); }), too_many);
  EXPECT_EQ(error_of([&] { return periodic.mine(closed); }), too_many);
  EXPECT_EQ(wide.mine(closed).size(), 1U);
}

TEST(DefaultLimits, RefuseARecordOrAWindowPastTheStatedSize) {
  ItemsetWindow window;
  EXPECT_EQ(error_of([&] { window.push(first_items(kMaxRecordWidth + 1)); }),
            ErrorCode::input_too_large);
  EXPECT_EQ(window.position(), 0U);
  EXPECT_EQ(error_of([] { return RepeatWindow({.size = kMaxWindowSize + 1}); }),
            ErrorCode::invalid_options);
}

// As small as musl's default, and an eighth of a Java thread's.
void on_a_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, 128 << 10), 0);
  const auto start = [](void* argument) -> void* {
    (*static_cast<std::function<void()>*>(argument))();
    return nullptr;
  };
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

// Counts at once, and through a standing query that sees the last step arrive.
void expect_count(const Window& window, const std::function<void()>& step, Query query,
                  Count size) {
  query.threads = 1;
  on_a_small_stack([&] {
    StandingQuery standing = window.watch(query, Strategy::incremental);
    standing.count();
    step();
    EXPECT_EQ(standing.count().patterns, size);
    EXPECT_EQ(window.count(query).patterns, size);
  });
}

TEST(SmallStack, HoldsThousandsOfNestedItemsets) {
  constexpr Count kDepth = 1200;
  const Items items = first_items(kDepth);
  ItemsetWindow window;
  for (std::size_t width = 1; width <= kDepth; ++width) window.push(std::span(items).first(width));
  const auto step = [&] { window.push(items); };
  expect_count(window, step, {.min_count = 1, .kind = Kind::closed}, kDepth);
  expect_count(window, step, {.min_count = 1, .kind = Kind::maximal}, 1);
  on_a_small_stack([&] {
    const Query longest{.min_count = 1, .top = 3, .min_length = kDepth - 1, .threads = 1};
    EXPECT_EQ(window.mine(longest).size(), 3U);
  });
}

TEST(SmallStack, HoldsRepeatsAsLongAsTheWindow) {
  constexpr Count kSize = 50'000;
  RepeatWindow window({.size = kSize});
  window.push(Items(kSize, 7));
  const auto step = [&] { window.push(7); };
  expect_count(window, step, {.min_count = 2}, kSize - 1);
  expect_count(window, step, {.min_count = 2, .kind = Kind::closed}, kSize - 1);
  expect_count(window, step, {.min_count = 2, .kind = Kind::maximal}, 1);
  on_a_small_stack([&] { EXPECT_EQ(window.predict({.min_count = 2}).size(), 1U); });
}

}  // namespace
}  // namespace miner::service
