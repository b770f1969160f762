#include "replay/look_ahead.h"

#include <miner/error.h>
#include <miner/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>

namespace miner::app {
namespace {

using namespace std::chrono_literals;

// Less work than this does not pay for waking the threads (the writers suite, keys).
constexpr auto kLeastWork = 200us;

// No key is started later in a wave, and no search runs on past its deadline.
constexpr auto kWaveTime = 5ms;
constexpr auto kWaveDeadline = 40ms;

// A search of this length makes good use of the threads by itself.
constexpr auto kSlowAnswer = 20ms;

}  // namespace

class LookAhead::Threads : public tbb::task_arena {
 public:
  using task_arena::task_arena;
};

LookAhead::LookAhead(unsigned threads) : threads_(threads) {}

LookAhead::~LookAhead() = default;

void LookAhead::for_each(std::span<Lane* const> lanes, const Question& question,
                         const std::function<void(Lane&)>& report) {
  Count heavy_size = kMaxWindowSize;
  std::size_t waved = 0;  // The lanes before this one have had their wave.
  bool pays = false;
  for (std::size_t index = 0; index < lanes.size(); ++index) {
    Lane& lane = *lanes[index];
    const auto left = static_cast<std::ptrdiff_t>(lanes.size() - index - 1);
    if (pays && index >= waved && left > 0) {
      waved = index + wave(lanes.subspan(index), question, heavy_size);
    }
    if (lane.answer || threads_ == 1 || lanes.size() == 1) {
      report(lane);
      continue;
    }
    const Clock::time_point start = Clock::now();
    report(lane);
    const Clock::duration took = Clock::now() - start;
    lane.slow = took > kSlowAnswer;
    if (lane.slow) heavy_size = std::min(heavy_size, lane.window().size());
    pays |= took * left > kLeastWork;
  }
}

std::size_t LookAhead::wave(std::span<Lane* const> lanes, const Question& question,
                            Count heavy_size) {
  if (!arena_) {
    threads_ = std::min(threads_ == 0 ? ~0U : threads_, threads_available());
    arena_ = std::make_unique<Threads>(static_cast<int>(threads_));
  }
  if (threads_ == 1) return lanes.size();
  const Clock::time_point start = Clock::now();
  std::atomic<std::size_t> next = 0;
  const auto work = [&](unsigned) {
    for (std::size_t index = 0;
         Clock::now() < start + kWaveTime && (index = next++) < lanes.size();) {
      Lane& lane = *lanes[index];
      if (lane.answer || lane.slow || lane.window().size() >= heavy_size) continue;
      try {
        lane.answer = std::make_unique<Answer>(question.ask(lane));
      } catch (const Error&) {
        lane.slow = true;
      }
    }
  };
  deadline_ = start + kWaveDeadline;
  arena_->execute([&] { tbb::parallel_for(0U, threads_, work); });
  deadline_.reset();
  return std::min(next.load(), lanes.size());
}

}  // namespace miner::app
