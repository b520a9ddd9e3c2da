#include "server/scripting/values.h"

#include <algorithm>

#include "common/overloaded.h"
#include "server/scripting/context.h"
#include "server/scripting/property_view.h"
#include "server/scripting/vector.h"

namespace throng {
namespace {

constexpr size_t kMaxKeyBytes = 256;

// A table may hold another many times over, so a small one could convert to any size.
constexpr size_t kMaxConvertedValues = size_t{1} << 20;
constexpr size_t kTextBytesPerValue = 16;

class Converter {
 public:
  explicit Converter(lua_State* lua) : lua_(lua) {}

  size_t Count() const { return count_; }

  Result<Value> Convert(int index, int depth) {
    count_ += 1 + TextAt(lua_, index).size() / kTextBytesPerValue;
    if (count_ > kMaxConvertedValues) return Error{"the table is too large to be a value"};
    switch (lua_type(lua_, index)) {
      case LUA_TNIL: return Value{ActorId{}};
      case LUA_TBOOLEAN: return Value{lua_toboolean(lua_, index) != 0};
      case LUA_TSTRING: return Value{std::string(TextAt(lua_, index))};
      case LUA_TNUMBER:
        return lua_isinteger(lua_, index) != 0 ? Value{int64_t{lua_tointeger(lua_, index)}}
                                               : Value{lua_tonumber(lua_, index)};
      default: break;
    }
    if (depth == kMaxValueDepth || lua_checkstack(lua_, LUA_MINSTACK) == 0)
      return Error{"the table nests too deeply to be a value"};
    const int top = lua_gettop(lua_);
    index = lua_absindex(lua_, index);
    Result<Value> value =
        lua_istable(lua_, index) ? ConvertTable(index, depth + 1) : ConvertObject(index, depth);
    lua_settop(lua_, top);
    return value;
  }

 private:
  Result<Value> ConvertObject(int index, int depth) {
    if (const auto* vector = TestObject<ScriptVector>(lua_, index)) return Value{vector->axes};
    if (const auto* part = TestObject<Part>(lua_, index)) return Value{part->actor};
    const auto* view = TestObject<PropertyView>(lua_, index);
    if (view == nullptr)
      return Error{std::string("this ") + luaL_typename(lua_, index) + " is not a value that can be sent"};
    if (lua_getiuservalue(lua_, index, 1) == LUA_TTABLE) return Convert(-1, depth);
    const World& world = ContextOf(lua_).world;
    if (!world.Contains(view->actor)) return Error{"the array's actor is destroyed"};
    count_ += world.LengthOf(view->actor, view->property);
    return world.Read(view->actor, view->property);
  }

  Result<Value> ConvertTable(int index, int depth) {
    const Error mixed{"a table must be a list without gaps, or have only names for keys"};
    std::vector<std::pair<lua_Integer, Value>> numbered;
    Record named;
    for (lua_pushnil(lua_); lua_next(lua_, index) != 0; lua_pop(lua_, 1)) {
      Result<Value> value = Convert(-1, depth);
      if (!value) return value;
      if (lua_type(lua_, -2) == LUA_TSTRING) {
        const std::string_view key = TextAt(lua_, -2);
        if (key.size() > kMaxKeyBytes)
          return Error{"a table's key is longer than " + std::to_string(kMaxKeyBytes) + " bytes"};
        named.push_back({std::string(key), std::move(*value)});
      } else {
        numbered.emplace_back(lua_isinteger(lua_, -2) != 0 ? lua_tointeger(lua_, -2) : 0, std::move(*value));
      }
    }
    if (!named.empty()) {
      std::ranges::sort(named, {}, &NamedValue::name);
      return numbered.empty() ? Result<Value>(std::move(named)) : mixed;
    }
    List list(numbered.size());
    for (auto& [key, value] : numbered) {
      if (key < 1 || key > std::ssize(list)) return mixed;
      list[key - 1] = std::move(value);
    }
    return Value{std::move(list)};
  }

