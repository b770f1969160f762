#include "labels/labels.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace miner::app {
namespace {

constexpr std::uint64_t kFirstTextRank = std::uint64_t{1} << 63;

template <class Word>
std::uint64_t bytes_at(std::string_view label, std::size_t index) {
  Word word = 0;
  std::memcpy(&word, &label[index], sizeof word);
  return std::uint64_t{word} << (8 * index);
}

// A hashed key has a zero low byte, which no packed label has.
std::uint64_t key_of(std::string_view label) {
  const std::size_t size = label.size();
  if (size != 0 && size <= Labels::kPackedBytes) {
    // Loads that overlap, in place of a loop.
    const std::uint64_t packed =
        size >= 4 ? bytes_at<std::uint32_t>(label, 0) | bytes_at<std::uint32_t>(label, size - 4)
                  : bytes_at<std::uint8_t>(label, 0) | bytes_at<std::uint8_t>(label, size / 2) |
                        bytes_at<std::uint8_t>(label, size - 1);
    const std::uint64_t ones = std::uint64_t{0x0101010101010101} >> (64 - 8 * size);
    const bool has_zero = ((packed - ones) & ~packed & ones << 7) != 0;
    if (!has_zero) return packed;
  }
  return (XXH3_64bits(label.data(), size) | 1) << 8;
}

// A table that fits the cache even so is kept sparse, since each collision is a mispredicted branch
// (the readers suite).
std::size_t slots_for(std::size_t labels) {
  return std::max(std::clamp<std::size_t>(8 * labels, 1024, 32'768), 2 * labels);
}

// A numeral's value, which saturates, or else the label's first bytes above every numeral.
std::uint64_t rank_of(std::string_view label) {
  const auto is_digit = [](char byte) { return byte >= '0' && byte <= '9'; };
  std::uint64_t rank = 0;
  if (!label.empty() && std::all_of(label.begin(), label.end(), is_digit)) {
    for (const char digit : label) {
      if (rank >= kFirstTextRank / 10) return kFirstTextRank - 1;
      rank = rank * 10 + (digit - '0');
    }
    return rank;
  }
  for (std::size_t index = 0; index < 7; ++index) {
    rank = rank << 8 | (index < label.size() ? static_cast<unsigned char>(label[index]) : 0);
  }
  return kFirstTextRank | rank;
}

bool tie_before(std::uint64_t rank, std::string_view left, std::string_view right) {
  if (rank < kFirstTextRank && left.size() != right.size()) return left.size() < right.size();
  return left < right;
}

}  // namespace

bool label_before(std::string_view left, std::string_view right) {
  const std::uint64_t left_rank = rank_of(left);
  const std::uint64_t right_rank = rank_of(right);
  return left_rank != right_rank ? left_rank < right_rank : tie_before(left_rank, left, right);
}

Labels::Labels() { rehash(); }

Item Labels::intern(std::string_view label) {
  const std::uint64_t key = key_of(label);
  if ((key & 0xFF) != 0) return intern_packed(key);
  for (std::size_t slot = home(key); slots_[slot].key != 0; slot = (slot + 1) & mask_) {
    if (slots_[slot].key == key && texts_[slots_[slot].item] == label) return slots_[slot].item;
  }
  return add(label, key);
}

void Labels::prefetch(std::string_view label) const {
  __builtin_prefetch(&slots_[home(key_of(label))]);
}

ItemOrder Labels::order() const {
  return [this](Item left, Item right) {
    if (ranks_[left] != ranks_[right]) return ranks_[left] < ranks_[right];
    return tie_before(ranks_[left], texts_[left], texts_[right]);
  };
}

void Labels::sweep(const std::vector<bool>& marked, std::size_t effort) {
  free_.clear();
  for (auto item = static_cast<Item>(texts_.size()); item-- > 0;) {
    if (marked[item]) continue;
    std::string().swap(texts_[item]);
    keys_[item] = 0;
    free_.push_back(item);
  }
  sweep_at_ = size() + std::max({size(), effort / 16, kFirstSweep});
  ++generation_;
  rehash();
}

void Labels::restore(const std::vector<std::optional<std::string>>& texts) {
  texts_.clear();
  keys_.clear();
  ranks_.clear();
  std::vector<bool> marked;
  for (const auto& text : texts) {
    texts_.push_back(text.value_or(""));
    keys_.push_back(key_of(texts_.back()));
    ranks_.push_back(rank_of(texts_.back()));
    marked.push_back(text.has_value());
  }
  sweep(marked, 0);
}

Item Labels::add_packed(std::uint64_t packed) {
  std::string label;
  for (std::uint64_t rest = packed; rest != 0; rest >>= 8) label += static_cast<char>(rest & 0xFF);
  return add(label, packed);
}

Item Labels::add(std::string_view label, std::uint64_t key) {
  if (free_.empty()) {
    free_.push_back(static_cast<Item>(texts_.size()));
    texts_.emplace_back();
    keys_.emplace_back();
    ranks_.emplace_back();
  }
  const Item item = free_.back();
  free_.pop_back();
  texts_[item] = label;
  keys_[item] = key;
  ranks_[item] = rank_of(label);
  if (slots_for(size()) > slots_.size()) {
    rehash();
  } else {
    place(item);
  }
  return item;
}

void Labels::place(Item item) {
  std::size_t slot = home(keys_[item]);
  while (slots_[slot].key != 0) slot = (slot + 1) & mask_;
  slots_[slot] = {keys_[item], item};
}

void Labels::rehash() {
  slots_.assign(std::bit_ceil(slots_for(size())), Slot{});
  mask_ = slots_.size() - 1;
  shift_ = 64 - std::countr_zero(slots_.size());
  for (Item item = 0; item < keys_.size(); ++item) {
    if (keys_[item] != 0) place(item);
  }
}

}  // namespace miner::app
