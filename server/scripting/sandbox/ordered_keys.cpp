#include "server/scripting/sandbox/ordered_keys.h"

#include <algorithm>
#include <climits>
#include <vector>

#include "server/scripting/sandbox/sandbox.h"

namespace throng {
namespace {

struct Rank {
  int kind = 0;
  long double number = 0;  // which holds every integer and float of Lua's
  std::string text;

  bool operator<(const Rank& other) const {
    if (kind != other.kind) return kind < other.kind;
    return number != other.number ? number < other.number : text < other.text;
  }
};

bool HasSerial(lua_State* lua, int index) {
  return lua_istable(lua, index) || (lua_isfunction(lua, index) && lua_iscfunction(lua, index) == 0);
}

Rank RankOf(lua_State* lua, int index) {
  if (lua_isinteger(lua, index) != 0) return {0, static_cast<long double>(lua_tointeger(lua, index))};
  if (HasSerial(lua, index)) return {4, static_cast<long double>(Sandbox::SerialOf(lua, index))};
  switch (lua_type(lua, index)) {
    case LUA_TNUMBER: return {0, lua_tonumber(lua, index)};
    case LUA_TSTRING: return {1, 0, std::string(TextAt(lua, index))};
    case LUA_TBOOLEAN: return {2, static_cast<long double>(lua_toboolean(lua, index))};
    case LUA_TUSERDATA: {
      Rank rank{3, 0, std::string(PushDescription(lua, index))};
      lua_pop(lua, 1);
      return rank;
    }
    default: Fail(lua, "a coroutine or a built-in function has no place in the order of a table's keys");
  }
}

bool HasOwnNext(lua_State* lua, int index) {
  const bool found = luaL_getmetafield(lua, index, kNextMetafield) != LUA_TNIL;
  if (found) lua_pop(lua, 1);
  return found;
}

// Its upvalues are the table, its keys in order, and how many of them are done.
int NextOfPairs(lua_State* lua) {
  for (lua_Integer place = lua_tointeger(lua, lua_upvalueindex(3)) + 1;
       lua_rawgeti(lua, lua_upvalueindex(2), place) != LUA_TNIL; ++place) {
    lua_pushvalue(lua, -1);
    const auto get = HasOwnNext(lua, lua_upvalueindex(1)) ? lua_gettable : lua_rawget;
    if (get(lua, lua_upvalueindex(1)) != LUA_TNIL) {
      lua_pushinteger(lua, place);
      lua_replace(lua, lua_upvalueindex(3));
      return 2;
    }
    lua_pop(lua, 2);
  }
  return 1;
}

}  // namespace

int OrderedPairs(lua_State* lua) {
  lua_settop(lua, 1);
  if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
    lua_pushvalue(lua, 1);
    lua_call(lua, 1, 3);
    return 3;
  }
  luaL_checktype(lua, 1, LUA_TTABLE);
  if (HasOwnNext(lua, 1)) {
    lua_pushcfunction(lua, OrderedNext);
    lua_insert(lua, 1);
    lua_pushnil(lua);
    return 3;
  }
  constexpr int kFound = 2;
  lua_newtable(lua);
  std::vector<std::pair<Rank, lua_Integer>> keys;
  for (lua_pushnil(lua); lua_next(lua, 1) != 0; lua_pop(lua, 1)) {
    Sandbox::Charge(lua, 2);
    keys.emplace_back(RankOf(lua, lua_absindex(lua, -2)), keys.size() + 1);
    lua_pushvalue(lua, -2);
    lua_rawseti(lua, kFound, keys.back().second);
  }
  std::ranges::stable_sort(keys, [](const auto& a, const auto& b) { return a.first < b.first; });

  lua_pushvalue(lua, 1);
  lua_createtable(lua, static_cast<int>(keys.size()), 0);
  lua_Integer place = 0;
  for (const auto& [rank, found_at] : keys) {
    lua_rawgeti(lua, kFound, found_at);
    lua_rawseti(lua, -2, ++place);
  }
  lua_pushinteger(lua, 0);
  lua_pushcclosure(lua, NextOfPairs, 3);
  lua_pushvalue(lua, 1);
  lua_pushnil(lua);
  return 3;
}

int OrderedNext(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_settop(lua, 2);
  if (luaL_getmetafield(lua, 1, kNextMetafield) != LUA_TNIL) {
    lua_insert(lua, 1);
    lua_call(lua, 2, LUA_MULTRET);
    return lua_gettop(lua);
  }
  const Rank after = lua_isnil(lua, 2) ? Rank{.kind = -1} : RankOf(lua, 2);
  constexpr int kBest = 3;
  lua_pushnil(lua);
  Rank best{.kind = INT_MAX};
  for (lua_pushnil(lua); lua_next(lua, 1) != 0; lua_pop(lua, 1)) {
    Sandbox::Charge(lua, 1);
    if (Rank rank = RankOf(lua, lua_absindex(lua, -2)); after < rank && rank < best) {
      best = std::move(rank);
      lua_copy(lua, -2, kBest);
    }
  }
  if (lua_isnil(lua, kBest)) return 1;
  lua_pushvalue(lua, kBest);
  lua_rawget(lua, 1);
  return 2;
}

std::string_view PushDescription(lua_State* lua, int index) {
  index = lua_absindex(lua, index);
  const bool describes_itself = luaL_getmetafield(lua, index, "__tostring") != LUA_TNIL;
  if (describes_itself) lua_pop(lua, 1);
  if (describes_itself || lua_type(lua, index) < LUA_TTABLE) {
    luaL_tolstring(lua, index, nullptr);
  } else {
    const std::string serial =
        HasSerial(lua, index) ? ": " + std::to_string(Sandbox::SerialOf(lua, index)) : "";
    PushText(lua, luaL_typename(lua, index) + serial);
  }
  return TextAt(lua, -1);
}

}  // namespace throng
