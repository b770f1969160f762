#include "repeats/key_sorter.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace miner::repeats {
namespace {

constexpr std::size_t kFewKeys = kernels::RepeatKernels::kFewKeys;
constexpr unsigned kMaxDigitBits = 12;

}  // namespace

KeySorter::KeySorter(const Options& options, Budget& budget)
    : options_(options),
      kernels_(kernels::repeat_kernels(options.target)),
      pace_(budget),
      unsorted_(budget),
      sorted_(budget),
      ends_(std::size_t{1} << kMaxDigitBits, budget),
      pending_(budget) {}

Word* KeySorter::keys(std::size_t size) {
  size_ = size;
  for (Buffer<Word>* buffer : {&unsorted_, &sorted_}) {
    if (buffer->size() >= size + kernels::kLineWords) continue;
    buffer->clear();
    buffer->resize(size + size / 4 + kFewKeys);
  }
  return unsorted_.data();
}

const Word* KeySorter::sort() {
  if (size_ <= kFewKeys) {
    kernels_.sort_few(unsorted_.data(), size_, sorted_.data());
    return sorted_.data();
  }
  for (pending_.push_back({0, size_}); !pending_.empty();) {
    const Group group = pending_.back();
    pending_.pop_back();
    distribute(group);
  }
  return unsorted_.data();
}

// Orders a group by the first digit in which its keys differ.
void KeySorter::distribute(Group group) {
  Word* const keys = unsorted_.data() + group.begin;
  Word* const spare = sorted_.data() + group.begin;
  Word differences = 0;
  pace_.for_each(0, group.size, [&](std::size_t i) { differences |= keys[i] ^ keys[0]; });
  const unsigned width = std::bit_width(differences >> options_.payload_bits);
  if (width == 0) return;

  const auto useful = static_cast<unsigned>((std::bit_width(group.size) - 2) / options_.density);
  const unsigned bits = std::min({useful, width, kMaxDigitBits});
  const unsigned shift = options_.payload_bits + width - bits;
  const std::size_t mask = (std::size_t{1} << bits) - 1;
  std::uint32_t* const ends = ends_.data();
  std::fill_n(ends, mask + 1, 0);
  pace_.for_each(0, group.size, [=](std::size_t i) { ++ends[keys[i] >> shift & mask]; });
  for (std::uint32_t digit = 0, total = 0; digit <= mask; ++digit) {
    total += std::exchange(ends[digit], total);
  }
  pace_.for_each(0, group.size,
                 [=](std::size_t i) { spare[ends[keys[i] >> shift & mask]++] = keys[i]; });
  pace_.for_each(0, group.size, [=](std::size_t i) { keys[i] = spare[i]; });
  if (bits == width) return;

  for (std::uint32_t begin = 0; begin < group.size;) {
    const std::uint32_t end = ends[spare[begin] >> shift & mask];
    const std::uint32_t size = end - begin;
    if (size >= options_.min_group) {
      if (size <= kFewKeys) {
        kernels_.sort_few(spare + begin, size, keys + begin);
      } else {
        pending_.push_back({group.begin + begin, size});
      }
    }
    begin = end;
  }
}

}  // namespace miner::repeats
