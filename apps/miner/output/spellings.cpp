#include "output/spellings.h"

#include "labels/labels.h"

namespace miner::app {

Spellings::Spellings(const Labels& labels, Spell spell, std::string_view separator)
    : labels_(labels), spell_(spell), separator_(separator) {}

void Spellings::refresh() {
  if (generation_ != labels_.generation()) {
    generation_ = labels_.generation();
    slots_.clear();
    long_.clear();
  }
  if (slots_.size() < labels_.item_limit()) slots_.resize(labels_.item_limit());
}

std::string_view Spellings::spelled(Item item) {
  Slot& slot = slots_[item];
  if (std::atomic_ref(slot.length).load(std::memory_order_acquire) == 0) fill(item);
  if (slot.length != kLong) return {slot.text, slot.length};
  const void* address = nullptr;
  std::memcpy(&address, slot.text, sizeof address);
  return *static_cast<const std::string*>(address);
}

void Spellings::fill(Item item) {
  std::string text = spell_(labels_.text(item)).append(separator_);
  const std::lock_guard lock(filling_);
  Slot& slot = slots_[item];
  if (slot.length != 0) return;
  std::uint8_t length = kLong;
  if (text.size() <= sizeof slot.text) {
    length = static_cast<std::uint8_t>(text.copy(slot.text, sizeof slot.text));
  } else {
    const void* const address = &long_.emplace_back(std::move(text));
    std::memcpy(slot.text, &address, sizeof address);
  }
  std::atomic_ref(slot.length).store(length, std::memory_order_release);
}

void Spellings::write(std::span<const Item> items, std::string& text) {
  StringBuffer buffer(text);
  write(items, buffer);
}

}  // namespace miner::app
