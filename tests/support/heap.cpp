#include "tests/support/heap.h"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <limits>
#include <new>

#include "kernels/aligned.h"

namespace miner::heap {
namespace {

constexpr long kNever = std::numeric_limits<long>::max();

std::atomic<long> until_failure = kNever;
std::atomic<bool> fails_for_good = false;
std::atomic<std::size_t> held = 0;
std::atomic<std::size_t> peak = 0;

void* allocate(std::size_t size, std::size_t alignment) {
  const long left = --until_failure;
  void* memory = nullptr;
  if (left == 0 || (left < 0 && fails_for_good) ||
      posix_memalign(&memory, alignment, std::max<std::size_t>(size, 1)) != 0) {
    throw std::bad_alloc();
  }
  const std::size_t now = held += malloc_usable_size(memory);
  for (std::size_t most = peak; most < now && !peak.compare_exchange_weak(most, now);) {
  }
  return memory;
}

void release(void* memory) {
  held -= malloc_usable_size(memory);
  std::free(memory);
}

}  // namespace

void fail_at(long nth, bool for_good) {
  fails_for_good = for_good;
  until_failure = nth;
}

bool recover() { return until_failure.exchange(kNever) <= 0; }

std::size_t bytes() { return held; }

std::size_t take_peak() { return peak.exchange(held); }

}  // namespace miner::heap

using miner::heap::allocate;
using miner::heap::release;

// The linker takes these in place of the static library's.
void* miner::kernels::allocate_aligned(std::size_t bytes) { return allocate(bytes, kLineBytes); }
void miner::kernels::free_aligned(void* memory) noexcept { release(memory); }

void* operator new(std::size_t size) { return allocate(size, alignof(std::max_align_t)); }
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t) noexcept { release(memory); }

// A sanitizer's own form of this one would not call the one above.
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  try {
    return operator new(size);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}
