#include "server/scripting/values/values.h"

#include <algorithm>

#include "common/base/overloaded.h"
#include "server/scripting/context.h"
#include "server/scripting/values/json_shapes.h"
#include "server/scripting/values/vector.h"

namespace throng {
namespace {

// A table may hold another many times over, so a small one could convert to any size.
constexpr size_t kMaxConvertedValues = size_t{1} << 20;
constexpr size_t kTextBytesPerValue = 16;

// Reading a property is this much quicker than reading tables.
constexpr size_t kStoredValuesPerValue = 4;

size_t CountWithin(const Value& value) {
  size_t count = 1;
  if (const auto* list = std::get_if<List>(&value)) {
    for (const Value& element : *list) count += CountWithin(element);
  } else if (const auto* record = std::get_if<Record>(&value)) {
    for (const NamedValue& field : *record) count += CountWithin(field.value);
  }
  return count;
}

class Converter {
 public:
  explicit Converter(lua_State* lua, bool is_for_json = false) : lua_(lua), is_for_json_(is_for_json) {}

  // Fails the call, or charges it for the work.
  Value Check(int index) {
    Result<Value> value = Convert(index, 0);
    Sandbox::Charge(lua_, static_cast<int64_t>(4 * count_));
    return OrFail(lua_, std::move(value));
  }

  Result<Value> Convert(int index, int depth) {
    if (!Count(1 + TextAt(lua_, index).size() / kTextBytesPerValue)) return TooLarge();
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
    Result<Value> value = lua_istable(lua_, index) ? ConvertTable(index, depth + 1) : ConvertObject(index);
    lua_settop(lua_, top);
    return value;
  }

 private:
  using Numbered = std::vector<std::pair<lua_Integer, Value>>;

  static Error TooLarge() { return {"the table is too large to be a value"}; }

  // Returns whether there is room for that many more values.
  bool Count(size_t values) {
    count_ += std::min(values, kMaxConvertedValues + 1);
    return count_ <= kMaxConvertedValues;
  }

  Result<Value> ConvertObject(int index) {
    if (const auto* vector = TestObject<ScriptVector>(lua_, index)) return Value{vector->axes};
    if (const auto* part = TestObject<Part>(lua_, index)) return Value{part->actor};
    return Error{std::string("this ") + luaL_typename(lua_, index) + " is not a value that can be sent"};
  }

  Result<Value> ConvertView(const PropertyPlace& place) {
    ScriptContext& context = ContextOf(lua_);
    CloseGaps(context, context.views.GappedWithin(place));
    const World& world = context.world;
    std::optional<Value> value = world.Contains(place.actor) ? ReadAt(world, place) : std::nullopt;
    if (!value) return Error{"the property's actor is destroyed"};
    if (!Count(CountWithin(*value) / kStoredValuesPerValue)) return TooLarge();
    if (TypeAt(world, place).IsMap()) return Value{MapOfElements(std::get<List>(std::move(*value)))};
    return std::move(*value);
  }

  Result<Value> ConvertTable(int index, int depth) {
    if (const Views::View* view = ContextOf(lua_).views.Find(lua_, index)) return ConvertView(view->home);
    Numbered numbered;
    Record named;
    for (lua_pushnil(lua_); lua_next(lua_, index) != 0; lua_pop(lua_, 1)) {
      Result<Value> value = Convert(-1, depth);
      if (!value) return value;
      if (lua_type(lua_, -2) == LUA_TSTRING) {
        const std::string_view key = TextAt(lua_, -2);
        if (!Count(key.size() / kTextBytesPerValue)) return TooLarge();
        if (is_for_json_ && !IsUtf8(key)) return Error{"a table has a key that is not UTF-8: " + Quote(key)};
        named.push_back({std::string(key), std::move(*value)});
      } else {
        numbered.emplace_back(lua_isinteger(lua_, -2) != 0 ? lua_tointeger(lua_, -2) : 0, std::move(*value));
      }
    }
    if (!named.empty() && !numbered.empty()) return Mixed();
    std::ranges::sort(named, {}, &NamedValue::name);
    Result<Value> value = named.empty() ? ListOf(std::move(numbered)) : Result<Value>(std::move(named));
    if (value && is_for_json_) RestoreJsonShape(lua_, index, *value);
    return value;
  }

