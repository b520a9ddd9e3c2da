// How a function of the C API fails. Inside it a failure is thrown, and Guarded keeps that and anything else
// from crossing.
#pragma once

#include <throng.h>

#include <exception>
#include <stdexcept>
#include <string>

#include "common/base/result.h"

namespace throng::api {

struct Failure : std::runtime_error {
  Failure(throng_status code, const std::string& message) : std::runtime_error(message), status(code) {}
  throng_status status;
};

// For throng_error_message. Returns the status.
throng_status NoteFailure(throng_status status, const char* message) noexcept;

throng_status Guarded(const auto& work) noexcept {
  try {
    work();
    return THRONG_OK;
  } catch (const Failure& failure) {
    return NoteFailure(failure.status, failure.what());
  } catch (const std::exception& error) {
    return NoteFailure(THRONG_ERROR_INTERNAL, error.what());
  }
}

template <class T>
T Must(Result<T> result, throng_status status = THRONG_ERROR_INVALID) {
  if (!result)
    throw Failure(result.GetError().may_pass ? THRONG_ERROR_BUSY : status, result.GetError().message);
  return std::move(*result);
}

template <class T>
T* Given(T* pointer, const char* what) {
  if (pointer == nullptr) throw Failure(THRONG_ERROR_INVALID, std::string(what) + " is NULL");
  return pointer;
}

}  // namespace throng::api
