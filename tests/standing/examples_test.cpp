// Small slides whose answers were worked out from the definitions.
#include <string>

#include "tests/standing/checks.h"

namespace miner::checks {
namespace {

using Spelled = std::map<std::string, Count>;

template <class Range>
Spelled spelled(const Range& patterns) {
  Spelled words;
  for (const auto& [items, count] : patterns) words[{items.begin(), items.end()}] = count;
  return words;
}

class EachStrategy : public testing::TestWithParam<Strategy> {
 protected:
  // The repeats at the end, having read after every symbol.
  static Spelled after(std::string_view text, Count size, Count min_count, Kind kind) {
    RepeatWindow window({.size = size});
    StandingQuery standing = window.watch({.min_count = min_count, .kind = kind}, GetParam());
    for (const Item symbol : letters(text)) {
      window.push(symbol);
      standing.changes();
    }
    return spelled(standing.patterns());
  }
};

INSTANTIATE_TEST_SUITE_P(Examples, EachStrategy, testing::ValuesIn(kStrategies));

TEST_P(EachStrategy, KohAndChousExampleGivesTheirMaximalRepeats) {
  EXPECT_EQ(after("ABCBCABBCABCBABCBABC", 20, 3, Kind::maximal), (Spelled{{"ABCB", 3}}));
  EXPECT_EQ(after("ABCBCABBCABCBABCBABCA", 20, 3, Kind::maximal).at("BCA"), 3);
}

TEST_P(EachStrategy, ARepeatThatGrowsOnBothSidesLeavesNoPartOfItMaximal) {
  EXPECT_EQ(after("xxxyxyx", 6, 2, Kind::maximal), (Spelled{{"xyx", 2}}));
}

TEST_P(EachStrategy, ASymbolBecomesMaximalByItself) {
  EXPECT_EQ(after("pqq", 2, 2, Kind::maximal), (Spelled{{"q", 2}}));
}

TEST_P(EachStrategy, ARepeatBecomesClosedWhenTheSymbolBeforeItLeaves) {
  EXPECT_EQ(after("uvuvwuv", 7, 2, Kind::closed), (Spelled{{"uv", 3}}));
  EXPECT_EQ(after("uvuvwuvu", 7, 2, Kind::closed),
            (Spelled{{"u", 3}, {"v", 3}, {"uv", 2}, {"vu", 2}}));
}

TEST_P(EachStrategy, APatternLeavesWithTheCountThatItEnteredWith) {
  ItemsetWindow window({.size = 4});
  StandingQuery standing = window.watch({.min_count = 2}, GetParam());
  const auto slide = [&](std::string_view record) {
    window.push(letters(record));
    return standing.changes();
  };
  for (const char* record : {"a", "a", "a"}) window.push(letters(record));
  EXPECT_EQ(spelled(standing.changes().entered), (Spelled{{"a", 3}}));
  for (const char* record : {"a", "b", ""}) EXPECT_TRUE(slide(record).entered.empty());
  const Changes changes = slide("b");
  EXPECT_EQ(spelled(changes.entered), (Spelled{{"b", 2}}));
  EXPECT_EQ(spelled(changes.left), (Spelled{{"a", 3}}));
}

TEST_P(EachStrategy, ItemsNamesWhatMayLeaveAfterTheWindowHasLetItGo) {
  RepeatWindow window({.size = 2});
  StandingQuery standing = window.watch({.min_count = 2}, GetParam());
  window.push(letters("aa"));
  standing.changes();
  window.push(letters("bc"));
  EXPECT_EQ(standing.items(), letters("a"));
  EXPECT_EQ(spelled(standing.changes().left), (Spelled{{"a", 2}}));
  standing.changes();
  EXPECT_TRUE(standing.items().empty());
}

TEST_P(EachStrategy, TheQuerysOrderArrangesItemsAndBreaksTies) {
  ItemsetWindow window({.size = 3});
  StandingQuery standing = window.watch({.min_count = 2, .order = std::greater<>()}, GetParam());
  for (const char* record : {"", "ab"}) {
    window.push(letters(record));
    standing.changes();
  }
  window.push(letters("ab"));
  const std::vector<std::pair<Items, Count>> expected{
      {letters("b"), 2}, {letters("a"), 2}, {letters("ba"), 2}};
  EXPECT_EQ(reference::listed(standing.changes().entered), expected);
  EXPECT_EQ(reference::listed(standing.patterns()), expected);
}

TEST_P(EachStrategy, TopNeedsNoThreshold) {
  RepeatWindow window({.size = 3});
  StandingQuery standing = window.watch({.top = 1}, GetParam());
  for (const Item symbol : letters("aab")) {
    window.push(symbol);
    standing.changes();
  }
  window.push('b');
  const Changes changes = standing.changes();
  EXPECT_EQ(spelled(changes.entered), (Spelled{{"b", 2}}));
  EXPECT_EQ(spelled(changes.left), (Spelled{{"a", 1}}));
}

TEST_P(EachStrategy, AQueryOutlivesItsWindowAndAnAnswerItsQuery) {
  Patterns found;
  {
    std::optional<RepeatWindow> window(std::in_place);
    StandingQuery standing = window->watch({.min_count = 2, .kind = Kind::closed}, GetParam());
    window->push(letters("zzzz"));
    standing.count();
    window->push('z');
    window.reset();
    found = standing.patterns();
  }
  EXPECT_EQ(spelled(found), (Spelled{{"z", 5}, {"zz", 4}, {"zzz", 3}, {"zzzz", 2}}));
}

TEST_P(EachStrategy, AskingAWindowThatHasNotMovedForChangesSearchesNothing) {
  RepeatWindow window;
  window.push(letters("abab"));
  StandingQuery standing = window.watch({.min_count = 2}, GetParam());
  const Summary first = standing.changes().summary;
  const Changes again = standing.changes();
  EXPECT_EQ(again.summary, first);
  EXPECT_TRUE(again.entered.empty() && again.left.empty());
  EXPECT_EQ(window.statistics().queries, 1);
}

TEST_P(EachStrategy, WatchRefusesAQueryThatIsNotValid) {
  EXPECT_EQ(error_of([] { (void)RepeatWindow().watch({}, GetParam()); }),
            ErrorCode::invalid_options);
}

}  // namespace
}  // namespace miner::checks
