#include "itemsets/repacker.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace miner::itemsets {
namespace {

using kernels::kLineWords;
using kernels::words_for;

constexpr std::size_t kTileWords = kWordBits * kLineWords;

}  // namespace

Repacker::Repacker(Workspace& work)
    : work_(work),
      tiles_(work.budget),
      candidate_bits_(work.budget),
      rows_(work.budget),
      weights_(work.budget),
      table_(work.budget) {}

void Repacker::repack(Node& node) {
  groups_ = words_for(node.total);
  if (groups_ == 1) {
    merge_rows<true>(node);
  } else {
    merge_rows<false>(node);
  }
  write_columns(choose_layout(), node);
}

// Rows merge if they have the same candidates. An excluded item stays only if it is in them all,
// which is all that closedness asks. Maximality asks for its count, so there it must match too.
template <bool kOneGroup>
void Repacker::merge_rows(const Node& node) {
  const std::size_t groups = kOneGroup ? 1 : groups_;
  const kernels::WideColumns columns = node.wide_columns();
  const Word* const selected = node.wide.rows;
  const std::size_t key_columns = work_.kind == Kind::maximal ? node.total : node.candidates;
  std::size_t most = work_.wide.and_popcount(selected, selected, columns.words);
  work_.effort += columns.words * groups * 16 + most * 4;
  if (key_columns < 32) most = std::min(most, std::size_t{1} << key_columns);

  tiles_.resize(groups * kTileWords);
  candidate_bits_.assign(groups, 0);
  for (std::size_t i = 0; i < node.candidates; ++i) {
    candidate_bits_[i / kWordBits] |= Word{1} << (i % kWordBits);
  }
  rows_.resize((most + 2) * groups);
  weights_.resize(most + 2);
  table_.assign(std::bit_ceil(2 * most + 2), 0);

  const Word* const candidate_bits = candidate_bits_.data();
  const Word other_key_bits = work_.kind == Kind::maximal ? ~Word{0} : 0;
  const std::size_t table_mask = table_.size() - 1;
  const int hash_shift = std::countl_zero(table_mask);
  std::uint32_t* const table = table_.data();
  std::uint32_t* const weights = weights_.data();
  Word* const rows = rows_.data();
  std::uint32_t size = 1;  // 0 marks an empty place in the table.

  const auto merge = [&](const Word* row, std::uint32_t weight) {
    Word hash = 0;
    Word candidates = 0;
    for (std::size_t g = 0; g < groups; ++g) {
      candidates |= row[g * kTileWords] & candidate_bits[g];
      hash = (std::rotl(hash, 27) ^ (row[g * kTileWords] & (candidate_bits[g] | other_key_bits))) *
             0x9E3779B97F4A7C15;
    }
    if (candidates == 0) return;
    for (std::size_t at = hash >> hash_shift;; at = (at + 1) & table_mask) {
      if (table[at] == 0) {
        for (std::size_t g = 0; g < groups; ++g) rows[size * groups + g] = row[g * kTileWords];
        weights[size] = weight;
        table[at] = size++;
        return;
      }
      Word* const known = rows + table[at] * groups;
      Word differ = 0;
      for (std::size_t g = 0; g < groups; ++g) {
        differ |= (known[g] ^ row[g * kTileWords]) & (candidate_bits[g] | other_key_bits);
      }
      if (differ == 0) {
        for (std::size_t g = 0; g < groups; ++g) known[g] &= row[g * kTileWords];
        weights[table[at]] += weight;
        return;
      }
    }
  };

  work_.in_slices(columns.words / kLineWords, groups * kTileWords * 4, [&](auto begin, auto end) {
    for (std::size_t line = begin * kLineWords; line < end * kLineWords; line += kLineWords) {
      for (std::size_t i = 0; i < node.total; ++i) {
        std::memcpy(&tiles_[i * kLineWords], columns.at(i) + line, kernels::kLineBytes);
      }
      std::fill(tiles_.begin() + node.total * kLineWords, tiles_.end(), 0);
      for (std::size_t g = 0; g < groups; ++g)
        work_.wide.transpose(&tiles_[g * kTileWords], kLineWords);
      for (std::size_t lane = 0; lane < kLineWords; ++lane) {
        const std::uint32_t weight =
            columns.shifts != nullptr ? 1U << columns.shifts[line + lane] : 1;
        for (Word bits = selected[line + lane]; bits != 0; bits &= bits - 1) {
          merge(&tiles_[std::countr_zero(bits) * kLineWords + lane], weight);
        }
      }
    }
  });
  weights_.resize(size);
  weights_[0] = 0;
}

