#include "query.h"

#include <miner/error.h>

#include <algorithm>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>

#include "checked.h"

namespace miner::python {
namespace {

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();

[[noreturn]] void refuse(const nb::str& message) {
  throw Error(ErrorCode::invalid_options, message.c_str());
}

// `names` are in the order of the enumeration.
template <class Choice>
Choice choice(const char* name, nb::handle value, std::initializer_list<const char*> names) {
  for (const char* const& each : names) {
    if (PyUnicode_Check(value.ptr()) && PyUnicode_CompareWithASCIIString(value.ptr(), each) == 0) {
      return static_cast<Choice>(&each - names.begin());
    }
  }
  nb::list listed;
  for (const char* each : names) listed.append(each);
  refuse(nb::str("`{}` must be one of {}; it is {!r}")
             .format(name, nb::str(", ").attr("join")(listed), value));
}

double real(nb::handle value) {
  return PyFloat_AS_DOUBLE(checked(PyNumber_Float(value.ptr())).ptr());
}

std::chrono::nanoseconds duration(const char* name, nb::handle value) {
  const double seconds =
      nb::hasattr(value, "total_seconds") ? real(value.attr("total_seconds")()) : real(value);
  if (!(seconds > 0))
    refuse(nb::str("`{}` must be above 0; leave it out for no limit").format(name));
  const double ticks = seconds * 1e9 + 1;
  return std::chrono::nanoseconds(ticks < 0x1p63 ? static_cast<std::int64_t>(ticks) : kLargest);
}

struct Option {
  std::string_view name;
  void (*read)(LabelledQuery& query, const char* name, nb::handle value);
};

constexpr Option kOptions[] = {
    {"min_count", [](auto& to, auto name, auto value) { to.min_count = whole(name, value, 1); }},
    {"min_support", [](auto& to, auto, auto value) { to.min_support = real(value); }},
    {"kind",
     [](auto& to, auto name, auto value) {
       to.kind = choice<Kind>(name, value, {"all", "closed", "maximal"});
     }},
    {"top", [](auto& to, auto name, auto value) { to.top = whole(name, value, 1); }},
    {"min_length", [](auto& to, auto name, auto value) { to.min_length = whole(name, value, 0); }},
    {"max_length", [](auto& to, auto name, auto value) { to.max_length = whole(name, value, 1); }},
    {"with_", [](auto& to, auto name, auto value) { to.with_labels = labels(name, value); }},
    {"without", [](auto& to, auto name, auto value) { to.without_labels = labels(name, value); }},
    {"max_patterns",
     [](auto& to, auto name, auto value) { to.limits.max_patterns = whole(name, value, 0); }},
    {"max_memory",
     [](auto& to, auto name, auto value) { to.limits.max_memory = whole(name, value, 0); }},
    {"timeout", [](auto& to, auto name, auto value) { to.limits.timeout = duration(name, value); }},
    {"cancelled", [](auto& to, auto, auto value) { to.cancelled = nb::borrow(value); }},
    {"threads",
     [](auto& to, auto name, auto value) {
       to.threads = std::min<Count>(whole(name, value, 0), std::numeric_limits<unsigned>::max());
     }},
    {"simd", [](auto& to, auto, auto value) { to.simd = nb::str(value).c_str(); }},
};

const Option& option_named(nb::handle keyword) {
  const char* const name = PyUnicode_AsUTF8(keyword.ptr());
  if (name == nullptr) throw nb::python_error();
  const Option* const found = std::ranges::find(kOptions, std::string_view(name), &Option::name);
  if (found != std::end(kOptions)) return *found;
  std::string message = std::string("there is no option `") + name + "`; a query takes ";
  for (const Option& option : kOptions) {
    message.append(&option == kOptions ? "" : ", ").append(option.name);
  }
  throw nb::type_error(message.c_str());
}

}  // namespace

LabelledQuery::LabelledQuery(const nb::dict& options) {
  for (const auto [keyword, value] : options) {
    const Option& option = option_named(keyword);
    if (!value.is_none()) option.read(*this, option.name.data(), value);
  }
  validate(*this);
}

Count whole(const char* name, nb::handle value, Count least) {
  if (value.is_none()) return 0;
  const nb::object integer = nb::steal(PyNumber_Index(value.ptr()));
  if (!integer.is_valid()) {
    if (PyErr_ExceptionMatches(PyExc_TypeError) == 0) throw nb::python_error();
    PyErr_Clear();
    throw nb::type_error(
        nb::str("`{}` must be a whole number, not {!r}").format(name, value).c_str());
  }
  int overflow = 0;
  const std::int64_t number = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  if (overflow > 0) return kLargest;
  if (number < static_cast<std::int64_t>(least)) {
    refuse(nb::str("`{}` must be at least {}").format(name, least));
  }
  return number;
}

nb::tuple labels(const char* name, nb::handle value) {
  if (PyUnicode_Check(value.ptr()) || PyBytes_Check(value.ptr())) {
    throw nb::type_error(nb::str("`{}` is a collection of items; for one, write [{!r}]")
                             .format(name, value)
                             .c_str());
  }
  return nb::borrow<nb::tuple>(checked(PySequence_Tuple(value.ptr())));
}

Strategy strategy_named(nb::handle name) {
  return choice<Strategy>("strategy", name, {"auto", "remine", "incremental"});
}

}  // namespace miner::python
