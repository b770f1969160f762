#pragma once

#include <cstddef>

#include "query/budget.h"

namespace miner {

/// Memory that is charged to a standing query's budget until the end of a scope.
class Loan {
 public:
  explicit Loan(Budget& budget) : budget_(budget) {}
  Loan(const Loan&) = delete;
  ~Loan() { budget_.refund(bytes_); }

  void charge(std::size_t bytes) {
    budget_.charge(bytes);
    bytes_ += bytes;
  }

  /// Takes over what `search` leaves charged.
  template <class Search>
  auto cover(Search search) {
    const std::size_t before = budget_.used();
    try {
      auto found = search();
      bytes_ += budget_.used() - before;
      return found;
    } catch (...) {
      bytes_ += budget_.used() - before;
      throw;
    }
  }

 private:
  Budget& budget_;
  std::size_t bytes_ = 0;
};

}  // namespace miner
