// Python labels as items.
//
// An integer in [0, 2^31) is its own item, so arrays of ids need no table. Any other label gets an
// item from 2^31 up, which is taken back once nothing can name it. Everything here needs the GIL,
// but for the function that order() returns.
#pragma once

#include <miner/query.h>
#include <nanobind/nanobind.h>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "checked.h"
#include "text_table.h"

namespace miner::python {

namespace nb = nanobind;

inline constexpr Item kFirstTableItem = Item{1} << 31;

/// Stands for NaN and its like, which equal nothing and are left out of the input.
inline constexpr Item kMissing = ~Item{0};

/// The label of each item from kFirstTableItem up. An answer shares the one of its moment.
using LabelTable = std::vector<nb::object>;

nb::object label_of(Item item, const LabelTable& table);

class Labels {
 public:
  /// The label's item, new if it had none, or kMissing.
  Item item_of(PyObject* label) {
    const Item item = plain_item_of(label);
    return item != kMissing ? item : look_up(label);
  }

  /// The same where no Python code has to run for it, as for most integers and strings. Otherwise
  /// kMissing.
  [[gnu::always_inline]] Item plain_item_of(PyObject* label) {
    if (Text::fits(label)) {
      const Item item = texts_.find(Text::of(label));
      return item != TextTable::kAbsent ? item : add_plain(label);
    }
    if (!PyLong_CheckExact(label)) return kMissing;
    int overflow = 0;
    const auto value = static_cast<unsigned long>(PyLong_AsLongAndOverflow(label, &overflow));
    return value < kFirstTableItem ? value : kMissing;
  }

  /// The item of the string with that UTF-8.
  [[gnu::always_inline]] Item item_of(Text utf8) {
    const Item item = utf8.size <= Text::kMaxLength ? texts_.find(utf8) : TextTable::kAbsent;
    return item != TextTable::kAbsent ? item : look_up(utf8.bytes, utf8.size);
  }

  /// Gives a label the item that it had when its window was saved.
  void restore(Item item, nb::handle label);
  void finish_restoring();

  [[nodiscard]] std::shared_ptr<const LabelTable> table() const { return table_; }

  /// Compares items by their labels. Any thread may call the result, while labels are added.
  [[nodiscard]] ItemOrder order() const;

  /// While the result lives, no item that is in use now or later is taken back.
  [[nodiscard]] std::shared_ptr<const void> hold() const { return epoch_; }

  /// Whether enough labels have come to pay for a sweep, and no older query is in its way.
  [[nodiscard]] bool wants_sweep() const { return added_ >= patience_ && last_epoch_.expired(); }

  /// Puts the sweep off, and says so, if it could take back little with this many items in use.
  bool postpone_sweep(std::size_t in_use);

  /// Takes back the items that are not `live`: now if no query is running, else at the next sweep.
  void sweep(std::span<const Item> live);

 private:
  // A sweep costs some microseconds however few labels there are.
  static constexpr std::size_t kMinPatience = 1024;

  static constexpr std::size_t kFirstKeys = 16;

  Item add_plain(PyObject* label);
  Item look_up(PyObject* label);
  Item look_up(const char* utf8, std::size_t size);
  Item add(PyObject* label);
  Item remember(PyObject* label, Item item);
  std::size_t store(PyObject* label, std::string new_key);
  nb::dict& indices();
  void grow(std::size_t size);
  [[nodiscard]] std::string& key(std::size_t index) const;

  // From a label to its index in the table. Until a sweep, or a label that is no string, there is
  // none and `texts_` holds every label. From then on that is a cache, with no condemned label.
  std::optional<nb::dict> indices_;
  TextTable texts_;
  std::shared_ptr<LabelTable> table_ = std::make_shared<LabelTable>();
  std::array<std::unique_ptr<std::string[]>, 32> keys_;  // Parts double, and never move.
  std::vector<std::uint8_t> condemned_;                  // Unused since the last sweep.
  std::vector<std::size_t> free_;
  std::size_t added_ = 0;
  std::size_t patience_ = kMinPatience;
  std::shared_ptr<const void> epoch_ = std::make_shared<char>();
  std::weak_ptr<const void> last_epoch_;  // Held by the queries that began before the last sweep.
};

}  // namespace miner::python