  lua_State* lua_;
  size_t count_ = 0;
};

}  // namespace

void PushValue(lua_State* lua, const Value& value, bool in_array) {
  luaL_checkstack(lua, LUA_MINSTACK, nullptr);
  std::visit(Overloaded{
                 [&](bool flag) { lua_pushboolean(lua, flag ? 1 : 0); },
                 [&](int64_t integer) { lua_pushinteger(lua, integer); },
                 [&](double number) { lua_pushnumber(lua, number); },
                 [&](const std::string& text) { PushText(lua, text); },
                 [&](const Triple& axes) { PushVector(lua, axes); },
                 [&](ActorId actor) {
                   ScriptContext& context = ContextOf(lua);
                   if (in_array && !context.world.Contains(actor)) return lua_pushboolean(lua, 0);
                   context.objects.PushActor(lua, actor);
                 },
                 [&](const List& list) {
                   lua_createtable(lua, static_cast<int>(list.size()), 0);
                   lua_Integer place = 0;
                   for (const Value& element : list) {
                     PushValue(lua, element, true);
                     lua_rawseti(lua, -2, ++place);
                   }
                 },
                 [&](const Record& record) {
                   lua_createtable(lua, 0, static_cast<int>(record.size()));
                   for (const auto& [name, field] : record) {
                     PushText(lua, name);
                     PushValue(lua, field);
                     lua_rawset(lua, -3);
                   }
                 },
             },
             value);
}

Result<Value> ToValue(lua_State* lua, int index) { return Converter(lua).Convert(index, 0); }

Value CheckValue(lua_State* lua, int index) {
  Converter converter(lua);
  Result<Value> value = converter.Convert(index, 0);
  Sandbox::Charge(lua, static_cast<int64_t>(4 * converter.Count()));
  return OrFail(lua, std::move(value));
}

Record CheckRecord(lua_State* lua, int index, const std::string& what) {
  Value value = lua_isnoneornil(lua, index) ? Value{Record{}} : CheckValue(lua, index);
  if (auto* record = std::get_if<Record>(&value)) return std::move(*record);
  if (value != Value{List{}}) Fail(lua, what + " must be a table by name");
  return {};
}

std::string CheckEventName(lua_State* lua, int index) {
  const std::string_view name = CheckText(lua, index);
  if (name.empty() || name.size() > kMaxNameBytes || !IsUtf8(name))
    Fail(lua, "an event's name is 1 to " + std::to_string(kMaxNameBytes) + " bytes of text");
  return std::string(name);
}

ActorId CheckActor(lua_State* lua, int index) {
  const Part& part = CheckObject<Part>(lua, index);
  const World& world = WorldOf(lua);
  if (!world.Contains(part.actor)) Fail(lua, "this " + world.Game().Type(part.type).name + " is destroyed");
  return part.actor;
}

Vec3 CheckPosition(lua_State* lua, int index) {
  const Result<Vec3> position = ToPosition(CheckVector(lua, index));
  if (!position) Fail(lua, "a position " + position.GetError().message);
  return *position;
}

Angle CheckAngle(lua_State* lua, int index) {
  return FromDegrees(CheckNumber(lua, index, "an angle", -1e9, 1e9));
}

GroupId CheckGroup(lua_State* lua, int index) {
  const std::optional<GroupId> group = WorldOf(lua).Game().FindGroup(CheckText(lua, index));
  if (!group) Fail(lua, "the game has no group " + Quote(TextAt(lua, index)));
  return *group;
}

std::optional<Priority> CheckPriority(lua_State* lua, int index) {
  if (lua_isnoneornil(lua, index)) return std::nullopt;
  return static_cast<Priority>(CheckNumber(lua, index, "a priority", 0, UINT16_MAX, true));
}

int GiveActors(lua_State* lua, std::span<const ActorId> actors) {
  Sandbox::Charge(lua, std::ssize(actors));
  ScriptContext& context = ContextOf(lua);
  lua_createtable(lua, static_cast<int>(actors.size()), 0);
  lua_Integer place = 0;
  for (const ActorId actor : actors) {
    if (!context.world.Contains(actor)) continue;
    context.objects.PushActor(lua, actor);
    lua_rawseti(lua, -2, ++place);
  }
  return 1;
}

}  // namespace throng
