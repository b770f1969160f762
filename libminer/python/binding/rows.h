#pragma once

#include <miner/patterns.h>

#include <functional>
#include <memory>
#include <span>

#include "arrays.h"
#include "labels.h"

namespace miner::python {

/// A row for each rule.
using Measures = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

/// Patterns, or one side of rules, that become Python objects only when asked for.
class Rows {
 public:
  /// `at` owns what its patterns view.
  Rows(std::size_t size, std::function<Pattern(std::size_t)> at,
       std::shared_ptr<const LabelTable> table);
  Rows(Patterns patterns, std::shared_ptr<const LabelTable> table);

  /// With a copy of the patterns' items.
  static Rows copy_of(std::span<const Pattern> patterns, std::shared_ptr<const LabelTable> table);

  /// From what pairs() gave.
  static Rows from_pairs(const nb::list& pairs);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// A list of (tuple of labels, count), for the rows in [begin, end) that there are.
  [[nodiscard]] nb::object pairs(std::size_t begin, std::size_t end) const;

  /// Likewise a list of rules, of which these are the antecedents. `type` is their named tuple.
  [[nodiscard]] nb::object rules(const Rows& right, const Measures& measures,
                                 const nb::type_object& type, std::size_t begin,
                                 std::size_t end) const;

  /// A list with each row's labels, as frozensets or tuples.
  [[nodiscard]] nb::object collections(bool as_sets) const;

  [[nodiscard]] nb::object counts() const;

  /// (labels, indices, offsets): a list array whose values are labels[indices].
  [[nodiscard]] nb::tuple flat() const;

  /// The first `limit` by rank.
  [[nodiscard]] Rows ranked(std::size_t limit) const;

 private:
  std::size_t size_;
  std::function<Pattern(std::size_t)> at_;
  std::shared_ptr<const LabelTable> table_;
};

}  // namespace miner::python
