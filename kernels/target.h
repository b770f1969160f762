// The instruction sets that the kernels are built for. Each family of kernels is a table of
// functions with one instance for each target, so choosing a target changes no global state.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace miner::kernels {

/// `avx512` has a lane popcount (Ice Lake, Zen 4 and later), and `avx512bw` has none.
enum class Target { avx512, avx512bw, avx2, sse4, neon, portable };

/// Those that this build and this CPU have, best first. Never empty.
const std::vector<Target>& available_targets();

std::string_view name_of(Target target);

/// The available target of that name; for an empty name, the best.
std::optional<Target> find_target(std::string_view name);

}  // namespace miner::kernels
