// How a script reads and writes a property. A struct or an array comes as a view, so that assigning to one
// field or element changes the property, and sends no more than that element.
#pragma once

#include <array>

#include "common/value_type.h"
#include "server/scripting/binding.h"

namespace throng {

// The view of a whole array property is live. Any other shows the values as they were when it was read, as a
// table taken out of another would, and keeps them as its user value.
struct PropertyView {
  static constexpr const char* kClass = "Property";

  ActorId actor;
  PropertyId property{};
  const ValueType* type = nullptr;  // of what it shows
  bool detached = false;            // from a property that has been given another array
  size_t element = 0;
  size_t depth = 0;
  std::array<uint16_t, kMaxNesting> path{};  // from the element, by places among fields and nested elements
};

void OpenPropertyViews(lua_State* lua);

// It may leave other values below its own on the stack.
void PushProperty(lua_State* lua, ActorId actor, PropertyId property);
void WriteProperty(lua_State* lua, ActorId actor, PropertyId property, int value_index);

}  // namespace throng
