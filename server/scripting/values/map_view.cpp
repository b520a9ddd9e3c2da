#include "server/scripting/values/map_view.h"

#include <algorithm>

#include "common/values/map.h"
#include "server/scripting/context.h"
#include "server/scripting/values/metatables.h"
#include "server/scripting/values/values.h"

namespace throng {
namespace {

using MapKey = MapIndexes::Key;
using MapIndex = MapIndexes::Index;

constexpr int64_t kEntryCost = 20;

Value ValueOfKey(const MapKey& key) {
  return std::visit([](const auto& plain) { return Value{plain}; }, key);
}

MapKey KeyOfValue(const Value& value) {
  if (const auto* number = std::get_if<int64_t>(&value)) return *number;
  if (const auto* actor = std::get_if<ActorId>(&value)) return *actor;
  return std::get<std::string>(value);
}

// Nothing if the value at that index is not of the map's kind of key.
std::optional<MapKey> KeyAt(lua_State* lua, int index, const ValueType& map) {
  const ValueKind kind = KeyTypeOf(map).kind;
  int is_whole = 0;
  const lua_Integer number = lua_type(lua, index) == LUA_TNUMBER ? lua_tointegerx(lua, index, &is_whole) : 0;
  const Part* part = TestObject<Part>(lua, index);
  if (kind == ValueKind::kInt && is_whole != 0) return int64_t{number};
  if (kind == ValueKind::kString && lua_type(lua, index) == LUA_TSTRING)
    return std::string(TextAt(lua, index));
  if (kind == ValueKind::kActor && part != nullptr) return part->actor;
  return std::nullopt;
}

MapKey CheckKey(lua_State* lua, int index, const ValueType& map) {
  const ValueKind kind = KeyTypeOf(map).kind;
  std::optional<MapKey> key = KeyAt(lua, index, map);
  if (!key && kind == ValueKind::kActor) Fail(lua, map.name + "'s keys are actors");
  if (!key) Fail(lua, map.name + "'s keys are " + (kind == ValueKind::kInt ? "whole numbers" : "strings"));
  if (kind == ValueKind::kActor) CheckActor(lua, index);
  return std::move(*key);
}

void AddKey(ScriptContext& context, const PropertyPlace& map, MapIndex& index, const MapKey& key,
            size_t place) {
  index.places.emplace(key, place);
  index.gaps.erase(place);
  if (const auto* actor = std::get_if<ActorId>(&key)) context.maps.by_key.emplace(*actor, map);
}

MapIndex& IndexFor(ScriptContext& context, const PropertyPlace& map) {
  const auto [found, is_new] = context.maps.by_map.try_emplace(map);
  for (size_t place = 0; is_new && place < context.world.LengthOf(map.actor, map.property); ++place) {
    const Packed element = context.world.ReadElement(map.actor, map.property, place);
    if (const std::optional<MapEntry> entry =
            EntryFrom(Load(ElementOf(TypeAt(context.world, map)), element))) {
      AddKey(context, map, found->second, KeyOfValue(entry->key), place);
    } else {
      found->second.gaps.insert(place);
    }
  }
  return found->second;
}

size_t PlaceForNewKey(const MapIndex& index) {
  return index.gaps.empty() ? index.places.size() : *index.gaps.begin();
}

void WriteElements(ScriptContext& context, const PropertyPlace& map, const Edit& edit) {
  context.world.Write(map.actor, map.property, edit);
  context.elements.clear();
}

// Gaps at the end are cut off.
void RemoveKey(ScriptContext& context, lua_State* lua, const PropertyPlace& map, const MapKey& key) {
  MapIndex& index = IndexFor(context, map);
  const auto entry = index.places.extract(key);
  if (!entry) return;
  if (const auto* actor = std::get_if<ActorId>(&key)) context.maps.by_key.erase({*actor, map});
  context.views.Detach(lua, map.Child(entry.mapped()));
  index.gaps.insert(entry.mapped());
  size_t length = index.places.size() + index.gaps.size();
  while (index.gaps.erase(length - 1) > 0) --length;
  Edit edit{.keep = static_cast<uint16_t>(length)};
  if (entry.mapped() < length)
    edit.elements[static_cast<uint16_t>(entry.mapped())] = ElementOf(TypeAt(context.world, map)).initial;
  WriteElements(context, map, edit);
}

Value CheckEntryValue(lua_State* lua, int index, const ValueType& map) {
  Value value = CheckValue(lua, index);
  AddInherited(lua, index, ValueTypeOf(map), value);
  return value;
}

}  // namespace

// JSON has only text for keys, so a map of integers takes those as text too.
Record CheckMapTable(lua_State* lua, int index, const ValueType& map) {
  Record record;
  for (lua_pushnil(lua); lua_next(lua, index) != 0; lua_pop(lua, 1)) {
    const bool is_text = KeyTypeOf(map).kind == ValueKind::kInt && lua_type(lua, -2) == LUA_TSTRING;
    std::string key = is_text ? std::string(TextAt(lua, -2)) : TextOfKey(ValueOfKey(CheckKey(lua, -2, map)));
    record.push_back({std::move(key), CheckEntryValue(lua, lua_gettop(lua), map)});
  }
  std::ranges::sort(record, {}, &NamedValue::name);
  return record;
}

int IndexMap(lua_State* lua, const PropertyPlace& map) {
  ScriptContext& context = ContextOf(lua);
  const MapIndex& index = IndexFor(context, map);
  const std::optional<MapKey> key = KeyAt(lua, 2, TypeAt(context.world, map));
  const auto entry = key ? index.places.find(*key) : index.places.end();
  entry != index.places.end() ? PushAt(lua, map.Child(entry->second).Child(kValueField)) : PushInherited(lua);
  return 1;
}

int AssignInMap(lua_State* lua, const PropertyPlace& map) {
  ScriptContext& context = ContextOf(lua);
  const ValueType& type = TypeAt(context.world, map);
  Sandbox::Charge(lua, kEntryCost);
  if (lua_isnil(lua, 3)) {
    if (const std::optional<MapKey> key = KeyAt(lua, 2, type)) RemoveKey(context, lua, map, *key);
    return 0;
  }
  const MapKey key = CheckKey(lua, 2, type);
  MapIndex& index = IndexFor(context, map);
  if (const auto entry = index.places.find(key); entry != index.places.end()) {
    WriteAt(lua, map.Child(entry->second).Child(kValueField), 3);
    return 0;
  }
  const size_t place = PlaceForNewKey(index);
  WriteElements(
      context, map,
      OrFail(lua, MakeEdit(type, place, ElementFrom({ValueOfKey(key), CheckEntryValue(lua, 3, type)}))));
  AddKey(context, map, index, key, place);
  context.views.Attach(lua, 3, map.Child(place).Child(kValueField));
  return 0;
}

int LengthOfMap(lua_State* lua, const PropertyPlace& map) {
  lua_pushinteger(lua, std::ssize(IndexFor(ContextOf(lua), map).places));
  return 1;
}

int NextOfMap(lua_State* lua, const PropertyPlace& map) {
  ScriptContext& context = ContextOf(lua);
  const MapIndex& index = IndexFor(context, map);
  const std::optional<MapKey> last = KeyAt(lua, 2, TypeAt(context.world, map));
  for (auto entry = last ? index.places.upper_bound(*last) : index.places.begin();
       entry != index.places.end(); ++entry) {
    PushValue(lua, ValueOfKey(entry->first));
    if (lua_isnil(lua, -1)) {
      lua_pop(lua, 1);
      continue;
    }
    PushAt(lua, map.Child(entry->second).Child(kValueField));
    return 2;
  }
  lua_pushnil(lua);
  return 1;
}

// Whatever can fail comes first.
void WriteMap(lua_State* lua, const PropertyPlace& map, int table_index) {
  ScriptContext& context = ContextOf(lua);
  const ValueType& type = TypeAt(context.world, map);
  const Views::View* view = context.views.Find(lua, table_index);
  if (view != nullptr && view->home == map) return;
  const bool is_plain = view == nullptr && lua_istable(lua, table_index);
  const Edit whole = OrFail(lua, MakeEdit(type, is_plain ? Value{CheckMapTable(lua, table_index, type)}
                                                         : CheckValue(lua, table_index)));
  MapIndex& index = IndexFor(context, map);
  Sandbox::Charge(lua, kEntryCost * (std::ssize(whole.elements) + std::ssize(index.places)));

  std::map<MapKey, const Packed*> wanted;
  for (const auto& [place, element] : whole.elements) {
    if (const std::optional<MapEntry> entry = EntryFrom(Load(ElementOf(type), element)))
      wanted.emplace(KeyOfValue(entry->key), &element);
  }
  const Sandbox::Unmetered unmetered(context.sandbox);
  context.views.Detach(lua, map);
  for (auto next = index.places.begin(); next != index.places.end();) {
    if (const MapKey key = next++->first; !wanted.contains(key)) RemoveKey(context, lua, map, key);
  }
  Edit edit;
  for (const auto& [key, element] : wanted) {
    if (!index.places.contains(key)) AddKey(context, map, index, key, PlaceForNewKey(index));
    edit.elements[static_cast<uint16_t>(index.places.at(key))] = *element;
  }
  WriteElements(context, map, edit);
  if (!is_plain) return;
  for (const auto& [key, place] : index.places) {
    PushValue(lua, ValueOfKey(key));
    lua_rawget(lua, table_index);
    context.views.Attach(lua, -1, map.Child(place).Child(kValueField));
    lua_pop(lua, 1);
  }
  context.views.Attach(lua, table_index, map);
}

void ForgetInMaps(ScriptContext& context, ActorId actor) {
  auto& [by_map, by_key] = context.maps;
  for (auto holder = by_key.lower_bound({actor, {}}); holder != by_key.end() && holder->first == actor;
       holder = by_key.lower_bound({actor, {}})) {
    const PropertyPlace map = by_key.extract(holder).value().second;
    if (context.world.Contains(map.actor)) RemoveKey(context, context.sandbox.State(), map, actor);
  }
  for (auto own = by_map.lower_bound({actor}); own != by_map.end() && own->first.actor == actor;
       own = by_map.erase(own)) {
    for (const auto& [key, place] : own->second.places) {
      if (const auto* other = std::get_if<ActorId>(&key)) by_key.erase({*other, own->first});
    }
  }
}

}  // namespace throng
