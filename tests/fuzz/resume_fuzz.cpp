// --resume, past the checksum. The first byte picks a real checkpoint, and each three bytes after
// it give an offset in that and what to put there.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>

#include "tests/fuzz/app_runs.h"

namespace miner::app {
namespace {

const ScratchFile input;
const ScratchFile catalog;
const ScratchFile state;
const std::string kTimed = " --item i --time t --output jsonl";

const std::string kCommands[] = {
    "itemsets --window 3 --every 1 --changes",
    "repeats --format chars --window 9 --every 2 --changes --output csv",
    "repeats --group g --key k --lateness 2s --span 9s --every 2" + kTimed,
    "itemsets --group g --gap 3s --lateness 1s --key k --span 9s --every 4s --changes" + kTimed,
    "music --catalog " + catalog.path() + " --lateness 1s --span 9s --every 1" + kTimed,
};

struct Saved {
  ReplayOptions resuming;
  std::string bytes;  ///< Without the checksum.
};

Saved save(const std::string& command) {
  catalog.write("id,melody\na,C|G\nb,C|F\n");
  input.write("t,k,g,i\n1,x,1,a\n1,x,2,a\n2,y,3,b\n7,x,4,a\n8,x,4,b\n9,y,5,b\n9,y,5,b\n");
  state.write("");
  run_quietly(options_of(command + " --checkpoint " + state.path(), input));
  std::ifstream file(state.path(), std::ios::binary);
  std::string bytes(std::istreambuf_iterator<char>(file), {});
  bytes.resize(bytes.size() - sizeof(XXH64_hash_t));
  return {options_of(command + " --resume " + state.path(), input), bytes};
}

void fuzz(std::size_t choice, std::span<const std::uint8_t> changes) {
  static const std::vector<Saved> all_saved = [] {
    std::vector<Saved> saved;
    for (const std::string& command : kCommands) saved.push_back(save(command));
    input.write("t,k,g,i\n9,y,5,a\n10,x,6,b\n30,z,7,a\n");
    return saved;
  }();
  std::string bytes = all_saved[choice].bytes;
  for (; changes.size() >= 3; changes = changes.subspan(3)) {
    bytes[(changes[0] + 256U * changes[1]) % bytes.size()] = static_cast<char>(changes[2]);
  }
  const XXH64_hash_t checksum = XXH64(bytes.data(), bytes.size(), 0);
  state.write(bytes.append(reinterpret_cast<const char*>(&checksum), sizeof checksum));
  run_quietly(all_saved[choice].resuming);
}

}  // namespace
}  // namespace miner::app

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size != 0) miner::app::fuzz(data[0] % std::size(miner::app::kCommands), {data + 1, size - 1});
  return 0;
}
