#include "server/scripting/sandbox/safe_library.h"

#include <lualib.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "server/scripting/sandbox/ordered_keys.h"
#include "server/scripting/sandbox/pattern_cost.h"
#include "server/scripting/sandbox/sandbox.h"
#include "server/scripting/values/property_view.h"

namespace throng {
namespace {

constexpr int64_t kPatternStepsPerInstruction = 2;

// A new coroutine counts its instructions from zero, so it pays for those before its first check.
constexpr int64_t kCoroutineCost = 200;

// Runs a check, and then the library's own function, which is its upvalue, as if the script had called that.
template <void (*Check)(lua_State*)>
int Guarded(lua_State* lua) {
  Check(lua);
  return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

// Puts each function in front of the one of its name in the table on top of the stack.
void WrapFunctions(lua_State* lua, Functions wrappers) {
  for (const auto& [name, wrapper] : wrappers) {
    lua_getfield(lua, -1, name);
    lua_pushcclosure(lua, wrapper, 1);
    lua_setfield(lua, -2, name);
  }
}

void RemoveFunctions(lua_State* lua, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    lua_pushnil(lua);
    lua_setfield(lua, -2, name);
  }
}

// A finaliser runs without a budget, and both would show when garbage is collected.
void CheckMetatable(lua_State* lua) {
  for (const char* key : {"__gc", "__mode"}) {
    lua_pushstring(lua, key);
    if (lua_istable(lua, 2) && lua_rawget(lua, 2) != LUA_TNIL)
      Fail(lua, std::string("a metatable cannot have ") + key);
    lua_pop(lua, 1);
  }
}

int ToString(lua_State* lua) {
  luaL_checkany(lua, 1);
  PushDescription(lua, 1);
  return 1;
}

// The handler, at the bottom of the stack, runs after the stack has unwound, where the budget holds.
int FinishXpcall(lua_State* lua, int status, lua_KContext /*unused*/) {
  const bool failed = status != LUA_OK && status != LUA_YIELD;
  if (failed) {
    lua_pushvalue(lua, 1);
    lua_insert(lua, -2);
    lua_pcall(lua, 1, 1, 0);
  }
  lua_pushboolean(lua, failed ? 0 : 1);
  lua_replace(lua, 1);
  return lua_gettop(lua);
}

int Xpcall(lua_State* lua) {
  luaL_checktype(lua, 2, LUA_TFUNCTION);
  lua_pushvalue(lua, 2);
  lua_remove(lua, 2);
  lua_insert(lua, 1);
  return FinishXpcall(lua, lua_pcallk(lua, lua_gettop(lua) - 2, LUA_MULTRET, 0, 0, FinishXpcall), 0);
}

void ChargeCoroutine(lua_State* lua) { Sandbox::Charge(lua, kCoroutineCost); }

// Lua's own would close a coroutine that failed, and run the script's handlers without a budget.
int ResumeWrapped(lua_State* lua) {
  lua_pushvalue(lua, lua_upvalueindex(1));
  lua_pushvalue(lua, lua_upvalueindex(2));
  lua_rotate(lua, 1, 2);
  lua_call(lua, lua_gettop(lua) - 1, LUA_MULTRET);
  if (lua_toboolean(lua, 1) != 0) return lua_gettop(lua) - 1;
  ChargeCoroutine(lua);
  Sandbox::Of(lua).NoteFailedCoroutine(lua_tothread(lua, lua_upvalueindex(2)), lua_topointer(lua, -1));
  return lua_error(lua);
}

// Its upvalue is coroutine.resume.
int WrapCoroutine(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TFUNCTION);
  ChargeCoroutine(lua);
  lua_pushvalue(lua, lua_upvalueindex(1));
  lua_State* thread = lua_newthread(lua);
  lua_pushvalue(lua, 1);
  lua_xmove(lua, thread, 1);
  lua_pushcclosure(lua, ResumeWrapped, 2);
  return 1;
}

void ChargePattern(lua_State* lua, PatternUse use, lua_Integer from) {
  const std::string_view text = CheckText(lua, 1);
  const auto start =
      static_cast<size_t>(std::max<lua_Integer>(from < 0 ? std::ssize(text) + from : from - 1, 0));
  const int64_t limit = (Sandbox::Of(lua).InstructionsLeft() + 1) * kPatternStepsPerInstruction;
  Sandbox::Charge(lua, PatternCost(text, start, CheckText(lua, 2), use, limit) / kPatternStepsPerInstruction);
}

void ChargeMatch(lua_State* lua) { ChargePattern(lua, PatternUse::kFirstMatch, luaL_optinteger(lua, 3, 1)); }
void ChargeGmatch(lua_State* lua) {
  ChargePattern(lua, PatternUse::kAllMatchesUnanchored, luaL_optinteger(lua, 3, 1));
}
void ChargeGsub(lua_State* lua) { ChargePattern(lua, PatternUse::kAllMatches, 1); }
void ChargeText(lua_State* lua) { Sandbox::Charge(lua, std::ssize(TextAt(lua, 1)) / 16); }

void ChargeFind(lua_State* lua) {
  if (lua_toboolean(lua, 4) == 0) return ChargeMatch(lua);
  Sandbox::Charge(lua, std::ssize(CheckText(lua, 1)) / 256 * (1 + std::ssize(CheckText(lua, 2)) / 16));
}

void CheckRepeat(lua_State* lua) {
  const size_t piece = CheckText(lua, 1).size() + (lua_isnoneornil(lua, 3) ? 0 : CheckText(lua, 3).size());
  if (luaL_checkinteger(lua, 2) >
      static_cast<lua_Integer>(Sandbox::kMaxTextBytes / std::max<size_t>(piece, 1)) + 1)
    Fail(lua, "a string is longer than " + std::to_string(Sandbox::kMaxTextBytes) + " bytes");
}

void CheckFormat(lua_State* lua) {
  const std::string_view format = CheckText(lua, 1);
  for (size_t at = format.find('%'); at < format.size(); at = format.find('%', at + 1)) {
    at = std::min(format.find_first_not_of("-+ #0123456789.", at + 1), format.size() - 1);
    if (format[at] == 'p') Fail(lua, "%p would show an address");
  }
  for (int argument = 2; argument <= lua_gettop(lua); ++argument) {
    if (lua_type(lua, argument) < LUA_TTABLE) continue;
    PushDescription(lua, argument);
    lua_replace(lua, argument);
  }
}

void ChargeSpan(lua_State* lua, lua_Integer first, lua_Integer last) {
  Sandbox::Charge(lua, static_cast<int64_t>(std::clamp(
                           (static_cast<double>(last) - static_cast<double>(first)) / 4, 0.0, 1e15)));
}

lua_Integer LengthOfFirst(lua_State* lua) {
  return lua_istable(lua, 1) || lua_isuserdata(lua, 1) != 0 ? luaL_len(lua, 1) : 0;
}

// The functions that go through a list from the argument at `From`, if that is given, to its end.
template <int From, int MinArguments = 0>
void ChargeList(lua_State* lua) {
  if (lua_gettop(lua) >= MinArguments) ChargeSpan(lua, luaL_optinteger(lua, From, 1), LengthOfFirst(lua));
}

void ChargeMove(lua_State* lua) { ChargeSpan(lua, luaL_checkinteger(lua, 2), luaL_checkinteger(lua, 3)); }

template <lua_CFunction OnView, lua_CFunction OnTable>
int ChangeList(lua_State* lua) {
  return IsArrayView(lua, 1) ? OnView(lua) : OnTable(lua);
}

// A stable merge sort. Lua's own picks its pivots by the clock.
int Sort(lua_State* lua) {
  if (!lua_isnoneornil(lua, 2)) luaL_checktype(lua, 2, LUA_TFUNCTION);
  lua_settop(lua, 2);
  const lua_Integer length = std::max<lua_Integer>(luaL_len(lua, 1), 0);
  Sandbox::Charge(lua, length);
  constexpr int kCopy = 3;
  lua_createtable(lua, static_cast<int>(length), 0);
  for (lua_Integer i = 1; i <= length; ++i) {
    lua_geti(lua, 1, i);
    lua_rawseti(lua, kCopy, i);
  }
  const auto precedes = [lua](lua_Integer a, lua_Integer b) {
    Sandbox::Charge(lua, 1);
    lua_settop(lua, kCopy);
    lua_pushvalue(lua, 2);
    lua_rawgeti(lua, kCopy, a);
    lua_rawgeti(lua, kCopy, b);
    if (lua_isnil(lua, 2)) return lua_compare(lua, -2, -1, LUA_OPLT) != 0;
    lua_call(lua, 2, 1);
    return lua_toboolean(lua, -1) != 0;
  };

  // std::stable_sort would run off the end for a comparison that contradicts itself.
  std::vector<lua_Integer> order(static_cast<size_t>(length));
  std::vector<lua_Integer> merged(order.size());
  std::iota(order.begin(), order.end(), 1);
  for (lua_Integer width = 1; width < length; width *= 2, order.swap(merged)) {
    for (lua_Integer first = 0; first < length; first += 2 * width) {
      const auto middle = order.begin() + std::min(first + width, length);
      std::merge(order.begin() + first, middle, middle, order.begin() + std::min(first + 2 * width, length),
                 merged.begin() + first, precedes);
    }
  }
  if (IsArrayView(lua, 1)) {
    std::vector<size_t> indices(order.size());
    std::ranges::transform(order, indices.begin(),
                           [](lua_Integer place) { return static_cast<size_t>(place - 1); });
    ReorderView(lua, 0, indices);
    return 0;
  }
  for (lua_Integer i = 0; i < length; ++i) {
    lua_rawgeti(lua, kCopy, order[i]);
    lua_seti(lua, 1, i + 1);
  }
  return 0;
}

// Without a seed, Lua's own would take the time.
int SeedRandom(lua_State* lua) {
  luaL_checknumber(lua, 1);
  lua_pushvalue(lua, lua_upvalueindex(1));
  lua_insert(lua, 1);
  lua_call(lua, lua_gettop(lua) - 1, 0);
  return 0;
}

}  // namespace

