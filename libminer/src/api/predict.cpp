#include "repeats/predict.h"

#include <miner/window.h>

#include "api/window_state.h"

namespace miner {

std::vector<Prediction> RepeatWindow::predict(const Query& query) const {
  return reporting_allocation_failure([&] {
    Budget budget(query.limits);
    const Snapshot snapshot = state().snapshot();
    return repeats::predict(snapshot, Plan(query, snapshot.size), budget);
  });
}

}  // namespace miner
