// Names a property, or a field or an element at any depth within one, and reads and changes what is there.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "server/world/world.h"

namespace throng {

// A place sorts just before all that are within it.
struct PropertyPlace {
  ActorId actor;
  PropertyId property{};
  std::array<uint16_t, kMaxNesting + 1> path{};  // to fields and elements, from 1; and then zeros

  size_t Depth() const { return static_cast<size_t>(std::ranges::find(path, 0) - path.begin()); }
  size_t IndexAt(size_t depth) const { return path[depth] - size_t{1}; }
  PropertyPlace Child(size_t index) const;
  bool Contains(const PropertyPlace& other) const;

  // Where this is when `from`, which contains it, is at `to`.
  PropertyPlace Moved(const PropertyPlace& from, const PropertyPlace& to) const;

  auto operator<=>(const PropertyPlace&) const = default;
};

inline bool HasMembers(const ValueType& type) { return type.kind == ValueKind::kStruct || type.IsArray(); }
inline const ValueType& MemberOf(const ValueType& type, size_t index) {
  return type.members[type.IsArray() ? 0 : index];
}

// Null if there is none.
Value* ChildOf(Value* parent, size_t index);
// The part at `place` of a value that is at one of that depth, which contains it.
Value* Descend(Value* value, size_t depth, const PropertyPlace& place);

// The functions below require that the world contains the actor.
const ValueType& TypeAt(const World& world, const PropertyPlace& place);

// The world keeps an array property as its elements, and any other as one. This is the one that has the
// place, or nothing for a whole array.
std::optional<PropertyPlace> StoredElementOf(const World& world, const PropertyPlace& place);
// Of such an element. Nothing if the array is not that long.
std::optional<Packed> ReadStoredElement(const World& world, const PropertyPlace& element);

// A map is read as the array that holds it.
std::optional<Value> ReadAt(const World& world, const PropertyPlace& place);

// The place may be one past the end of an array. With no value, an array ends just before it.
Result<Edit> EditAt(const World& world, const PropertyPlace& place, const std::optional<Value>& value);

// Gives the array's last elements a new order: order[i] is the present index of the one that goes to first +
// i.
Result<Edit> ReorderAt(const World& world, const PropertyPlace& array, size_t first,
                       std::span<const size_t> order);

}  // namespace throng
