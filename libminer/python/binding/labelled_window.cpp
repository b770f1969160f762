#include "labelled_window.h"

#include "arrays.h"

namespace miner::python {
namespace {

std::span<const std::byte> bytes_of(const nb::bytes& bytes) {
  return std::as_bytes(std::span(bytes.c_str(), bytes.size()));
}

}  // namespace

nb::tuple to_python(const Summary& summary) {
  return nb::make_tuple(summary.position, summary.size, summary.min_count, summary.patterns);
}

LabelledWindow::LabelledWindow(bool of_symbols, WindowOptions options)
    : window_(of_symbols ? Either(RepeatWindow(options)) : Either(ItemsetWindow(options))) {}

LabelledWindow::LabelledWindow(bool of_symbols, const nb::bytes& checkpoint, const nb::dict& labels)
    : window_(of_symbols ? Either(RepeatWindow::load(bytes_of(checkpoint)))
                         : Either(ItemsetWindow::load(bytes_of(checkpoint)))) {
  for (const Item item : window().items()) {
    if (item < kFirstTableItem) continue;
    const nb::int_ key(item);
    if (!labels.contains(key)) throw nb::value_error("the checkpoint has an item with no label");
    labels_.restore(item, nb::object(labels[key]));
  }
  labels_.finish_restoring();
}

nb::tuple LabelledWindow::save() {
  const std::lock_guard turn(turn_);
  const std::vector<std::byte> checkpoint = window().save();
  nb::dict labels;
  const auto table = labels_.table();
  for (const Item item : window().items()) {
    if (item >= kFirstTableItem) labels[nb::int_(item)] = label_of(item, *table);
  }
  return nb::make_tuple(nb::bytes(checkpoint.data(), checkpoint.size()), labels);
}

bool LabelledWindow::tidy() {
  if (!labels_.wants_sweep()) return false;
  if (labels_.postpone_sweep(window().statistics().distinct_items)) return false;
  std::vector<Item> live = window().items();
  for (const Uses& uses : standing_) {
    for (const auto& use : uses) live.push_back(use.first);
  }
  labels_.sweep(live);
  return true;
}

// Questions bring labels too, so a window that is only asked must also be swept.
std::shared_ptr<const void> LabelledWindow::begin_reading() {
  if (const std::unique_lock turn(turn_, std::try_to_lock); turn) tidy();
  return labels_.hold();
}

std::vector<Item> LabelledWindow::items_of(const nb::tuple& labels) {
  std::vector<Item> items;
  for (const nb::handle label : labels) {
    items.push_back(labels_.item_of(label.ptr()));
    if (items.back() == kMissing) throw nb::value_error("a missing value, such as NaN, is no item");
  }
  return items;
}

Query LabelledWindow::code(const LabelledQuery& query, Interrupts& interrupts) {
  Query coded = query;
  coded.with = items_of(query.with_labels);
  coded.without = items_of(query.without_labels);
  coded.order = labels_.order();
  coded.limits.cancelled = [&interrupts] { return interrupts.poll(); };
  return coded;
}

// Gives what `work` answers without the GIL, and the labels of its items.
template <class Ask>
auto LabelledWindow::ask(const LabelledQuery& query, Ask work) {
  const auto hold = begin_reading();
  Interrupts interrupts(query.cancelled);
  const Query coded = code(query, interrupts);
  auto answer = interrupts.run([&] { return work(coded); });
  return std::pair(std::move(answer), labels_.table());
}

nb::tuple LabelledWindow::mine(const LabelledQuery& query) {
  auto [found, table] = ask(query, [&](const Query& coded) { return window().mine(coded); });
  const nb::tuple summary = to_python(found.summary());
  return nb::make_tuple(Rows(std::move(found), table), summary);
}

nb::tuple LabelledWindow::count(const LabelledQuery& query) {
  return to_python(ask(query, [&](const Query& coded) { return window().count(coded); }).first);
}

nb::tuple LabelledWindow::rules(const LabelledQuery& query, double min_confidence, double min_lift,
                                Count max_consequents) {
  std::vector<double> measures;
  const auto answer = ask(query, [&](const Query& coded) {
    Rules found = records().rules({coded, min_confidence, min_lift, max_consequents});
    measures.reserve(5 * found.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      const Rule rule = found[i];
      measures.insert(measures.end(),
                      {rule.support, rule.confidence, rule.lift, rule.leverage, rule.conviction});
    }
    return found;
  });
  const auto side = [&](std::span<const Item> Rule::*items) {
    const auto at = [found = answer.first, items](std::size_t i) {
      const Rule rule = found[i];
      return Pattern{rule.*items, rule.count};
    };
    return Rows(answer.first.size(), at, answer.second);
  };
  return nb::make_tuple(side(&Rule::antecedents), side(&Rule::consequents),
                        to_numpy(std::move(measures)), to_python(answer.first.summary()));
}

nb::list LabelledWindow::predict(const LabelledQuery& query) {
  const auto [guesses, table] =
      ask(query, [&](const Query& coded) { return symbols().predict(coded); });
  nb::list list;
  for (const Prediction& guess : guesses) {
    list.append(nb::make_tuple(label_of(guess.symbol, *table), guess.count, guess.context_length,
                               guess.context_count));
  }
  return list;
}

Count LabelledWindow::count_of(const nb::tuple& pattern) {
  const auto hold = begin_reading();
  const std::vector<Item> items = items_of(pattern);
  const WithoutGil released;
  return window().count_of(items);
}

nb::object LabelledWindow::positions_of(const nb::tuple& pattern) {
  const auto hold = begin_reading();
  const std::vector<Item> items = items_of(pattern);
  return to_numpy([&] {
    const WithoutGil released;
    const std::vector<Count> positions = window().positions_of(items);
    return std::vector<std::int64_t>(positions.begin(), positions.end());
  }());
}

nb::list LabelledWindow::items() {
  const auto hold = begin_reading();
  std::vector<Item> items = window().items();
  std::sort(items.begin(), items.end(), labels_.order());
  const auto table = labels_.table();
  nb::list list;
  for (const Item item : items) list.append(label_of(item, *table));
  return list;
}

LabelledStandingQuery::LabelledStandingQuery(LabelledWindow& window, const LabelledQuery& query,
                                             Strategy strategy)
    : window_(window), interrupts_(query.cancelled) {
  const auto hold = window.begin_reading();
  const Query coded = window.code(query, interrupts_);
  LabelledWindow::Uses uses;
  for (const Item item : coded.with) ++uses[item];
  for (const Item item : coded.without) ++uses[item];
  query_ = window.window().watch(coded, strategy);
  uses_ = window.standing_.insert(window.standing_.end(), std::move(uses));
}

LabelledStandingQuery::~LabelledStandingQuery() { window_.standing_.erase(uses_); }

nb::tuple LabelledStandingQuery::patterns() {
  const std::lock_guard turn(turn_);
  const auto hold = window_.begin_reading();
  Patterns found = interrupts_.run([&] { return query_->patterns(); });
  const nb::tuple summary = to_python(found.summary());
  return nb::make_tuple(Rows(std::move(found), window_.labels_.table()), summary);
}

nb::tuple LabelledStandingQuery::count() {
  const std::lock_guard turn(turn_);
  const auto hold = window_.begin_reading();
  return to_python(interrupts_.run([&] { return query_->count(); }));
}

nb::tuple LabelledStandingQuery::changes() {
  const std::lock_guard turn(turn_);
  const auto hold = window_.begin_reading();
  const Changes changes = interrupts_.run([&] { return query_->changes(); });
  for (const Pattern& pattern : changes.entered) {
    for (const Item item : pattern.items) {
      if (item >= kFirstTableItem) ++(*uses_)[item];
    }
  }
  for (const Pattern& pattern : changes.left) {
    for (const Item item : pattern.items) {
      if (item >= kFirstTableItem && --(*uses_)[item] == 0) uses_->erase(item);
    }
  }
  const auto table = window_.labels_.table();
  return nb::make_tuple(Rows::copy_of(changes.entered, table), Rows::copy_of(changes.left, table),
                        to_python(changes.summary));
}

}  // namespace miner::python
