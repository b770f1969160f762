#include <miner/info.h>

#include "kernels/target.h"
#include "parallel/tasks.h"

namespace miner {

const char* version() noexcept { return MINER_VERSION; }

std::vector<std::string> simd_available() {
  std::vector<std::string> names;
  for (const kernels::Target target : kernels::available_targets()) {
    names.emplace_back(kernels::name_of(target));
  }
  return names;
}

unsigned threads_available() { return usable_threads(0); }

}  // namespace miner
