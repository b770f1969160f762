// `miner generate`: seeded synthetic streams on standard output, the same bytes on any platform.
// Each function checks its options, and throws as Output does.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "generate/quest.h"

namespace miner::app {

/// One basket a line.
struct GenerateBaskets {
  std::uint64_t count = 100'000;       ///< --count
  QuestOptions model = kQuestBaskets;  ///< --items --patterns --length --pattern-length --seed
};

/// One sequence a line, which `--format words` joins into one stream.
struct GenerateSymbols {
  std::uint64_t count = 500'000;         ///< --count: symbols in all.
  QuestOptions model = kQuestSequences;  ///< As for baskets.
};

/// CSV with the columns time, customer and id.
struct GenerateQueries {
  std::uint64_t count = 100'000;   ///< --count
  std::uint32_t customers = 1000;  ///< --customers
  double rate = 1;                 ///< --rate: queries a second, on average.
  std::uint64_t drift = 2000;      ///< --drift: queries until another song leads; 0 is never.
  std::uint64_t seed = 1;          ///< --seed
};

void generate(const GenerateBaskets& options);
void generate(const GenerateSymbols& options);

/// `ids` are the catalogue's, in its order.
void generate(const GenerateQueries& options, std::span<const std::string> ids);

}  // namespace miner::app
