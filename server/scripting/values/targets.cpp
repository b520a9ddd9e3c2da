#include "server/scripting/values/targets.h"

#include <cmath>

#include "server/scripting/api/options.h"
#include "server/scripting/context.h"
#include "server/scripting/values/values.h"
#include "server/scripting/values/vector.h"

namespace throng {
namespace {

constexpr const char* kTargetClass = "Target";
constexpr std::array kLists{"Actors", "Locations", "Directions"};

template <size_t Which>
int GetFromList(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  const lua_Integer place = luaL_optinteger(lua, 2, 1);
  if (lua_getfield(lua, 1, kLists[Which]) != LUA_TTABLE) return 0;
  lua_geti(lua, -1, place);
  if (lua_toboolean(lua, -1) == 0) lua_pushnil(lua);
  return 1;
}

int IsValidTarget(lua_State* lua) { return GiveFlag(lua, CheckTargetHandle(lua, 1, {}).IsValid()); }

int FirstValidTarget(lua_State* lua) {
  lua_settop(lua, 2);
  lua_pushvalue(lua, CheckTargetHandle(lua, 1, {}).IsValid() ? 1 : 2);
  return 1;
}

Vec3 CheckDirection(lua_State* lua, int index) {
  const Triple axes = CheckVector(lua, index);
  const double length = LengthOf(axes);
  if (!std::isnormal(length)) Fail(lua, "a direction must have a length");
  return {FromMetres(axes[0] / length), FromMetres(axes[1] / length), FromMetres(axes[2] / length)};
}

// Of the list on top of the stack.
void ForEachListed(lua_State* lua, const auto& visit) {
  const lua_Integer length = lua_istable(lua, -1) ? luaL_len(lua, -1) : -1;
  if (static_cast<size_t>(length) > kMaxTargets)
    Fail(lua, "a target has lists of at most " + std::to_string(kMaxTargets));
  for (lua_Integer i = 1; i <= length; ++i) {
    lua_geti(lua, -1, i);
    visit();
    lua_pop(lua, 1);
  }
}

}  // namespace

void OpenTargets(lua_State* lua) {
  DefineClass(lua, kTargetClass, {},
              {{"GetActor", GetFromList<0>},
               {"GetLocation", GetFromList<1>},
               {"GetDirection", GetFromList<2>},
               {"IsValid", IsValidTarget}});
  ExtendThrong(lua, {{"FirstValid", FirstValidTarget}});
}

void PushTarget(lua_State* lua, const TargetHandle& target) {
  const auto in_metres = [](const std::vector<Vec3>& points) {
    List list;
    for (const auto [x, y, z] : points) list.emplace_back(Triple{ToMetres(x), ToMetres(y), ToMetres(z)});
    return list;
  };
  PushValue(lua, Record{{kLists[0], List(target.actors.begin(), target.actors.end())},
                        {kLists[1], in_metres(target.locations)},
                        {kLists[2], in_metres(target.directions)}});
  luaL_setmetatable(lua, kTargetClass);
}

TargetHandle CheckTargetHandle(lua_State* lua, int index, Targeting targeting) {
  TargetHandle target;
  const auto add_actor = [&](int at) {
    if (lua_toboolean(lua, at) != 0 && WorldOf(lua).Contains(CheckObject<Part>(lua, at).actor))
      target.actors.push_back(CheckActor(lua, at));
  };
  if (lua_isnoneornil(lua, index) || TestObject<Part>(lua, index) != nullptr) {
    add_actor(index);
  } else if (!lua_istable(lua, index) || luaL_len(lua, index) > 0) {
    if (targeting == Targeting::kDirection) return TargetHandle::OfDirection(CheckDirection(lua, index));
    return TargetHandle::OfLocation(CheckPosition(lua, index));
  } else {
    const Options lists(lua, index, {kLists[0], kLists[1], kLists[2]});
    if (lists.Push(kLists[0])) ForEachListed(lua, [&] { add_actor(-1); });
    if (lists.Push(kLists[1]))
      ForEachListed(lua, [&] { target.locations.push_back(CheckPosition(lua, -1)); });
    if (lists.Push(kLists[2]))
      ForEachListed(lua, [&] { target.directions.push_back(CheckDirection(lua, -1)); });
  }
  return target;
}

}  // namespace throng
