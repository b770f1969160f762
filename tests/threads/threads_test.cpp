// `./run races` runs these under ThreadSanitizer.
#include <gtest/gtest.h>

#include <atomic>
#include <random>
#include <stdexcept>
#include <thread>

#include "tests/support/questions.h"

namespace miner::service {
namespace {

template <class W>
class Threads : public testing::Test {
 protected:
  // Slides `window` without pause while each reader runs on a thread of its own.
  static void while_pushing(W& window, const std::vector<std::function<void()>>& readers) {
    std::atomic<std::size_t> running = readers.size();
    std::vector<std::jthread> threads;
    threads.reserve(readers.size());
    for (const auto& reader : readers) {
      threads.emplace_back([&] {
        reader();
        --running;
      });
    }
    while (running != 0) slide(window, 1);
  }

  static void await_push(const W& window) {
    for (const Count seen = window.position(); window.position() == seen;)
      std::this_thread::yield();
  }

  static W dense_window() {
    W window;
    fill_densely(window, std::is_same_v<W, ItemsetWindow> ? 600 : 300'000);
    return window;
  }

  static constexpr int kRounds = 12;
};
using Windows = testing::Types<ItemsetWindow, RepeatWindow>;
TYPED_TEST_SUITE(Threads, Windows);

TYPED_TEST(Threads, EachAnswerIsExactForOneMomentOfARunningStream) {
  for (const WindowOptions options : {WindowOptions{.size = 700}, {.span = 700}}) {
    TypeParam window(options);
    slide(window, 700);
    const auto reader = [&](const Query& query, auto mine) {
      return [&window, query, mine] {
        for (int round = 0; round < TestFixture::kRounds; ++round) {
          TestFixture::await_push(window);
          const Patterns found = mine(query);
          ASSERT_EQ(reference::answer_of(found), answer_at<TypeParam>(found.summary(), query));
        }
      };
    };
    this->while_pushing(
        window, {reader({.min_count = 4}, [&](const Query& query) { return window.mine(query); }),
                 reader({.min_count = 4, .kind = Kind::closed},
                        [&](const Query& query) { return window.snapshot()->mine(query); }),
                 reader({.min_count = 4, .kind = Kind::maximal}, [&](const Query& query) {
                   return TypeParam::load(window.save()).mine(query);
                 })});
  }
}

TYPED_TEST(Threads, StandingQueriesAreExactWhileTheStreamRuns) {
  // The first window is passed whole between two reads, and the second seldom is.
  for (const Count size : {300, 5000}) {
    TypeParam window({.size = size});
    slide(window, size);
    std::vector<std::function<void()>> readers;
    for (const Strategy strategy : {Strategy::automatic, Strategy::remine, Strategy::incremental}) {
      readers.emplace_back([&, strategy] {
        const Query query{.min_count = size / 60, .kind = Kind::closed};
        StandingQuery standing = window.watch(query, strategy);
        std::vector<Patterns> answers;
        for (int round = 0; round < TestFixture::kRounds; ++round) {
          TestFixture::await_push(window);
          answers.push_back(standing.patterns());
        }
        for (const Patterns& found : answers) {
          ASSERT_EQ(reference::answer_of(found), answer_at<TypeParam>(found.summary(), query));
        }
      });
    }
    this->while_pushing(window, readers);
  }
}

TYPED_TEST(Threads, ASnapshotAnswersEveryQuestionForItsOwnMoment) {
  TypeParam window({.size = 700});
  slide(window, 700);
  const auto reader = [&] {
    const auto snapshot = window.snapshot();
    const TypeParam copy = TypeParam::load(snapshot->save());
    const std::vector<Question> of_copy = questions(copy);
    for (std::size_t i = 0; const Question& question : questions(*snapshot)) {
      TestFixture::await_push(window);
      const Query query{.min_count = 4};
      EXPECT_EQ(question.prepare(query)(), of_copy[i++].prepare(query)()) << question.name;
      EXPECT_EQ(snapshot->positions_of(Items{1, 2}), copy.positions_of(Items{1, 2}));
      EXPECT_LE(window.statistics().size, 700U);
    }
  };
  this->while_pushing(window, {reader, reader});
}

TYPED_TEST(Threads, ASearchGivesTheSameAnswerOnAnyNumberOfThreads) {
  const TypeParam window = this->dense_window();
  for (Query query : queries(22)) {
    query.threads = 1;
    const auto serial = reference::listed(window.mine(query));
    query.threads = 0;
    EXPECT_EQ(reference::listed(window.mine(query)), serial);
    EXPECT_EQ(window.count(query).patterns, serial.size());
    std::vector<std::pair<Items, Count>> streamed;
    window.stream(query, [&](Pattern pattern) {
      streamed.emplace_back(Items(pattern.items.begin(), pattern.items.end()), pattern.count);
    });
    EXPECT_EQ(streamed, serial);

    std::string counts;
    for (const auto& [items, count] : serial) counts += std::to_string(count);
    std::string written;
    const auto encode = [](std::span<const Pattern> patterns, std::string& bytes) {
      for (const Pattern& pattern : patterns) bytes += std::to_string(pattern.count);
    };
    window.stream(query, encode, [&](std::string_view bytes) { written += bytes; });
    EXPECT_EQ(written, counts);
  }
}

TEST(SparseWindow, IsListedBySeveralThreadsWithTheSameAnswer) {
  ItemsetWindow window({.size = 50'000});
  std::mt19937 random(1);
  for (int i = 0; i < 60'000; ++i) {
    Items record(random() % 12);
    for (Item& item : record) item = random() % (random() % 3000 + 1);
    if (i % 9 != 0) record.push_back(5000);
    window.push(record);
  }
  for (const Items& with : {Items{}, Items{5000}}) {
    Query query{.min_count = 20, .kind = Kind::closed, .with = with, .threads = 1};
    const auto serial = reference::listed(window.mine(query));
    query.threads = 0;
    EXPECT_EQ(reference::listed(window.mine(query)), serial);
  }
}

TYPED_TEST(Threads, AQueryOnOneThreadStaysOnTheCallers) {
  const TypeParam window = this->dense_window();
  std::atomic<bool> strayed = false;
  const auto note_thread = [&, caller = std::this_thread::get_id()] {
    if (std::this_thread::get_id() != caller) strayed = true;
    return false;
  };
  for (const Question& question : questions(window)) {
    question.prepare({.min_count = 40, .limits = {.cancelled = note_thread}, .threads = 1})();
    EXPECT_FALSE(strayed.exchange(false)) << question.name;
  }
}

TYPED_TEST(Threads, WhatAVisitorThrowsEndsTheSearchAndReachesTheCaller) {
  const TypeParam window = this->dense_window();
  const Count total = window.count({.min_count = 22}).patterns;
  for (const Count last : {Count{1}, total / 2, total}) {
    Count seen = 0;
    const auto visit = [&](Pattern) {
      if (++seen >= last) throw std::range_error("enough");
    };
    EXPECT_THROW(window.stream({.min_count = 22}, visit), std::range_error);
    EXPECT_EQ(seen, last);
  }
}

}  // namespace
}  // namespace miner::service
