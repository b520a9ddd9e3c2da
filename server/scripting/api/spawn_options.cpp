#include "server/scripting/api/spawn_options.h"

#include "common/base/text.h"
#include "server/scripting/values/metatables.h"
#include "server/scripting/values/values.h"

namespace throng {
namespace {

// `values` is the table on top of the stack. A component's are in a table of its name.
void AddInheritedValues(lua_State* lua, const ActorType& type, const std::string& prefix, Record& values) {
  for (auto& [name, value] : values) {
    PushText(lua, name);
    lua_rawget(lua, -2);
    if (const std::optional<PropertyId> property = type.FindProperty(prefix + name)) {
      AddInherited(lua, -1, type.Property(*property), value);
    } else if (auto* within = std::get_if<Record>(&value);
               within != nullptr && prefix.empty() && lua_istable(lua, -1)) {
      AddInheritedValues(lua, type, name + ".", *within);
    }
    lua_pop(lua, 1);
  }
}

}  // namespace

TypeId CheckType(lua_State* lua, int index) {
  const std::optional<TypeId> type = WorldOf(lua).Game().FindType(CheckText(lua, index));
  if (!type) Fail(lua, "the game has no type " + Quote(TextAt(lua, index)));
  return *type;
}

Record CheckSpawnValues(lua_State* lua, TypeId type) {
  Record values = CheckRecord(lua, -1, "Values");
  AddInheritedValues(lua, WorldOf(lua).Game().Type(type), "", values);
  return values;
}

}  // namespace throng
