// What every C call does: it checks its pointers, and turns an exception into a status.
#pragma once

#include <miner/error.h>
#include <miner/miner_c.h>

#include <cstdio>
#include <new>
#include <span>

namespace miner {

inline miner_status status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_options:
      return MINER_INVALID_OPTIONS;
    case ErrorCode::invalid_input:
      return MINER_INVALID_INPUT;
    case ErrorCode::input_too_large:
      return MINER_INPUT_TOO_LARGE;
    case ErrorCode::too_many_patterns:
      return MINER_TOO_MANY_PATTERNS;
    case ErrorCode::out_of_memory:
      return MINER_OUT_OF_MEMORY;
    case ErrorCode::timeout:
      return MINER_TIMEOUT;
    case ErrorCode::cancelled:
      return MINER_CANCELLED;
  }
  return MINER_SYSTEM_ERROR;
}

// Reports the exception being handled.
inline miner_status report_failure(miner_error* error) noexcept {
  const auto report = [error](miner_status status, const char* message) {
    if (error != nullptr) std::snprintf(error->message, sizeof error->message, "%s", message);
    return status;
  };
  try {
    throw;
  } catch (const Error& failure) {
    return report(status_of(failure.code()), failure.what());
  } catch (const std::bad_alloc&) {
    return report(MINER_OUT_OF_MEMORY, "an allocation failed");
  } catch (const std::exception& failure) {
    return report(MINER_SYSTEM_ERROR, failure.what());
  }
}

template <class Call>
miner_status guarded(miner_error* error, Call call) noexcept {
  try {
    call();
    return MINER_OK;
  } catch (const std::exception&) {
    return report_failure(error);
  }
}

inline void require(bool holds, const char* message) {
  if (!holds) throw Error(ErrorCode::invalid_options, message);
}

template <class Object>
Object& given(Object* pointer) {
  require(pointer != nullptr, "a handle, query or result pointer is null");
  return *pointer;
}

// Stores what `call` returns, or a zeroed result if it fails.
template <class Result, class Call>
miner_status answer(Result* result, miner_error* error, Call call) noexcept {
  return guarded(error, [&] {
    given(result) = {};
    *result = call();
  });
}

template <class Element>
std::span<const Element> array(const Element* elements, std::size_t count) {
  require(elements != nullptr || count == 0, "an array is null, but its length is not 0");
  return {elements, count};
}

}  // namespace miner
