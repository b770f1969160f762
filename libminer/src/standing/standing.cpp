// A push knows nothing of standing queries. A read catches up, with a tracker or by mining anew,
// and the ledger turns either's answer into what entered and left.
#include <miner/standing.h>
#include <miner/window.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "api/window_state.h"
#include "query/pace.h"
#include "query/rank.h"
#include "standing/follower.h"
#include "standing/ledger.h"
#include "standing/loan.h"

namespace miner {
namespace {

using Clock = std::chrono::steady_clock;

double nanoseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
}

// Makes an answer that owns its items. `viewed` holds them now, and long repeats share it.
Patterns own(const Summary& summary, std::span<const Pattern> patterns, Count total_items,
             std::span<const Item> viewed, Budget& budget) {
  const bool share = total_items > viewed.size();
  const std::size_t cells = share ? viewed.size() : total_items;
  budget.charge(cells * sizeof(Item) + patterns.size() * sizeof(Pattern));
  auto storage = std::make_shared<std::vector<Item>>();
  storage->reserve(cells);
  Pace pace(budget);
  if (share) pace.for_each(0, cells, [&](std::size_t i) { storage->push_back(viewed[i]); });
  std::vector<Pattern> owned;
  owned.reserve(patterns.size());
  for (const auto& [items, count] : patterns) {
    pace.step(share ? 1 : items.size());
    const std::size_t offset = share ? items.data() - viewed.data() : storage->size();
    if (!share) storage->insert(storage->end(), items.begin(), items.end());
    owned.push_back({{storage->data() + offset, items.size()}, count});
  }
  return {summary, std::move(owned), std::move(storage)};
}

}  // namespace

class StandingQuery::State {
 public:
  State(std::shared_ptr<const Window::State> window, Query query, Strategy strategy)
      : window_(std::move(window)),
        query_(std::move(query)),
        follower_(*window_, plan_, strategy, budget_, ledger_) {}

  Patterns patterns() {
    follower_.expect_listing();
    Patterns found;
    read(
        [&](Tracker& tracker) {
          Buffer<Pattern> listed(budget_);
          const std::span<const Item> viewed = list(tracker, listed);
          sort_by_rank(listed, query_.order, budget_);
          found = Loan(budget_).cover([&] {
            return own(follower_.summary(), listed, tracker.pattern_items(), viewed, budget_);
          });
        },
        [&] {
          found = mine([&](const Patterns& mined) {
            if (query_.top != 0 || mined.empty()) return;
            // Patterns::rank() would know nothing of the limits.
            sort_by_rank({const_cast<Pattern*>(&mined[0]), mined.size()}, query_.order, budget_);
          });
        });
    return found;
  }

  Summary count() {
    Summary summary;
    read(
        [&](Tracker& tracker) {
          if (query_.top != 0) check_size(tracker);
          summary = follower_.summary();
        },
        [&] { summary = query_.top != 0 ? mine([](const Patterns&) {}).summary() : count_anew(); });
    return summary;
  }

  Changes changes() {
    follower_.expect_listing();
    Changes changes;
    read(
        [&](Tracker& tracker) {
          if (!follower_.logging()) [[unlikely]] {
            Buffer<Pattern> listed(budget_);
            list(tracker, listed);
            ledger_.report_answer(listed);
            follower_.start_log();
          } else if (tracker.changed()) {
            check_size(tracker);
            ledger_.report_difference(tracker.entered(), tracker.left());
            follower_.start_log();
          }
          changes.summary = follower_.summary();
        },
        [&] {
          const auto report = [&](const Patterns& mined) {
            follower_.stop_log();
            ledger_.report_answer({mined.begin(), mined.end()});
          };
          if (!last_mined_report_ || !is_current(*last_mined_report_)) {
            last_mined_report_ = mine(report).summary();
          }
          changes.summary = *last_mined_report_;
        });
    changes.entered = ledger_.entered();
    changes.left = ledger_.left();
    return changes;
  }

