// The keywords of a query, checked. libminer.QueryOptions describes them.
#pragma once

#include <miner/query.h>
#include <miner/standing.h>
#include <nanobind/nanobind.h>

namespace miner::python {

namespace nb = nanobind;

/// A query whose items are still labels.
struct LabelledQuery : Query {
  explicit LabelledQuery(const nb::dict& options);

  nb::tuple with_labels;
  nb::tuple without_labels;
  nb::object cancelled = nb::none();
};

/// A whole-number option as the engine takes it, where None is 0.
Count whole(const char* name, nb::handle value, Count least);

/// An option that is a collection of labels.
nb::tuple labels(const char* name, nb::handle value);

Strategy strategy_named(nb::handle name);

}  // namespace miner::python
