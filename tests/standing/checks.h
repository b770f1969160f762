// Compares standing queries with the brute-force references, read by read.
#pragma once

#include <gtest/gtest.h>
#include <miner/miner.h>

#include <algorithm>
#include <optional>
#include <random>
#include <string_view>
#include <utility>

#include "tests/support/reference.h"

namespace miner::checks {

using reference::Answer;
using reference::Items;

inline constexpr Strategy kStrategies[] = {Strategy::automatic, Strategy::remine,
                                           Strategy::incremental};
inline constexpr Kind kKinds[] = {Kind::all, Kind::closed, Kind::maximal};

inline Items letters(std::string_view text) { return {text.begin(), text.end()}; }

/// Holds what changes() has reported, as its caller would.
class Subscriber {
 public:
  /// `changes` must be exactly the way from the last answer to `expected`, in rank order.
  void expect(const Changes& changes, const Answer& expected) {
    Answer entered;
    Answer left;
    for (const auto& pattern : expected) {
      if (!reported_.contains(pattern.first)) entered.insert(pattern);
    }
    for (const auto& pattern : reported_) {
      if (!expected.contains(pattern.first)) left.insert(pattern);
    }
    EXPECT_EQ(reference::listed(changes.entered), reference::ranked(entered));
    EXPECT_EQ(reference::listed(changes.left), reference::ranked(left));
    EXPECT_EQ(changes.summary.patterns, expected.size());
    for (const auto& pattern : left) reported_.erase(pattern.first);
    reported_.merge(entered);
  }

 private:
  Answer reported_;
};

/// An incremental query, each read of which is compared with mining anew.
class CheckedQuery {
 public:
  CheckedQuery(const Window& window, const Query& query)
      : window_(window), query_(query), standing_(window.watch(query, Strategy::incremental)) {
    query_.limits = {};
  }

  /// Checks the changes and, if `whole`, the answer. Returns the latter.
  Patterns read(bool whole) {
    Patterns expected = window_.mine(query_);
    const Count searches_before = window_.statistics().queries;
    const Changes changes = standing_.changes();
    ++reads_;
    searches_ += window_.statistics().queries - searches_before;
    subscriber_.expect(changes, reference::answer_of(expected));
    EXPECT_EQ(changes.summary, expected.summary());
    if (whole) {
      expected.rank();
      EXPECT_EQ(reference::listed(standing_.patterns()), reference::listed(expected));
    }
    return expected;
  }

  [[nodiscard]] Count reads() const { return reads_; }

  /// How many the reads of changes have made.
  [[nodiscard]] Count searches() const { return searches_; }

 private:
  const Window& window_;
  Query query_;
  StandingQuery standing_;
  Subscriber subscriber_;
  Count reads_ = 0;
  Count searches_ = 0;
};

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  unsigned below(std::size_t bound) { return engine_() % bound; }
  bool one_in(unsigned odds) { return below(odds) == 0; }

 private:
  std::mt19937 engine_;
};

/// A record like a row of a survey: its kind's `width` answers, a few of them changed. The kinds
/// overlap and drift. Its frequent subsets are too many to list, and its closed ones are few.
inline Items dense_record(Dice& dice, Item width, Item drift) {
  const Item kind = drift + dice.below(3);
  Items record;
  for (Item question = 0; question < width; ++question) {
    const bool varies = question % (width / 6) == 0 && dice.one_in(3);
    record.push_back(4 * question + (varies ? 3 : (kind >> question % 3) % 3));
  }
  return record;
}

/// The code of the Error that `call` throws, if it does.
template <class Call>
std::optional<ErrorCode> error_of(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error.code();
  }
  return std::nullopt;
}

}  // namespace miner::checks
