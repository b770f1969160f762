#include "feed.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace miner::python {
namespace {

// Input is coded and pushed in chunks of this many items or rows, which stay in cache (the extend
// table of the python suite). Between chunks, signals are handled and labels given back.
constexpr std::size_t kChunk = 1 << 13;

// How long a long call keeps the GIL at a stretch: Python's own switch interval.
constexpr std::chrono::milliseconds kGilShare{5};

// Labels are scattered over the heap, so those of a later record are fetched early.
constexpr Py_ssize_t kRowsAhead = 4;

bool is_list_or_tuple(PyObject* object) {
  return PyList_CheckExact(object) || PyTuple_CheckExact(object);
}

// Calls `visit` with each element. That may run Python code, which may change a list.
template <class Visit>
void for_each(nb::handle iterable, Visit visit) {
  PyObject* const object = iterable.ptr();
  if (!is_list_or_tuple(object)) {
    for (const nb::handle element : iterable) visit(element.ptr());
    return;
  }
  for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(object); ++i) {
    visit(nb::borrow(PySequence_Fast_GET_ITEM(object, i)).ptr());
  }
}

void prefetch_row(PyObject* rows, Py_ssize_t index) {
  if (!is_list_or_tuple(rows) || index + 2 * kRowsAhead >= PySequence_Fast_GET_SIZE(rows)) return;
  __builtin_prefetch(PySequence_Fast_GET_ITEM(rows, index + 2 * kRowsAhead));
  PyObject* const row = PySequence_Fast_GET_ITEM(rows, index + kRowsAhead);
  if (!is_list_or_tuple(row)) return;
  for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(row); ++i) {
    __builtin_prefetch(PySequence_Fast_GET_ITEM(row, i));
  }
}

// The labels of a row, in the form that is quickest to walk.
nb::object labels_in(PyObject* row) {
  nb::object labels = nb::borrow(row);
  if (is_list_or_tuple(row)) return labels;
  if (PyUnicode_Check(row) || PyBytes_Check(row)) {
    throw nb::type_error(
        "a record is a collection of items, not a string; write [text] or text.split()");
  }
  if (std::strcmp(Py_TYPE(row)->tp_name, "numpy.ndarray") == 0) {
    const nb::str kind(labels.attr("dtype").attr("kind"));
    if (std::strchr("mM", *kind.c_str()) == nullptr) return labels.attr("tolist")();
  }
  return labels;
}

// Gathers coded items, and pushes them a chunk at a time.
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

// Codes the values of an array, and asks Python about each distinct one about once.
class ArrayCoder {
 public:
  ArrayCoder(Labels& labels, nb::handle dictionary, std::size_t values)
      : labels_(labels), dictionary_(dictionary), values_(values) {
    if (!dictionary.is_none()) by_index_.resize(nb::cast<nb::list>(dictionary).size(), kMissing);
  }

  /// Says whether any is missing.
  template <class Value>
  bool code(std::span<const Value> values, Item* items) {
    if (!dictionary_.is_none()) {
      const Item* const known = by_index_.data();
      const std::size_t size = by_index_.size();
      bool missing = false;
      for (const std::size_t index : values) {
        Item item = index < size ? known[index] : kMissing;
        if (item == kMissing) [[unlikely]] {
          item = look_up_index(index);
          missing |= item == kMissing;
        }
        *items++ = item;
      }
      return missing;
    }
    std::make_unsigned_t<Value> bits = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      items[i] = values[i];
      bits |= values[i];
    }
    if (bits < kFirstTableItem) return false;
    by_value_.resize(std::bit_ceil(std::clamp<std::size_t>(4 * values_, 2, kMaxCachedValues)));
    const int shift = 64 - std::countr_zero(by_value_.size());
    for (const std::int64_t value : values) {
      auto& [known, item] = by_value_[(value * std::uint64_t{0x9E3779B97F4A7C15}) >> shift];
      if (known != value) [[unlikely]] {
        item = labels_.item_of(nb::int_(value).ptr());
        known = value;
      }
      *items++ = item;
    }
    return false;
  }

  void forget() {
    std::ranges::fill(by_index_, kMissing);
    by_value_.clear();
  }

 private:
  static constexpr std::size_t kMaxCachedValues = 1 << 17;

  Item look_up_index(std::int64_t index) {
    if (index < 0) return kMissing;
    const nb::object label = dictionary_[nb::int_(index)];
    return by_index_.at(index) = label.is_none() ? kMissing : labels_.item_of(label.ptr());
  }

  Labels& labels_;
  nb::handle dictionary_;
  std::size_t values_;
  std::vector<Item> by_index_;
  std::vector<std::pair<std::int64_t, Item>> by_value_;  // Starts out right, for 0 is item 0.
};

}  // namespace

