// Runs of the whole app within a fuzzer's process.
#pragma once

#include <fcntl.h>
#include <miner/error.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command_line.h"
#include "failure.h"
#include "run/run.h"

namespace miner::app {

/// A file that lasts as long as the process.
class ScratchFile {
 public:
  ScratchFile() { close(mkstemp(path_.data())); }
  ScratchFile(const ScratchFile&) = delete;
  ~ScratchFile() { std::remove(path_.c_str()); }

  [[nodiscard]] const std::string& path() const { return path_; }

  void write(std::string_view bytes) const {
    std::remove(path_.c_str());  // Some file systems flush a file that is written over.
    std::ofstream(path_, std::ios::binary) << bytes;
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "miner-fuzz-XXXXXX";
};

/// `command` is words with blanks between them. The query stays small whatever the input is.
inline ReplayOptions options_of(const std::string& command, const ScratchFile& input) {
  std::istringstream text("miner " + command + " --min-count 2 --top 5 --max-length 3 --threads 1");
  std::vector<std::string> words;
  for (std::string word; text >> word;) words.push_back(word);
  std::vector<const char*> argv;
  argv.reserve(words.size() + 1);
  for (const std::string& word : words) argv.push_back(word.c_str());
  argv.push_back(input.path().c_str());
  return std::get<ReplayOptions>(parse_command_line(static_cast<int>(argv.size()), argv.data()));
}

/// Any input may be refused, but only with one of the app's own errors.
inline void run_quietly(const ReplayOptions& options) {
  [[maybe_unused]] static const int silenced = dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  try {
    run(options);
  } catch (const Failure&) {
  } catch (const Error&) {
  }
}

}  // namespace miner::app
