#include "input/order/seen_groups.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace miner::app {
namespace {

constexpr std::size_t kLeastSlots = 1024;
constexpr std::size_t kRecentGroups = std::size_t{1} << 19;

}  // namespace

bool SeenGroups::add(Item key, std::string_view group) {
  if (memory_ == Memory::last) {
    const bool ascends = group.size() != last_.size() ? group.size() > last_.size() : group > last_;
    last_ = group;
    return ascends;
  }
  const std::uint64_t hash = std::max<std::uint64_t>(XXH64(group.data(), group.size(), key), 1);
  if (2 * size_ >= newer_.size()) make_room();
  if (!older_.empty() && slot_for(older_, hash) == hash) return false;
  if (std::exchange(slot_for(newer_, hash), hash) == hash) return false;
  ++size_;
  return true;
}

void SeenGroups::save(Encoder& encoder) const {
  for (const Table* table : {&older_, &newer_}) {
    encoder.number(table->size() - std::count(table->begin(), table->end(), 0U));
    for (const std::uint64_t hash : *table) {
      if (hash != 0) encoder.number(hash);
    }
  }
}

void SeenGroups::load(Decoder& decoder) {
  for (Table* table : {&older_, &newer_}) {
    size_ = decoder.length();
    table->assign(size_ == 0 ? 0 : std::bit_ceil(2 * size_), 0);
    for (std::size_t left = size_; left > 0; --left) {
      const std::uint64_t hash = decoder.number(UINT64_MAX);
      slot_for(*table, hash) = hash;
    }
  }
}

std::uint64_t& SeenGroups::slot_for(Table& table, std::uint64_t hash) {
  const std::size_t mask = table.size() - 1;
  std::size_t slot = hash & mask;
  while (table[slot] != 0 && table[slot] != hash) slot = (slot + 1) & mask;
  return table[slot];
}

void SeenGroups::make_room() {
  if (memory_ == Memory::recent && size_ >= kRecentGroups) {
    older_.swap(newer_);
    newer_.assign(older_.size(), 0);
    size_ = 0;
    return;
  }
  Table larger(std::max(kLeastSlots, 2 * newer_.size()));
  for (const std::uint64_t hash : newer_) {
    if (hash != 0) slot_for(larger, hash) = hash;
  }
  newer_ = std::move(larger);
}

}  // namespace miner::app
