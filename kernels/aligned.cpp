#include "kernels/aligned.h"

#include <algorithm>
#include <xsimd/memory/xsimd_aligned_allocator.hpp>

namespace miner::kernels {

using Allocator = xsimd::aligned_allocator<char, kLineBytes>;

void* allocate_aligned(std::size_t bytes) {
  return Allocator().allocate(std::max(bytes, kLineBytes));
}

void free_aligned(void* memory) noexcept { Allocator().deallocate(static_cast<char*>(memory), 0); }

}  // namespace miner::kernels
