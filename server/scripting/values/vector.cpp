#include "server/scripting/values/vector.h"

#include <cmath>

#include "common/base/text.h"

namespace throng {
namespace {

int Give(lua_State* lua, const Triple& vector) {
  PushVector(lua, vector);
  return 1;
}

// The result of arithmetic on the Vector at index 1, whose metatable is the quickest to find.
int GiveLikeFirst(lua_State* lua, const Triple& vector) {
  PushBareObject(lua, ScriptVector{vector});
  lua_getmetatable(lua, 1);
  lua_setmetatable(lua, -2);
  return 1;
}

Triple Scaled(const Triple& v, double factor) { return {v[0] * factor, v[1] * factor, v[2] * factor}; }
Triple Divided(const Triple& v, double by) { return {v[0] / by, v[1] / by, v[2] / by}; }
double Dot(const Triple& a, const Triple& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Triple Sum(const Triple& a, const Triple& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
Triple Difference(lua_State* lua) { return Sum(CheckVector(lua, 1), Scaled(CheckVector(lua, 2), -1)); }

int NewVector(lua_State* lua) {
  return Give(lua, {luaL_optnumber(lua, 1, 0), luaL_optnumber(lua, 2, 0), luaL_optnumber(lua, 3, 0)});
}

// A rotation is a Vector too.
int IndexVector(lua_State* lua) {
  static constexpr std::array<std::string_view, 6> kAxes{"X", "Y", "Z", "Yaw", "Pitch", "Roll"};
  const std::string_view key = TextAt(lua, 2);
  for (size_t i = 0; i < kAxes.size(); ++i) {
    if (key == kAxes[i]) return GiveNumber(lua, CheckVector(lua, 1)[i % 3]);
  }
  lua_pushvalue(lua, 2);
  if (lua_rawget(lua, lua_upvalueindex(1)) == LUA_TNIL)
    Fail(lua, "a Vector has X, Y and Z, and no " + Quote(key));
  return 1;
}

template <int kSign>
int Add(lua_State* lua) {
  const auto* vector = TestObject<ScriptVector>(lua, 1);
  if (vector != nullptr) return GiveLikeFirst(lua, Sum(vector->axes, Scaled(CheckVector(lua, 2), kSign)));
  const Triple first = CheckListOfThree(lua, 1);
  return Give(lua, Sum(first, Scaled(CheckVector(lua, 2), kSign)));
}

int Multiply(lua_State* lua) {
  if (const auto* vector = TestObject<ScriptVector>(lua, 1))
    return GiveLikeFirst(lua, Scaled(vector->axes, luaL_checknumber(lua, 2)));
  const int factor = lua_type(lua, 1) == LUA_TNUMBER ? 1 : 2;
  return Give(lua, Scaled(CheckVector(lua, 3 - factor), luaL_checknumber(lua, factor)));
}

int AreEqual(lua_State* lua) {
  const auto* a = TestObject<ScriptVector>(lua, 1);
  const auto* b = TestObject<ScriptVector>(lua, 2);
  return GiveFlag(lua, a != nullptr && b != nullptr && a->axes == b->axes);
}

int DescribeVector(lua_State* lua) {
  const auto [x, y, z] = CheckVector(lua, 1);
  PushText(lua, "(" + FormatNumber(x) + ", " + FormatNumber(y) + ", " + FormatNumber(z) + ")");
  return 1;
}

int Normalized(lua_State* lua) {
  const Triple vector = CheckVector(lua, 1);
  return Give(lua, LengthOf(vector) > 0 ? Divided(vector, LengthOf(vector)) : vector);
}

int Cross(lua_State* lua) {
  const Triple a = CheckVector(lua, 1);
  const Triple b = CheckVector(lua, 2);
  return Give(lua, {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]});
}

}  // namespace

double LengthOf(const Triple& vector) { return std::sqrt(Dot(vector, vector)); }

Triple CheckListOfThree(lua_State* lua, int index) {
  index = lua_absindex(lua, index);
  Triple axes{};
  bool sound = lua_istable(lua, index) && luaL_len(lua, index) == std::ssize(axes);
  for (size_t i = 0; sound && i < axes.size(); ++i) {
    sound = lua_geti(lua, index, static_cast<lua_Integer>(i) + 1) == LUA_TNUMBER;
    axes[i] = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
  }
  if (!sound)
    Fail(lua, std::string("expected a Vector or three numbers, not this ") + luaL_typename(lua, index));
  return axes;
}

void OpenVector(lua_State* lua) {
  DefineClass(
      lua, ScriptVector::kClass,
      {{"__index", IndexVector},
       {"__newindex", [](lua_State* l) -> int { Fail(l, "a Vector never changes; make a new one"); }},
       {"__add", Add<1>},
       {"__sub", Add<-1>},
       {"__mul", Multiply},
       {"__div", [](lua_State* l) { return Give(l, Divided(CheckVector(l, 1), luaL_checknumber(l, 2))); }},
       {"__unm", [](lua_State* l) { return Give(l, Scaled(CheckVector(l, 1), -1)); }},
       {"__eq", AreEqual},
       {"__tostring", DescribeVector}},
      {{"Length", [](lua_State* l) { return GiveNumber(l, LengthOf(CheckVector(l, 1))); }},
       {"DistanceTo", [](lua_State* l) { return GiveNumber(l, LengthOf(Difference(l))); }},
       {"Normalized", Normalized},
       {"Dot", [](lua_State* l) { return GiveNumber(l, Dot(CheckVector(l, 1), CheckVector(l, 2))); }},
       {"Cross", Cross}});
  lua_register(lua, ScriptVector::kClass, NewVector);
}

}  // namespace throng
