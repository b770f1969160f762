// Reading an Arrow array in place, through the Arrow C data interface.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

namespace miner::python {

namespace nb = nanobind;

/// String i is the UTF-8 from bytes[bounds[i]] up to bytes[bounds[i + 1]].
template <class Offset>
struct Strings {
  const char* bytes;
  std::span<const Offset> bounds;

  [[nodiscard]] std::size_t size() const { return bounds.size() - 1; }
  [[nodiscard]] Strings subspan(std::size_t first, std::size_t count) const {
    return {bytes, bounds.subspan(first, count + 1)};
  }
};

/// Integers or strings with no null, alone or in lists.
struct ArrowColumn {
  /// Nothing for an array that is empty or of any other type.
  static std::optional<ArrowColumn> of(nb::handle array);

  nb::object owner;
  std::variant<std::span<const std::int32_t>, std::span<const std::uint32_t>,
               std::span<const std::int64_t>, Strings<std::int32_t>, Strings<std::int64_t>>
      values;

  /// Of the lists; empty without them.
  std::variant<std::span<const std::int32_t>, std::span<const std::int64_t>> offsets;
};

}  // namespace miner::python
