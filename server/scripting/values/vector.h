// The Vector of scripts: three numbers that never change, with arithmetic.
#pragma once

#include "common/values/value.h"
#include "server/scripting/binding.h"

namespace throng {

struct ScriptVector {
  static constexpr const char* kClass = "Vector";
  Triple axes{};
};

void OpenVector(lua_State* lua);

inline void PushVector(lua_State* lua, const Triple& axes) { PushObject(lua, ScriptVector{axes}); }

Triple CheckListOfThree(lua_State* lua, int index);

// A Vector, or a list of three numbers.
inline Triple CheckVector(lua_State* lua, int index) {
  const auto* vector = TestObject<ScriptVector>(lua, index);
  return vector != nullptr ? vector->axes : CheckListOfThree(lua, index);
}

double LengthOf(const Triple& vector);

}  // namespace throng
