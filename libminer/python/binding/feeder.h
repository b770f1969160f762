#pragma once

#include <algorithm>
#include <chrono>
#include <span>
#include <vector>

#include "labelled_window.h"

namespace miner::python {

// Input is coded and pushed in chunks of this many items or rows, which stay in cache (the extend
// table of the python suite). Between chunks, signals are handled and labels given back.
inline constexpr std::size_t kChunk = 1 << 13;

// How long a long call keeps the GIL at a stretch: Python's own switch interval.
inline constexpr std::chrono::milliseconds kGilShare{5};

/// Gathers coded items, and pushes them a chunk at a time.
class Feeder {
 public:
  Feeder(LabelledWindow& window, bool has_rows, std::span<const Time> times)
      : window_(window), has_rows_(has_rows), timed_(!times.empty()), times_(times) {
    if (!has_rows && !window.of_symbols()) throw nb::type_error("records come in rows");
    if (const auto back = std::ranges::is_sorted_until(times); back != times.end()) {
      const std::string index = std::to_string(back - times.begin());
      throw nb::value_error(("time goes back at index " + index + "; sort by time").c_str());
    }
  }

  std::vector<Item> items;
  std::vector<std::size_t> offsets{0};
  bool has_missing = false;
  bool failed = false;  // A flush has thrown, and must not be tried again.

  void add(PyObject* label) {
    items.push_back(window_.labels().item_of(label));
    has_missing |= items.back() == kMissing;
  }

  [[nodiscard]] bool full() const { return items.size() >= kChunk || offsets.size() > kChunk; }

  /// Pushes the first `size` items, and says whether items coded so far may have lost their labels.
  bool flush(std::size_t size) {
    failed = true;
    std::span<const Time> times = take_times(window_.of_symbols() ? size : offsets.size() - 1);
    if (has_missing) size = drop_missing(size, times);
    // A busy thread keeps the GIL for its whole share, so it is not offered after every chunk.
    if (std::chrono::steady_clock::now() < keep_gil_until_) {
      push({items.data(), size}, times);
    } else {
      {
        const WithoutGil released;
        push({items.data(), size}, times);
      }
      keep_gil_until_ = std::chrono::steady_clock::now() + kGilShare;
    }
    offsets.resize(1);
    has_missing = false;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    const bool swept = window_.tidy();
    failed = false;
    return swept;
  }

 private:
  std::span<const Time> take_times(std::size_t count) {
    if (!timed_) return {};
    if (count > times_.size()) throw nb::value_error("there are fewer times than entries");
    return std::exchange(times_, times_.subspan(count)).first(count);
  }

  std::size_t drop_missing(std::size_t size, std::span<const Time>& times) {
    if (timed_ && window_.of_symbols()) {
      kept_times_.clear();
      for (std::size_t i = 0; i < size; ++i) {
        if (items[i] != kMissing) kept_times_.push_back(times[i]);
      }
      times = kept_times_;
    }
    if (!has_rows_) offsets.push_back(size);
    std::size_t kept = 0;
    for (std::size_t row = 1, at = 0; row < offsets.size(); ++row) {
      for (; at < offsets[row]; ++at) {
        if (items[at] != kMissing) items[kept++] = items[at];
      }
      offsets[row] = kept;
    }
    return kept;
  }

  void push(std::span<const Item> coded, std::span<const Time> times) {
    if (!window_.of_symbols()) return window_.records().push({coded, offsets, times});
    RepeatWindow& symbols = window_.symbols();
    if (!has_rows_) return symbols.push(coded, times);
    for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
      const std::size_t size = offsets[row + 1] - offsets[row];
      if (row == 0) symbols.boundary();
      symbols.push(coded.subspan(offsets[row], size),
                   timed_ ? times.subspan(offsets[row], size) : times);
      symbols.boundary();
    }
  }

  LabelledWindow& window_;
  bool has_rows_;
  bool timed_;
  std::span<const Time> times_;
  std::vector<Time> kept_times_;
  std::chrono::steady_clock::time_point keep_gil_until_ =
      std::chrono::steady_clock::now() + kGilShare;
};

}  // namespace miner::python
