#include "process/heap.h"

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace miner::app {

// Small pages' faults are a quarter of a run on a sparse file of a few megabytes (the readers
// suite). So the heap is grown at once, advised, and handed back to malloc, all untouched.
void use_huge_pages() {
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
  constexpr int kHeapBytes = 24 << 20;
  constexpr std::size_t kPageBytes = std::size_t{2} << 20;
  mallopt(M_MMAP_THRESHOLD, kHeapBytes + kPageBytes);
  mallopt(M_TRIM_THRESHOLD, 2 * kHeapBytes);
  char* const heap = static_cast<char*>(std::malloc(kHeapBytes));
  if (heap == nullptr) return;
  madvise(heap + -reinterpret_cast<std::uintptr_t>(heap) % kPageBytes, kHeapBytes - kPageBytes,
          MADV_HUGEPAGE);
  std::free(heap);
#endif
}

}  // namespace miner::app
