#include "sort_key.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "checked.h"
#include "text_table.h"

namespace miner::python {
namespace {

void append_big_endian(std::string& key, std::uint64_t value) {
  for (int shift = 56; shift >= 0; shift -= 8) key += static_cast<char>(value >> shift);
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

}  // namespace

std::string number_key(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
  std::string key = "1";
  append_big_endian(key, value < 0 ? ~bits : bits | std::uint64_t{1} << 63);
  return key;
}

std::string sort_key(nb::handle label) {
  PyObject* const object = label.ptr();
  if (PyUnicode_Check(object) && PyUnicode_IS_COMPACT_ASCII(object)) {
    const Text text = Text::of(object);
    std::string key(text.size + 1, '2');
    std::memcpy(key.data() + 1, text.bytes, text.size);
    return key;
  }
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

}  // namespace miner::python
