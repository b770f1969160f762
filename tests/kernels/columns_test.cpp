// The kernels of the itemset search, on every target, against plain loops.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <random>
#include <vector>

#include "kernels/lists.h"
#include "kernels/narrow.h"
#include "kernels/threshold.h"
#include "kernels/wide.h"

namespace miner::kernels {
namespace {

using Numbers = std::vector<std::uint32_t>;

class Columns : public testing::TestWithParam<Target> {
 protected:
  // Each bit is set with a chance of 2^-thinning.
  AlignedArray<Word> random_words(std::size_t size, int thinning = 1) {
    auto words = make_aligned<Word>(size);
    for (std::size_t i = 0; i < size; ++i) {
      words[i] = ~Word{0};
      for (int round = 0; round < thinning; ++round) words[i] &= random_();
    }
    return words;
  }

  std::mt19937_64 random_{1};
};

INSTANTIATE_TEST_SUITE_P(On, Columns, testing::ValuesIn(available_targets()),
                         [](const auto& target) { return std::string(name_of(target.param)); });

// A tally with its lists.
struct Sorted {
  Sorted(std::size_t columns, std::uint32_t min_count, std::uint32_t whole)
      : perfect(columns + 1), frequent(columns + 1) {
    tally = {min_count, whole, perfect.data(), frequent.data()};
  }

  [[nodiscard]] auto lists() const {
    return std::pair(Numbers(perfect.data(), perfect.data() + tally.perfect_size),
                     std::vector(frequent.data(), frequent.data() + tally.frequent_size));
  }

