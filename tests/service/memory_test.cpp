#include <gtest/gtest.h>

#include "tests/support/heap.h"
#include "tests/support/questions.h"

namespace miner::service {
namespace {

// Calls `call` with its `nth` allocation failing, alone or with all later ones. False if it made
// fewer. It must succeed or throw an Error.
template <class Call>
bool fails_at(long nth, bool for_good, Call&& call) {
  std::optional<ErrorCode> error;
  heap::fail_at(nth, for_good);
  try {
    error = error_of(call);
  } catch (const std::bad_alloc&) {
    error = ErrorCode::invalid_input;
  }
  const bool failed = heap::recover();
  EXPECT_TRUE(!error || (failed && error == ErrorCode::out_of_memory)) << "allocation " << nth;
  return failed;
}

template <class W>
class Memory : public testing::Test {};
using Windows = testing::Types<ItemsetWindow, RepeatWindow>;
TYPED_TEST_SUITE(Memory, Windows);

TYPED_TEST(Memory, APushThatCannotAllocateChangesNothing) {
  for (const WindowOptions options : {WindowOptions{}, {.size = 700}, {.span = 700}}) {
    TypeParam window(options);
    TypeParam unharmed(options);
    int failures = 0;
    for (Count position = 1; position <= 3000; ++position) {
      const Items record = record_at(position);
      const auto push = [&] {
        if constexpr (std::is_same_v<TypeParam, ItemsetWindow>) {
          window.push(record, position);
        } else {
          window.push(symbol_at(position), position);
        }
      };
      for (long nth = 1; fails_at(nth, true, push); ++nth, ++failures) {
        ASSERT_EQ(window.save(), unharmed.save());
      }
      push_at(unharmed, position);
    }
    EXPECT_GT(failures, 20);
    const Patterns found = window.mine({.min_count = 9});
    EXPECT_EQ(reference::answer_of(found), answer_at<TypeParam>(found.summary(), {.min_count = 9}));
  }
}

TYPED_TEST(Memory, AQuestionThatCannotAllocateCanBeAskedAgainAndLeaksNothing) {
  TypeParam window({.size = 200});
  slide(window, 200);
  const std::vector<std::byte> start = window.save();
  for (std::size_t index = 0; index < questions(window).size(); ++index) {
    for (Query query : queries(4)) {
      query.threads = 1;
      // Fails in the first answer, or in the one after a slide.
      for (const Count steps : {0, 9}) {
        window = TypeParam::load(start);
        slide(window, steps);
        const Question question = questions(window)[index];
        SCOPED_TRACE(describe(question, query));
        const Count size = question.prepare(query)();
        for (long nth = 1, failed = 1; failed != 0; ++nth) {
          window = TypeParam::load(start);
          const std::size_t before = heap::bytes();
          {
            const Asker ask = question.prepare(query);
            if (steps != 0) ask();
            slide(window, steps);
            failed = fails_at(nth, nth % 2 == 0, ask);
            ASSERT_EQ(ask(), size) << "allocation " << nth;
          }
          // The allocator rounds sizes as it likes, so only an unchanged window compares.
          ASSERT_TRUE(steps != 0 || heap::bytes() == before) << "allocation " << nth;
        }
      }
    }
  }
}

TYPED_TEST(Memory, ASearchOnSeveralThreadsSurvivesAFailedAllocation) {
  TypeParam window;
  fill_densely(window, std::is_same_v<TypeParam, ItemsetWindow> ? 600 : 300'000);
  const Query query{.min_count = 30, .kind = Kind::closed};
  const Count size = window.mine(query).size();
  for (long nth = 1, failed = 1; failed != 0; nth += 1 + nth / 16) {
    Count found = size;
    failed = fails_at(nth, nth % 2 == 0, [&] { return found = window.mine(query).size(); });
    ASSERT_EQ(found, size) << "allocation " << nth;
  }
}

TYPED_TEST(Memory, EveryOtherCallReportsAFailedAllocation) {
  TypeParam window({.span = 700});
  slide(window, 1000);
  const std::vector<std::byte> saved = window.save();
  const Items pattern{1, 2};
  const Query query{.min_count = 4, .without = {3}};
  const std::function<void()> calls[] = {
      [&] { static_cast<void>(TypeParam()); },
      [&] { static_cast<void>(TypeParam::load(saved)); },
      [&] { static_cast<void>(window.save()); },
      [&] { static_cast<void>(window.snapshot()); },
      [&] { static_cast<void>(window.items()); },
      [&] { static_cast<void>(window.count_of(pattern)); },
      [&] { static_cast<void>(window.positions_of(pattern)); },
      [&] { static_cast<void>(window.watch({.min_count = 4})); },
      [&] { validate(query); },
  };
  for (const auto& call : calls) {
    SCOPED_TRACE(&call - calls);
    const std::size_t before = heap::bytes();
    long nth = 1;
    while (fails_at(nth, true, call)) ++nth;
    EXPECT_GT(nth, 1);
    EXPECT_EQ(heap::bytes(), before);
  }
  EXPECT_EQ(window.save(), saved);
}

TYPED_TEST(Memory, AQuestionHoldsNoMoreThanItsLimit) {
  // For what is too small to account for: plans, lists of chunks, and rounding.
  constexpr std::size_t kSlack = 100'000;
  TypeParam window;
  fill_densely(window, std::is_same_v<TypeParam, ItemsetWindow> ? 200 : 100'000);
  for (const Question& question : questions(window)) {
    for (Query query : queries(std::is_same_v<TypeParam, ItemsetWindow> ? 12 : 3)) {
      for (const std::size_t limit : {200'000, 2'000'000}) {
        query.limits.max_memory = limit;
        heap::take_peak();
        const std::size_t before = heap::bytes();
        error_of(question.prepare(query));
        EXPECT_LE(heap::take_peak() - before, limit + kSlack) << describe(question, query);
      }
    }
  }
}

TYPED_TEST(Memory, StaysFlatAsItemsComeAndGoAndTheStatisticsTellIt) {
  const std::size_t before = heap::bytes();
  TypeParam window({.size = 2000});
  slide(window, 5000);
  const std::size_t held = heap::bytes() - before;
  EXPECT_NEAR(window.statistics().bytes, held, 0.2 * held);

  StandingQuery standing = window.watch({.min_count = 4}, Strategy::incremental);
  const auto peak_over = [&](int reads) {
    heap::take_peak();
    for (int read = 0; read < reads; ++read) {
      slide(window, 50);
      standing.changes();
    }
    return heap::take_peak() - before;
  };
  const std::size_t early = peak_over(1000);
  EXPECT_LE(peak_over(10'000), early * 5 / 4);
}

}  // namespace
}  // namespace miner::service
