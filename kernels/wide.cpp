#include "kernels/wide.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/wide.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/popcount-inl.h"

HWY_BEFORE_NAMESPACE();
namespace miner::kernels::HWY_NAMESPACE {
namespace {

constexpr WordTag d;

// Adds to the lanes of `sum` the weight of the rows that a column has, in the line at `line`.
template <bool kWeighted>
HWY_INLINE Words add_line(Words sum, const Word* rows, const Word* column, const Word* shifts,
                          std::size_t line) {
#if HWY_TARGET == HWY_SSE4
  // Its vectors count more slowly than scalar popcnt does.
  Word weight = 0;
  for (std::size_t at = line; at < line + kLineWords; ++at) {
    weight += hwy::PopCount(rows[at] & column[at]) << (kWeighted ? shifts[at] : 0);
  }
  return hn::Add(sum, hn::IfThenElseZero(hn::FirstN(d, 1), hn::Set(d, weight)));
#else
  for (std::size_t at = line; at < line + kLineWords; at += kLanes) {
    Words bits = lane_popcount(hn::And(hn::Load(d, rows + at), hn::Load(d, column + at)));
    if constexpr (kWeighted) bits = hn::Shl(bits, hn::Load(d, shifts + at));
    sum = hn::Add(sum, bits);
  }
  return sum;
#endif
}

template <bool kWeighted>
HWY_INLINE std::uint64_t count_one(const WideColumns& in, const Word* rows, const Word* column) {
  Words sum = hn::Zero(d);
  for (std::size_t line = 0; line < in.words; line += kLineWords) {
    sum = add_line<kWeighted>(sum, rows, column, in.shifts, line);
  }
  return sum_lanes(sum);
}

// Two counts in the halves of one number: they share the loads of `rows` and the sum over lanes.
template <bool kWeighted>
HWY_INLINE std::uint64_t count_two(const WideColumns& in, const Word* rows, const Word* low,
                                   const Word* high) {
  Words low_sum = hn::Zero(d);
  Words high_sum = hn::Zero(d);
  for (std::size_t line = 0; line < in.words; line += kLineWords) {
    low_sum = add_line<kWeighted>(low_sum, rows, low, in.shifts, line);
    high_sum = add_line<kWeighted>(high_sum, rows, high, in.shifts, line);
  }
  return sum_lanes(hn::Or(low_sum, hn::ShiftLeft<32>(high_sum)));
}

HWY_INLINE std::uint64_t count_any(const WideColumns& in, const Word* rows, const Word* column) {
  return in.shifts != nullptr ? count_one<true>(in, rows, column)
                              : count_one<false>(in, rows, column);
}

std::uint64_t and_popcount(const Word* a, const Word* b, std::size_t words) {
  // Two sums, so that one addition need not wait for the other.
  const std::size_t half = words / (2 * kLineWords) * kLineWords;
  Words first = hn::Zero(d);
  Words second = hn::Zero(d);
  for (std::size_t line = 0; line < half; line += kLineWords) {
    first = add_line<false>(first, a, b, nullptr, line);
    second = add_line<false>(second, a, b, nullptr, half + line);
  }
  if (2 * half < words) first = add_line<false>(first, a, b, nullptr, 2 * half);
  return sum_lanes(hn::Add(first, second));
}

void intersect(const Word* a, const Word* b, Word* out, std::size_t words) {
  for (std::size_t line = 0; line < words; line += kLineWords) {
    for (std::size_t at = line; at < line + kLineWords; at += kLanes) {
      hn::Store(hn::And(hn::Load(d, a + at), hn::Load(d, b + at)), d, out + at);
    }
  }
}

template <bool kWeighted>
HWY_INLINE void tally_as(const WideColumns in, const Word* rows, std::uint32_t position,
                         std::uint32_t end, Tally& result) {
  Tally tally = result;
  for (; position + 1 < end; position += 2) {
    const std::uint64_t both = count_two<kWeighted>(in, rows, in.at(position), in.at(position + 1));
    tally.add(position, static_cast<std::uint32_t>(both));
    tally.add(position + 1, both >> 32);
  }
  if (position < end) tally.add(position, count_one<kWeighted>(in, rows, in.at(position)));
  result.perfect_size = tally.perfect_size;
  result.frequent_size = tally.frequent_size;
}

void tally(const WideColumns& in, const Word* rows, std::uint32_t begin, std::uint32_t end,
           Tally& result) {
  if (in.shifts != nullptr) return tally_as<true>(in, rows, begin, end, result);
  tally_as<false>(in, rows, begin, end, result);
}

HWY_INLINE bool is_subset(const Word* rows, const Word* column, std::size_t words) {
  for (std::size_t line = 0; line < words; line += kLineWords) {
    Words missing = hn::Zero(d);
    for (std::size_t at = line; at < line + kLineWords; at += kLanes) {
      missing = hn::Or(missing, hn::AndNot(hn::Load(d, column + at), hn::Load(d, rows + at)));
    }
    if (!hn::AllTrue(d, hn::Eq(missing, hn::Zero(d)))) return false;
  }
  return true;
}

bool covered(const WideColumns& in, const Word* rows, std::uint32_t begin, std::uint32_t end,
             const std::uint32_t* bounds, std::uint32_t count) {
  for (std::uint32_t position = begin; position < end; ++position) {
    if (bounds[position] >= count && is_subset(rows, in.at(position), in.words)) return true;
  }
  return false;
}

bool any_frequent(const WideColumns& in, const Word* rows, std::uint32_t begin, std::uint32_t end,
                  std::uint32_t min_count) {
  for (std::uint32_t position = begin; position < end; ++position) {
    if (count_any(in, rows, in.at(position)) >= min_count) return true;
  }
  return false;
}

Grown grow(const WideColumns& columns, const Word* rows, std::uint32_t end,
           std::uint32_t first_count, std::uint32_t min_count, std::uint32_t* taken,
           Word* common_rows) {
  const WideColumns in = columns;
  intersect(rows, in.at(0), common_rows, in.words);
  taken[0] = 0;
  Grown grown{1, first_count};
  for (std::uint32_t position = 1; position < end; ++position) {
    const std::uint64_t count = count_any(in, common_rows, in.at(position));
    if (count < min_count) continue;
    intersect(common_rows, in.at(position), common_rows, in.words);
    taken[grown.size++] = position;
    grown.count = static_cast<std::uint32_t>(count);
  }
  return grown;
}

// Swaps the off-diagonal quarters of each square of side 2 * kSide.
template <int kSide>
HWY_INLINE void swap_quarters(Word* tile, std::size_t stride) {
  const Words low_halves = hn::Set(d, ~Word{0} / ((Word{1} << kSide) + 1));
  for (std::size_t square = 0; square < kWordBits; square += 2 * kSide) {
    for (std::size_t line = square; line < square + kSide; ++line) {
      for (std::size_t lane = 0; lane < kLineWords; lane += kLanes) {
        Word* const upper = tile + line * stride + lane;
        Word* const lower = upper + kSide * stride;
        const Words a = hn::Load(d, upper);
        const Words b = hn::Load(d, lower);
        const Words differ = hn::And(hn::Xor(hn::ShiftRight<kSide>(a), b), low_halves);
        hn::Store(hn::Xor(a, hn::ShiftLeft<kSide>(differ)), d, upper);
        hn::Store(hn::Xor(b, differ), d, lower);
      }
    }
  }
  if constexpr (kSide > 1) swap_quarters<kSide / 2>(tile, stride);
}

void transpose(Word* tile, std::size_t stride) { swap_quarters<32>(tile, stride); }

}  // namespace

const WideKernels& wide_table() {
  static constexpr WideKernels kTable{and_popcount, intersect, tally,    covered,
                                      any_frequent, grow,      transpose};
  return kTable;
}

}  // namespace miner::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace miner::kernels {

const WideKernels& wide_kernels(Target target) { return MINER_DISPATCH(wide_table, target); }

}  // namespace miner::kernels
#endif
