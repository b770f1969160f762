// Memory for bit-sequences. Misaligned columns halve the speed of the kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace miner::kernels {

using Word = std::uint64_t;
inline constexpr std::size_t kWordBits = 64;

/// A line is the widest vector. Columns start on a line and are a whole number of lines long.
inline constexpr std::size_t kLineBytes = 64;
inline constexpr std::size_t kLineWords = kLineBytes / sizeof(Word);

inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

constexpr std::size_t words_for(std::size_t bits) { return (bits + kWordBits - 1) / kWordBits; }

constexpr std::size_t round_up_to_line(std::size_t words) {
  return (words + kLineWords - 1) / kLineWords * kLineWords;
}

/// Uninitialised and aligned to a line. Throws std::bad_alloc.
void* allocate_aligned(std::size_t bytes);
void free_aligned(void* memory) noexcept;

struct FreeAligned {
  void operator()(void* memory) const noexcept { free_aligned(memory); }
};

template <class T>
using AlignedArray = std::unique_ptr<T[], FreeAligned>;

template <class T>
AlignedArray<T> make_aligned(std::size_t size) {
  return AlignedArray<T>(static_cast<T*>(allocate_aligned(size * sizeof(T))));
}

}  // namespace miner::kernels
