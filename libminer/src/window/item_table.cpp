#include "window/item_table.h"

#include <miner/error.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace miner {

constexpr std::size_t kMaxSlots = std::size_t{1} << 31;

void ItemTable::grow(std::size_t more) {
  const std::size_t slots = std::bit_ceil(std::max<std::size_t>(size() + more, 8));
  if (slots > kMaxSlots) {
    throw Error(ErrorCode::input_too_large,
                "a window holds at most 2^31 distinct items; give it a smaller `size` or `span`");
  }
  ItemTable grown;
  grown.buckets_.resize(2 * slots);
  grown.mask_ = 2 * slots - 1;
  grown.shift_ = 64 - std::countr_zero(2 * slots);
  for (const Bucket& bucket : buckets_) {
    if (bucket.slot != kNone) grown.buckets_[grown.locate(bucket.item)] = bucket;
  }
  grown.items_.resize(slots);
  std::copy(items_.begin(), items_.end(), grown.items_.begin());
  grown.free_.reserve(slots);
  for (std::size_t slot = slots; slot-- > items_.size();) grown.free_.push_back(slot);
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
