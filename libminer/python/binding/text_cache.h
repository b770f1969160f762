#pragma once

#include <miner/types.h>
#include <nanobind/nanobind.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

namespace miner::python {

/// The items of strings that were seen lately. A short string is held in its entry, so a hit reads
/// no other object, as a dict must (the lists table of the python suite).
class TextCache {
 public:
  struct Entry {
    std::uint64_t head = 0;  // The first and last eight bytes.
    std::uint64_t tail = 0;
    std::uint32_t shape = 0;  // The length and the width of a character. 0 in an empty entry.
    Item item = 0;
    PyObject* text = nullptr;
  };

  static bool takes(PyObject* label) {
    return PyUnicode_CheckExact(label) && PyUnicode_IS_COMPACT(label) &&
           static_cast<std::size_t>(PyUnicode_GET_LENGTH(label)) - 1 < kMaxLength;
  }

  /// The string's entry, or null.
  const Entry* find(PyObject* text) {
    const Entry& entry = locate(describe(text));
    return entry.shape != 0 ? &entry : nullptr;
  }

  /// `text` is not there yet, and lives until clear().
  void add(PyObject* text, Item item) {
    if (++used_ > entries_.size() / 4) {
      std::vector<Entry> old(2 * entries_.size());
      entries_.swap(old);
      for (const Entry& entry : old) {
        if (entry.shape != 0) locate(entry) = entry;
      }
    }
    Entry entry = describe(text);
    entry.item = item;
    locate(entry) = entry;
  }

  void clear() { *this = TextCache(); }

 private:
  static constexpr std::size_t kMaxLength = 1 << 20;
  static constexpr std::size_t kInlineBytes = 16;

  static std::size_t bytes_in(const Entry& entry) { return entry.shape >> 3; }

  // A string of under eight bytes is read with the end of its own header, which is shifted out.
  static Entry describe(PyObject* text) {
    static_assert(std::endian::native == std::endian::little);
    const std::size_t size = PyUnicode_GET_LENGTH(text) * PyUnicode_KIND(text);
    const std::size_t first = std::min<std::size_t>(size, 8);
    const auto word_before = [&](std::size_t end) {
      std::uint64_t word = 0;
      std::memcpy(&word, static_cast<const char*>(PyUnicode_DATA(text)) + end - 8, 8);
      return word >> (64 - 8 * first);
    };
    const auto shape = static_cast<std::uint32_t>(size << 3 | PyUnicode_KIND(text));
    return {word_before(first), word_before(size), shape, 0, text};
  }

  Entry& locate(const Entry& wanted) {
    constexpr std::uint64_t kMixer = 0x9E3779B97F4A7C15;
    const bool is_long = bytes_in(wanted) > kInlineBytes;
    std::uint64_t hash = is_long ? PyObject_Hash(wanted.text) : wanted.head * kMixer + wanted.tail;
    hash = (hash ^ hash >> 32) * kMixer >> 32;
    for (;; ++hash) {
      Entry& entry = entries_[hash & (entries_.size() - 1)];
      if (entry.shape == 0 ||
          (entry.shape == wanted.shape && entry.head == wanted.head && entry.tail == wanted.tail &&
           (!is_long || std::memcmp(PyUnicode_DATA(entry.text), PyUnicode_DATA(wanted.text),
                                    bytes_in(wanted)) == 0))) {
        return entry;
      }
    }
  }

  std::vector<Entry> entries_ = std::vector<Entry>(32);
  std::size_t used_ = 0;
};

}  // namespace miner::python
