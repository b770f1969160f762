#include "kernels/narrow.h"

#include <algorithm>
#include <bit>
#include <functional>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/narrow.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/popcount-inl.h"

HWY_BEFORE_NAMESPACE();
namespace miner::kernels::HWY_NAMESPACE {
namespace {

constexpr WordTag d;
constexpr hn::RebindToSigned<WordTag> di;

std::size_t select(const Band* bands, std::size_t size, std::uint32_t position, Band* out) {
  std::size_t selected = 0;
  for (const Band* band = bands; band != bands + size; ++band) {
    const Word rows = band->cells[position] & band->rows;
    out[selected] = {band->cells, rows, band->shift};
    selected += rows != 0 ? 1 : 0;
  }
  return selected;
}

HWY_INLINE Words weigh(const Band& band, std::size_t position) {
  const Words bits = hn::And(hn::Load(d, band.cells + position), hn::Set(d, band.rows));
  return hn::Shl(lane_popcount(bits), hn::Set(d, band.shift));
}

// Writes the counts of up to 64 columns, and returns a bit for each that is above `too_few`.
template <bool kOneBand>
HWY_INLINE Word count_stretch(const Band* bands, std::size_t size, std::size_t first,
                              std::size_t columns, std::int64_t too_few,
                              Word* HWY_RESTRICT counts) {
  Word frequent = 0;
  for (std::size_t line = 0; line < columns; line += kLineWords) {
    Words sums[kLineWords / kLanes];
    for (std::size_t i = 0; i < kLineWords / kLanes; ++i) {
      sums[i] = weigh(bands[0], first + line + i * kLanes);
    }
    for (std::size_t band = 1; !kOneBand && band < size; ++band) {
      for (std::size_t i = 0; i < kLineWords / kLanes; ++i) {
        sums[i] = hn::Add(sums[i], weigh(bands[band], first + line + i * kLanes));
      }
    }
    for (std::size_t i = 0; i < kLineWords / kLanes; ++i) {
      hn::Store(sums[i], d, counts + line + i * kLanes);
      std::uint8_t bits[8];
      hn::StoreMaskBits(di, hn::Gt(hn::BitCast(di, sums[i]), hn::Set(di, too_few)), bits);
      frequent |= Word{bits[0]} << (line + i * kLanes);
    }
  }
  return frequent & ~Word{0} >> (kWordBits - columns);
}

std::uint32_t tally(const Band* bands, std::size_t size, std::uint32_t end, std::uint32_t skip,
                    Tally& result) {
  Tally tally = result;
  std::uint32_t below_skip = 0;
  alignas(kLineBytes) Word counts[kWordBits];
  for (std::uint32_t first = 0; first < end; first += kWordBits) {
    const std::size_t columns = std::min<std::size_t>(end - first, kWordBits);
    const std::int64_t too_few = std::int64_t{tally.min_count} - 1;
    Word frequent = size == 1 ? count_stretch<true>(bands, size, first, columns, too_few, counts)
                              : count_stretch<false>(bands, size, first, columns, too_few, counts);
    frequent &= ~(Word{skip - first < kWordBits} << (skip % kWordBits));
    for (; frequent != 0; frequent &= frequent - 1) {
      const std::uint32_t at = hwy::Num0BitsBelowLS1Bit_Nonzero64(frequent);
      tally.add(first + at, counts[at]);
      below_skip = first + at < skip ? tally.frequent_size : below_skip;
    }
  }
  result.perfect_size = tally.perfect_size;
  result.frequent_size = tally.frequent_size;
  return below_skip;
}

bool covered(const Band* bands, std::size_t size, std::uint32_t begin, std::uint32_t end) {
  for (std::size_t line = begin / kLineWords * kLineWords; line < end; line += kLineWords) {
    Words lacking[kLineWords / kLanes];
    for (Words& rows : lacking) rows = hn::Zero(d);
    for (const Band* band = bands; band != bands + size; ++band) {
      for (std::size_t i = 0; i < kLineWords / kLanes; ++i) {
        const Words cells = hn::Load(d, band->cells + line + i * kLanes);
        lacking[i] = hn::Or(lacking[i], hn::AndNot(cells, hn::Set(d, band->rows)));
      }
    }
    Word whole = 0;
    for (std::size_t i = 0; i < kLineWords / kLanes; ++i) {
      std::uint8_t lanes[8];
      hn::StoreMaskBits(d, hn::Eq(lacking[i], hn::Zero(d)), lanes);
      whole |= Word{lanes[0]} << (i * kLanes);
    }
    for (; whole != 0; whole &= whole - 1) {
      const std::size_t position = line + hwy::Num0BitsBelowLS1Bit_Nonzero64(whole);
      if (begin <= position && position < end) return true;
    }
  }
  return false;
}

// Rows are summed four at a time.
constexpr std::size_t kRowsAtOnce = 4;

void list_rows(const Band* bands, std::size_t size, std::uint32_t position, std::size_t stride,
               std::uint32_t* starts) {
  for (std::size_t band = 0; band < size; ++band) {
    Word rows = bands[band].cells[position];
    std::uint32_t* const end = starts + hwy::PopCount(rows);
    // Writes past the end, so that the loop seldom turns twice.
    do {
      for (std::size_t i = 0; i < 2; ++i, rows &= rows - 1) {
        *starts++ = (band * kWordBits + 1 + std::countr_zero(rows)) * stride;
      }
    } while (rows != 0);
    starts = end;
  }
  std::fill_n(starts, kRowsAtOnce, 0);
}

// Adds `a` and `b` to `sum` in each bit, and returns the carries.
HWY_INLINE Words add_bits(Words& sum, Words a, Words b) {
  const Words one = hn::Xor(a, b);
  const Words carries = hn::Or(hn::And(a, b), hn::And(one, sum));
  sum = hn::Xor(sum, one);
  return carries;
}

// A bit for each column that at least `least` of the rows have. Each counter starts `least` short
// of overflowing.
HWY_INLINE Words columns_reaching(const Word* rows, const std::uint32_t* starts, std::size_t count,
                                  std::uint32_t least) {
  const int digits = std::max<int>(std::bit_width(least - 1), 2);
  const auto start = [&](int digit) { return hn::Set(d, Word{0} - ((0 - least) >> digit & 1)); };
  Words ones = start(0);
  Words twos = start(1);
  Words higher[32];
  for (int digit = 2; digit < digits; ++digit) higher[digit] = start(digit);
  Words reached = hn::Zero(d);
  for (const std::uint32_t* at = starts; at < starts + count; at += kRowsAtOnce) {
    const Words first = add_bits(ones, hn::LoadU(d, rows + at[0]), hn::LoadU(d, rows + at[1]));
    const Words second = add_bits(ones, hn::LoadU(d, rows + at[2]), hn::LoadU(d, rows + at[3]));
    Words carries = add_bits(twos, first, second);
    for (int digit = 2; digit < digits; ++digit) {
      const Words before = higher[digit];
      higher[digit] = hn::Xor(before, carries);
      carries = hn::And(before, carries);
    }
    reached = hn::Or(reached, carries);
  }
  return reached;
}

// Calls `visit(bit)` for each set bit of a line, given a bit for each of its words that has one.
template <class Visit>
HWY_INLINE void for_each_bit(const Word* line, Word occupied, Visit visit) {
  for (; occupied != 0; occupied &= occupied - 1) {
    const std::uint32_t word = hwy::Num0BitsBelowLS1Bit_Nonzero64(occupied);
    for (Word bits = line[word]; bits != 0; bits &= bits - 1) {
      visit(word * kWordBits + hwy::Num0BitsBelowLS1Bit_Nonzero64(bits));
    }
  }
}

HWY_INLINE Word occupied_lanes(Words words) {
  std::uint8_t lanes[8];
  hn::StoreMaskBits(d, hn::Ne(words, hn::Zero(d)), lanes);
  return lanes[0];
}

// The bits from `first` on, in the vector that starts at bit `start`.
HWY_INLINE Words bits_from(std::int64_t first, std::int64_t start) {
  const auto below = hn::Sub(hn::Set(di, first - start), hn::ShiftLeft<6>(hn::Iota(di, 0)));
  const Words shifts = hn::BitCast(d, hn::IfThenZeroElse(hn::Lt(below, hn::Zero(di)), below));
  const auto within = hn::RebindMask(d, hn::Lt(below, hn::Set(di, kWordBits)));
  const Words low_shifts = hn::And(shifts, hn::Set(d, kWordBits - 1));
  return hn::IfThenElseZero(within, hn::Shl(hn::Set(d, ~Word{0}), low_shifts));
}

bool covered_by_rows(const Word* rows, const std::uint32_t* starts, std::size_t count,
                     std::uint32_t begin, std::uint32_t end) {
  for (std::size_t word = begin / kWordBits; word * kWordBits < end; word += kLanes) {
    Words common = hn::AndNot(bits_from(end, word * kWordBits), bits_from(begin, word * kWordBits));
    for (std::size_t row = 0; row < count; row += 2 * kRowsAtOnce) {
      for (std::size_t i = row; i < row + 2 * kRowsAtOnce; ++i) {
        common = hn::And(common, hn::LoadU(d, rows + word + starts[std::min(i, count - 1)]));
      }
      if (occupied_lanes(common) == 0) break;
    }
    if (occupied_lanes(common) != 0) return true;
  }
  return false;
}

std::uint32_t tally_by_rows(const Word* rows, const std::uint32_t* starts, const Band* bands,
                            std::size_t size, std::uint32_t end, std::uint32_t skip,
                            Tally& result) {
  Tally tally = result;
  std::uint32_t below_skip = 0;
  for (std::uint32_t first = 0; first < end; first += kLineWords * kWordBits) {
    const std::size_t words = std::min(words_for(end - first), kLineWords);
    alignas(kLineBytes) Word frequent[kLineWords];
    Word occupied = 0;
    for (std::size_t at = 0; at < words; at += kLanes) {
      const Words reached = hn::AndNot(
          bits_from(end, first + at * kWordBits),
          columns_reaching(rows + first / kWordBits + at, starts, tally.whole, tally.min_count));
      hn::Store(reached, d, frequent + at);
      occupied |= occupied_lanes(reached) << at;
    }
    for_each_bit(frequent, occupied, [&](std::uint32_t bit) HWY_ATTR {
      const std::uint32_t position = first + bit;
      if (position >= skip) {
        tally.frequent[tally.frequent_size] = make_key(position, tally.whole);
        tally.frequent_size += position != skip ? 1 : 0;
        return;
      }
      std::uint64_t count = 0;
      for (const Band* band = bands; band != bands + size; ++band) {
        count += hwy::PopCount(band->cells[position] & band->rows);
      }
      tally.add(position, count);
      below_skip = tally.frequent_size;
    });
  }
  result.perfect_size = tally.perfect_size;
  result.frequent_size = tally.frequent_size;
  return below_skip;
}

Grown grow(const Band* bands, std::size_t size, std::uint32_t end, std::uint32_t first_count,
           std::uint32_t min_count, std::uint32_t* taken, Band* common) {
  taken[0] = 0;
  Grown grown{1, first_count};
  if (size == 1) {
    const Band band = *bands;
    Word rows = band.rows & band.cells[0];
    for (std::uint32_t position = 1; position < end; ++position) {
      const Word fewer = rows & band.cells[position];
      const bool takes = hwy::PopCount(fewer) << band.shift >= min_count;
      taken[grown.size] = position;
      grown.size += takes ? 1 : 0;
      rows = takes ? fewer : rows;
    }
    *common = {band.cells, rows, band.shift};
    return {grown.size, static_cast<std::uint32_t>(hwy::PopCount(rows) << band.shift)};
  }
  for (std::size_t i = 0; i < size; ++i) {
    common[i] = {bands[i].cells, bands[i].rows & bands[i].cells[0], bands[i].shift};
  }
  for (std::uint32_t position = 1; position < end; ++position) {
    std::uint64_t count = 0;
    for (const Band* band = common; band != common + size; ++band) {
      count += hwy::PopCount(band->rows & band->cells[position]) << band->shift;
    }
    if (count < min_count) continue;
    for (Band* band = common; band != common + size; ++band) band->rows &= band->cells[position];
    taken[grown.size++] = position;
    grown.count = static_cast<std::uint32_t>(count);
  }
  return grown;
}

std::size_t plan_folds(const Band* bands, std::size_t size, Fold* folds, Band* out) {
  std::uint32_t last = 0;
  out[0] = bands[0];
  folds[0] = {0, 0};
  for (std::size_t i = 1; i < size; ++i) {
    // Bit r is set if rotating by r would put a row on one that is taken.
    Word clashes = bands[i].shift == out[last].shift ? 0 : ~Word{0};
    for (Word rows = bands[i].rows; rows != 0 && clashes != ~Word{0}; rows &= rows - 1) {
      clashes |= std::rotr(out[last].rows, std::countr_zero(rows));
    }
    if (clashes == ~Word{0}) {
      out[++last] = bands[i];
      folds[i] = {last, 0};
    } else {
      const int rotation = std::countr_one(clashes);
      out[last].rows |= std::rotl(bands[i].rows, rotation);
      folds[i] = {last, static_cast<std::uint32_t>(rotation)};
    }
  }
  return last + 1;
}

void fold(const Band* bands, std::size_t size, const Fold* folds, const std::size_t* offsets,
          std::uint32_t columns, const Band* out) {
  for (std::size_t i = 0; i < size; ++i) {
    const Word* HWY_RESTRICT from = bands[i].cells;
    Word* HWY_RESTRICT to = out[folds[i].band].cells;
    const Word rows = bands[i].rows;
    if (i == 0 || folds[i].band != folds[i - 1].band) {
      for (std::uint32_t j = 0; j < columns; ++j) to[j] = from[offsets[j]] & rows;
    } else {
      const int rotation = static_cast<int>(folds[i].rotation);
      for (std::uint32_t j = 0; j < columns; ++j)
        to[j] |= std::rotl(from[offsets[j]] & rows, rotation);
    }
  }
}

// A few keys are placed by counting the greater ones, which has no branch to mispredict.
void sort_keys(Key* keys, std::size_t size) {
  constexpr std::size_t kMostToPlace = 32 * kLanes;
  if (size > kMostToPlace) return std::sort(keys, keys + size, std::greater<>());
  if (size == 2) {
    const Key low = std::min(keys[0], keys[1]);
    keys[0] = std::max(keys[0], keys[1]);
    keys[1] = low;
    return;
  }
  alignas(kLineBytes) Key given[kMostToPlace];
  alignas(kLineBytes) Key places[kMostToPlace];
  for (std::size_t at = 0; at < size; at += kLanes) {
    const auto these = hn::LoadU(di, keys + at);
    auto greater = hn::Zero(di);
    for (std::size_t other = 0; other < size; ++other) {
      greater = hn::Sub(greater, hn::VecFromMask(di, hn::Gt(hn::Set(di, keys[other]), these)));
    }
    hn::Store(these, di, given + at);
    hn::Store(greater, di, places + at);
  }
  for (std::size_t at = 0; at < size; ++at) keys[places[at]] = given[at];
}

}  // namespace

const NarrowKernels& narrow_table() {
  static constexpr NarrowKernels kTable{
      select,        tally, covered,    list_rows, covered_by_rows,
      tally_by_rows, grow,  plan_folds, fold,      sort_keys};
  return kTable;
}

}  // namespace miner::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace miner::kernels {

const NarrowKernels& narrow_kernels(Target target) { return MINER_DISPATCH(narrow_table, target); }

}  // namespace miner::kernels
#endif
