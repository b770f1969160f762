#include "window/ring.h"

#include <miner/error.h>

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

namespace miner {
namespace {

// A block is about a sixteenth of the window, so the two part-used ones waste little, and a
// snapshot has few to note. The least is one line of bits.
constexpr std::size_t kBlocksPerWindow = 16;
constexpr std::size_t kMinBlockRecords = 512;
constexpr std::size_t kMaxBlockRecords = 16'384;

// A block of very wide records closes early, which keeps its offsets within 32 bits.
constexpr std::size_t kEnoughBlockSlots = std::size_t{1} << 22;

}  // namespace

Ring::Ring(Content content, WindowOptions options, Count position)
    : content_(content), options_(options), position_(position) {
  if (options.size > kMaxWindowSize) {
    throw Error(ErrorCode::invalid_options,
                "`size` must be at most " + std::to_string(kMaxWindowSize));
  }
  if (options.span < 0) throw Error(ErrorCode::invalid_options, "`span` must not be negative");
}

void Ring::push_record(std::span<const Item> record, Time time) {
  prepare(record.size());
  if (options_.span != 0) {
    advance(time);
    newest_->times[newest_size_] = time;
  }
  check_size();

  const Word bit = Word{1} << (newest_size_ % kWordBits);
  const Count position = position_ + 1;
  std::uint32_t* const counts = counts_.data();
  Recent* const recent = recent_.data();
  Slot* const begin = newest_->slots.get() + newest_->offsets[newest_size_];
  Slot* out = begin;
  for (const Item item : record) {
    const Slot slot = table_.intern(item);
    if (recent[slot].position == position) [[unlikely]]
      continue;
    recent[slot] = {recent[slot].word | bit, position};
    ++counts[slot];
    *out++ = slot;
  }
  newest_->offsets[newest_size_ + 1] = out - newest_->slots.get();
  occurrences_ += out - begin;
  finish_records(1);
}

void Ring::push_symbol(Item symbol, Time time) {
  prepare(1);
  if (options_.span != 0) {
    advance(time);
    newest_->times[newest_size_] = time;
  }
  check_size();
  append_symbols({&symbol, 1});
}

void Ring::push_symbols(std::span<const Item> symbols, const Time* times) {
  if (size_ + symbols.size() > kMaxWindowSize) {
    for (std::size_t i = 0; i < symbols.size(); ++i) {
      push_symbol(symbols[i], times != nullptr ? times[i] : 0);
    }
    return;
  }
  while (!symbols.empty()) {
    const std::size_t count = std::min(symbols.size(), kWordBits - newest_size_ % kWordBits);
    prepare(count);
    if (times != nullptr) {
      advance(times[0]);
      std::copy_n(times, count, newest_->times.get() + newest_size_);
    }
    append_symbols(symbols.first(count));
    if (times != nullptr) {
      advance(times[count - 1]);
      times += count;
    }
    symbols = symbols.subspan(count);
  }
}

// They must fit in the current word.
inline void Ring::append_symbols(std::span<const Item> symbols) noexcept {
  Word bit = Word{1} << (newest_size_ % kWordBits);
  std::uint32_t* const counts = counts_.data();
  Recent* const recent = recent_.data();
  Slot* out = newest_->slots.get() + newest_size_;
  for (const Item symbol : symbols) {
    const Slot slot = table_.intern(symbol);
    recent[slot].word |= bit;
    bit <<= 1;
    ++counts[slot];
    *out++ = slot;
  }
  newest_->starts[newest_size_] = std::exchange(ends_with_boundary_, false) ? 1 : 0;
  occurrences_ += symbols.size();
  finish_records(symbols.size());
}

inline void Ring::finish_records(std::size_t count) noexcept {
  position_ += count;
  size_ += count;
  newest_size_ += count;
  if (newest_size_ % kWordBits == 0) {
    for (std::size_t i = 0; i < newest_->dense.size(); ++i) {
      newest_->bit_sequence(i)[newest_size_ / kWordBits - 1] =
          std::exchange(recent_[newest_->dense[i]].word, 0);
    }
  }
  if (options_.size != 0 && size_ > options_.size) evict(size_ - options_.size);
}

inline void Ring::evict(std::size_t count) noexcept {
  while (count != 0) {
    const Block& oldest = *blocks_.front();
    const std::size_t end = &oldest == newest_ ? newest_size_ : oldest.size;
    const std::size_t leaving = std::min(count, end - oldest_offset_);
    const std::span<const Slot> slots = oldest.records(oldest_offset_, oldest_offset_ + leaving);
    std::uint32_t* const counts = counts_.data();
    for (const Slot slot : slots) {
      if (--counts[slot] == 0) [[unlikely]]
        table_.release(slot);  // Item-Prune
    }
    occurrences_ -= slots.size();
    size_ -= leaving;
    count -= leaving;
    oldest_offset_ += leaving;
    if (oldest_offset_ == end && &oldest != newest_) {
      blocks_.pop_front();
      oldest_offset_ = 0;
    }
  }
}

void Ring::advance(Time now) {
  if (options_.span == 0) return;
  if (now_ && now < *now_) {
    throw Error(ErrorCode::invalid_input, "time went back from " + std::to_string(*now_) + " to " +
                                              std::to_string(now) +
                                              "; a window needs its input in order of time");
  }
  now_ = now;
  // Unsigned, because the distance between two times may not fit a Time.
  const auto age = [&](Time time) {
    return static_cast<std::uint64_t>(now) - static_cast<std::uint64_t>(time);
  };
  while (size_ != 0) {
    const Block& oldest = *blocks_.front();
    const std::size_t end = &oldest == newest_ ? newest_size_ : oldest.size;
    std::size_t at = oldest_offset_;
    while (at < end && age(oldest.times[at]) >= static_cast<std::uint64_t>(options_.span)) ++at;
    evict(at - oldest_offset_);
    if (at < end) return;
  }
}

inline void Ring::check_size() const {
  if (size_ == kMaxWindowSize && options_.size == 0) [[unlikely]] {
    throw Error(ErrorCode::input_too_large, "a window holds at most " +
                                                std::to_string(kMaxWindowSize) +
                                                " records or symbols; give it a `size`");
  }
}

// Does all that can fail, before the push changes anything.
inline void Ring::prepare(std::size_t slots) {
  if (newest_size_ % kWordBits == 0 || table_.size() + slots > recent_.size() ||
      newest_->offset(newest_size_) + slots > newest_->slot_capacity) [[unlikely]] {
    make_room(slots);
  }
}

void Ring::make_room(std::size_t slots) {
  table_.reserve(slots);
  counts_.resize(table_.items().size());
  recent_.resize(table_.items().size());
  if (newest_ == nullptr || newest_size_ == newest_->capacity ||
      (newest_size_ % kWordBits == 0 && newest_->offset(newest_size_) > kEnoughBlockSlots)) {
    open_block();
  }
  const std::size_t needed = newest_->offset(newest_size_) + slots;
  if (needed > newest_->slot_capacity) widen_newest(needed + needed / 2);
}

void Ring::open_block() {
  // The first block has no bit-sequences, and is all that most of many keyed windows ever need.
  const std::size_t capacity = newest_ == nullptr
                                   ? kWordBits
                                   : std::clamp(std::bit_floor(size_ / kBlocksPerWindow),
                                                kMinBlockRecords, kMaxBlockRecords);
  std::size_t slots = capacity;
  if (content_ == Content::records && size_ != 0) {
    slots = std::min(capacity * occurrences_ / size_, kEnoughBlockSlots);
    slots += slots / 8;
  }
  blocks_.push_back(make_block(capacity, slots, dense_slots()));
  if (newest_ != nullptr) newest_->size = newest_size_;
  if (size_ == 0) {
    blocks_.erase(blocks_.begin(), blocks_.end() - 1);
    oldest_offset_ = 0;
  }
  newest_ = blocks_.back().get();
  newest_->first = position_;
  newest_size_ = 0;
  for (const Slot slot : newest_->dense) recent_[slot].word = 0;
}

// Looks only at the last dense slots and the last word's records, not at every distinct item.
std::vector<Slot> Ring::dense_slots() const {
  std::vector<Slot> dense;
  if (newest_ == nullptr) return dense;
  const std::size_t least = std::max<std::size_t>(size_, kMinBlockRecords) / kDenseOneIn;
  std::vector<bool> taken(counts_.size());
  for (const std::span<const Slot> candidates :
       {std::span<const Slot>(newest_->dense),
        newest_->records(newest_size_ - kWordBits, newest_size_)}) {
    for (const Slot slot : candidates) {
      if (counts_[slot] >= least && !taken[slot]) {
        taken[slot] = true;
        dense.push_back(slot);
      }
    }
  }
  return dense;
}

std::shared_ptr<Block> Ring::make_block(std::size_t capacity, std::size_t slots,
                                        std::vector<Slot> dense) const {
  auto block = std::make_shared<Block>();
  block->capacity = capacity;
  block->slot_capacity = slots;
  block->slots = kernels::make_aligned<Slot>(slots);
  if (content_ == Content::records) {
    block->offsets = kernels::make_aligned<std::uint32_t>(capacity + 1);
    block->offsets[0] = 0;
  } else {
    block->starts = kernels::make_aligned<std::uint8_t>(capacity);
    std::fill_n(block->starts.get(), capacity, 0);
  }
  if (options_.span != 0) block->times = kernels::make_aligned<Time>(capacity);
  block->bits = kernels::make_aligned<Word>(dense.size() * capacity / kWordBits);
  block->dense = std::move(dense);
  return block;
}

// Replaces the block with a roomier copy, because snapshots may be reading the old one.
void Ring::widen_newest(std::size_t slots) {
  const Block& old = *newest_;
  std::shared_ptr<Block> block = make_block(old.capacity, slots, old.dense);
  block->first = old.first;
  std::copy_n(old.slots.get(), old.offsets[newest_size_], block->slots.get());
  std::copy_n(old.offsets.get(), newest_size_ + 1, block->offsets.get());
  if (old.times) std::copy_n(old.times.get(), newest_size_, block->times.get());
  for (std::size_t i = 0; i < old.dense.size(); ++i) {
    std::copy_n(old.bit_sequence(i), newest_size_ / kWordBits, block->bit_sequence(i));
  }
  newest_ = block.get();
  blocks_.back() = std::move(block);
}

Snapshot Ring::snapshot() const {
  Snapshot snapshot{.content = content_,
                    .options = options_,
                    .position = position_,
                    .size = size_,
                    .now = now_,
                    .ends_with_boundary = ends_with_boundary_,
                    .items = table_.items(),
                    .counts = counts_};
  snapshot.counts.resize(snapshot.items.size());
  snapshot.segments.reserve(blocks_.size());
  std::size_t index = 0;
  for (std::size_t i = 0; index < size_; ++i) {
    const std::size_t begin = i == 0 ? oldest_offset_ : 0;
    const std::size_t end =
        (i + 1 < blocks_.size() ? blocks_[i + 1]->first : position_) - blocks_[i]->first;
    snapshot.segments.push_back({blocks_[i], begin, end, index});
    index += end - begin;
  }
  if (newest_ != nullptr) {
    for (const Slot slot : newest_->dense) snapshot.last_words.push_back(recent_[slot].word);
  }
  return snapshot;
}

std::size_t Ring::bytes() const noexcept {
  std::size_t bytes =
      sizeof(Ring) + table_.bytes() + recent_.size() * (sizeof(Recent) + sizeof(std::uint32_t));
  const std::size_t record_bytes = (content_ == Content::records ? sizeof(std::uint32_t) : 1) +
                                   (options_.span != 0 ? sizeof(Time) : 0);
  for (const std::shared_ptr<Block>& block : blocks_) {
    bytes += sizeof(Block) + block->slot_capacity * sizeof(Slot) + block->capacity * record_bytes +
             block->dense.size() * (sizeof(Slot) + block->capacity / 8);
  }
  return bytes;
}

}  // namespace miner
