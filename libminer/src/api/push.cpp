// Making windows and filling them.
#include <miner/window.h>

#include <algorithm>
#include <string>

#include "api/window_state.h"

namespace miner {
namespace {

// A batch lets readers in after this many records or symbols.
constexpr std::size_t kBatchStep = 1024;

std::shared_ptr<Window::State> make_state(Content content, WindowOptions options) {
  return reporting_allocation_failure(
      [&] { return std::make_shared<Window::State>(Ring(content, options)); });
}

std::shared_ptr<Window::State> copy_of(const Window::State& state) {
  return std::make_shared<Window::State>(state.copy());
}

[[noreturn]] void throw_missing_time() {
  throw Error(ErrorCode::invalid_input,
              "a window with a `span` needs one time for each record or symbol");
}

Time time_for(const Window::State& state, std::optional<Time> time) {
  if (!time && state.options().span != 0) throw_missing_time();
  return time.value_or(0);
}

// The batch's times if the window needs them, and otherwise null. The ring checks the first.
const Time* times_for(const Window::State& state, std::span<const Time> times, std::size_t size) {
  if (state.options().span == 0) return nullptr;
  if (times.size() != size) throw_missing_time();
  if (const auto back = std::is_sorted_until(times.begin(), times.end()); back != times.end()) {
    throw Error(ErrorCode::invalid_input, "time goes back at index " +
                                              std::to_string(back - times.begin()) +
                                              " of the batch; sort it by time");
  }
  return times.data();
}

[[noreturn]] void throw_too_wide(std::size_t width) {
  throw Error(ErrorCode::input_too_large, "a record has " + std::to_string(width) +
                                              " items, and the most is " +
                                              std::to_string(kMaxRecordWidth));
}

}  // namespace

void Window::advance(Time now) {
  state_->change([&](Ring& ring) { ring.advance(now); });
}

ItemsetWindow::ItemsetWindow(WindowOptions options)
    : Window(make_state(Content::records, options)) {}

ItemsetWindow::ItemsetWindow(std::shared_ptr<State> state) : Window(std::move(state)) {}

void ItemsetWindow::push(std::span<const Item> record, std::optional<Time> time) {
  if (record.size() > kMaxRecordWidth) throw_too_wide(record.size());
  const Time at = time_for(state(), time);
  state().change([&](Ring& ring) { ring.push_record(record, at); });
}

void ItemsetWindow::push(const RecordBatch& batch) {
  const std::span<const std::size_t> offsets = batch.offsets;
  const std::size_t records = offsets.empty() ? 0 : offsets.size() - 1;
  if (offsets.empty() && !batch.items.empty()) {
    throw Error(ErrorCode::invalid_input, "a batch needs one offset more than it has records");
  }
  for (std::size_t i = 0; i < records; ++i) {
    if (offsets[i + 1] < offsets[i] || offsets[i + 1] > batch.items.size()) {
      throw Error(ErrorCode::invalid_input,
                  "offset " + std::to_string(i + 1) + " of the batch goes back, or past its items");
    }
    if (offsets[i + 1] - offsets[i] > kMaxRecordWidth) throw_too_wide(offsets[i + 1] - offsets[i]);
  }
  const Time* const times = times_for(state(), batch.times, records);
  for (std::size_t begin = 0; begin < records; begin += kBatchStep) {
    state().change([&](Ring& ring) {
      for (std::size_t i = begin; i < std::min(begin + kBatchStep, records); ++i) {
        ring.push_record(batch.items.subspan(offsets[i], offsets[i + 1] - offsets[i]),
                         times != nullptr ? times[i] : 0);
      }
    });
  }
}

std::unique_ptr<const ItemsetWindow> ItemsetWindow::snapshot() const {
  return reporting_allocation_failure(
      [&] { return std::make_unique<const ItemsetWindow>(ItemsetWindow(copy_of(state()))); });
}

RepeatWindow::RepeatWindow(WindowOptions options) : Window(make_state(Content::symbols, options)) {}

RepeatWindow::RepeatWindow(std::shared_ptr<State> state) : Window(std::move(state)) {}

void RepeatWindow::push(Item symbol, std::optional<Time> time) {
  const Time at = time_for(state(), time);
  state().change([&](Ring& ring) { ring.push_symbol(symbol, at); });
}

void RepeatWindow::push(std::span<const Item> symbols, std::span<const Time> times) {
  const Time* const checked = times_for(state(), times, symbols.size());
  for (std::size_t begin = 0; begin < symbols.size(); begin += kBatchStep) {
    state().change([&](Ring& ring) {
      ring.push_symbols(symbols.subspan(begin, std::min(kBatchStep, symbols.size() - begin)),
                        checked != nullptr ? checked + begin : nullptr);
    });
  }
}

void RepeatWindow::boundary() {
  state().change([](Ring& ring) { ring.boundary(); });
}

std::unique_ptr<const RepeatWindow> RepeatWindow::snapshot() const {
  return reporting_allocation_failure(
      [&] { return std::make_unique<const RepeatWindow>(RepeatWindow(copy_of(state()))); });
}

}  // namespace miner
