#include "repeats/search.h"

#include <gtest/gtest.h>

#include <atomic>

#include "api/window_state.h"
#include "query/run.h"
#include "tests/repeats/streams.h"

namespace miner::streams {
namespace {

using reference::Answer;
using reference::answer_of;
using reference::listed;

constexpr repeats::Methods kGraphAlone{.bit_levels = false, .lists = false};
constexpr repeats::Methods kListsFirst{.bit_levels = false, .graph_first = false};

template <class Finish>
auto run_by(repeats::Methods methods, const Shadowed& window, const Query& query, Finish finish) {
  const Snapshot snapshot = window.state().snapshot();
  const Plan plan(query, snapshot.size);
  Budget budget(query.limits);
  Run run(plan, budget);
  return (run.*finish)(snapshot.position,
                       [&](Sink& sink) { repeats::search_by(methods, snapshot, sink); });
}

// Each method gives `expected`. So does every way to ask, on every target and at one and two
// threads, and in one order.
void expect_answer(const Shadowed& window, Query query, const Answer& expected) {
  for (const repeats::Methods methods : {kGraphAlone, kListsFirst}) {
    SCOPED_TRACE(methods.lists ? "lists" : "graph");
    ASSERT_EQ(answer_of(run_by(methods, window, query, &miner::Run::collect)), expected);
    ASSERT_EQ(run_by(methods, window, query, &miner::Run::count).patterns, expected.size());
  }
  const Patterns found = window.mine(query);
  ASSERT_EQ(answer_of(found), expected);
  if (query.top != 0) {
    ASSERT_EQ(listed(found), reference::ranked(expected));
  }
  for (const std::string& simd : simd_available()) {
    for (const unsigned threads : {1, 2}) {
      query.simd = simd;
      query.threads = threads;
      ASSERT_EQ(window.count(query), found.summary()) << simd << ", " << threads;
      std::size_t next = 0;
      window.stream(query, [&](Pattern pattern) {
        ASSERT_LT(next, found.size());
        ASSERT_TRUE(std::ranges::equal(pattern.items, found[next].items));
        ASSERT_EQ(pattern.count, found[next++].count);
      });
      ASSERT_EQ(next, found.size()) << simd << ", " << threads;
    }
  }
}

void expect_reference_answer(const Shadowed& window, const Query& query) {
  expect_answer(window, query, reference::repeats(window.held(), query));
}

TEST(RepeatSearch, GivesTheWorkedExamplesOfKohAndChou) {
  const Shadowed first(symbols("BCBCABCABC"));
  EXPECT_EQ(first.positions_of(symbols("AB")), (std::vector<Count>{6, 9}));
  EXPECT_EQ(first.positions_of(symbols("ABC")), (std::vector<Count>{7, 10}));

  const Query maximal{.min_count = 3, .kind = Kind::maximal};
  Shadowed second(symbols("ABCBCABBCABCBABCBABC"), 20);
  expect_answer(second, maximal, {{symbols("ABCB"), 3}});
  second.add('A');
  expect_answer(second, maximal, {{symbols("ABC"), 3}, {symbols("BCB"), 3}, {symbols("BCA"), 3}});
}

TEST(RepeatSearch, AgreesWithBruteForceOnEveryTinyStream) {
  // Every stream of up to seven steps, each one of two symbols or a boundary, in a window of six.
  for (unsigned code = 1; code < 3280; ++code) {
    Items stream;
    for (unsigned rest = code; rest != 0; rest = (rest - 1) / 3) stream.push_back("ab|"[rest % 3]);
    const Shadowed window(stream, 6);
    for (const Kind kind : kKinds) {
      for (const Count min_count : {1, 2}) {
        ASSERT_NO_FATAL_FAILURE(
            expect_reference_answer(window, {.min_count = min_count, .kind = kind}))
            << "stream " << code;
      }
    }
  }
}

TEST(RepeatSearch, AgreesWithBruteForceAsTheRingWraps) {
  for (const std::size_t size : {1, 63, 64, 65, 511, 512, 513}) {
    std::mt19937 random(size);
    const Shape shape{.alphabet = 2 + size % 3 * 4, .copy_one_in = 12, .boundary_one_in = 90};
    Shadowed window({}, size);
    std::size_t step = 0;
    for (const Item symbol : stream_of(shape, 6000, random)) {
      window.add(symbol);
      if (++step % 211 != 0) continue;
      ASSERT_NO_FATAL_FAILURE(expect_reference_answer(
          window, {.min_count = 2 + random() % 7, .kind = kKinds[step % 3]}))
          << "size " << size << " at " << step;
    }
  }
}

TEST(RepeatSearch, AppliesFiltersAndTopAsTheReferenceDoes) {
  for (unsigned seed = 0; seed < 600; ++seed) {
    std::mt19937 random(seed);
    const Shape shape{.alphabet = 1 + random() % (seed % 4 == 0 ? 40U : 5U),
                      .copy_one_in = random() % 12,
                      .boundary_one_in = random() % 40};
    const Items stream = stream_of(shape, 1 + random() % 70, random);
    Query query{.min_count = 1 + random() % 4, .kind = kKinds[seed % 3]};
    add_filters(query, stream, random);
    ASSERT_NO_FATAL_FAILURE(expect_reference_answer(Shadowed(stream), query)) << "seed " << seed;
  }
}

// Too large for the reference, so the methods check each other.
TEST(RepeatSearch, FindsTheSameByEveryMethodInLargeWindows) {
  for (unsigned seed = 0; seed < 36; ++seed) {
    std::mt19937 random(seed);
    const Shape shape{.alphabet = std::array{2U, 4U, 30U, 5000U}[seed % 4],
                      .copy_one_in = std::array{0U, 300U, 3U}[random() % 3],
                      .longest_copy = seed % 5 == 0 ? 400U : 30U,
                      .boundary_one_in = seed % 7 < 3 ? 200U : 0U};
    const std::size_t size = seed < 12 ? 150'000 : 9'000;
    const Items stream = stream_of(shape, size + 1000, random);
    const Shadowed window(stream, size);
    Query query{.min_count = (size / 4000) << random() % 7, .kind = kKinds[seed % 3]};
    if (random() % 2 == 0) add_filters(query, stream, random);
    const Answer expected = answer_of(run_by(kGraphAlone, window, query, &miner::Run::collect));
    ASSERT_NO_FATAL_FAILURE(expect_answer(window, query, expected)) << "seed " << seed;
  }
}

// With many symbols a word holds few, so long copies outlast the position lists.
TEST(RepeatSearch, FindsTheSameByEveryMethodAmongLongRepeats) {
  for (unsigned seed = 0; seed < 90; ++seed) {
    std::mt19937 random(seed);
    const Shape shape{.alphabet = 2 + random() % 600,
                      .copy_one_in = 40 + random() % 300,
                      .longest_copy = 100 + random() % 500,
                      .boundary_one_in = seed % 2 == 0 ? 0U : 300U};
    const Items stream = stream_of(shape, 2500, random);
    const Shadowed window(stream);
    Query query{.kind = kKinds[seed % 3]};
    if (random() % 2 == 0) add_filters(query, stream, random);
    query.min_count = 2 + random() % 3;
    if (query.kind == Kind::all && query.max_length == 0) {
      query.min_length = 90 + random() % 90;
      query.max_length = query.min_length + 8;
    }
    Query unfiltered = query;
    unfiltered.with.clear();
    unfiltered.top = 0;
    // Selecting as if from all patterns applies `with` and `top` alone.
    const Answer expected = reference::select(
        answer_of(run_by(kGraphAlone, window, unfiltered, &miner::Run::collect)),
        {.top = query.top, .with = query.with}, [](const Items&) { return std::vector<Items>(); });
    ASSERT_NO_FATAL_FAILURE(expect_answer(window, query, expected)) << "seed " << seed;
  }
}

// Each copy has a few changes, as strains of one genome have.
TEST(RepeatSearch, FindsTheSameByEveryMethodAmongCopiesOfALongText) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    const Items text = stream_of({.alphabet = seed % 2 == 0 ? 4U : 200U}, 6000, random);
    Items stream;
    for (std::size_t copies = 2 + random() % 5; copies != 0; --copies) {
      stream.insert(stream.end(), text.begin(), text.end());
      for (std::size_t changes = random() % 4; changes != 0; --changes) {
        stream[stream.size() - 1 - random() % text.size()] = changes == 1 ? kBoundary : text[0];
      }
    }
    const Shadowed window(stream);
    Query query{.min_count = 2 + random() % 2, .kind = kKinds[1 + seed / 2 % 2]};
    if (seed % 3 == 0) query.max_length = 300 + random() % 3000;
    const Answer expected = answer_of(run_by(kGraphAlone, window, query, &miner::Run::collect));
    ASSERT_NO_FATAL_FAILURE(expect_answer(window, query, expected)) << "seed " << seed;
  }
}

