#include <gtest/gtest.h>

#include <map>
#include <set>

#include "tests/repeats/streams.h"

namespace miner::streams {
namespace {

// How often each symbol has followed `context`.
std::map<Item, Count> followers(const reference::Sequences& held, std::span<const Item> context,
                                const Query& query) {
  std::map<Item, Count> counts;
  for (const Items& sequence : held) {
    for (std::size_t next = context.size(); next < sequence.size(); ++next) {
      if (std::equal(context.begin(), context.end(), &sequence[next - context.size()]) &&
          !reference::holds(query.without, sequence[next])) {
        ++counts[sequence[next]];
      }
    }
  }
  return counts;
}

std::vector<Prediction> by_brute_force(const reference::Sequences& held, const Query& query) {
  std::vector<Prediction> guesses;
  std::set<Item> guessed;
  const Items& newest = held.back();
  for (std::size_t length = newest.size(); length >= std::max<std::size_t>(query.min_length, 1);
       --length) {
    const Items context(newest.end() - static_cast<std::ptrdiff_t>(length), newest.end());
    const auto in_context = [&](Item item) { return reference::holds(context, item); };
    if (query.max_length != 0 && length > query.max_length) continue;
    if (std::ranges::any_of(query.without, in_context)) continue;
    const std::map<Item, Count> counts = followers(held, context, query);
    Count total = 0;
    for (const auto& follower : counts) total += follower.second;
    for (const auto& follower : counts) {
      const auto held_by_guess = [&](Item item) {
        return item == follower.first || in_context(item);
      };
      if (follower.second >= query.min_count && guessed.insert(follower.first).second &&
          std::ranges::all_of(query.with, held_by_guess)) {
        guesses.push_back({follower.first, follower.second, length, total});
      }
    }
  }
  std::ranges::stable_sort(guesses, std::greater(), [](const Prediction& guess) {
    return std::pair(guess.context_length, guess.count);
  });
  if (query.top != 0 && guesses.size() > query.top) guesses.resize(query.top);
  return guesses;
}

TEST(Predict, PrefersTheLongestContext) {
  const Shadowed window(symbols("abcabcxbdxbdxbdab"));
  EXPECT_EQ(window.predict({.min_count = 2}),
            (std::vector<Prediction>{{'c', 2, 2, 2}, {'d', 3, 1, 5}}));
}

TEST(Predict, GuessesNothingAfterABoundary) {
  EXPECT_TRUE(Shadowed(symbols("ababa|")).predict({.top = 3}).empty());
  EXPECT_TRUE(RepeatWindow().predict({.top = 3}).empty());
}

TEST(Predict, AgreesWithBruteForce) {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    std::mt19937 random(seed);
    const Shape shape{.alphabet = 1 + seed % 6, .copy_one_in = seed % 11, .boundary_one_in = 50};
    const Items stream = stream_of(shape, 1 + random() % 300, random);
    const Shadowed window(stream, 1 + random() % 130);
    Query query{.min_count = 1 + random() % 4};
    if (seed % 2 == 0) add_filters(query, stream, random);
    ASSERT_EQ(window.predict(query), by_brute_force(window.held(), query)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace miner::streams
