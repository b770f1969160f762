#include "trackers/itemsets/set_table.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace miner {
namespace {

constexpr std::size_t kMaxSets = std::size_t{1} << 30;

// A sum, so that order does not matter.
std::uint32_t hash_of(std::span<const Slot> slots) {
  std::uint64_t sum = 0;
  for (const Slot slot : slots) {
    const std::uint64_t spread = (slot + std::uint64_t{1}) * 0x9E3779B97F4A7C15;
    sum += (spread ^ spread >> 29) * 0xBF58476D1CE4E5B9;
  }
  return static_cast<std::uint32_t>(sum >> 32);
}

}  // namespace

SetTable::Id SetTable::find(std::span<const Slot> slots) {
  meter_.spend(8 + slots.size());
  const std::uint32_t hash = hash_of(slots);
  const std::size_t mask = buckets_.size() - 1;
  for (std::size_t at = hash & mask; buckets_[at].id != kNone; at = (at + 1) & mask) {
    const Id id = buckets_[at].id;
    if (buckets_[at].hash != hash || sets_[id].length != slots.size()) continue;
    for (const Slot slot : slots) marks_[slot] = 1;
    std::size_t common = 0;
    for (const Slot slot : this->slots(id)) common += marks_[slot];
    for (const Slot slot : slots) marks_[slot] = 0;
    if (common == slots.size()) return id;
  }
  return kNone;
}

SetTable::Id SetTable::add(std::span<const Slot> slots) {
  meter_.spend(8 + slots.size());
  const std::size_t in_use = sets_.size() - free_.size();
  if (2 * in_use > buckets_.size()) rehash(in_use);
  if (free_.empty()) {
    if (sets_.size() == kMaxSets) throw Overrun();
    free_.push_back(sets_.size());
    grow_metered(sets_, sets_.size() + 1, meter_);
  }
  const Id id = free_.back();
  free_.pop_back();
  sets_[id] = {slots_.size(), static_cast<std::uint32_t>(slots.size()), hash_of(slots)};
  grow_metered(slots_, slots_.size() + slots.size(), meter_);
  std::ranges::copy(slots, slots_.data() + sets_[id].begin);
  insert(id);
  return id;
}

void SetTable::insert(Id id) {
  const std::size_t mask = buckets_.size() - 1;
  std::size_t at = sets_[id].hash & mask;
  while (buckets_[at].id != kNone) at = (at + 1) & mask;
  buckets_[at] = {sets_[id].hash, id};
}

// Makes room for more than `sets`.
void SetTable::rehash(std::size_t sets) {
  buckets_ = Buffer<Bucket>(budget_);
  grow_metered(buckets_, std::bit_ceil(3 * (sets + 2)), meter_);
  for (Id id = 1; id < sets_.size(); ++id) {
    meter_.spend(2);
    if (sets_[id].length != 0) insert(id);
  }
}

void SetTable::sweep() {
  const Buffer<Slot> old = std::exchange(slots_, Buffer<Slot>(budget_));
  slots_.reserve(old.size());
  for (Id id = 1; id < sets_.size(); ++id) {
    Set& set = sets_[id];
    meter_.spend(1 + set.length / 4);
    if (set.length != 0 && set.count == 0) {
      set = {};
      free_.push_back(id);
    }
    const Slot* const slots = old.data() + std::exchange(set.begin, slots_.size());
    slots_.insert(slots_.end(), slots, slots + set.length);
  }
  sweep_at_ = 2 * slots_.size() + sets_.size() + kMinSlotsBeforeSweep;
  rehash(sets_.size() - free_.size());
}

}  // namespace miner
