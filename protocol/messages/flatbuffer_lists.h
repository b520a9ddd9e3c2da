// Small conversions to and from FlatBuffers. An empty list is left out.
#pragma once

#include <flatbuffers/flatbuffers.h>
#include <values_generated.h>

#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "common/movement/pose.h"

namespace throng {

inline wire::Point PackPoint(Vec3 point) { return {point.x, point.y, point.z}; }
inline Vec3 UnpackPoint(const wire::Point& point) { return {point.x(), point.y(), point.z()}; }

template <class To, class From>
std::optional<To> Renumber(std::optional<From> number) {
  return number ? std::optional(static_cast<To>(*number)) : std::nullopt;
}

inline auto PackBytes(flatbuffers::FlatBufferBuilder& out, std::string_view bytes) {
  return out.CreateVector(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

inline std::string_view UnpackBytes(const flatbuffers::Vector<uint8_t>* bytes) {
  return bytes == nullptr ? std::string_view()
                          : std::string_view(reinterpret_cast<const char*>(bytes->data()), bytes->size());
}

template <class T>
auto PackList(flatbuffers::FlatBufferBuilder& out, const std::vector<T>& items, const auto& convert) {
  using Wire = decltype(convert(items.front()));
  std::vector<Wire> converted;
  converted.reserve(items.size());
  for (const T& item : items) converted.push_back(convert(item));
  if constexpr (std::is_scalar_v<Wire>) {
    return items.empty() ? 0 : out.CreateVector(converted);
  } else {
    return items.empty() ? 0 : out.CreateVectorOfStructs(converted);
  }
}

// The verifier checks only that a list's length is aligned, which is too little for eight-byte elements.
template <class Wire>
auto UnpackList(const flatbuffers::Vector<Wire>* list, const auto& convert) {
  using Element = std::remove_const_t<std::remove_pointer_t<Wire>>;
  std::vector<decltype(convert(Element{}))> items;
  for (size_t i = 0; list != nullptr && i < list->size(); ++i) {
    Element element{};
    std::memcpy(static_cast<void*>(&element), list->Data() + i * sizeof element, sizeof element);
    items.push_back(convert(element));
  }
  return items;
}

template <class Id>
auto PackIds(flatbuffers::FlatBufferBuilder& out, const std::vector<Id>& ids) {
  return PackList(out, ids, [](Id id) { return static_cast<uint16_t>(id); });
}

template <class Id>
std::vector<Id> UnpackIds(const flatbuffers::Vector<uint16_t>* list) {
  return UnpackList(list, [](uint16_t number) { return static_cast<Id>(number); });
}

}  // namespace throng
