#include "server/scripting/api/spawn_options.h"

#include <algorithm>

#include "common/base/text.h"
#include "server/scripting/context.h"
#include "server/scripting/values/metatables.h"
#include "server/scripting/values/values.h"

namespace throng {
namespace {

bool IsPlainTable(lua_State* lua, int index) {
  return lua_istable(lua, index) && ContextOf(lua).views.Find(lua, index) == nullptr;
}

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

// A map's keys may be of kinds that no other table's are. So this pushes a copy of the table on top of the
// stack, in which each map is a table by text.
void PushWithMapsByText(lua_State* lua, const ActorType& type, const std::string& prefix) {
  const int values = lua_gettop(lua);
  lua_newtable(lua);
  for (lua_pushnil(lua); lua_next(lua, values) != 0;) {
    if (lua_type(lua, -2) == LUA_TSTRING && IsPlainTable(lua, -1)) {
      const std::string name = prefix + std::string(TextAt(lua, -2));
      const std::optional<PropertyId> property = type.FindProperty(name);
      if (property && type.Property(*property).IsMap()) {
        PushValue(lua, CheckMapTable(lua, lua_gettop(lua), type.Property(*property)), true);
        lua_remove(lua, -2);
      } else if (!property && prefix.empty()) {
        PushWithMapsByText(lua, type, name + ".");
        lua_remove(lua, -2);
      }
    }
    lua_pushvalue(lua, -2);
    lua_insert(lua, -2);
    lua_rawset(lua, values + 1);
  }
}

}  // namespace

TypeId CheckType(lua_State* lua, int index) {
  const std::optional<TypeId> type = WorldOf(lua).Game().FindType(CheckText(lua, index));
  if (!type) Fail(lua, "the game has no type " + Quote(TextAt(lua, index)));
  return *type;
}

Record CheckSpawnValues(lua_State* lua, TypeId type) {
  const ActorType& definition = WorldOf(lua).Game().Type(type);
  if (IsPlainTable(lua, -1) && std::ranges::any_of(definition.properties, &ValueType::IsMap))
    PushWithMapsByText(lua, definition, "");
  Record values = CheckRecord(lua, -1, "Values");
  AddInheritedValues(lua, definition, "", values);
  return values;
}

}  // namespace throng
