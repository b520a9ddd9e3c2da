#include "server/scripting/values/metatables.h"

#include <array>

#include "server/scripting/values/values.h"

namespace throng {
namespace {

constexpr int kMaxAncestors = 32;

constexpr std::array kOwnMetamethods{"__add", "__call", "__concat", "__div", "__eq",  "__idiv",     "__le",
                                     "__lt",  "__mod",  "__mul",    "__pow", "__sub", "__tostring", "__unm"};

// An overlay has the table's own metatable under this key, where `getmetatable` finds it too. A built-in
// class has its name there.
constexpr const char* kOwn = "__metatable";

// Replaces the table on top of the stack with its field, or with that of its nearest ancestor that has one.
void Inherit(lua_State* lua, const std::string& name) {
  for (int i = 0; i < kMaxAncestors && luaL_getmetafield(lua, -1, "__index") != LUA_TNIL; ++i) {
    lua_remove(lua, -2);
    if (!lua_istable(lua, -1)) break;
    PushText(lua, name);
    if (lua_rawget(lua, -2) != LUA_TNIL) return lua_remove(lua, -2);
    lua_pop(lua, 1);
  }
  lua_pop(lua, 1);
  lua_pushnil(lua);
}

void AddInheritedFields(lua_State* lua, int index, const ValueType& type, Record& record) {
  for (const ValueType& member : type.members) {
    if (FindField(record, member.name) != nullptr) {
      PushText(lua, member.name);
      lua_rawget(lua, index);
    } else {
      lua_pushvalue(lua, index);
      Inherit(lua, member.name);
      if (!lua_isnil(lua, -1)) record.push_back({member.name, CheckValue(lua, -1)});
    }
    if (!lua_isnil(lua, -1)) AddInherited(lua, -1, member, *FindField(record, member.name));
    lua_pop(lua, 1);
  }
}

}  // namespace

void AddInherited(lua_State* lua, int index, const ValueType& type, Value& value) {
  if (type.members.empty() || !lua_istable(lua, index)) return;
  luaL_checkstack(lua, LUA_MINSTACK, nullptr);
  index = lua_absindex(lua, index);
  if (!type.IsArray() && value == Value{List{}}) value = Record{};
  if (auto* record = std::get_if<Record>(&value); record != nullptr && !type.IsArray())
    return AddInheritedFields(lua, index, type, *record);
  auto* list = std::get_if<List>(&value);
  if (list == nullptr || !type.IsArray() || type.members.front().members.empty()) return;
  for (size_t i = 0; i < list->size(); ++i, lua_pop(lua, 1)) {
    lua_rawgeti(lua, index, static_cast<lua_Integer>(i) + 1);
    AddInherited(lua, -1, type.members.front(), (*list)[i]);
  }
}

void OverlayClass(lua_State* lua, int index, const char* built_in) {
  index = lua_absindex(lua, index);
  if (lua_getmetatable(lua, index) == 0) {
    luaL_getmetatable(lua, built_in);
    lua_setmetatable(lua, index);
    return;
  }
  lua_newtable(lua);
  luaL_getmetatable(lua, built_in);
  for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_rawset(lua, -5)) {
    lua_pushvalue(lua, -2);
    lua_insert(lua, -2);
  }
  lua_pop(lua, 1);
  for (const char* name : kOwnMetamethods) {
    if (luaL_getmetafield(lua, index, name) != LUA_TNIL) lua_setfield(lua, -2, name);
  }
  lua_insert(lua, -2);
  lua_setfield(lua, -2, kOwn);
  lua_setmetatable(lua, index);
}

void RestoreClass(lua_State* lua, int index) {
  index = lua_absindex(lua, index);
  if (luaL_getmetafield(lua, index, kOwn) != LUA_TTABLE) {
    lua_pop(lua, 1);
    lua_pushnil(lua);
  }
  lua_setmetatable(lua, index);
}

bool PushEmptyOfClass(lua_State* lua, int index, bool is_overlaid) {
  if ((is_overlaid ? luaL_getmetafield(lua, index, kOwn) : lua_getmetatable(lua, index)) == 0) return false;
  if (!lua_istable(lua, -1)) {
    lua_pop(lua, 1);
    return false;
  }
  lua_newtable(lua);
  lua_insert(lua, -2);
  lua_setmetatable(lua, -2);
  return true;
}

void PushInherited(lua_State* lua) {
  if (luaL_getmetafield(lua, 1, kOwn) != LUA_TTABLE) return lua_pushnil(lua);
  lua_pushliteral(lua, "__index");
  const int kind = lua_rawget(lua, -2);
  if (kind == LUA_TFUNCTION) {
    lua_pushvalue(lua, 1);
    lua_pushvalue(lua, 2);
    lua_call(lua, 2, 1);
  } else if (kind != LUA_TNIL) {
    lua_pushvalue(lua, 2);
    lua_gettable(lua, -2);
  }
}

}  // namespace throng
