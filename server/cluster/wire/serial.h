// Writes plain values as bytes, and reads them back. A struct is its fields in order, and a number is as
// short as its value. A world and its edges are of one version, so there is no schema to keep in step with
// the structs, and no room for growth.
#pragma once

#include <any>
#include <array>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace throng::serial {

// For a type that travels as another. A specialisation has `static Other To(const T&)` and `static
// std::optional<T> From(Other)`.
template <class T>
struct StandIn;

// An enum that is used as an index specialises this, and no greater value is read.
template <class Enum>
inline constexpr auto kLastValue =
    static_cast<Enum>(std::numeric_limits<std::underlying_type_t<Enum>>::max());

template <class T>
concept HasStandIn = requires(const T& value) { StandIn<T>::To(value); };

template <class T, template <class...> class Template>
inline constexpr bool kIsA = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

struct AnyField {
  template <class T>
  operator T() const;
};

template <class T, class... Fields>
constexpr size_t CountFields() {
  if constexpr (requires { T{Fields{}..., AnyField{}}; }) {
    return CountFields<T, Fields..., AnyField>();
  } else {
    return sizeof...(Fields);
  }
}

// Calls `visit` with all the fields of a struct at once.
// clang-format off
template <class T>
void VisitFields(T& value, const auto& visit) {
  constexpr size_t kCount = CountFields<std::remove_const_t<T>>();
  static_assert(kCount <= 13);
  if constexpr (kCount == 1) { auto& [a] = value; visit(a); }
  if constexpr (kCount == 2) { auto& [a, b] = value; visit(a, b); }
  if constexpr (kCount == 3) { auto& [a, b, c] = value; visit(a, b, c); }
  if constexpr (kCount == 4) { auto& [a, b, c, d] = value; visit(a, b, c, d); }
  if constexpr (kCount == 5) { auto& [a, b, c, d, e] = value; visit(a, b, c, d, e); }
  if constexpr (kCount == 6) { auto& [a, b, c, d, e, f] = value; visit(a, b, c, d, e, f); }
  if constexpr (kCount == 7) { auto& [a, b, c, d, e, f, g] = value; visit(a, b, c, d, e, f, g); }
  if constexpr (kCount == 8) { auto& [a, b, c, d, e, f, g, h] = value; visit(a, b, c, d, e, f, g, h); }
  if constexpr (kCount == 9) { auto& [a, b, c, d, e, f, g, h, i] = value; visit(a, b, c, d, e, f, g, h, i); }
  if constexpr (kCount == 10) { auto& [a, b, c, d, e, f, g, h, i, j] = value; visit(a, b, c, d, e, f, g, h, i, j); }
  if constexpr (kCount == 11) { auto& [a, b, c, d, e, f, g, h, i, j, k] = value; visit(a, b, c, d, e, f, g, h, i, j, k); }
  if constexpr (kCount == 12) { auto& [a, b, c, d, e, f, g, h, i, j, k, l] = value; visit(a, b, c, d, e, f, g, h, i, j, k, l); }
  if constexpr (kCount == 13) { auto& [a, b, c, d, e, f, g, h, i, j, k, l, m] = value; visit(a, b, c, d, e, f, g, h, i, j, k, l, m); }
}
// clang-format on

