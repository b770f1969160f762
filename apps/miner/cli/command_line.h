#pragma once

#include <string>
#include <variant>

#include "generate/generate.h"
#include "replay/options.h"

namespace miner::app {

/// The help, or the version.
struct PrintText {
  std::string text;
};

struct PrintInfo {
  OutputFormat format = OutputFormat::table;
  std::string simd{};
  unsigned threads = 0;
};

struct GenerateCatalogQueries {
  GenerateQueries queries{};
  CatalogOptions catalog{};
  std::string encoding{};
};

using Command = std::variant<PrintText, PrintInfo, ReplayOptions, GenerateBaskets, GenerateSymbols,
                             GenerateCatalogQueries>;

/// Throws a Failure for options that are wrong or contradict each other.
Command parse_command_line(int argc, const char* const* argv);

}  // namespace miner::app
