// A report's bytes are held until its search has ended. If they prove too many to hold, the search
// goes on without them, to show that it keeps to its limits, and a second one prints as it finds.
#include "output/streamed_report.h"

#include <atomic>

#include "output/held_report.h"

namespace miner::app {
namespace {

// An exploding query writes no more than this to the disk before it fails.
constexpr std::uint64_t kMostHeldBytes = std::uint64_t{1} << 30;

}  // namespace

void stream_report(const Stamp& stamp, const Window& window, const Query& query, Subject subject,
                   LineWriter& lines, std::string& scratch, Buffer& out) {
  // These are found a second time sooner than they go through a file (the writers suite).
  const bool cheap = query.top == 0 && (query.kind == Kind::all || subject == Subject::repeats);
  // Such a search may never end, and is then meant for a reader that stops when it has enough.
  const bool endless = query.limits.max_patterns == 0 && query.limits.timeout.count() == 0;

  const std::string heading = lines.begin(stamp, window.position(), window.size());
  const Encode encode = [&](auto patterns, std::string& bytes) { lines.encode(patterns, bytes); };
  enum class Stage { holding, rehearsing, printing };
  std::atomic stage = Stage::holding;
  {
    HeldReport held(scratch, cheap ? HeldReport::kMemoryBytes : kMostHeldBytes);
    const auto print_held = [&] {
      out.append(heading);
      held.write_to(out);
    };
    window.stream(
        query,
        [&](auto patterns, std::string& bytes) {
          if (stage != Stage::rehearsing) encode(patterns, bytes);
        },
        [&](std::string_view bytes) {
          if (stage == Stage::holding && !held.add(bytes)) {
            stage = endless ? Stage::printing : Stage::rehearsing;
            if (endless) print_held();
          }
          if (stage == Stage::printing) out.append(bytes);
        });
    if (stage == Stage::holding) print_held();
    if (stage != Stage::rehearsing) return;
  }
  Query proven = query;
  proven.limits.timeout = {};
  proven.limits.max_memory = 0;
  out.append(heading);
  window.stream(proven, encode, [&](std::string_view bytes) { out.append(bytes); });
}

}  // namespace miner::app