  // JSON has a null for each gap.
  Result<Value> ListOf(Numbered numbered) {
    size_t length = 0;
    for (const auto& [key, value] : numbered) {
      if (key < 1) return Mixed();
      length = std::max(length, static_cast<size_t>(key));
    }
    if (length > numbered.size() && !is_for_json_) return Mixed();
    if (length > kMaxBodyBytes && length > numbered.size())
      return Error{"a list with gaps is too long for JSON at index " + std::to_string(length) +
                   "; use text for such keys"};
    if (!Count(length - numbered.size())) return TooLarge();
    List list(length, ActorId{});
    for (auto& [key, value] : numbered) list[key - 1] = std::move(value);
    return Value{std::move(list)};
  }

  Error Mixed() const {
    return {is_for_json_ ? "a table must be a list from 1, or have only names for keys"
                         : "a table must be a list without gaps, or have only names for keys"};
  }

  lua_State* lua_;
  bool is_for_json_;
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

Value CheckValue(lua_State* lua, int index) { return Converter(lua).Check(index); }

Value CheckJson(lua_State* lua, int index) { return Converter(lua, true).Check(index); }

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

std::string FarewellAt(lua_State* lua, int index) {
  std::string_view text = TextAt(lua, index).substr(0, kMaxFarewellBytes);
  while (!IsUtf8(text)) text.remove_suffix(1);
  return std::string(text);
}

ActorId CheckActor(lua_State* lua, int index) {
  const Part& part = CheckObject<Part>(lua, index);
  const World& world = WorldOf(lua);
  if (!world.Contains(part.actor)) Fail(lua, "this " + world.Game().Type(part.type).name + " is destroyed");
  return part.actor;
}

ActorId CheckSteerable(lua_State* lua) {
  const ActorId actor = CheckActor(lua, 1);
  const ActorType& type = WorldOf(lua).TypeOf(actor);
  if (!type.movement) Fail(lua, type.name + " has no Movement");
  if (SimulationOf(lua).GetBodies().IsPawn(actor)) Fail(lua, "only its player steers a pawn");
  return actor;
}

Vec3 CheckPosition(lua_State* lua, int index) {
  // Scripts give thousands on each tick. Only one that lies half way between two units needs the quantiser.
  const Triple metres = CheckVector(lua, index);
  std::array<int32_t, 3> units{};
  bool is_plain = true;
  for (size_t axis = 0; is_plain && axis < units.size(); ++axis) {
    const double exact = metres[axis] * kUnitsPerMetre;
    is_plain = std::abs(exact) < kWorldExtent;
    units[axis] = is_plain ? static_cast<int32_t>(RoundToInteger(exact)) : 0;
    is_plain &= std::abs(exact - units[axis]) < 0.499;
  }
  if (is_plain) return {units[0], units[1], units[2]};
  const Result<Vec3> position = ToPosition(metres);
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

void PushPosition(lua_State* lua, Vec3 position) {
  PushVector(lua, {ToMetres(position.x), ToMetres(position.y), ToMetres(position.z)});
}

void PushHit(lua_State* lua, const RayHit& hit) {
  const auto triple_of = [](Real3 vector, double unit) {
    return Triple{vector.x / unit, vector.y / unit, vector.z / unit};
  };
  PushValue(lua, Record{{"Position", triple_of(hit.position, kUnitsPerMetre)},
                        {"Normal", triple_of(hit.normal, 1)},
                        {"Distance", hit.distance / kUnitsPerMetre},
                        {"Actor", hit.actor}});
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