// Each digit rounds up to a whole word, so it can be shorter to repeat the heaviest rows.
Repacker::Layout Repacker::choose_layout() const {
  const std::size_t digits =
      std::bit_width(std::reduce(weights_.begin(), weights_.end(), 1U, std::bit_or<>()));
  std::array<std::size_t, kDigits + 1> rows{};
  for (std::size_t digit = 0; digit < digits; ++digit) {
    std::uint32_t with_digit = 0;
    for (const std::uint32_t weight : weights_) with_digit += (weight >> digit) & 1;
    rows[digit] = with_digit;
  }
  Layout layout;
  for (std::size_t digit = 0; digit < digits; ++digit) {
    layout.first_word[digit + 1] = layout.first_word[digit] + words_for(rows[digit]);
  }
  std::size_t fewest = ~std::size_t{0};
  for (std::size_t top = digits, repeated = 0; top-- > 0;) {
    repeated = 2 * repeated + rows[top];
    if (const std::size_t words = layout.first_word[top] + words_for(repeated); words <= fewest) {
      fewest = words;
      layout.top_digit = top;
    }
  }
  layout.first_word[layout.top_digit + 1] = fewest;
  return layout;
}

void Repacker::write_columns(const Layout& layout, Node& node) {
  const std::size_t top = layout.top_digit;
  const std::size_t words = kernels::round_up_to_line(layout.first_word[top + 1]);
  const std::size_t groups = groups_;
  Word* const selected = work_.arena.take<Word>(2 * words);
  Word* const shifts = selected + words;
  auto* const labels = work_.arena.take<Label>(node.total);
  Word* const matrix = work_.arena.take<Word>(groups * kWordBits * words);

  // Rows go where the transposition of each tile wants them. Unused places are never selected.
  std::array<std::size_t, kDigits> next_row;
  for (std::size_t digit = 0; digit <= top; ++digit) {
    next_row[digit] = layout.first_word[digit] * kWordBits;
  }
  const auto place = [&](std::size_t row, std::size_t digit) {
    const std::size_t at = next_row[digit]++;
    for (std::size_t g = 0; g < groups; ++g) {
      matrix[(g * kWordBits + at % kWordBits) * words + at / kWordBits] = rows_[row * groups + g];
    }
  };
  work_.in_slices(weights_.size(), 8 * groups, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      for (std::uint32_t low = weights_[row] & ((1U << top) - 1); low != 0; low &= low - 1) {
        place(row, std::countr_zero(low));
      }
      for (std::uint32_t copies = weights_[row] >> top; copies != 0; --copies) place(row, top);
    }
  });
  work_.in_slices(words / kLineWords, groups * kTileWords, [&](std::size_t begin, std::size_t end) {
    for (std::size_t g = 0; g < groups; ++g) {
      for (std::size_t line = begin; line < end; ++line) {
        work_.wide.transpose(matrix + g * kWordBits * words + line * kLineWords, words);
      }
    }
  });

  std::fill_n(selected, 2 * words, 0);
  for (std::size_t digit = 0; digit <= top; ++digit) {
    for (std::size_t i = layout.first_word[digit]; i < layout.first_word[digit + 1]; ++i) {
      const std::size_t rows = std::min(next_row[digit] - i * kWordBits, kWordBits);
      selected[i] = ~Word{0} >> (kWordBits - rows);
      shifts[i] = digit;
    }
  }
  for (std::uint32_t i = 0; i < node.total; ++i) {
    labels[i] = node.label(i);
    node.columns[i] = i;
  }
  node.labels = labels;
  node.wide = {matrix, words, top == 0 ? nullptr : shifts, selected};
}

}  // namespace miner::itemsets