void OpenSafeLibrary(lua_State* lua, uint64_t seed) {
  const int top = lua_gettop(lua);
  luaL_requiref(lua, LUA_GNAME, luaopen_base, 1);
  RemoveFunctions(lua, {"collectgarbage", "dofile", "load", "loadfile", "print", "warn"});
  SetFunctions(lua,
               {{"next", OrderedNext}, {"pairs", OrderedPairs}, {"tostring", ToString}, {"xpcall", Xpcall}});
  WrapFunctions(lua, {{"setmetatable", Guarded<CheckMetatable>}, {"tonumber", Guarded<ChargeText>}});

  luaL_requiref(lua, LUA_COLIBNAME, luaopen_coroutine, 1);
  RemoveFunctions(lua, {"close"});
  WrapFunctions(lua, {{"create", Guarded<ChargeCoroutine>}});
  lua_getfield(lua, -1, "resume");
  lua_pushcclosure(lua, WrapCoroutine, 1);
  lua_setfield(lua, -2, "wrap");

  luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, 1);
  RemoveFunctions(lua, {"dump"});
  WrapFunctions(lua, {{"find", Guarded<ChargeFind>},
                      {"format", Guarded<CheckFormat>},
                      {"gmatch", Guarded<ChargeGmatch>},
                      {"gsub", Guarded<ChargeGsub>},
                      {"match", Guarded<ChargeMatch>},
                      {"rep", Guarded<CheckRepeat>}});

  luaL_requiref(lua, LUA_UTF8LIBNAME, luaopen_utf8, 1);
  WrapFunctions(lua, {{"len", Guarded<ChargeText>}, {"offset", Guarded<ChargeText>}});

  luaL_requiref(lua, LUA_TABLIBNAME, luaopen_table, 1);
  SetFunctions(lua, {{"sort", Sort}});
  WrapFunctions(lua, {{"concat", Guarded<ChargeList<3>>},
                      {"insert", ChangeList<InsertInView, Guarded<ChargeList<2, 3>>>},
                      {"move", Guarded<ChargeMove>},
                      {"remove", ChangeList<RemoveFromView, Guarded<ChargeList<2, 2>>>},
                      {"unpack", Guarded<ChargeList<2>>}});

  luaL_requiref(lua, LUA_MATHLIBNAME, luaopen_math, 1);
  lua_getfield(lua, -1, "randomseed");
  lua_pushinteger(lua, static_cast<lua_Integer>(seed));
  lua_call(lua, 1, 0);
  WrapFunctions(lua, {{"randomseed", SeedRandom}});
  lua_settop(lua, top);
}

}  // namespace throng
