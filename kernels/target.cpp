#include "kernels/dispatch.h"

#include <hwy/targets.h>

#include <array>
#include <cstdint>

namespace miner::kernels {
namespace {

struct Known {
  std::string_view name;
  std::int64_t highway_bits;
};

// In the order of Target.
constexpr std::array<Known, 6> kKnown{{{"avx512", HWY_AVX3_DL},
                                       {"avx512bw", HWY_AVX3},
                                       {"avx2", HWY_AVX2},
                                       {"sse4", HWY_SSE4},
                                       {"neon", HWY_NEON},
                                       {"portable", 0}}};

}  // namespace

const std::vector<Target>& available_targets() {
  static const std::vector<Target> available = [] {
    const std::int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
    std::vector<Target> targets;
    for (std::size_t i = 0; i < kKnown.size(); ++i) {
      if ((usable & kKnown[i].highway_bits) != 0) targets.push_back(static_cast<Target>(i));
    }
    targets.push_back(Target::portable);
    return targets;
  }();
  return available;
}

std::string_view name_of(Target target) { return kKnown[static_cast<std::size_t>(target)].name; }

std::optional<Target> find_target(std::string_view name) {
  for (const Target target : available_targets()) {
    if (name.empty() || name == name_of(target)) return target;
  }
  return std::nullopt;
}

}  // namespace miner::kernels
