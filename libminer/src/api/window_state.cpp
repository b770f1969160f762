#include "api/window_state.h"

#include "itemsets/search.h"
#include "query/run.h"
#include "repeats/search.h"

namespace miner {
namespace {

Job search_of(const Snapshot& snapshot) {
  return [&snapshot](Sink& sink) {
    if (snapshot.size < sink.plan().min_count) return;
    (snapshot.content == Content::records ? search_itemsets : search_repeats)(snapshot, sink);
  };
}

}  // namespace

class Window::State::Timer {
 public:
  explicit Timer(const State& state) : state_(state) {}
  Timer(const Timer&) = delete;
  ~Timer() {
    ++state_.queries_;
    state_.query_nanoseconds_ +=
        std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  const State& state_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

Patterns Window::State::mine(const Snapshot& snapshot, const Plan& plan, Budget& budget) const {
  const Timer timer(*this);
  return Run(plan, budget).collect(snapshot.position, search_of(snapshot));
}

Summary Window::State::count(const Snapshot& snapshot, const Plan& plan, Budget& budget) const {
  const Timer timer(*this);
  return Run(plan, budget).count(snapshot.position, search_of(snapshot));
}

Summary Window::State::stream(const Snapshot& snapshot, const Plan& plan, Budget& budget,
                              Receiver& receiver) const {
  const Timer timer(*this);
  return Run(plan, budget).stream(snapshot.position, search_of(snapshot), receiver);
}

Statistics Window::State::statistics() const {
  return read([&](const Ring& ring) {
    return Statistics{.position = ring.position(),
                      .size = ring.size(),
                      .distinct_items = ring.distinct_items(),
                      .bytes = ring.bytes(),
                      .queries = queries_,
                      .query_time = std::chrono::nanoseconds(query_nanoseconds_)};
  });
}

}  // namespace miner
