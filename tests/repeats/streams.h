// Symbol streams for the tests, and what a window of them holds.
#pragma once

#include <miner/miner.h>

#include <algorithm>
#include <array>
#include <random>
#include <span>
#include <string_view>

#include "tests/support/reference.h"

namespace miner::streams {

using reference::Items;

inline constexpr std::array kKinds{Kind::all, Kind::closed, Kind::maximal};

/// Stands for a boundary among a stream's symbols.
inline constexpr Item kBoundary = '|';

inline Items symbols(std::string_view text) { return {text.begin(), text.end()}; }

/// Noise, copies of earlier stretches, and boundaries. A copy from close behind is periodic.
struct Shape {
  std::size_t alphabet = 4;
  std::size_t copy_one_in = 0;
  std::size_t longest_copy = 20;
  std::size_t boundary_one_in = 0;
};

inline Items stream_of(const Shape& shape, std::size_t size, std::mt19937& random) {
  const auto one_in = [&](std::size_t odds) { return odds != 0 && random() % odds == 0; };
  Items stream;
  for (std::size_t count = 0; count < size;) {
    const std::size_t before = stream.size();
    if (before != 0 && one_in(shape.copy_one_in)) {
      const std::size_t back = 1 + random() % std::min<std::size_t>(before, one_in(3) ? 7 : before);
      for (std::size_t i = random() % shape.longest_copy; i != 0; --i) {
        stream.push_back(stream[stream.size() - back]);
      }
    }
    if (one_in(shape.boundary_one_in)) stream.push_back(kBoundary);
    stream.push_back(static_cast<Item>(random() % shape.alphabet) * 2'654'435'761U);
    count += stream.size() - before;
  }
  return stream;
}

/// A window, with a plain copy of what it holds.
class Shadowed : public RepeatWindow {
 public:
  explicit Shadowed(std::span<const Item> stream, Count size = 0) : RepeatWindow({.size = size}) {
    for (const Item symbol : stream) add(symbol);
  }

  void add(Item symbol) {
    symbol == kBoundary ? boundary() : push(symbol);
    stream_.push_back(symbol);
  }

  [[nodiscard]] reference::Sequences held() const {
    auto first = stream_.end();
    for (Count left = size(); left != 0;) left -= *--first != kBoundary ? 1 : 0;
    reference::Sequences sequences(1);
    for (const Item symbol : std::span(first, stream_.end())) {
      symbol == kBoundary ? sequences.push_back({}) : sequences.back().push_back(symbol);
    }
    return sequences;
  }

  using RepeatWindow::state;

 private:
  Items stream_;
};

/// Sets filters and `top` at random, with symbols of `stream`.
inline void add_filters(Query& query, const Items& stream, std::mt19937& random) {
  if (random() % 3 == 0) query.top = 1 + random() % (random() % 2 == 0 ? 10 : 400);
  if (query.top != 0 && query.kind != Kind::maximal && random() % 2 == 0) query.min_count = 0;
  if (random() % 3 == 0) query.min_length = random() % (random() % 4 == 0 ? 25 : 5);
  if (random() % 2 == 0) query.max_length = query.min_length + random() % (1 + random() % 30);
  while (random() % 3 == 0) query.with.push_back(stream[random() % stream.size()]);
  while (random() % 4 == 0) {
    const Item item = stream[random() % stream.size()];
    if (!reference::holds(query.with, item)) query.without.push_back(item);
  }
}

}  // namespace miner::streams
