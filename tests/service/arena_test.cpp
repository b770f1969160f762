// The library inside a host's own use of TBB.
#include <gtest/gtest.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>

#include "tests/support/questions.h"

namespace miner::service {
namespace {

template <class W>
class HostArena : public testing::Test {
 protected:
  HostArena() {
    fill_densely(window, std::is_same_v<W, ItemsetWindow> ? 600 : 300'000);
    expected = reference::listed(window.mine(query));
  }

  W window;
  Query query{.min_count = 22, .kind = Kind::closed};
  std::vector<std::pair<Items, Count>> expected;
};
using Windows = testing::Types<ItemsetWindow, RepeatWindow>;
TYPED_TEST_SUITE(HostArena, Windows);

TYPED_TEST(HostArena, AQueryRunsInTheArenaOfItsCaller) {
  // An arena may promise more threads than the machine gives it.
  for (const int size : {1, 2, 37}) {
    std::atomic<bool> left_arena = false;
    this->query.limits.cancelled = [&] {
      if (tbb::this_task_arena::max_concurrency() != size) left_arena = true;
      return false;
    };
    tbb::task_arena(size).execute([&] {
      EXPECT_EQ(threads_available(), static_cast<unsigned>(size));
      EXPECT_EQ(reference::listed(this->window.mine(this->query)), this->expected);
      EXPECT_EQ(this->window.stream(this->query, [](Pattern) {}).patterns, this->expected.size());
    });
    EXPECT_FALSE(left_arena) << size;
  }
}

TYPED_TEST(HostArena, TasksOfTheHostQueryAtOnceAndNoneRunsInsideAnother) {
  static thread_local bool querying = false;
  tbb::parallel_for(0, 8, [&](int) {
    EXPECT_FALSE(std::exchange(querying, true));
    EXPECT_EQ(this->window.stream(this->query, [](Pattern) {}).patterns, this->expected.size());
    querying = false;
  });
}

TYPED_TEST(HostArena, CancellingTheHostsTasksDropsNoPartOfAnAnswer) {
  tbb::task_group host;
  host.run_and_wait([&] {
    host.cancel();
    EXPECT_EQ(reference::listed(this->window.mine(this->query)), this->expected);
  });
}

}  // namespace
}  // namespace miner::service
