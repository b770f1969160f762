// Every reader, with times, groups and keys behind it. The first byte picks the options.
#include <cstddef>
#include <cstdint>
#include <iterator>

#include "tests/fuzz/app_runs.h"

namespace miner::app {
namespace {

struct Setting {
  std::string command;
  std::string start{};  ///< Put before the fuzzer's bytes, so that they reach the rows.
};

const ScratchFile input;
const ScratchFile catalog;
const std::string kTimed = " --item i --time t --output jsonl";
const std::string kMusic = "music --catalog " + catalog.path() + " --item i --unknown skip";

const Setting kSettings[] = {
    {"itemsets --window 5 --output jsonl"},
    {"itemsets --format baskets --output csv"},
    {"itemsets --format onehot"},
    {"itemsets --format table --output fimi"},
    {"itemsets --format table --group g --key k", "g,k,a,b\n"},
    {"itemsets --format spmf", "@ITEM=1=a\n"},
    {"itemsets --encoding utf-16"},
    {"itemsets", std::string("\x1f\x8b\x08\0\0\0\0\0\0\3", 10)},
    {"repeats"},
    {"repeats --format sequences --window 9"},
    {"repeats --format lines --encoding windows-1252"},
    {"repeats --format chars"},
    {"repeats --format fasta"},
    {"repeats --format spmf", "1 -1 "},
    {"repeats --item i --group g"},
    {"repeats --group g" + kTimed, "g,t,i\n1,2,a\n"},
    {"itemsets --group g --gap 3s --lateness 2s --span 9s --every 4s" + kTimed, "g,t,i\n"},
    {"repeats --key k --max-keys 3 --span 9s --every 2 --changes" + kTimed, "k;t;i\n"},
    {"itemsets --separator ;" + kTimed, "i;t\na;"},
    {"itemsets --separator ;" + kTimed, "i;t\na;2024-03-01 "},
    {"itemsets --separator ;" + kTimed, "i;t\na;Thu Mar "},
    {"itemsets --separator ; --time-unit days" + kTimed, "i;t\na;"},
    {"itemsets --group g" + kTimed, R"({"g":1,"t":2,"i":)"},
    {"itemsets --item i --key i", "{"},
    {kMusic + " --transpose", "id,key,melody\n1,C,"},
    {kMusic},
};

void fuzz(std::size_t choice, std::string_view bytes) {
  static const std::vector<ReplayOptions> all_options = [] {
    std::vector<ReplayOptions> parsed;
    for (const Setting& setting : kSettings) parsed.push_back(options_of(setting.command, input));
    return parsed;
  }();
  const ReplayOptions& options = all_options[choice];
  const std::string text = kSettings[choice].start + std::string(bytes);
  const bool music = !options.catalog.path.empty();
  if (music) catalog.write(text);
  input.write(music ? "i\n1\n1\n2\n" : text);
  run_quietly(options);
}

}  // namespace
}  // namespace miner::app

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  miner::app::fuzz(data[0] % std::size(miner::app::kSettings),
                   {reinterpret_cast<const char*>(data + 1), size - 1});
  return 0;
}
