#include "kernels/dispatch.h"

#include <hwy/targets.h>

#include <array>
#include <cstdint>

namespace miner::kernels {
namespace {

// The targets whose instructions this CPU and its OS allow. Highway's own test for that lives in
// its shared library, whose loading would add 4 ms to every process (it calibrates a timer).
std::int64_t supported_targets() {
#if HWY_ARCH_X86
  __builtin_cpu_init();
#define MINER_HAS(feature) (__builtin_cpu_supports(feature) != 0)
  const bool sse4 = MINER_HAS("sse4.2") && MINER_HAS("popcnt") && MINER_HAS("pclmul");
  const bool avx2 =
      sse4 && MINER_HAS("avx2") && MINER_HAS("bmi") && MINER_HAS("bmi2") && MINER_HAS("fma");
  const bool avx3 = avx2 && MINER_HAS("avx512vl") && MINER_HAS("avx512dq") &&
                    MINER_HAS("avx512bw") && MINER_HAS("avx512cd");
  const bool avx3_dl = avx3 && MINER_HAS("avx512vpopcntdq") && MINER_HAS("avx512bitalg") &&
                       MINER_HAS("avx512vbmi") && MINER_HAS("avx512vbmi2") &&
                       MINER_HAS("avx512vnni") && MINER_HAS("vpclmulqdq") && MINER_HAS("gfni");
#undef MINER_HAS
  return (sse4 ? HWY_SSE4 : 0) | (avx2 ? HWY_AVX2 : 0) | (avx3 ? HWY_AVX3 : 0) |
         (avx3_dl ? HWY_AVX3_DL : 0);
#else
  return HWY_NEON;  // Every 64-bit Arm CPU has it, and elsewhere it is not built.
#endif
}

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
    const std::int64_t usable = supported_targets() & HWY_TARGETS;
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
