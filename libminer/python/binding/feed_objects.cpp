// Filling a window from Python objects.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "feed.h"
#include "feeder.h"

namespace miner::python {
namespace {

// A list is coded about this many labels at a time. They are scattered over the heap, so later
// ones and their rows are fetched early (the lists table of the python suite).
constexpr std::size_t kLabelsAtOnce = 2048;
constexpr std::size_t kLabelsAhead = 24;
constexpr std::size_t kRowsAhead = 6;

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

std::span<PyObject*> elements_of(PyObject* list_or_tuple) {
  return {PySequence_Fast_ITEMS(list_or_tuple),
          static_cast<std::size_t>(PySequence_Fast_GET_SIZE(list_or_tuple))};
}

// A one-hot row would otherwise be a record of the labels 0 and 1, or of all its keys.
void refuse_one_hot(PyObject* row) {
  bool one_hot = false;
  if (is_list_or_tuple(row)) {
    const std::span<PyObject*> cells = elements_of(row);
    one_hot = std::ranges::all_of(cells, [](PyObject* cell) { return PyBool_Check(cell); }) &&
              (cells.size() > 2 || (cells.size() == 2 && cells[0] == cells[1]));
  } else if (PyDict_Check(row)) {
    for (const nb::handle value : nb::borrow<nb::dict>(row).values())
      one_hot |= !value.is_none() && !nb::bool_(value);
  }
  if (one_hot) {
    throw nb::type_error(
        "a record is a collection of its items, and this one looks like a one-hot row; pass such "
        "rows as a pandas frame or a NumPy matrix");
  }
}

// The labels of a row, in the form that is quickest to walk.
nb::object labels_in(PyObject* row) {
  nb::object labels = nb::borrow(row);
  refuse_one_hot(row);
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

// Codes Python objects. Plain labels in lists go through one flat loop, which takes no reference
// and has no branch at a row's end; no Python code runs meanwhile, so the lists stay as they are.
class ObjectReader {
 public:
  ObjectReader(Labels& labels, Feeder& feeder, bool has_rows)
      : labels_(labels), feeder_(feeder), has_rows_(has_rows) {}

  void read(nb::handle data) {
    if (!is_list_or_tuple(data.ptr())) {
      for (const nb::handle entry : data) add(entry.ptr());
      return;
    }
    const auto entries = [&] { return elements_of(data.ptr()); };
    for (std::size_t next = 0; next < entries().size();) {
      const std::span<PyObject*> rest = entries().subspan(next);
      const auto [taken, tried] = has_rows_ ? add_plain_rows(rest) : add_plain_symbols(rest);
      const std::size_t end = next + std::max<std::size_t>(tried, 1);
      flush_if_full();
      for (next += taken; next < std::min(end, entries().size()); ++next) {
        add(nb::borrow(entries()[next]).ptr());
      }
    }
  }

 private:
  struct Progress {
    std::size_t taken;
    std::size_t tried;
  };

  void add(PyObject* entry) {
    if (has_rows_) {
      for_each(labels_in(entry), [&](PyObject* label) { feeder_.add(label); });
      feeder_.offsets.push_back(feeder_.items.size());
    } else {
      feeder_.add(entry);
    }
    flush_if_full();
  }

  void flush_if_full() {
    if (!feeder_.full()) return;
    feeder_.flush(feeder_.items.size());
    feeder_.items.clear();
  }

  // Adds the labels up to the first that is not plain, and says how many those are.
  std::size_t add_plain(std::span<PyObject* const> labels) {
    const std::size_t first = feeder_.items.size();
    feeder_.items.resize(first + labels.size());
    Item* const items = feeder_.items.data() + first;
    std::size_t i = 0;
    try {
      for (; i < labels.size(); ++i) {
        const auto* later =
            reinterpret_cast<const char*>(labels[std::min(i + kLabelsAhead, labels.size() - 1)]);
        __builtin_prefetch(later + offsetof(PyObject, ob_type), 0, 0);
        __builtin_prefetch(later + sizeof(PyASCIIObject), 0, 0);
        items[i] = labels_.plain_item_of(labels[i]);
        if (items[i] == kMissing) break;
      }
    } catch (...) {
      feeder_.items.resize(first);
      throw;
    }
    feeder_.items.resize(first + i);
    return i;
  }

  Progress add_plain_symbols(std::span<PyObject*> symbols) {
    const std::size_t tried = std::min(symbols.size(), kLabelsAtOnce);
    return {add_plain(symbols.first(tried)), tried};
  }

  Progress add_plain_rows(std::span<PyObject*> rows) {
    // Not initialised, since a small call would spend its time on that.
    std::array<PyObject*, kLabelsAtOnce> labels;
    std::array<std::uint32_t, kLabelsAtOnce + 1> ends;
    ends[0] = 0;
    std::size_t tried = 0;
    for (; tried < std::min(rows.size(), kLabelsAtOnce) && is_list_or_tuple(rows[tried]); ++tried) {
      if (tried + 2 * kRowsAhead < rows.size()) {
        __builtin_prefetch(rows[tried + 2 * kRowsAhead]);
        PyObject* const later = rows[tried + kRowsAhead];
        if (PyList_CheckExact(later)) __builtin_prefetch(PySequence_Fast_ITEMS(later));
      }
      const std::span<PyObject*> row = elements_of(rows[tried]);
      if (ends[tried] + row.size() > labels.size()) break;
      std::ranges::copy(row, labels.begin() + ends[tried]);
      ends[tried + 1] = ends[tried] + row.size();
    }
    const std::size_t first = feeder_.items.size();
    const std::size_t coded = add_plain({labels.data(), ends[tried]});
    std::size_t taken = 0;
    feeder_.offsets.reserve(std::bit_ceil(feeder_.offsets.size() + tried));
    while (taken < tried && ends[taken + 1] <= coded)
      feeder_.offsets.push_back(first + ends[++taken]);
    feeder_.items.resize(first + ends[taken]);
    return {taken, tried};
  }

  Labels& labels_;
  Feeder& feeder_;
  bool has_rows_;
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
    std::vector<Item>& items = window.spare_record();
    items.clear();
    for_each(labels, [&](PyObject* label) {
      if (const Item item = window.labels().item_of(label); item != kMissing) items.push_back(item);
    });
    window.records().push(items, time);
  });
}

void extend(LabelledWindow& window, nb::handle data, bool has_rows, std::span<const Time> times) {
  window.change([&] {
    Feeder feeder(window, has_rows, times);
    try {
      ObjectReader(window.labels(), feeder, has_rows).read(data);
    } catch (...) {
      // An iterator cannot give again what it gave before the fault, so that much is pushed.
      if (!feeder.failed) feeder.flush(has_rows ? feeder.offsets.back() : feeder.items.size());
      throw;
    }
    feeder.flush(feeder.items.size());
  });
}

}  // namespace miner::python