void push(LabelledWindow& window, nb::handle record_or_symbol, std::optional<Time> time) {
  window.change([&] {
    if (window.of_symbols()) {
      const Item symbol = window.labels().item_of(record_or_symbol.ptr());
      if (symbol != kMissing) window.symbols().push(symbol, time);
      return;
    }
    const nb::object labels = labels_in(record_or_symbol.ptr());
    std::vector<Item> items;
    items.reserve(nb::len_hint(labels));
    for_each(labels, [&](PyObject* label) {
      if (const Item item = window.labels().item_of(label); item != kMissing) items.push_back(item);
    });
    window.records().push(items, time);
  });
}

void extend(LabelledWindow& window, nb::handle data, bool has_rows, std::span<const Time> times) {
  window.change([&] {
    Feeder feeder(window, has_rows, times);
    Py_ssize_t index = 0;
    try {
      for_each(data, [&](PyObject* entry) {
        if (has_rows) {
          prefetch_row(data.ptr(), index++);
          for_each(labels_in(entry), [&](PyObject* label) { feeder.add(label); });
          feeder.offsets.push_back(feeder.items.size());
        } else {
          feeder.add(entry);
        }
        if (!feeder.full()) return;
        feeder.flush(feeder.items.size());
        feeder.items.clear();
      });
    } catch (...) {
      // An iterator cannot give again what it gave before the fault, so that much is pushed.
      if (!feeder.failed) feeder.flush(has_rows ? feeder.offsets.back() : feeder.items.size());
      throw;
    }
    feeder.flush(feeder.items.size());
  });
}

template <class Value>
void extend(LabelledWindow& window, std::span<const Value> values,
            std::span<const std::int64_t> offsets, nb::handle dictionary,
            std::span<const Time> times) {
  window.change([&] {
    Feeder feeder(window, !offsets.empty(), times);
    ArrayCoder coder(window.labels(), dictionary, values.size());
    const auto feed = [&](std::span<const Value> chunk) {
      if (feeder.items.size() < chunk.size()) feeder.items.resize(chunk.size());
      feeder.has_missing = coder.code(chunk, feeder.items.data());
      if (feeder.flush(chunk.size())) coder.forget();
    };
    for (std::size_t at = 0; offsets.empty() && at < values.size(); at += kChunk) {
      feed(values.subspan(at, std::min(kChunk, values.size() - at)));
    }
    for (std::size_t row = 1; row < offsets.size();) {
      const std::size_t first = offsets[row - 1];
      const std::size_t last_row = std::min(row + kChunk, offsets.size());
      std::size_t end = first;
      for (; row < last_row && end - first < kChunk; ++row) {
        const std::size_t next = offsets[row];
        if (next < end || next > values.size()) throw nb::value_error("an offset is out of range");
        end = next;
        feeder.offsets.push_back(end - first);
      }
      feed(values.subspan(first, end - first));
    }
  });
}

template void extend(LabelledWindow&, std::span<const std::int32_t>, std::span<const std::int64_t>,
                     nb::handle, std::span<const Time>);
template void extend(LabelledWindow&, std::span<const std::uint32_t>, std::span<const std::int64_t>,
                     nb::handle, std::span<const Time>);
template void extend(LabelledWindow&, std::span<const std::int64_t>, std::span<const std::int64_t>,
                     nb::handle, std::span<const Time>);

}  // namespace miner::python
