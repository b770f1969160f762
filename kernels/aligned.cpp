#include "kernels/aligned.h"

#include <sys/mman.h>

#include <algorithm>
#include <xsimd/memory/xsimd_aligned_allocator.hpp>

namespace miner::kernels {

using Allocator = xsimd::aligned_allocator<char, kLineBytes>;

void* allocate_aligned(std::size_t bytes) {
  char* const memory = Allocator().allocate(std::max(bytes, kLineBytes));
#ifdef MADV_HUGEPAGE
  // A hint, which spares most page faults and misses of the TLB (the repeats suite).
  if (bytes >= 2 * kHugePageBytes) {
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % kHugePageBytes;
    madvise(memory + skipped, (bytes - skipped) / kHugePageBytes * kHugePageBytes, MADV_HUGEPAGE);
  }
#endif
  return memory;
}

void free_aligned(void* memory) noexcept { Allocator().deallocate(static_cast<char*>(memory), 0); }

}  // namespace miner::kernels