  Numbers perfect;
  std::vector<Key> frequent;
  Tally tally{};
};

TEST_P(Columns, AndWithPopcountCountsCommonBits) {
  for (const std::size_t words : {0, 8, 16, 24, 520, 4096}) {
    for (const int thinning : {0, 1, 4}) {
      const auto a = random_words(words, thinning);
      const auto b = random_words(words, thinning);
      const auto both = make_aligned<Word>(words);
      wide_kernels(GetParam()).intersect(a.get(), b.get(), both.get(), words);
      std::uint64_t expected = 0;
      for (std::size_t i = 0; i < words; ++i) {
        ASSERT_EQ(both[i], a[i] & b[i]);
        expected += std::popcount(both[i]);
      }
      EXPECT_EQ(wide_kernels(GetParam()).and_popcount(a.get(), b.get(), words), expected);
    }
  }
}

TEST_P(Columns, AWideBatchIsCountedWithItsWeights) {
  constexpr std::uint32_t kColumns = 9;
  constexpr std::uint32_t kSuperset = 6;
  const WideKernels& wide = wide_kernels(GetParam());
  for (const std::size_t words : {8, 40, 264}) {
    const auto matrix = random_words(kColumns * words);
    const auto rows = random_words(words);
    const auto shifts = random_words(words);
    for (std::size_t i = 0; i < words; ++i) {
      shifts[i] %= 5;
      matrix[kSuperset * words + i] |= rows[i];
    }
    Numbers positions(kColumns);
    std::iota(positions.begin(), positions.end(), 0);
    for (const Word* weights : {static_cast<Word*>(nullptr), shifts.get()}) {
      Numbers counts(kColumns);
      for (std::size_t i = 0; i < kColumns * words; ++i) {
        counts[i / words] += std::popcount(matrix[i] & rows[i % words])
                             << (weights != nullptr ? weights[i % words] : 0);
      }
      const std::uint32_t whole = counts[kSuperset];
      Sorted expected(kColumns, counts[0], whole);
      Sorted found(kColumns, counts[0], whole);
      for (const std::uint32_t at : positions) expected.tally.add(at, counts[at]);
      const WideColumns columns{matrix.get(), words, weights, positions.data()};
      wide.tally(columns, rows.get(), 0, kColumns, found.tally);
      EXPECT_EQ(found.lists(), expected.lists());

      const Numbers bounds(kColumns, whole);
      EXPECT_TRUE(wide.covered(columns, rows.get(), 0, kColumns, bounds.data(), whole));
      EXPECT_FALSE(wide.covered(columns, rows.get(), 0, kSuperset, bounds.data(), whole));
      const std::uint32_t most = *std::max_element(counts.begin(), counts.begin() + kSuperset);
      EXPECT_TRUE(wide.any_frequent(columns, rows.get(), 0, kSuperset, most));
      EXPECT_FALSE(wide.any_frequent(columns, rows.get(), 0, kSuperset, most + 1));
    }
  }
}

TEST_P(Columns, ATileIsTransposedInEachLane) {
  constexpr std::size_t kStride = 2 * kLineWords;
  const auto before = random_words(kWordBits * kStride);
  const auto after = make_aligned<Word>(kWordBits * kStride);
  std::copy_n(before.get(), kWordBits * kStride, after.get());
  wide_kernels(GetParam()).transpose(after.get(), kStride);
  for (std::size_t lane = 0; lane < kLineWords; ++lane) {
    for (std::size_t i = 0; i < kWordBits; ++i) {
      for (std::size_t j = 0; j < kWordBits; ++j) {
        ASSERT_EQ(after[i * kStride + lane] >> j & 1, before[j * kStride + lane] >> i & 1);
      }
    }
  }
}

TEST_P(Columns, BandsAndRowsGiveTheSameCounts) {
  constexpr std::size_t kBands = 5;
  const NarrowKernels& narrow = narrow_kernels(GetParam());
  for (const std::uint32_t columns : {3, 64, 65, 511, 513, 1100}) {
    const std::size_t stride = round_up_to_line(columns);
    const auto cells = random_words(kBands * stride, 2);
    const std::uint32_t own = columns - 2;
    const std::size_t row_words = words_for(columns);
    std::vector<Word> rows((kBands * kWordBits + 1) * row_words + kLineWords);
    std::vector<Band> bands;
    Numbers counts(columns);
    for (std::size_t band = 0; band < kBands; ++band) {
      Word* const words = cells.get() + band * stride;
      words[columns - 1] |= words[own];
      bands.push_back({words, ~Word{0}, 0});
      for (std::size_t column = 0; column < columns; ++column) {
        counts[column] += std::popcount(words[column] & words[own]);
        for (std::size_t bit = 0; bit < kWordBits; ++bit) {
          rows[(band * kWordBits + bit + 1) * row_words + column / kWordBits] |=
              (words[column] >> bit & 1) << (column % kWordBits);
        }
      }
    }
    std::vector<Band> selected(kBands);
    selected.resize(narrow.select(bands.data(), kBands, own, selected.data()));
    Numbers starts(counts[own] + kLineWords);
    narrow.list_rows(bands.data(), kBands, own, row_words, starts.data());
    EXPECT_TRUE(narrow.covered_by_rows(rows.data(), starts.data(), counts[own], own + 1, columns));
    EXPECT_FALSE(narrow.covered_by_rows(rows.data(), starts.data(), counts[own], 0, own));
    EXPECT_TRUE(narrow.covered(selected.data(), selected.size(), own + 1, columns));
    EXPECT_FALSE(narrow.covered(selected.data(), selected.size(), 0, own));

    for (const std::uint32_t least : {1, 4, 5, 16, 17, 23, 32}) {
      Sorted expected(columns, least, counts[own]);
      Sorted by_bands(columns, least, counts[own]);
      Sorted by_rows(columns, least, counts[own]);
      for (std::uint32_t at = 0; at < own; ++at) expected.tally.add(at, counts[at]);
      narrow.tally(selected.data(), selected.size(), own + 1, own, by_bands.tally);
      narrow.tally_by_rows(rows.data(), starts.data(), selected.data(), selected.size(), own + 1,
                           own, by_rows.tally);
      EXPECT_EQ(by_bands.lists(), expected.lists()) << columns << " columns, count " << least;
      EXPECT_EQ(by_rows.lists(), expected.lists()) << columns << " columns, count " << least;
    }
  }
}

TEST_P(Columns, KeysAreSortedAtEverySize) {
  for (std::uint32_t size = 0; size < 300; ++size) {
    std::vector<Key> keys;
    for (std::uint32_t at = 0; at < size; ++at) keys.push_back(make_key(at, random_() % 20));
    std::vector<Key> expected = keys;
    std::sort(expected.begin(), expected.end(), std::greater<>());
    keys.resize(size + kLineWords);
    narrow_kernels(GetParam()).sort_keys(keys.data(), size);
    keys.resize(size);
    ASSERT_EQ(keys, expected);
  }
}

TEST_P(Columns, FlatteningKeepsTheValuesBelowABound) {
  constexpr std::uint32_t kBound = 60;
  Numbers cells, starts, expected_values, expected_rows;
  for (std::uint32_t row = 0; row < 50; ++row) {
    starts.push_back(cells.size());
    cells.push_back(row);
    for (std::uint32_t i = 0; i < row; ++i) {
      if (cells.emplace_back(random_() % 100) >= kBound) continue;
      expected_values.push_back(cells.back());
      expected_rows.push_back(row);
    }
  }
  cells.resize(cells.size() + 2 * kListPadding);
  Numbers values(cells.size() + kListPadding), rows(values.size());
  Flattened out{values.data(), rows.data(), 0, 100};
  const auto flatten = list_kernels(GetParam()).flatten;
  const std::size_t next = flatten(cells.data(), starts.data(), 0, starts.size(), kBound, out);
  EXPECT_LE(out.size, out.capacity);
  out.capacity = cells.size();
  EXPECT_EQ(flatten(cells.data(), starts.data(), next, starts.size(), kBound, out), starts.size());
  values.resize(out.size);
  rows.resize(out.size);
  EXPECT_EQ(values, expected_values);
  EXPECT_EQ(rows, expected_rows);
}

TEST_P(Columns, SiftingKeepsTheMarkedValuesWithTheirRows) {
  const Numbers marks{0, 7, 0, 1, 9};
  for (const std::uint32_t size : {0, 1, 15, 16, 17, 300, 1000}) {
    Numbers values(size), rows(size), expected_values, expected_rows;
    for (std::uint32_t at = 0; at < size; ++at) {
      if (marks[values[at] = random_() % marks.size()] != 0) {
        expected_values.push_back(values[at]);
        expected_rows.push_back(at);
      }
      rows[at] = at;
    }
    Flattened kept{values.data(), rows.data()};
    list_kernels(GetParam()).sift(marks.data(), 0, size / 3, kept);
    list_kernels(GetParam()).sift(marks.data(), size / 3, size, kept);
    values.resize(kept.size);
    rows.resize(kept.size);
    EXPECT_EQ(values, expected_values);
    EXPECT_EQ(rows, expected_rows);
  }
}

TEST_P(Columns, ValuesWithOneKeyAreSetApartInOrder) {
  for (std::uint32_t size = 0; size < 70; ++size) {
    Numbers keys(size + kListPadding, 1), values(keys), other_keys(keys), others(keys);
    Numbers expected, expected_keys, expected_others;
    for (std::uint32_t at = 0; at < size; ++at) {
      keys[at] = random_() % 3;
      (keys[at] == 1 ? expected : expected_others).push_back(values[at] = random_());
      if (keys[at] != 1) expected_keys.push_back(keys[at]);
    }
    values.resize(
        list_kernels(GetParam())
            .set_apart(1, keys.data(), values.data(), size, other_keys.data(), others.data()));
    other_keys.resize(size - values.size());
    others.resize(size - values.size());
    ASSERT_EQ(values, expected);
    ASSERT_EQ(other_keys, expected_keys);
    ASSERT_EQ(others, expected_others);
  }
}

TEST_P(Columns, AValueIsFoundOnlyWithinTheRange) {
  Numbers values(70);
  values[3] = values[40] = 1;
  for (std::size_t begin = 0; begin < values.size(); ++begin) {
    for (std::size_t end = begin; end <= values.size(); ++end) {
      const std::size_t next = begin <= 3 ? 3 : (begin <= 40 ? 40 : end);
      ASSERT_EQ(list_kernels(GetParam()).find(1, values.data(), begin, end), std::min(next, end));
    }
  }
}

TEST(Threshold, ListsTheCountsThatReachIt) {
  std::mt19937 random(1);
  for (std::uint32_t size = 0; size < 70; ++size) {
    Numbers counts(size), expected, found(size + 1);
    for (std::uint32_t at = 0; at < size; ++at) {
      if ((counts[at] = random() % 10) >= 9) expected.push_back(at);
    }
    found.resize(indices_reaching(counts.data(), size, 9, found.data()));
    ASSERT_EQ(found, expected);
  }
}

}  // namespace
}  // namespace miner::kernels
