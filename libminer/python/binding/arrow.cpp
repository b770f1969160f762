#include "arrow.h"

#include <string_view>

namespace miner::python {
namespace {

// The leading fields of the interface's two structs, whose layout its specification fixes.
struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
};

template <class Struct>
const Struct* opened(nb::handle capsule, const char* name) {
  const void* const pointer = PyCapsule_GetPointer(capsule.ptr(), name);
  if (pointer == nullptr) throw nb::python_error();
  return static_cast<const Struct*>(pointer);
}

// Metadata may name an extension type, whose values mean something else. A null count of -1 is
// unknown, and the first buffer marks the nulls.
bool is_plain(const ArrowSchema& schema, const ArrowArray& array) {
  return schema.dictionary == nullptr && schema.metadata == nullptr && array.length != 0 &&
         (array.null_count == 0 || (array.n_buffers != 0 && array.buffers[0] == nullptr));
}

template <class Number>
std::span<const Number> numbers(const ArrowArray& array, std::size_t extra = 0) {
  return {static_cast<const Number*>(array.buffers[1]) + array.offset, array.length + extra};
}

template <class Offset>
Strings<Offset> strings(const ArrowArray& array) {
  return {static_cast<const char*>(array.buffers[2]), numbers<Offset>(array, 1)};
}

}  // namespace

std::optional<ArrowColumn> ArrowColumn::of(nb::handle array) {
  ArrowColumn column{.owner = array.attr("__arrow_c_array__")()};
  const auto* schema = opened<ArrowSchema>(nb::object(column.owner[0]), "arrow_schema");
  const auto* data = opened<ArrowArray>(nb::object(column.owner[1]), "arrow_array");
  std::string_view format = schema->format;
  if ((format == "+l" || format == "+L") && is_plain(*schema, *data)) {
    if (format == "+l") column.offsets = numbers<std::int32_t>(*data, 1);
    if (format == "+L") column.offsets = numbers<std::int64_t>(*data, 1);
    schema = schema->children[0];
    data = data->children[0];
    format = schema->format;
  }
  if (!is_plain(*schema, *data)) return {};
  if (format == "i") {
    column.values = numbers<std::int32_t>(*data);
  } else if (format == "I") {
    column.values = numbers<std::uint32_t>(*data);
  } else if (format == "l") {
    column.values = numbers<std::int64_t>(*data);
  } else if (format == "u") {
    column.values = strings<std::int32_t>(*data);
  } else if (format == "U") {
    column.values = strings<std::int64_t>(*data);
  } else {
    return {};
  }
  return column;
}

}  // namespace miner::python
