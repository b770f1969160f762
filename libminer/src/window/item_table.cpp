#include "window/item_table.h"

#include <miner/error.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace miner {

constexpr std::size_t kMaxSlots = std::size_t{1} << 31;
constexpr std::size_t kStride = std::size_t{1} << 16;

void ItemTable::grow(std::size_t more, const std::function<void()>& poll) {
  const std::size_t slots = std::bit_ceil(std::max<std::size_t>(size() + more, 8));
  if (slots > kMaxSlots) {
    throw Error(ErrorCode::input_too_large,
                "a window holds at most 2^31 distinct items; give it a smaller `size` or `span`");
  }
  const auto in_strides = [&](std::size_t count, auto work) {
    for (std::size_t begin = 0; begin < count; begin += kStride) {
      if (poll) poll();
      work(begin, std::min(begin + kStride, count));
    }
  };
  ItemTable grown;
  grown.buckets_.reserve(2 * slots);
  in_strides(2 * slots, [&](std::size_t, std::size_t end) { grown.buckets_.resize(end); });
  grown.mask_ = 2 * slots - 1;
  grown.shift_ = 64 - std::countr_zero(2 * slots);
  in_strides(buckets_.size(), [&](std::size_t begin, std::size_t end) {
    for (const Bucket& bucket : std::span(buckets_).subspan(begin, end - begin)) {
      if (bucket.slot != kNone) grown.buckets_[grown.locate(bucket.item)] = bucket;
    }
  });
  grown.items_.reserve(slots);
  grown.free_.reserve(slots);
  in_strides(slots, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      grown.items_.push_back(i < items_.size() ? items_[i] : 0);
      if (i < slots - items_.size()) grown.free_.push_back(slots - 1 - i);
    }
  });
  grown.free_.insert(grown.free_.end(), free_.begin(), free_.end());
  *this = std::move(grown);
}

void ItemTable::release(Slot slot) noexcept {
  std::size_t hole = locate(items_[slot]);
  for (std::size_t at = (hole + 1) & mask_; buckets_[at].slot != kNone; at = (at + 1) & mask_) {
    const std::size_t displacement = (at - home(buckets_[at].item)) & mask_;
    if (displacement >= ((at - hole) & mask_)) {
      buckets_[hole] = buckets_[at];
      hole = at;
    }
  }
  buckets_[hole] = {};
  free_.push_back(slot);
}

}  // namespace miner
