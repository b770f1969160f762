#include "replay/look_ahead.h"

#include <miner/error.h>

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
    if (lane.answer || lanes.size() == 1) {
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
  if (threads_.count() == 1) return lanes.size();
  const Clock::time_point start = Clock::now();
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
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
  threads_.on_each(work);
  deadline_.reset();
  return std::min(next.load(), lanes.size());
}

}  // namespace miner::app
