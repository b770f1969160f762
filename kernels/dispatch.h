// Include before any Highway header. A kernel source defines `const Table& table()` in each
// target's namespace, miner::kernels::HWY_NAMESPACE, and picks one with MINER_DISPATCH.
#pragma once

// Highway 1.0 uses vpopcntq only when asked.
#define HWY_WANT_AVX3_DL 1

// The portable target is built even where the baseline is better, so that it can be tested.
#define HWY_COMPILE_ALL_ATTAINABLE 1

// Only the targets of kernels/target.h: all have fixed-size vectors of at most 512 bits.
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3_DL | HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))

#include <array>
#include <cstddef>

#include "kernels/target.h"

/// Calls `function()` of the given available target.
#define MINER_DISPATCH(function, target)                                                  \
  (std::array<decltype(HWY_CHOOSE_FALLBACK(function)), 6>{                                \
      HWY_CHOOSE_AVX3_DL(function), HWY_CHOOSE_AVX3(function), HWY_CHOOSE_AVX2(function), \
      HWY_CHOOSE_SSE4(function), HWY_CHOOSE_NEON(function),                               \
      HWY_CHOOSE_FALLBACK(function)}[static_cast<std::size_t>(target)]())
