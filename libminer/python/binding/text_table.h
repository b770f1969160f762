// Strings to items, without a call into Python (the lists and extend tables of the python suite).
//
// The slots are sparse, so a look-up seldom probes twice, and small, so they stay in cache. They
// point to entries in order of arrival, where the common strings lie together.
#pragma once

#include <miner/types.h>
#include <nanobind/nanobind.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace miner::python {

/// The bytes of a string. The kLead bytes before them may be read too.
struct Text {
  static constexpr std::size_t kLead = 8;
  static constexpr std::size_t kMaxLength = 1 << 20;
  static constexpr unsigned kUtf8 = 0;

  const char* bytes;
  std::size_t size;
  unsigned form;  ///< kUtf8, or the bytes in each character of a Python string that is not ASCII.

  static bool fits(PyObject* label) {
    return PyUnicode_CheckExact(label) && PyUnicode_IS_COMPACT(label) &&
           static_cast<std::size_t>(PyUnicode_GET_LENGTH(label)) <= kMaxLength;
  }

  /// Of a string that fits. Its header leads it.
  static Text of(PyObject* label) {
    const auto length = static_cast<std::size_t>(PyUnicode_GET_LENGTH(label));
    if (PyUnicode_IS_ASCII(label)) [[likely]] {
      return {reinterpret_cast<const char*>(reinterpret_cast<PyASCIIObject*>(label) + 1), length,
              kUtf8};
    }
    const unsigned width = PyUnicode_KIND(label);
    return {static_cast<const char*>(PyUnicode_DATA(label)), length * width, width};
  }
};

class TextTable {
 public:
  static constexpr Item kAbsent = ~Item{0};

  TextTable() { entries_.reserve(kFirstSlots / kSlotsPerEntry); }

  [[gnu::always_inline]] Item find(Text text) const {
    const Entry wanted = describe(text);
    for (std::size_t at = home(wanted); slots_[at] != 0; at = (at + 1) & mask_) {
      const Entry& entry = entries_[slots_[at] - 1];
      if (entry.head == wanted.head && entry.shape == wanted.shape &&
          (text.size <= kInlineBytes
               ? entry.tail == wanted.tail
               : std::memcmp(&long_texts_[entry.tail], text.bytes, text.size) == 0)) [[likely]] {
        return entry.item;
      }
    }
    return kAbsent;
  }

  /// Does nothing if `text` is there.
  void add(Text text, Item item) {
    if (find(text) != kAbsent) return;
    if (entries_.size() == slots_.size() / kSlotsPerEntry) grow();
    Entry entry = describe(text);
    entry.item = item;
    if (text.size > kInlineBytes) {
      entry.tail = long_texts_.size();
      long_texts_.append(text.bytes, text.size);
    }
    entries_.push_back(entry);
    place(entries_.size() - 1);
  }

 private:
  static constexpr std::size_t kInlineBytes = 16;
  static constexpr std::size_t kSlotsPerEntry = 8;
  static constexpr std::size_t kFirstSlots = 128;
  static constexpr std::size_t kManySlots = 1 << 18;  // Up to so many they grow fourfold.

  // A short text is its first and last eight bytes. A long one is its hash and its place in
  // `long_texts_`.
  struct Entry {
    std::uint64_t head;
    std::uint64_t tail;
    std::uint32_t shape;  // The size and the form.
    Item item;
  };

  static std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
    const __uint128_t product = static_cast<__uint128_t>(a) * b;
    return static_cast<std::uint64_t>(product ^ product >> 64);
  }

  [[gnu::always_inline]] Entry describe(Text text) const {
    static_assert(std::endian::native == std::endian::little);
    const auto word_before = [&](std::size_t end) {
      std::uint64_t word = 0;
      std::memcpy(&word, text.bytes + end - 8, 8);
      return word;
    };
    const auto shape = static_cast<std::uint32_t>(text.size << 3 | text.form);
    if (text.size <= kInlineBytes) {
      // Under eight bytes, the lead is shifted out: in two steps, since it may be all 64 bits.
      const std::size_t first = std::min<std::size_t>(text.size, 8);
      const std::size_t half = 32 - 4 * first;
      return {word_before(first) >> half >> half, word_before(text.size) >> half >> half, shape, 0};
    }
    std::uint64_t hash = seed_;
    for (std::size_t end = 16; end < text.size; end += 16) {
      hash = mix(word_before(end - 8) ^ hash, word_before(end) ^ seed_);
    }
    return {mix(word_before(text.size - 8) ^ hash, word_before(text.size) ^ seed_), 0, shape, 0};
  }

  [[nodiscard]] std::size_t home(const Entry& entry) const {
    constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
    const std::uint64_t tail = entry.shape >> 3 <= kInlineBytes ? entry.tail : 0;
    const std::uint64_t head = (entry.head ^ seed_) * kOdd;
    return (std::rotr(head, 32) ^ tail) * kOdd >> shift_;
  }

  void place(std::size_t index) {
    std::size_t at = home(entries_[index]);
    while (slots_[at] != 0) at = (at + 1) & mask_;
    slots_[at] = index + 1;
  }

  void grow() {
    slots_ = std::vector<std::uint32_t>(slots_.size() * (slots_.size() < kManySlots / 2 ? 4 : 2));
    mask_ = slots_.size() - 1;
    shift_ = std::countl_zero(mask_);
    for (std::size_t index = 0; index < entries_.size(); ++index) place(index);
  }

  // From Python's own secret, so that no input can be made to collide in every process.
  static std::uint64_t seed() {
    static const auto kSeed = static_cast<std::uint64_t>(nanobind::hash(nanobind::str("libminer")));
    return kSeed;
  }

  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(kFirstSlots);  // An index + 1.
  std::size_t mask_ = kFirstSlots - 1;
  int shift_ = std::countl_zero(mask_);
  std::uint64_t seed_ = seed();
  std::vector<Entry> entries_;
  std::string long_texts_;
};

}  // namespace miner::python
