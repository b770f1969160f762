// The options of the commands that replay an input: itemsets, repeats, rules and music.
#pragma once

#include <string>

#include "cli/command_line.h"
#include "cli/parser.h"

namespace miner::app {

Command parse_replay(Parser&& parser, Subject subject, bool music, int argc,
                     const char* const* argv);

// Those that other commands take too.
void declare_encoding(Parser& parser, std::string& encoding);
void declare_catalog(Parser& parser, CatalogOptions& catalog);
void declare_engine(Parser& parser, unsigned& threads, std::string& simd);

}  // namespace miner::app
