// A value, or the reason why a peer's or a user's input gave none.
#pragma once

#include <string>
#include <utility>
#include <variant>

namespace throng {

struct Error {  // NOLINT(clang-analyzer-core.uninitialized.Assign): it loses track inside a variant
  std::string message;
  bool may_pass = false;  // the same call may work later
};

template <class T = std::monostate>
class [[nodiscard]] Result {
 public:
  Result() = default;
  Result(T value) : outcome_(std::move(value)) {}
  Result(Error error) : outcome_(std::move(error)) {}

  explicit operator bool() const { return outcome_.index() == 0; }
  T& operator*() { return std::get<0>(outcome_); }
  const T& operator*() const { return std::get<0>(outcome_); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  const Error& GetError() const { return std::get<1>(outcome_); }

 private:
  std::variant<T, Error> outcome_;
};

}  // namespace throng
