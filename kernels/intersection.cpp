#include "kernels/intersection.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/intersection.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/popcount-inl.h"

HWY_BEFORE_NAMESPACE();
namespace miner::kernels::HWY_NAMESPACE {
namespace {

std::uint64_t count_intersection(std::span<const Word* const> columns, std::size_t words) {
  const WordTag tag;
  const Word* const first = columns[0];
  const Word* const second = columns[1];
  Words total = hn::Zero(tag);
  for (std::size_t i = 0; i < words; i += kLanes) {
    Words common = hn::And(hn::Load(tag, first + i), hn::Load(tag, second + i));
    for (const Word* column : columns.subspan(2)) {
      common = hn::And(common, hn::Load(tag, column + i));
    }
    total = hn::Add(total, lane_popcount(common));
  }
  return sum_lanes(total);
}

}  // namespace

CountIntersection intersection_counter() { return count_intersection; }

}  // namespace miner::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace miner::kernels {

CountIntersection count_intersection_for(Target target) {
  return MINER_DISPATCH(intersection_counter, target);
}

}  // namespace miner::kernels
#endif