class Writer {
 public:
  template <class T>
  void Put(const T& value) {
    if constexpr (HasStandIn<T>) {
      Put(StandIn<T>::To(value));
    } else if constexpr (std::is_enum_v<T>) {
      Put(static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (std::signed_integral<T>) {
      PutNumber(static_cast<uint64_t>(value) << 1 ^ (value < 0 ? ~uint64_t{0} : 0));
    } else if constexpr (std::unsigned_integral<T>) {
      PutNumber(value);
    } else if constexpr (std::same_as<T, std::string>) {
      PutNumber(value.size());
      bytes += value;
    } else if constexpr (kIsA<T, std::optional>) {
      Put(value.has_value());
      if (value) Put(*value);
    } else if constexpr (kIsA<T, std::shared_ptr>) {
      PutShared(value);
    } else if constexpr (kIsA<T, std::variant>) {
      PutNumber(value.index());
      std::visit([this](const auto& held) { this->Put(held); }, value);
    } else if constexpr (kIsA<T, std::pair>) {
      Put(value.first);
      Put(value.second);
    } else if constexpr (requires { value.begin(); }) {
      if constexpr (kIsA<T, std::vector>) PutNumber(value.size());
      for (const auto& item : value) Put(item);
    } else {
      VisitFields(value, [this](const auto&... fields) { (this->Put(fields), ...); });
    }
  }

  std::string bytes;

 private:
  // What several pointers share is written once, and then named by its number. Null is 0.
  template <class T>
  void PutShared(const std::shared_ptr<T>& value) {
    const auto [entry, is_new] = shared_.emplace(value.get(), shared_.size());
    PutNumber(entry->second);
    if (is_new) Put(*value);
  }

  void PutNumber(uint64_t number) {
    for (; number >= 0x80; number >>= 7) bytes.push_back(static_cast<char>(number | 0x80));
    bytes.push_back(static_cast<char>(number));
  }

  std::map<const void*, size_t> shared_{{nullptr, 0}};
};

// It remembers a failure, so the caller checks once. A list grows only by the items that were really there.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : bytes_(bytes) {}

  bool Ok() const { return is_ok_; }
  std::string_view Rest() const { return bytes_; }

  template <class T>
  void Get(T& value) {
    if constexpr (HasStandIn<T>) {
      std::optional<T> made = StandIn<T>::From(Take<decltype(StandIn<T>::To(value))>());
      is_ok_ &= made.has_value();
      if (made) value = std::move(*made);
    } else if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(Take<std::underlying_type_t<T>>());
      is_ok_ &= value <= kLastValue<T>;
    } else if constexpr (std::signed_integral<T>) {
      const uint64_t code = GetNumber(std::numeric_limits<std::make_unsigned_t<T>>::max());
      value = static_cast<T>(code >> 1 ^ (0 - (code & 1)));
    } else if constexpr (std::unsigned_integral<T>) {
      value = static_cast<T>(GetNumber(std::numeric_limits<T>::max()));
    } else if constexpr (kIsA<T, std::optional>) {
      value = Take<bool>() ? T(Take<typename T::value_type>()) : std::nullopt;
    } else if constexpr (kIsA<T, std::shared_ptr>) {
      GetShared(value);
    } else if constexpr (kIsA<T, std::variant>) {
      GetAlternative(value, GetNumber(std::variant_size_v<T> - 1));
    } else if constexpr (kIsA<T, std::pair>) {
      Get(value.first);
      Get(value.second);
    } else if constexpr (requires { value.begin(); }) {
      GetItems(value);
    } else {
      VisitFields(value, [this](auto&... fields) { (this->Get(fields), ...); });
    }
  }

  template <class T>
  T Take() {
    T value{};
    Get(value);
    return value;
  }

 private:
  uint64_t GetNumber(uint64_t most) {
    uint64_t number = 0;
    for (int shift = 0; shift < 64 && !bytes_.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(bytes_.front());
      bytes_.remove_prefix(1);
      number |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80 && number <= most) return number;
      if (byte < 0x80) break;
    }
    is_ok_ = false;
    return 0;
  }

  template <class T>
  void GetShared(std::shared_ptr<const T>& value) {
    const uint64_t number = GetNumber(shared_.size() + 1);
    if (number == 0) return;
    if (number > shared_.size()) shared_.emplace_back(std::make_shared<const T>(Take<T>()));
    const auto* known = std::any_cast<std::shared_ptr<const T>>(&shared_[number - 1]);
    is_ok_ &= known != nullptr;
    if (known != nullptr) value = *known;
  }

  void GetItems(std::string& text) {
    const uint64_t size = GetNumber(SIZE_MAX);
    is_ok_ &= size <= bytes_.size();
    text = bytes_.substr(0, size);
    bytes_.remove_prefix(text.size());
  }

  template <class Item>
  void GetItems(std::vector<Item>& items) {
    for (uint64_t count = GetNumber(bytes_.size()); count > 0 && is_ok_; --count) Get(items.emplace_back());
  }

  template <class Item, size_t kCount>
  void GetItems(std::array<Item, kCount>& items) {
    for (Item& item : items) Get(item);
  }

  template <size_t kIndex = 0, class... Kinds>
  void GetAlternative(std::variant<Kinds...>& value, uint64_t index) {
    if (index == kIndex) return Get(value.template emplace<kIndex>());
    if constexpr (kIndex + 1 < sizeof...(Kinds)) GetAlternative<kIndex + 1>(value, index);
  }

  std::string_view bytes_;
  bool is_ok_ = true;
  std::vector<std::any> shared_;
};

template <class T>
std::string Write(const T& value) {
  Writer writer;
  writer.Put(value);
  return std::move(writer.bytes);
}

// Nothing unless the bytes are exactly one such value.
template <class T>
std::optional<T> Read(std::string_view bytes) {
  Reader reader(bytes);
  std::optional<T> value = reader.Take<T>();
  if (!reader.Ok() || !reader.Rest().empty()) value.reset();
  return value;
}

}  // namespace throng::serial
