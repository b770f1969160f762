// A window of either kind together with its labels, and the questions that it answers.
#pragma once

#include <miner/window.h>

#include <list>
#include <optional>
#include <unordered_map>
#include <variant>

#include "gil.h"
#include "labels.h"
#include "query.h"
#include "rows.h"

namespace miner::python {

nb::tuple to_python(const Summary& summary);

class LabelledWindow {
 public:
  LabelledWindow(bool of_symbols, WindowOptions options);

  /// From what save() gave.
  LabelledWindow(bool of_symbols, const nb::bytes& checkpoint, const nb::dict& labels);

  /// (checkpoint, labels): the engine's bytes, and the label of each item that is not its own.
  nb::tuple save();

  /// Runs `work`, which may code labels and push, while no other thread does.
  template <class Work>
  void change(Work work) {
    const std::lock_guard turn(turn_);
    work();
    tidy();
  }

  /// Gives back unused labels if it is time, and says whether it was. Within change(), and only
  /// when every item that was coded has been pushed.
  bool tidy();

  /// (rows, summary)
  nb::tuple mine(const LabelledQuery& query);
  nb::tuple count(const LabelledQuery& query);

  /// (antecedents, consequents, measures, summary), with five measures a rule.
  nb::tuple rules(const LabelledQuery& query, double min_confidence, double min_lift,
                  Count max_consequents);
  nb::list predict(const LabelledQuery& query);
  Count count_of(const nb::tuple& pattern);
  nb::object positions_of(const nb::tuple& pattern);
  nb::list items();

  Window& window() {
    return std::visit([](Window& either) -> Window& { return either; }, window_);
  }
  [[nodiscard]] bool of_symbols() const { return std::holds_alternative<RepeatWindow>(window_); }
  ItemsetWindow& records() { return std::get<ItemsetWindow>(window_); }
  RepeatWindow& symbols() { return std::get<RepeatWindow>(window_); }
  Labels& labels() { return labels_; }

  /// Room for one record, within change().
  std::vector<Item>& spare_record() { return spare_record_; }

 private:
  friend class LabelledStandingQuery;
  using Either = std::variant<ItemsetWindow, RepeatWindow>;
  using Uses = std::unordered_map<Item, std::size_t>;

  std::shared_ptr<const void> begin_reading();
  std::vector<Item> items_of(const nb::tuple& labels);
  Query code(const LabelledQuery& query, Interrupts& interrupts);
  template <class Ask>
  auto ask(const LabelledQuery& query, Ask work);

  Either window_;
  Labels labels_;
  Turn turn_;
  std::vector<Item> spare_record_;
  std::list<Uses> standing_;  // The items that each standing query may still name.
};

/// Its window must outlive it.
class LabelledStandingQuery {
 public:
  LabelledStandingQuery(LabelledWindow& window, const LabelledQuery& query, Strategy strategy);
  LabelledStandingQuery(const LabelledStandingQuery&) = delete;
  ~LabelledStandingQuery();

  /// (rows, summary)
  nb::tuple patterns();
  nb::tuple count();

  /// (entered, left, summary)
  nb::tuple changes();

 private:
  LabelledWindow& window_;
  Interrupts interrupts_;
  Turn turn_;
  std::optional<StandingQuery> query_;
  std::list<LabelledWindow::Uses>::iterator uses_;
};

}  // namespace miner::python
