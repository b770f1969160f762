#include "process/threads.h"

#include <miner/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace miner::app {

class Threads::Arena : public tbb::task_arena {
 public:
  using task_arena::task_arena;
};

Threads::Threads(unsigned most) : most_(most) {}

Threads::~Threads() = default;

unsigned Threads::count() {
  if (most_ != 1 && !arena_) {
    most_ = std::min(most_ == 0 ? ~0U : most_, threads_available());
    arena_ = std::make_unique<Arena>(static_cast<int>(most_));
  }
  return most_;
}

void Threads::on_each(const std::function<void()>& work) {
  arena_->execute([&] { tbb::parallel_for(0U, most_, [&](unsigned) { work(); }); });
}

void Threads::in_order(const std::function<bool(std::size_t)>& start,
                       const std::function<void(std::size_t)>& work,
                       const std::function<void(std::size_t)>& finish) {
  const std::size_t most_pieces = slots();
  std::size_t started = 0;
  const auto first = [&](tbb::flow_control& flow) {
    const std::size_t slot = started++ % most_pieces;
    if (!start(slot)) flow.stop();
    return slot;
  };
  const auto second = [&](std::size_t slot) {
    work(slot);
    return slot;
  };
  using Mode = tbb::filter_mode;
  arena_->execute([&] {
    tbb::parallel_pipeline(most_pieces,
                           tbb::make_filter<void, std::size_t>(Mode::serial_in_order, first) &
                               tbb::make_filter<std::size_t, std::size_t>(Mode::parallel, second) &
                               tbb::make_filter<std::size_t, void>(Mode::serial_in_order, finish));
  });
}

}  // namespace miner::app
