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
  if (slot.length != 0) return {slot.text, slot.length};
  if (item < long_.size() && !long_[item].empty()) return long_[item];

  std::string text = spell_(labels_.text(item)).append(separator_);
  if (text.size() > sizeof slot.text) {
    if (item >= long_.size()) long_.resize(slots_.size());
    return long_[item] = std::move(text);
  }
  slot.length = static_cast<std::uint8_t>(text.copy(slot.text, sizeof slot.text));
  return {slot.text, slot.length};
}

void Spellings::write(std::span<const Item> items, std::string& text) {
  for (const Item item : items) text += spelled(item);
  text.resize(text.size() - separator_.size());
}

}  // namespace miner::app
