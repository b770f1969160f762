#include <miner/standing.h>
#include <miner/window.h>

#include <utility>

#include "api/window_state.h"
#include "query/rank.h"
#include "standing/ledger.h"

namespace miner {
namespace {

// Takes over what a search leaves charged, and refunds it when the read ends.
class Loan {
 public:
  explicit Loan(Budget& budget) : budget_(budget) {}
  Loan(const Loan&) = delete;
  ~Loan() { budget_.refund(bytes_); }

  template <class Search>
  auto cover(Search search) {
    const std::size_t before = budget_.used();
    try {
      auto found = search();
      bytes_ += budget_.used() - before;
      return found;
    } catch (...) {
      bytes_ += budget_.used() - before;
      throw;
    }
  }

 private:
  Budget& budget_;
  std::size_t bytes_ = 0;
};

}  // namespace

class StandingQuery::State {
 public:
  State(std::shared_ptr<const Window::State> window, Query query)
      : window_(std::move(window)), query_(std::move(query)), plan_(query_, 0) {}

  Patterns patterns() {
    Loan loan(budget_);
    Patterns found = remine(loan, &Window::State::mine);
    if (query_.top == 0 && !found.empty()) {
      sort_by_rank({const_cast<Pattern*>(&found[0]), found.size()}, query_.order, budget_);
    }
    return found;
  }

  Summary count() {
    Loan loan(budget_);
    return remine(loan, &Window::State::count);
  }

  Changes changes() {
    Loan loan(budget_);
    const Patterns found = remine(loan, &Window::State::mine);
    ledger_.report_answer({found.begin(), found.end()});
    return {found.summary(), ledger_.entered(), ledger_.left()};
  }

  [[nodiscard]] std::vector<Item> items() const { return ledger_.items(); }

 private:
  template <class Answer>
  Answer remine(Loan& loan,
                Answer (Window::State::*search)(const Snapshot&, const Plan&, Budget&) const) {
    budget_.restart_clock();
    ledger_.close_report();
    const Snapshot snapshot = window_->snapshot();
    const Plan plan(query_, snapshot.size);
    return loan.cover([&] { return (*window_.*search)(snapshot, plan, budget_); });
  }

  std::shared_ptr<const Window::State> window_;
  Query query_;
  Plan plan_;
  Budget budget_{query_.limits};
  Ledger ledger_{query_.order, budget_};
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

StandingQuery Window::watch(Query query, Strategy /*strategy*/) const {
  return reporting_allocation_failure([&] {
    return StandingQuery(std::make_unique<StandingQuery::State>(state_, std::move(query)));
  });
}

}  // namespace miner
