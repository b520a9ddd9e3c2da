#include "server/scripting/values/json_shapes.h"

#include <algorithm>

#include "common/values/json.h"
#include "server/scripting/values/values.h"

namespace throng {
namespace {

// In the registry. Their keys are weak, and are the tables that came from JSON.
constexpr const char* kIsObject = "JsonIsObject";
// For those that have any, a table by key: true for a null, or the bits of a large integer.
constexpr const char* kOriginals = "JsonOriginals";
// A key of that table, for a list with nulls and no false. Its nulls are then known wherever they are moved.
constexpr lua_Integer kEveryFalseIsNull = 0;

// Pushes the table's entry, and returns its type.
int PushEntry(lua_State* lua, const char* register_name, int table) {
  table = lua_absindex(lua, table);
  lua_getfield(lua, LUA_REGISTRYINDEX, register_name);
  lua_pushvalue(lua, table);
  const int type = lua_rawget(lua, -2);
  lua_remove(lua, -2);
  return type;
}

// Takes the entry off the top of the stack.
void SetEntry(lua_State* lua, const char* register_name, int table) {
  lua_getfield(lua, LUA_REGISTRYINDEX, register_name);
  lua_pushvalue(lua, table);
  lua_rotate(lua, -3, -1);
  lua_rawset(lua, -3);
  lua_pop(lua, 1);
}

std::optional<uint64_t> LargeIntegerIn(const Value& value) {
  const auto* record = std::get_if<Record>(&value);
  return record != nullptr ? UnwrapLargeInteger(*record) : std::nullopt;
}

// Its key is on top of the stack, and the table below that.
void SetMember(lua_State* lua, const Value& member, bool in_list) {
  const int table = lua_gettop(lua) - 1;
  if (const std::optional<uint64_t> large = LargeIntegerIn(member); large || member == Value{ActorId{}}) {
    if (PushEntry(lua, kOriginals, table) == LUA_TNIL) {
      lua_pop(lua, 1);
      lua_newtable(lua);
      lua_pushvalue(lua, -1);
      SetEntry(lua, kOriginals, table);
    }
    lua_pushvalue(lua, table + 1);
    large ? lua_pushinteger(lua, static_cast<lua_Integer>(*large)) : lua_pushboolean(lua, 1);
    lua_rawset(lua, -3);
    lua_pop(lua, 1);
  }
  PushJson(lua, member, in_list);
  lua_rawset(lua, table);
}

// The original is on top of the stack.
void RestoreMember(lua_State* lua, Value& member, bool in_list) {
  if (lua_isboolean(lua, -1) && in_list && member == Value{false}) member = ActorId{};
  const auto large = static_cast<uint64_t>(lua_tointeger(lua, -1));
  if (lua_isinteger(lua, -1) != 0 && member == Value{static_cast<double>(large)})
    member = WrapLargeInteger(large);
}

// The originals are on top of the stack.
void RestoreMembers(lua_State* lua, List& list) {
  if (lua_rawgeti(lua, -1, kEveryFalseIsNull) != LUA_TNIL)
    std::ranges::replace(list, Value{false}, Value{ActorId{}});
  lua_pop(lua, 1);
  for (size_t i = 0; i < list.size(); ++i, lua_pop(lua, 1)) {
    lua_rawgeti(lua, -1, static_cast<lua_Integer>(i) + 1);
    RestoreMember(lua, list[i], true);
  }
}

void RestoreMembers(lua_State* lua, Record& record) {
  Record nulls;
  for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_pop(lua, 1)) {
    if (lua_type(lua, -2) != LUA_TSTRING) continue;
    const std::string name(TextAt(lua, -2));
    if (const auto field = std::ranges::lower_bound(record, name, {}, &NamedValue::name);
        field != record.end() && field->name == name) {
      RestoreMember(lua, field->value, false);
    } else if (lua_isboolean(lua, -1)) {
      nulls.push_back({name, ActorId{}});
    }
  }
  record.insert(record.end(), nulls.begin(), nulls.end());
  std::ranges::sort(record, {}, &NamedValue::name);
}

}  // namespace

void OpenJsonShapes(lua_State* lua) {
  for (const char* name : {kIsObject, kOriginals}) {
    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushstring(lua, "k");
    lua_setfield(lua, -2, "__mode");
    lua_setmetatable(lua, -2);
    lua_setfield(lua, LUA_REGISTRYINDEX, name);
  }
}

void PushJson(lua_State* lua, const Value& value, bool in_list) {
  const auto* list = std::get_if<List>(&value);
  const auto* record = std::get_if<Record>(&value);
  if (list == nullptr && record == nullptr) return PushValue(lua, value, in_list);
  if (const std::optional<uint64_t> large = LargeIntegerIn(value))
    return PushValue(lua, static_cast<double>(*large));

  luaL_checkstack(lua, LUA_MINSTACK, nullptr);
  if (list != nullptr) {
    lua_createtable(lua, static_cast<int>(list->size()), 0);
    lua_Integer place = 0;
    for (const Value& element : *list) {
      lua_pushinteger(lua, ++place);
      SetMember(lua, element, true);
    }
    if (std::ranges::count(*list, Value{ActorId{}}) > 0 && std::ranges::count(*list, Value{false}) == 0) {
      PushEntry(lua, kOriginals, -1);
      lua_pushboolean(lua, 1);
      lua_rawseti(lua, -2, kEveryFalseIsNull);
      lua_pop(lua, 1);
    }
  } else {
    lua_createtable(lua, 0, static_cast<int>(record->size()));
    for (const auto& [name, field] : *record) {
      PushText(lua, name);
      SetMember(lua, field, false);
    }
  }
  GiveFlag(lua, record != nullptr);
  SetEntry(lua, kIsObject, lua_gettop(lua) - 1);
}

bool IsFromJson(lua_State* lua, int index) {
  const bool found = PushEntry(lua, kIsObject, index) != LUA_TNIL;
  lua_pop(lua, 1);
  return found;
}

void RestoreJsonShape(lua_State* lua, int index, Value& value) {
  PushEntry(lua, kIsObject, index);
  if (lua_toboolean(lua, -1) != 0 && value == Value{List{}}) value = Record{};
  if (PushEntry(lua, kOriginals, index) != LUA_TNIL) {
    auto* list = std::get_if<List>(&value);
    list != nullptr ? RestoreMembers(lua, *list) : RestoreMembers(lua, std::get<Record>(value));
  }
  lua_pop(lua, 2);
}

}  // namespace throng
