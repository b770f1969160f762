#include "kernels/threshold.h"

#include <algorithm>
#include <xsimd/xsimd.hpp>

namespace miner::kernels {

std::size_t indices_reaching(const std::uint32_t* counts, std::size_t size, std::uint32_t least,
                             std::uint32_t* indices) {
  using Batch = xsimd::batch<std::int32_t>;
  constexpr std::size_t kStep = 2 * Batch::size;
  const auto* const signed_counts = reinterpret_cast<const std::int32_t*>(counts);
  const Batch too_few(static_cast<std::int32_t>(least - 1));
  std::size_t found = 0;
  for (std::size_t step = 0; step < size; step += kStep) {
    if (step + kStep <= size &&
        !xsimd::any((Batch::load_unaligned(signed_counts + step) > too_few) |
                    (Batch::load_unaligned(signed_counts + step + Batch::size) > too_few))) {
      continue;
    }
    for (std::size_t at = step; at < std::min(step + kStep, size); ++at) {
      indices[found] = static_cast<std::uint32_t>(at);
      found += counts[at] >= least ? 1 : 0;
    }
  }
  return found;
}

}  // namespace miner::kernels
