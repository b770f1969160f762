// The prose of --help.
#pragma once

namespace miner::app::help {

inline constexpr const char* kOverview =
    R"(Finds exactly which patterns are frequent in a file, or in a window that slides over it.

Usage:
  miner itemsets FILE [options]   items that come together in records
  miner repeats  FILE [options]   runs of symbols that repeat, and what comes next
  miner rules    FILE [options]   association rules
  miner music    FILE --catalog FILE --time COL --item COL [options]
                                  chords that come together in the songs asked for
  miner generate baskets|symbols|queries [options]
                                  a seeded synthetic stream
  miner info                      version, SIMD targets and threads

FILE may be - for standard input, and may be gzip-compressed.
miner COMMAND --help lists a command's options.

Examples:
  miner generate baskets | miner itemsets - --min-length 2
  miner itemsets orders.csv --group order --item product --min-support 1% --kind closed
  miner repeats events.txt --window 3000 --every 1000 --min-count 30 --changes

Exit status: 0 done, 1 bad input or an I/O fault, 2 wrong options, 3 a limit was reached.
)";

inline constexpr const char* kItemsets = R"(Examples:
  miner itemsets baskets.txt --min-support 1% --kind closed
  miner itemsets baskets.txt --window 20000 --every 5000 --min-count 20 --changes
  miner itemsets orders.csv --group order --item product --time date --span 7d --every 1d)";

inline constexpr const char* kRepeats = R"(Examples:
  miner repeats events.txt --window 3000 --every 1000 --min-count 30 --kind maximal
  miner repeats genome.fa --min-count 10 --min-length 20 --kind closed
  miner repeats clicks.csv --item page --group user --time time --gap 30m --min-length 2
  miner repeats events.txt --predict --top 3)";

inline constexpr const char* kRules = R"(Examples:
  miner rules baskets.csv --format baskets --min-support 1% --min-confidence 0.5
  miner rules orders.csv --group order --item product --min-count 50 --min-lift 2)";

inline constexpr const char* kMusic = R"(Examples:
  miner generate queries --catalog songs.csv > queries.csv
  miner music queries.csv --catalog songs.csv --time time --item id --span 1h --every 1h \
    --transpose --kind closed --min-length 2 --top 10)";

inline constexpr const char* kGenerate = R"(Examples:
  miner generate baskets --count 1000000 --length 10 > baskets.txt
  miner generate symbols --seed 7 | miner repeats - --min-length 3
  miner generate queries --catalog songs.csv --drift 500)";

}  // namespace miner::app::help