  [[nodiscard]] std::vector<Item> items() const { return ledger_.items(); }

 private:
  // Answers from the tracker if it can, and by mining if not. A tracker only saves time, so it
  // gives way when memory is short, and is never the cause of an error.
  template <class Tracked, class Mined>
  void read(Tracked tracked, Mined mined) {
    budget_.restart_clock();
    ledger_.close_report();
    budget_.check();
    bool sliding = true;
    try {
      Tracker* const tracker = follower_.catch_up();
      sliding = false;
      if (tracker == nullptr) return mined();
      tracked(*tracker);
      return follower_.answered();
    } catch (const Overrun&) {
      follower_.abandon();
    } catch (const Error& error) {
      const bool short_of_memory = error.code() == ErrorCode::out_of_memory;
      const bool abandoned = (sliding || short_of_memory) && follower_.abandon();
      if (!abandoned || !short_of_memory) throw;
    } catch (...) {
      follower_.abandon();
      throw;
    }
    mined();
  }

  // Mines anew. What `use` does with the answer is part of the price.
  template <class Use>
  [[gnu::noinline]] Patterns mine(Use use) {
    Loan loan(budget_);
    const Clock::time_point start = Clock::now();
    Patterns found = search(loan, &Window::State::mine);
    use(found);
    const bool has_bar = query_.top != 0 && found.size() == query_.top;
    follower_.mined(found.summary(), has_bar ? found[found.size() - 1].count : 0,
                    nanoseconds_since(start));
    return found;
  }

  [[nodiscard]] bool is_current(const Summary& summary) const {
    return window_->read([&](const Ring& ring) {
      return ring.position() == summary.position && ring.size() == summary.size;
    });
  }

  Summary count_anew() {
    Loan loan(budget_);
    const Clock::time_point start = Clock::now();
    const Summary summary = search(loan, &Window::State::count);
    follower_.mined(summary, 0, nanoseconds_since(start));
    return summary;
  }

  template <class Answer>
  Answer search(Loan& loan,
                Answer (Window::State::*way)(const Snapshot&, const Plan&, Budget&) const) {
    const Snapshot snapshot = window_->snapshot();
    const Plan plan(query_, snapshot.size);
    return loan.cover([&] { return (*window_.*way)(snapshot, plan, budget_); });
  }

  std::span<const Item> list(Tracker& tracker, Buffer<Pattern>& out) {
    check_size(tracker);
    out.reserve(tracker.patterns());
    return tracker.list(out);
  }

  void check_size(const Tracker& tracker) {
    plan_.size = follower_.summary().size;
    plan_.min_count = follower_.summary().min_count;
    plan_.check_answer_size(tracker.patterns(), tracker.pattern_items());
  }

  std::shared_ptr<const Window::State> window_;
  Query query_;
  Plan plan_{query_, 0};
  Budget budget_{query_.limits};
  Ledger ledger_{query_.order, budget_};
  Follower follower_;
  std::optional<Summary> last_mined_report_;
};

StandingQuery::StandingQuery(std::unique_ptr<State> state) : state_(std::move(state)) {}
StandingQuery::StandingQuery(StandingQuery&&) noexcept = default;
StandingQuery& StandingQuery::operator=(StandingQuery&&) noexcept = default;
StandingQuery::~StandingQuery() = default;

Patterns StandingQuery::patterns() {
  return reporting_allocation_failure([&] { return state_->patterns(); });
}

Summary StandingQuery::count() {
  return reporting_allocation_failure([&] { return state_->count(); });
}

Changes StandingQuery::changes() {
  return reporting_allocation_failure([&] { return state_->changes(); });
}

std::vector<Item> StandingQuery::items() const {
  return reporting_allocation_failure([&] { return state_->items(); });
}

StandingQuery Window::watch(Query query, Strategy strategy) const {
  return reporting_allocation_failure([&] {
    return StandingQuery(
        std::make_unique<StandingQuery::State>(state_, std::move(query), strategy));
  });
}

}  // namespace miner
