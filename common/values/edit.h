// A change to one property. A property that is no array counts as an array of one element.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>

#include "common/values/map.h"
#include "common/values/value_type.h"

namespace throng {

struct Edit {
  // The array is first cut to this length, if it is longer,
  std::optional<uint16_t> keep;
  // and then these are set. It grows to hold them, with defaults in any gap.
  std::map<uint16_t, Packed> elements;

  // From a valid value of the type.
  static Edit Whole(const ValueType& type, std::string_view packed);

  void Merge(Edit later);

  size_t Kept(size_t length) const { return std::min<size_t>(length, keep.value_or(UINT16_MAX)); }
  size_t LengthAfter(size_t length) const {
    return std::max(Kept(length), elements.empty() ? 0 : elements.rbegin()->first + size_t{1});
  }

  // Visits, in order, each index that the edit sets in an array of this length, with its new value.
  void ForEachWrite(const ValueType& type, size_t length, const auto& visit) const {
    size_t next = Kept(length);
    for (const auto& [index, value] : elements) {
      for (; next < index; ++next) visit(next, type.members.front().initial);
      visit(size_t{index}, value);
      next = std::max(next, index + size_t{1});
    }
  }
};

inline const ValueType& ElementOf(const ValueType& type) {
  return type.IsArray() ? type.members.front() : type;
}
const ValueType& ElementOf(ValueType&& type) = delete;

// Checks and quantises a whole value, or one element of an array.
Result<Edit> MakeEdit(const ValueType& type, const Value& value);
Result<Edit> MakeEdit(const ValueType& type, size_t index, const Value& element);

// The value whose elements these are. They have size() and operator[].
Value LoadElements(const ValueType& type, const auto& elements) {
  if (!type.IsArray()) return Load(type, elements[0]);
  List list(elements.size());
  for (size_t i = 0; i < list.size(); ++i) list[i] = Load(ElementOf(type), elements[i]);
  return type.IsMap() ? Value{MapOfElements(std::move(list))} : Value{std::move(list)};
}

std::string PackEdit(const ValueType& type, const Edit& edit);

// Nothing if it is malformed, or would make the value invalid.
std::optional<Edit> UnpackEdit(const ValueType& type, std::string_view bytes);

// An edit as it travels. Only one who knows the actor's type can unpack it.
struct PackedEdit {
  ActorId actor;
  PropertyId property{};
  std::string bytes;
};

}  // namespace throng
