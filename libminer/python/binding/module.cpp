// libminer._core: what the Python package is built on. _core.pyi gives its types.
#include <miner/miner.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "feed.h"
#include "labelled_window.h"
#include "one_hot.h"
#include "reshape.h"
#include "rows.h"

namespace miner::python {
namespace {

using namespace nb::literals;
using Integers = std::optional<Vector<std::int64_t>>;

std::span<const std::int64_t> span_or_empty(const Integers& array) {
  return array ? span_of(*array) : std::span<const std::int64_t>();
}

const char* exception_name(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_options:
      return "OptionError";
    case ErrorCode::invalid_input:
      return "InputError";
    case ErrorCode::input_too_large:
      return "InputTooLarge";
    case ErrorCode::too_many_patterns:
      return "TooManyPatterns";
    case ErrorCode::out_of_memory:
      return "OutOfMemory";
    case ErrorCode::timeout:
      return "Timeout";
    case ErrorCode::cancelled:
      return "Cancelled";
  }
  return "Error";
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object type =
        nb::module_::import_("libminer._errors").attr(exception_name(error.code()));
    PyErr_SetObject(type.ptr(), nb::str(error.what()).attr("replace")("`with`", "`with_`").ptr());
  }
}

void bind_query(nb::module_& module) {
  nb::class_<LabelledQuery>(module, "Query")
      .def(nb::init<const nb::dict&>())
      .def_rw("with_", &LabelledQuery::with_labels);
  module.def("whole", whole, "name"_a, "value"_a.none(), "least"_a = 1);
  module.def("labels", labels, "name"_a, "value"_a.none());
}

void bind_rows(nb::module_& module) {
  nb::class_<Rows>(module, "Rows")
      .def("__len__", &Rows::size)
      .def("__getstate__",
           [](const Rows& rows) { return nb::make_tuple(rows.pairs(0, rows.size())); })
      .def("__setstate__",
           [](Rows& rows, const nb::tuple& state) {
             new (&rows) Rows(Rows::from_pairs(nb::cast<nb::list>(state[0])));
           })
      .def("pairs", &Rows::pairs)
      .def("collections", &Rows::collections)
      .def("rules", &Rows::rules)
      .def("counts", &Rows::counts)
      .def("flat", &Rows::flat)
      .def("ranked", &Rows::ranked);
}

template <class Value>
void bind_extend_arrays(nb::class_<LabelledWindow>& window) {
  window.def(
      "extend_arrays",
      [](LabelledWindow& self, const Vector<Value>& values, const Integers& offsets,
         nb::handle dictionary, const Integers& times) {
        extend(self, span_of(values), span_or_empty(offsets), dictionary, span_or_empty(times));
      },
      "values"_a.noconvert(), "offsets"_a.none(), "dictionary"_a.none(), "times"_a.none());
}

void bind_window(nb::module_& module) {
  using Self = LabelledWindow;
  nb::class_<Self> window(module, "Window");
  window
      .def("__init__", [](Self* self, bool of_symbols, Count size,
                          Time span) { new (self) Self(of_symbols, {.size = size, .span = span}); })
      .def(nb::init<bool, const nb::bytes&, const nb::dict&>())
      .def("save", &Self::save)
      .def("push", &push, "entry"_a.none(), "time"_a.none())
      .def(
          "extend",
          [](Self& self, nb::handle data, bool has_rows, const Integers& times) {
            extend(self, data, has_rows, span_or_empty(times));
          },
          "data"_a, "has_rows"_a, "times"_a.none())
      .def(
          "extend_arrow",
          [](Self& self, nb::handle array, const Integers& times) {
            return extend_arrow(self, array, span_or_empty(times));
          },
          "array"_a, "times"_a.none())
      .def("boundary", [](Self& self) { self.change([&] { self.symbols().boundary(); }); })
      .def("advance",
           [](Self& self, Time now) { self.change([&] { self.window().advance(now); }); })
      .def("mine", &Self::mine)
      .def("count", &Self::count)
      .def("rules", &Self::rules)
      .def("predict", &Self::predict)
      .def("count_of", &Self::count_of)
      .def("positions_of", &Self::positions_of)
      .def("items", &Self::items)
      .def("size", [](Self& self) { return self.window().size(); })
      .def("position", [](Self& self) { return self.window().position(); })
      .def("now", [](Self& self) { return self.window().now(); })
      .def("options",
           [](Self& self) {
             const WindowOptions options = self.window().options();
             return nb::make_tuple(options.size, options.span);
           })
      .def("statistics", [](Self& self) {
        const Statistics now = self.window().statistics();
        return nb::make_tuple(now.position, now.size, now.distinct_items, now.bytes, now.queries,
                              std::chrono::duration<double>(now.query_time).count());
      });
  bind_extend_arrays<std::int32_t>(window);
  bind_extend_arrays<std::uint32_t>(window);
  bind_extend_arrays<std::int64_t>(window);

  nb::class_<LabelledStandingQuery>(module, "StandingQuery")
      .def(
          "__init__",
          [](LabelledStandingQuery* self, Self& of, const LabelledQuery& query, nb::handle name) {
            new (self) LabelledStandingQuery(of, query, strategy_named(name));
          },
          nb::keep_alive<1, 2>())
      .def("patterns", &LabelledStandingQuery::patterns)
      .def("count", &LabelledStandingQuery::count)
      .def("changes", &LabelledStandingQuery::changes);
}

void bind(nb::module_& module) {
  nb::set_leak_warnings(false);  // A daemon thread may rightly hold a window at exit.
  nb::register_exception_translator(translate);
  module.def("version", version);
  module.def("simd_available", simd_available);
  module.def("threads_available", threads_available);
  module.def("true_cells", true_cells);
  module.def("sort_groups", sort_groups);
  module.def("pivot_runs", pivot_runs);
  module.def("gather", gather);
  bind_query(module);
  bind_rows(module);
  bind_window(module);
}

}  // namespace
}  // namespace miner::python

NB_MODULE(_core, module) { miner::python::bind(module); }
