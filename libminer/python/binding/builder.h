#pragma once

#include <miner/patterns.h>

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "labels.h"

namespace miner::python {

/// The immutable objects that were made last, so that equal values mostly share one.
class RecentObjects {
 public:
  explicit RecentObjects(std::size_t rows) : size_(std::min(4 * rows, kMaxSize)) {}

  /// Borrowed until the next call. The key's high bits are well spread.
  template <class Make>
  PyObject* get(std::uint64_t key, Make make) {
    if (entries_.empty()) entries_.resize(size_);
    auto& [known, object] = entries_[(key >> 32) * size_ >> 32];
    if (known != key || !object.is_valid()) {
      object = make();
      known = key;
    }
    return object.ptr();
  }

 private:
  static constexpr std::size_t kMaxSize = 1 << 14;

  std::size_t size_;
  std::vector<std::pair<std::uint64_t, nb::object>> entries_;
};

/// Makes Python objects in bulk. The collector rests meanwhile, or it would walk them many times.
class Builder {
 public:
  Builder(const LabelTable& table, std::size_t rows)
      : table_(table), numbers_(rows), measures_(rows), sides_(rows) {}
  Builder(const Builder&) = delete;
  ~Builder() {
    if (was_collecting_) PyGC_Enable();
  }

  template <class Make>
  nb::object list(std::size_t begin, std::size_t end, Make make) {
    nb::object list = checked(PyList_New(end - begin));
    for (std::size_t i = 0; i < end - begin; ++i) {
      if (i % kRowsBetweenSignalChecks == 0 && PyErr_CheckSignals() != 0) throw nb::python_error();
      PyList_SET_ITEM(list.ptr(), i, make(begin + i).release().ptr());
    }
    return list;
  }

  nb::object tuple(std::span<const Item> items) {
    nb::object tuple = checked(PyTuple_New(items.size()));
    for (std::size_t i = 0; i < items.size(); ++i) {
      PyTuple_SET_ITEM(tuple.ptr(), i, Py_NewRef(label(items[i])));
    }
    return untracked(std::move(tuple));
  }

  nb::object pair(Pattern pattern) {
    nb::object pair = checked(PyTuple_New(2));
    PyTuple_SET_ITEM(pair.ptr(), 0, tuple(pattern.items).release().ptr());
    PyTuple_SET_ITEM(pair.ptr(), 1, Py_NewRef(number(pattern.count)));
    return untracked(std::move(pair));
  }

  /// An instance of `type`, a named tuple of the two sides, the count and the measures. The sides
  /// of unpickled rules have a label table each, and so a builder each.
  nb::object rule(PyTypeObject* type, Pattern left, Builder& of_right, Pattern right,
                  std::span<const double> measures) {
    nb::object rule = checked(type->tp_alloc(type, 3 + measures.size()));
    PyTuple_SET_ITEM(rule.ptr(), 0, side(left.items).release().ptr());
    PyTuple_SET_ITEM(rule.ptr(), 1, of_right.side(right.items).release().ptr());
    has_containers_ |= of_right.has_containers_;
    PyTuple_SET_ITEM(rule.ptr(), 2, Py_NewRef(number(left.count)));
    for (std::size_t i = 0; i < measures.size(); ++i) {
      const auto bits = std::bit_cast<std::uint64_t>(measures[i]);
      const auto make = [&] { return checked(PyFloat_FromDouble(measures[i])); };
      PyTuple_SET_ITEM(rule.ptr(), 3 + i, Py_NewRef(measures_.get(bits * kOdd, make)));
    }
    return untracked(std::move(rule));
  }

  nb::object set(std::span<const Item> items) {
    nb::object set = checked(PyFrozenSet_New(nullptr));
    for (const Item item : items) {
      if (PySet_Add(set.ptr(), label(item)) != 0) throw nb::python_error();
    }
    return untracked(std::move(set));
  }

 private:
  static constexpr std::size_t kRowsBetweenSignalChecks = 1 << 14;
  static constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;  // Spreads keys, and keeps them apart.

  // Borrowed, as is the next.
  PyObject* label(Item item) {
    if (item < kFirstTableItem) return number(item);
    PyObject* const object = table_[item - kFirstTableItem].ptr();
    has_containers_ |= !PyUnicode_CheckExact(object) && PyType_IS_GC(Py_TYPE(object));
    return object;
  }

  PyObject* number(Count value) {
    return numbers_.get(value * kOdd, [&] { return checked(PyLong_FromUnsignedLongLong(value)); });
  }

  // Most rules have a side of one or two items, which many share.
  nb::object side(std::span<const Item> items) {
    if (items.size() > 2) return tuple(items);
    const std::uint64_t key =
        std::uint64_t{items.size() == 2 ? items[1] : kMissing} << 32 | items[0];
    return nb::borrow(sides_.get(key * kOdd, [&] { return tuple(items); }));
  }

  // An immutable collection of plain values is in no cycle, so the collector need never see it.
  [[nodiscard]] nb::object untracked(nb::object collection) const {
    if (!has_containers_) PyObject_GC_UnTrack(collection.ptr());
    return collection;
  }

  const LabelTable& table_;
  RecentObjects numbers_;
  RecentObjects measures_;
  RecentObjects sides_;
  bool has_containers_ = false;
  bool was_collecting_ = PyGC_Disable() != 0;
};

}  // namespace miner::python
