// A running popcount of vectors, by the best means of each target. Included once for each target.
#if defined(MINER_KERNELS_POPCOUNT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef MINER_KERNELS_POPCOUNT_INL_H
#undef MINER_KERNELS_POPCOUNT_INL_H
#else
#define MINER_KERNELS_POPCOUNT_INL_H
#endif

#include <hwy/highway.h>

#include "kernels/aligned.h"

HWY_BEFORE_NAMESPACE();
namespace miner::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::ScalableTag<Word>;
using Words = hn::Vec<WordTag>;
inline constexpr std::size_t kLanes = hn::MaxLanes(WordTag());

/// The number of set bits in each lane.
HWY_INLINE Words lane_popcount(Words words) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(WordTag(), hwy::PopCount(hn::GetLane(words)));
#elif HWY_TARGET == HWY_AVX3_DL || HWY_TARGET == HWY_EMU128
  return hn::PopulationCount(words);
#else
  // Highway widens byte counts step by step, which is slower than scalar popcnt.
  return hn::SumsOf8(hn::PopulationCount(hn::BitCast(hn::ScalableTag<std::uint8_t>(), words)));
#endif
}

HWY_INLINE std::uint64_t sum_lanes(Words words) {
  return hn::GetLane(hn::SumOfLanes(WordTag(), words));
}

}  // namespace miner::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