// The lists expect few distinct keys after so much of one symbol, and have to think again.
TEST(RepeatSearch, FindsTheSameByEveryMethodWhereNoiseFollowsCalm) {
  std::mt19937 random(3);
  Items stream(200'000, 0);
  for (std::size_t i = 0; i < stream.size(); ++i)
    stream[i] = i % 46 < 40 ? 0 : 200 + random() % 200;
  const Shadowed window(stream);
  const Query query{.min_count = 3, .kind = Kind::closed};
  expect_answer(window, query, answer_of(run_by(kGraphAlone, window, query, &miner::Run::collect)));
}

TEST(RepeatSearch, GivesTheWholeAnswerOrAnErrorUnderAnyLimit) {
  std::mt19937 random(4);
  const Shape shape{.alphabet = 20, .copy_one_in = 200, .longest_copy = 900};
  const Shadowed window(stream_of(shape, 40'000, random));
  for (const repeats::Methods methods : {kGraphAlone, kListsFirst}) {
    Query query{.min_count = 3, .kind = Kind::maximal};
    const auto whole = listed(run_by(methods, window, query, &miner::Run::collect));
    const auto fails_with = [&](ErrorCode code) {
      try {
        EXPECT_EQ(listed(run_by(methods, window, query, &miner::Run::collect)), whole);
        return false;
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), code);
        return true;
      }
    };
    for (query.limits.max_memory = 1000; fails_with(ErrorCode::out_of_memory);) {
      query.limits.max_memory += query.limits.max_memory / 2;
    }
    EXPECT_GT(query.limits.max_memory, 100'000);

    query.limits = {};
    std::atomic<int> polls_left = 0;
    query.limits.cancelled = [&] { return --polls_left < 0; };
    int polls = 0;
    while (fails_with(ErrorCode::cancelled)) polls_left = polls += 1 + polls / 4;
    EXPECT_GT(polls, 8);
  }
}

TEST(RepeatSearch, DependsOnTheOrderOfSymbolsAndNotOnTheirNumbers) {
  std::mt19937 random(1);
  const Items stream = stream_of({.alphabet = 30, .copy_one_in = 20}, 5000, random);
  Items flipped = stream;
  for (Item& symbol : flipped) symbol = ~symbol;
  for (const Kind kind : kKinds) {
    for (const Count top : {0, 500}) {
      auto expected = listed(Shadowed(stream).mine({.min_count = 3, .kind = kind, .top = top}));
      for (auto& pattern : expected) {
        for (Item& item : pattern.first) item = ~item;
      }
      EXPECT_EQ(listed(Shadowed(flipped).mine(
                    {.min_count = 3, .kind = kind, .top = top, .order = std::greater<>()})),
                expected);
    }
  }
}

TEST(RepeatSearch, CountsThePatternsOfPeriodicWindows) {
  constexpr Count kSize = 140'000;
  for (const Count period : {1, 7}) {
    RepeatWindow window({.size = kSize});
    for (Count i = 0; i < kSize + 100; ++i) window.push(i % period);
    const Count longest = kSize - period;
    EXPECT_EQ(window.count({.min_count = 2}).patterns,
              period * longest - period * (period - 1) / 2);
    EXPECT_EQ(window.count({.min_count = 2, .kind = Kind::closed}).patterns, longest / period);
    const Patterns maximal = window.mine({.min_count = 2, .kind = Kind::maximal});
    ASSERT_EQ(maximal.size(), 1);
    EXPECT_EQ(maximal[0].items.size(), longest);
  }
}

TEST(RepeatSearch, CountsAndLocatesAnyRepeat) {
  std::mt19937 random(2);
  const Shape shape{.alphabet = 3, .copy_one_in = 5, .longest_copy = 90, .boundary_one_in = 30};
  const Items stream = stream_of(shape, 3000, random);
  const Shadowed window(stream, 1500);
  const reference::Sequences held = window.held();
  for (std::size_t i = 0; i + 70 < stream.size(); i += 23) {
    const std::span pattern(&stream[i], 1 + i % 70);
    std::vector<Count> expected;
    Count position = window.position() - window.size();
    for (const Items& sequence : held) {
      for (std::size_t end = pattern.size(); end <= sequence.size(); ++end) {
        if (std::equal(pattern.begin(), pattern.end(), &sequence[end - pattern.size()])) {
          expected.push_back(position + end);
        }
      }
      position += sequence.size();
    }
    EXPECT_EQ(window.positions_of(pattern), expected);
    EXPECT_EQ(window.count_of(pattern), expected.size());
  }
}

}  // namespace
}  // namespace miner::streams
