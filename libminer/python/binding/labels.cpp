#include "labels.h"

#include <miner/error.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace miner::python {
namespace {

void append_big_endian(std::string& key, std::uint64_t value) {
  for (int shift = 56; shift >= 0; shift -= 8) key += static_cast<char>(value >> shift);
}

std::string number_key(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
  std::string key = "1";
  append_big_endian(key, value < 0 ? ~bits : bits | std::uint64_t{1} << 63);
  return key;
}

std::string integer_key(const nb::object& integer) {
  double value = PyLong_AsDouble(integer.ptr());
  if (value == -1 && PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    value = integer < nb::int_(0) ? -HUGE_VAL : HUGE_VAL;
  }
  // The low bits tell apart the integers that round to one double.
  std::string key = number_key(value);
  if (std::abs(value) >= 0x1p53) {
    append_big_endian(key, PyLong_AsUnsignedLongLongMask(integer.ptr()));
  }
  return key;
}

std::string bytes_of(nb::handle bytes) {
  return {PyBytes_AS_STRING(bytes.ptr()), static_cast<std::size_t>(PyBytes_GET_SIZE(bytes.ptr()))};
}

std::string utf8_of(nb::handle text) {
  if (PyUnicode_IS_COMPACT_ASCII(text.ptr())) {
    return {static_cast<const char*>(PyUnicode_DATA(text.ptr())),
            static_cast<std::size_t>(PyUnicode_GET_LENGTH(text.ptr()))};
  }
  return bytes_of(checked(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogatepass")));
}

std::string collection_key(nb::handle collection, bool ordered) {
  std::vector<std::string> parts;
  for (const nb::handle part : collection) parts.push_back(sort_key(part));
  if (!ordered) std::sort(parts.begin(), parts.end());
  std::string key = ordered ? "4" : "5";
  for (const std::string& part : parts) {
    for (const char byte : part) {
      key += byte;
      if (byte == '\0') key += '\1';
    }
    key.append(2, '\0');
  }
  return key;
}

// pandas' NA answers every comparison with itself.
bool equals_itself(PyObject* label) {
  const nb::object equal = checked(PyObject_RichCompare(label, label, Py_EQ));
  return equal.ptr() == Py_True || (equal.ptr() != label && nb::bool_(equal));
}

}  // namespace

nb::object label_of(Item item, const LabelTable& table) {
  if (item < kFirstTableItem) return checked(PyLong_FromUnsignedLong(item));
  return table[item - kFirstTableItem];
}

std::string sort_key(nb::handle label) {
  PyObject* const object = label.ptr();
  if (PyUnicode_Check(object)) return std::string("2").append(utf8_of(label));
  if (PyFloat_Check(object)) return number_key(PyFloat_AS_DOUBLE(object));
  if (PyIndex_Check(object)) {
    if (PyObject* const integer = PyNumber_Index(object)) return integer_key(nb::steal(integer));
    PyErr_Clear();
  }
  if (PyBytes_Check(object)) return std::string("3").append(bytes_of(label));
  if (PyTuple_Check(object)) return collection_key(label, true);
  if (PyFrozenSet_Check(object)) return collection_key(label, false);
  return std::string("6") + Py_TYPE(object)->tp_name + '\0' + utf8_of(nb::str(label));
}

Item Labels::look_up(PyObject* label) {
  PyObject* const known = PyDict_GetItemWithError(indices_.ptr(), label);
  if (known == nullptr) return add(label);
  const std::size_t index = PyLong_AsSize_t(known);
  condemned_[index] = 0;
  if (PyObject* const kept = (*table_)[index].ptr();
      TextCache::takes(label) && TextCache::takes(kept)) {
    texts_.add(kept, kFirstTableItem + index);
  }
  return kFirstTableItem + index;
}

Item Labels::add(PyObject* label) {
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  if (!PyUnicode_CheckExact(label)) {
    if (!equals_itself(label)) return kMissing;
    // Equal numbers are one label whatever their type, and a small integer is its own hash.
    const auto hash = static_cast<std::size_t>(PyObject_Hash(label));
    if (hash < kFirstTableItem && nb::handle(label).equal(nb::int_(hash))) return hash;
  }
  std::string new_key = sort_key(label);
  if (free_.empty()) {
    grow(table_->size() + 1);
    free_.push_back(table_->size() - 1);
  }
  const std::size_t index = free_.back();
  free_.pop_back();
  key(index) = std::move(new_key);
  (*table_)[index] = nb::borrow(label);
  condemned_[index] = 0;
  // A label's own methods ran above, and so may another thread have added it.
  const nb::int_ ours(index);
  PyObject* const stored = PyDict_SetDefault(indices_.ptr(), label, ours.ptr());
  if (stored != ours.ptr()) {
    (*table_)[index].reset();
    free_.push_back(index);
    if (stored == nullptr) throw nb::python_error();
    return item_of(label);
  }
  ++added_;
  return kFirstTableItem + index;
}

void Labels::restore(Item item, nb::handle label) {
  const std::size_t index = item - kFirstTableItem;
  grow(std::max(table_->size(), index + 1));
  key(index) = sort_key(label);
  (*table_)[index] = nb::borrow(label);
  indices_[label] = index;
}

void Labels::finish_restoring() {
  for (std::size_t index = table_->size(); index-- != 0;) {
    if (!(*table_)[index].is_valid()) free_.push_back(index);
  }
}

void Labels::grow(std::size_t size) {
  if (size > kMissing - kFirstTableItem) {
    throw Error(ErrorCode::input_too_large, "a window holds fewer than 2^31 distinct labels");
  }
  for (std::size_t part = 0; size >> part != 0; ++part) {
    if (!keys_[part]) keys_[part] = std::make_unique<std::string[]>(std::size_t{1} << part);
  }
  condemned_.resize(size);
  table_->resize(size);
}

std::string& Labels::key(std::size_t index) const {
  const std::size_t part = std::bit_width((index + 1) / 2);
  return keys_[part][index + 1 - (std::size_t{1} << part)];
}

ItemOrder Labels::order() const {
  return [this](Item a, Item b) {
    if ((a | b) < kFirstTableItem) return a < b;
    const int sign = a < kFirstTableItem ? number_key(a).compare(key(b - kFirstTableItem))
                     : b < kFirstTableItem
                         ? key(a - kFirstTableItem).compare(number_key(b))
                         : key(a - kFirstTableItem).compare(key(b - kFirstTableItem));
    return sign != 0 ? sign < 0 : a < b;
  };
}

bool Labels::postpone_sweep(std::size_t in_use) {
  if (table_->size() > in_use + in_use / 4) return false;
  added_ = 0;
  patience_ = std::max(kMinPatience, in_use);
  return true;
}

void Labels::sweep(std::span<const Item> live) {
  const auto pardon = [&] {
    for (const Item item : live) {
      if (item >= kFirstTableItem) condemned_[item - kFirstTableItem] = 0;
    }
  };
  // Answers keep the old table, in which their items stay what they were.
  if (table_.use_count() > 1) table_ = std::make_shared<LabelTable>(*table_);
  texts_.clear();
  pardon();
  const std::vector<std::uint8_t> overdue = condemned_;
  std::fill(condemned_.begin(), condemned_.end(), 1);
  pardon();
  last_epoch_ = std::exchange(epoch_, std::make_shared<char>());
  const bool running = !last_epoch_.expired();

  free_.clear();
  std::vector<nb::object> leaving;  // Their finalizers run once the table is sound.
  for (std::size_t index = overdue.size(); index-- != 0;) {
    if ((*table_)[index].is_valid() && condemned_[index] != 0 &&
        (!running || overdue[index] != 0)) {
      if (PyDict_DelItem(indices_.ptr(), (*table_)[index].ptr()) != 0) throw nb::python_error();
      leaving.push_back(std::move((*table_)[index]));
      std::string().swap(key(index));
    }
    if (!(*table_)[index].is_valid()) free_.push_back(index);
  }
  added_ = 0;
  patience_ = std::max({kMinPatience, live.size(), table_->size() / 4});
}

}  // namespace miner::python
