// The fields of a state file: little-endian integers, and lists that start with their length.
#pragma once

#include <miner/types.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/options.h"
#include "labels/labels.h"

namespace miner::app {

class Encoder {
 public:
  void number(std::uint64_t value) { append(&value, sizeof value); }
  void time(Time value) { append(&value, sizeof value); }
  void flag(bool value) { bytes_ += static_cast<char>(value); }
  void item(Item value) { append(&value, sizeof value); }
  void text(std::string_view value) { list(std::span(value)); }

  template <class Element>
  void list(std::span<const Element> elements) {
    number(elements.size());
    append(elements.data(), elements.size_bytes());
  }

  [[nodiscard]] std::string& bytes() { return bytes_; }

 private:
  void append(const void* data, std::size_t size) {
    if (size != 0) bytes_.append(static_cast<const char*>(data), size);
  }

  std::string bytes_;
};

/// The fields of a state file make no sense together.
class Malformed : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "its content is malformed"; }
};

/// Throws Malformed for a field that is cut short or out of range.
class Decoder {
 public:
  /// Items must stand for labels in `labels` by the time that they are read.
  Decoder(std::string_view bytes, const Labels& labels) : rest_(bytes), labels_(labels) {}

  static void require(bool holds) {
    if (!holds) throw Malformed();
  }

  std::uint64_t number(std::uint64_t most = std::uint64_t{1} << 62) {
    const auto value = read<std::uint64_t>();
    require(value <= most);
    return value;
  }

  /// The length of a list, each of whose elements takes a byte or more.
  std::size_t length() { return number(rest_.size()); }

  Time time() {
    const auto value = read<Time>();
    require(value >= -kMaxTime && value <= kMaxTime);
    return value;
  }

  bool flag() { return read<std::uint8_t>() != 0; }
  Item item() { return known(read<Item>()); }
  std::string_view text() { return take(length()); }

  std::vector<Item> items() {
    std::vector<Item> items(length());
    for (Item& each : items) each = item();
    return items;
  }

  Item known(Item item) const {
    require(labels_.holds(item));
    return item;
  }

  [[nodiscard]] bool done() const { return rest_.empty(); }

 private:
  std::string_view take(std::size_t size) {
    require(size <= rest_.size());
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <class Value>
  Value read() {
    Value value{};
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  std::string_view rest_;
  const Labels& labels_;
};

}  // namespace miner::app
