#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/repeats.h"
#include "query/budget.h"
#include "query/pace.h"

namespace miner::repeats {

using kernels::Word;

/// A radix sort from the highest bit down, which leaves a group of keys with a common prefix
/// unsorted once it is too small to be frequent. For one thread.
class KeySorter {
 public:
  struct Options {
    std::size_t min_group;
    unsigned payload_bits;  ///< The low bits, which make keys distinct and need no sorting.
    double density;         ///< The share of a key's bits that tell keys apart, as a guess.
    kernels::Target target;
  };

  KeySorter(const Options& options, Budget& budget);

  /// Room for the next keys to sort.
  Word* keys(std::size_t size);

  /// Sorts them, and returns where they are now.
  const Word* sort();

 private:
  struct Group {
    std::uint32_t begin;
    std::uint32_t size;
  };

  void distribute(Group group);

  Options options_;
  const kernels::RepeatKernels& kernels_;
  Pace pace_;
  std::uint32_t size_ = 0;
  Buffer<Word> unsorted_;
  Buffer<Word> sorted_;
  Buffer<std::uint32_t> ends_;
  Buffer<Group> pending_;
};

}  // namespace miner::repeats
