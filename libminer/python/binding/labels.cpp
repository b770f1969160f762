#include "labels.h"

#include <miner/error.h>

#include <algorithm>
#include <bit>

#include "sort_key.h"

namespace miner::python {
namespace {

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

Item Labels::add_plain(PyObject* label) {
  if (indices_ || !PyUnicode_IS_ASCII(label)) return kMissing;
  const Item item = kFirstTableItem + store(label, sort_key(label));
  texts_.add(Text::of(label), item);
  ++added_;
  return item;
}

Item Labels::look_up(PyObject* label) {
  if (!indices_ && Text::fits(label)) {
    std::string new_key = sort_key(label);  // This may let another thread run.
    if (!indices_ && texts_.find(Text::of(label)) == TextTable::kAbsent) {
      ++added_;
      return remember(label, kFirstTableItem + store(label, std::move(new_key)));
    }
  }
  PyObject* const known = PyDict_GetItemWithError(indices().ptr(), label);
  if (known == nullptr) return remember(label, add(label));
  const std::size_t index = PyLong_AsSize_t(known);
  condemned_[index] = 0;
  return remember(label, kFirstTableItem + index);
}

Item Labels::look_up(const char* utf8, std::size_t size) {
  const Item item = item_of(checked(PyUnicode_DecodeUTF8(utf8, size, nullptr)).ptr());
  if (size <= Text::kMaxLength) texts_.add({utf8, size, Text::kUtf8}, item);
  return item;
}

Item Labels::remember(PyObject* label, Item item) {
  if (Text::fits(label)) texts_.add(Text::of(label), item);
  return item;
}

nb::dict& Labels::indices() {
  if (indices_) return *indices_;
  nb::dict indices;  // Only this may run the collector, and with it other threads.
  if (indices_) return *indices_;
  for (std::size_t index = 0; index < table_->size(); ++index) {
    if (const nb::object& label = (*table_)[index]; label.is_valid()) indices[label] = index;
  }
  return indices_.emplace(std::move(indices));
}

// Puts the label at a free index.
std::size_t Labels::store(PyObject* label, std::string new_key) {
  std::size_t index = table_->size();
  if (free_.empty()) {
    grow(index + 1);
  } else {
    index = free_.back();
    free_.pop_back();
  }
  key(index) = std::move(new_key);
  (*table_)[index] = nb::borrow(label);
  condemned_[index] = 0;
  return index;
}

Item Labels::add(PyObject* label) {
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  if (!PyUnicode_CheckExact(label)) {
    if (!equals_itself(label)) return kMissing;
    // Equal numbers are one label whatever their type, and a small integer is its own hash.
    const auto hash = static_cast<std::size_t>(PyObject_Hash(label));
    if (hash < kFirstTableItem && nb::handle(label).equal(nb::int_(hash))) return hash;
  }
  const std::size_t index = store(label, sort_key(label));
  // A label's own methods ran above, and so may another thread have added it.
  const nb::int_ ours(index);
  PyObject* const stored = PyDict_SetDefault(indices().ptr(), label, ours.ptr());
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
  if (indices_ || !Text::fits(label.ptr())) indices()[label] = index;
  grow(std::max(table_->size(), index + 1));
  key(index) = sort_key(label);
  (*table_)[index] = nb::borrow(label);
  remember(label.ptr(), item);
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
  if (size > condemned_.size()) {
    std::size_t room = 0;
    for (std::size_t part = 0; room < size; room += kFirstKeys << part++) {
      if (!keys_[part]) keys_[part] = std::make_unique<std::string[]>(kFirstKeys << part);
    }
    table_->reserve(room);
    condemned_.resize(room);
  }
  table_->resize(size);
}

std::string& Labels::key(std::size_t index) const {
  const std::size_t part = std::bit_width((index / kFirstKeys + 1) / 2);
  return keys_[part][index + kFirstKeys - (kFirstKeys << part)];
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
  indices();
  // Answers keep the old table, in which their items stay what they were.
  if (table_.use_count() > 1) table_ = std::make_shared<LabelTable>(*table_);
  texts_ = TextTable();
  pardon();
  const std::vector<std::uint8_t> overdue = condemned_;
  std::fill(condemned_.begin(), condemned_.end(), 1);
  pardon();
  last_epoch_ = std::exchange(epoch_, std::make_shared<char>());
  const bool running = !last_epoch_.expired();

  free_.clear();
  std::vector<nb::object> leaving;  // Their finalizers run once the table is sound.
  for (std::size_t index = table_->size(); index-- != 0;) {
    if ((*table_)[index].is_valid() && condemned_[index] != 0 &&
        (!running || overdue[index] != 0)) {
      if (PyDict_DelItem(indices().ptr(), (*table_)[index].ptr()) != 0) throw nb::python_error();
      leaving.push_back(std::move((*table_)[index]));
      std::string().swap(key(index));
    }
    if (!(*table_)[index].is_valid()) free_.push_back(index);
  }
  added_ = 0;
  patience_ = std::max({kMinPatience, live.size(), table_->size() / 4});
}

}  // namespace miner::python
