#include "kernels/repeats.h"

#include <algorithm>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/repeats.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/popcount-inl.h"

HWY_BEFORE_NAMESPACE();
namespace miner::kernels::HWY_NAMESPACE {
namespace {

HWY_INLINE void shift_and(const Word* follow, const Word* appear, const Word* joined,
                          std::size_t words, Word* out) {
  const WordTag d;
  out[-1] = ((follow[-1] & appear[-1]) << 1) & joined[-1];
  for (std::size_t i = 0; i < words; i += kLanes) {
    const Words ends = hn::And(hn::Load(d, follow + i), hn::Load(d, appear + i));
    const Words earlier = hn::And(hn::LoadU(d, follow + i - 1), hn::LoadU(d, appear + i - 1));
    const Words shifted = hn::Or(hn::ShiftLeft<1>(ends), hn::ShiftRight<63>(earlier));
    hn::Store(hn::And(shifted, hn::Load(d, joined + i)), d, out + i);
  }
}

HWY_INLINE std::uint32_t count_both(const Word* a, const Word* b, std::size_t words) {
  const WordTag d;
  Words sum = hn::Zero(d);
  for (std::size_t i = 0; i < words; i += kLanes) {
    sum = hn::Add(sum, lane_popcount(hn::And(hn::Load(d, a + i), hn::Load(d, b + i))));
  }
  return static_cast<std::uint32_t>(sum_lanes(sum));
}

void count_candidates(std::span<const TrieStep> steps, const std::uint32_t* candidates,
                      const Tile& tile, Word* rows, std::uint32_t* counts) {
  const std::size_t words = tile.words;
  const std::size_t row_words = kLineWords + words;
  std::fill_n(rows, row_words, ~Word{0});
  for (const TrieStep& step : steps) {
    Word* const follow = rows + step.length * row_words + kLineWords;
    shift_and(follow - row_words, tile.appear + step.symbol * tile.stride, tile.joined, words,
              follow);
    for (std::uint32_t i = 0; i < step.candidates; ++i) {
      *counts++ += count_both(follow, tile.appear + *candidates++ * tile.stride, words);
    }
  }
}

// A key's place is the number of smaller keys, which takes no branch that depends on them.
void sort_few(const Word* keys, std::size_t size, Word* out) {
  const WordTag d;
  const Words one = hn::Set(d, 1);
  HWY_ALIGN Word places[RepeatKernels::kFewKeys];
  for (std::size_t i = 0; i < size; i += kLanes) {
    const Words some = hn::LoadU(d, keys + i);
    Words smaller = hn::Zero(d);
    for (std::size_t j = 0; j < size; ++j) {
      smaller = hn::Add(smaller, hn::IfThenElseZero(hn::Lt(hn::Set(d, keys[j]), some), one));
    }
    hn::Store(smaller, d, places + i);
  }
  for (std::size_t i = 0; i < size; ++i) out[places[i]] = keys[i];
}

const RepeatKernels& repeat_table() {
  static constexpr RepeatKernels kTable{shift_and, count_candidates, sort_few};
  return kTable;
}

}  // namespace
}  // namespace miner::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace miner::kernels {

const RepeatKernels& repeat_kernels(Target target) { return MINER_DISPATCH(repeat_table, target); }

}  // namespace miner::kernels
#endif
