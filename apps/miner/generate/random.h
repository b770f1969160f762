// Seeded draws in integer arithmetic. The standard library's distributions, and floating-point
// functions such as log, differ between platforms; these give the same values everywhere.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace miner::app {

/// A real number in units of 2^-24.
using Fixed = std::int64_t;
inline constexpr Fixed kFixedOne = Fixed{1} << 24;

constexpr Fixed to_fixed(double value) { return static_cast<Fixed>(value * kFixedOne); }

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// Uniform in [0, bound).
  std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(next()) * bound) >> 64);
  }

  /// Uniform in [0, 1).
  Fixed uniform() { return static_cast<Fixed>(below(kFixedOne)); }

  /// Exponential with mean 1, by von Neumann's method: a first draw is kept if the falling run that
  /// it starts has odd length.
  Fixed exponential() {
    for (Fixed whole = 0;; whole += kFixedOne) {
      const Fixed first = uniform();
      bool odd = true;
      for (Fixed last = first, draw = uniform(); draw < last; last = draw, draw = uniform()) {
        odd = !odd;
      }
      if (odd) return whole + first;
    }
  }

  /// Poisson: the arrivals within `mean`.
  std::size_t poisson(Fixed mean) {
    std::size_t arrivals = 0;
    for (Fixed time = exponential(); time < mean; time += exponential()) ++arrivals;
    return arrivals;
  }

  /// Close to normal, with mean 0 and variance 1: the sum of twelve uniform draws.
  Fixed normal() {
    Fixed sum = -6 * kFixedOne;
    for (int draw = 0; draw < 12; ++draw) sum += uniform();
    return sum;
  }

 private:
  // SplitMix64.
  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint64_t state_;
};

/// Picks an index with a chance in proportion to its weight.
class WeightedChoice {
 public:
  void add(std::uint64_t weight) { totals_.push_back(weight + (totals_.empty() ? 0 : total())); }

  std::size_t pick(Random& random) const {
    const std::uint64_t point = random.below(total());
    return std::upper_bound(totals_.begin(), totals_.end(), point) - totals_.begin();
  }

 private:
  [[nodiscard]] std::uint64_t total() const { return totals_.back(); }

  std::vector<std::uint64_t> totals_;
};

}  // namespace miner::app
