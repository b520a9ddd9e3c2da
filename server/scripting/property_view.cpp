#include "server/scripting/property_view.h"

#include <algorithm>

#include "server/scripting/context.h"
#include "server/scripting/ordered_keys.h"
#include "server/scripting/values.h"

namespace throng {
namespace {

constexpr int64_t kAccessCost = 10;
constexpr int kViewed = 4;  // where the metamethods keep the view's table, after self, key and value

const PropertyDefinition& DefinitionOf(lua_State* lua, const PropertyView& view) {
  const World& world = WorldOf(lua);
  if (!world.Contains(view.actor)) Fail(lua, "the property's actor is destroyed");
  return world.TypeOf(view.actor).Property(view.property);
}

size_t LiveLength(lua_State* lua, const PropertyView& view) {
  DefinitionOf(lua, view);
  return WorldOf(lua).LengthOf(view.actor, view.property);
}

Value LoadElement(lua_State* lua, const PropertyView& view) {
  if (view.element >= LiveLength(lua, view)) Fail(lua, "this element is no longer in its array");
  const Packed packed = WorldOf(lua).ReadElement(view.actor, view.property, view.element);
  Sandbox::Charge(lua, kAccessCost + std::ssize(packed) / 4);
  return Load(ElementOf(DefinitionOf(lua, view)), packed);
}

// Replaces a table on top of the stack with the view of it.
int WrapTable(lua_State* lua, const PropertyView& view) {
  if (!lua_istable(lua, -1)) return 1;
  PushObject(lua, view, 1);
  lua_insert(lua, -2);
  lua_setiuservalue(lua, -2, 1);
  return 1;
}

int PushElement(lua_State* lua, PropertyView view, size_t element) {
  const PropertyDefinition& property = DefinitionOf(lua, view);
  view.element = element;
  view.type = &ElementOf(property);
  PushValue(lua, LoadElement(lua, view), property.IsArray());
  return WrapTable(lua, view);
}

// Of the key at index 2, from 0, or beyond any end if the type has no such key.
size_t PlaceOfKey(lua_State* lua, const ValueType& type) {
  if (!type.IsArray())
    return std::ranges::find(type.members, TextAt(lua, 2), &ValueType::name) - type.members.begin();
  return lua_type(lua, 2) == LUA_TNUMBER ? static_cast<size_t>(lua_tointeger(lua, 2)) - 1 : SIZE_MAX;
}

// Returns false if the view is live.
bool PushViewedTable(lua_State* lua) {
  lua_settop(lua, kViewed - 1);
  return lua_getiuservalue(lua, 1, 1) == LUA_TTABLE;
}

int IndexView(lua_State* lua) {
  PropertyView view = CheckObject<PropertyView>(lua, 1);
  const size_t place = PlaceOfKey(lua, *view.type);
  if (!PushViewedTable(lua)) return place < LiveLength(lua, view) ? PushElement(lua, view, place) : 0;
  lua_pushvalue(lua, 2);
  if (lua_rawget(lua, kViewed) != LUA_TTABLE || view.detached) return 1;
  view.type = &view.type->members[view.type->IsArray() ? 0 : place];
  view.path[view.depth++] = static_cast<uint16_t>(place);
  return WrapTable(lua, view);
}

// Lua's own lists grow by one at the end, and shrink when the last element is set to nil.
void CheckArrayPlace(lua_State* lua, size_t place, size_t length) {
  if (place > length || (lua_isnil(lua, 3) && place + 1 < length)) {
    Fail(lua, "this array has " + std::to_string(length) +
                  " elements: set one of them, add the next, or set the last to nil");
  }
}

Value* ChildOf(Value* parent, size_t place) {
  if (auto* list = std::get_if<List>(parent)) return place < list->size() ? &(*list)[place] : nullptr;
  auto* record = std::get_if<Record>(parent);
  return record != nullptr && place < record->size() ? &(*record)[place].value : nullptr;
}

Value* Follow(Value& element, const PropertyView& view) {
  Value* value = &element;
  for (size_t i = 0; i < view.depth; ++i) value = ChildOf(value, view.path[i]);
  return value;
}

void AssignLive(lua_State* lua, const PropertyView& view, size_t place) {
  CheckArrayPlace(lua, place, LiveLength(lua, view));
  Sandbox::Charge(lua, kAccessCost);
  const Edit edit = lua_isnil(lua, 3)
                        ? Edit{.keep = static_cast<uint16_t>(place)}
                        : OrFail(lua, MakeEdit(DefinitionOf(lua, view), place, CheckValue(lua, 3)));
  WorldOf(lua).Write(view.actor, view.property, edit);
}

void AssignWithin(lua_State* lua, const PropertyView& view, size_t place) {
  Value element = LoadElement(lua, view);
  Value* parent = Follow(element, view);
  if (parent == nullptr) Fail(lua, "this element is no longer in its array");
  if (auto* list = std::get_if<List>(parent)) {
    CheckArrayPlace(lua, place, list->size());
    list->resize(lua_isnil(lua, 3) ? place : std::max(list->size(), place + 1));
  } else if (ChildOf(parent, place) == nullptr) {
    Fail(lua, DefinitionOf(lua, view).name + " has no field " + Quote(PushDescription(lua, 2)));
  }
  if (Value* child = ChildOf(parent, place)) *child = CheckValue(lua, 3);
  const PropertyDefinition& property = DefinitionOf(lua, view);
  WorldOf(lua).Write(view.actor, view.property,
                     OrFail(lua, property.IsArray() ? MakeEdit(property, view.element, element)
                                                    : MakeEdit(property, element)));

  // The view shows what was stored, as it was quantised.
  element = LoadElement(lua, view);
  lua_pushvalue(lua, 2);
  const Value* stored = ChildOf(Follow(element, view), place);
  stored != nullptr ? PushValue(lua, *stored, view.type->IsArray()) : lua_pushnil(lua);
  lua_rawset(lua, kViewed);
}

int AssignInView(lua_State* lua) {
  const PropertyView& view = CheckObject<PropertyView>(lua, 1);
  const size_t place = PlaceOfKey(lua, *view.type);
  const bool has_table = PushViewedTable(lua);
  if (view.detached) {
    lua_rotate(lua, 2, 1);
    lua_rawset(lua, 2);
  } else if (place != SIZE_MAX ||
             !lua_isnil(lua, 3)) {  // table.remove sets element 0 of an empty list to nil
    has_table ? AssignWithin(lua, view, place) : AssignLive(lua, view, place);
  }
  return 0;
}

int LengthOfView(lua_State* lua) {
  const PropertyView& view = CheckObject<PropertyView>(lua, 1);
  lua_pushinteger(
      lua, static_cast<lua_Integer>(PushViewedTable(lua) ? lua_rawlen(lua, kViewed) : LiveLength(lua, view)));
  return 1;
}

int PairsOfView(lua_State* lua) {
  const ValueType& type = *CheckObject<PropertyView>(lua, 1).type;
  const lua_Integer length = luaL_len(lua, 1);
  lua_newtable(lua);
  for (lua_Integer i = 1; i <= length; ++i) {
    lua_geti(lua, 1, i);
    lua_rawseti(lua, -2, i);
  }
  for (size_t i = 0; !type.IsArray() && i < type.members.size(); ++i) {
    lua_getfield(lua, 1, type.members[i].name.c_str());
    lua_setfield(lua, -2, type.members[i].name.c_str());
  }
  lua_replace(lua, 1);
  return OrderedPairs(lua);
}

int DescribeView(lua_State* lua) {
  PushText(lua, CheckObject<PropertyView>(lua, 1).type->IsArray() ? "array" : "struct");
  return 1;
}

// The actor's live views by property, which are its second user value.
void PushLiveViews(lua_State* lua, ActorId actor) {
  ContextOf(lua).objects.PushActor(lua, actor);
  if (lua_getiuservalue(lua, -1, 2) == LUA_TTABLE) return;
  lua_newtable(lua);
  lua_pushvalue(lua, -1);
  lua_setiuservalue(lua, -4, 2);
}

// A variable that holds the array keeps the old elements, as it would keep a table.
void DetachLiveView(lua_State* lua, ActorId actor, PropertyId property, int successor) {
  const auto key = static_cast<lua_Integer>(property);
  PushLiveViews(lua, actor);
  if (lua_rawgeti(lua, -1, key) == LUA_TNIL || lua_rawequal(lua, -1, successor) != 0) return;
  Sandbox::Charge(lua, static_cast<int64_t>(WorldOf(lua).LengthOf(actor, property)));
  PushValue(lua, WorldOf(lua).Read(actor, property));
  lua_setiuservalue(lua, -2, 1);
  CheckObject<PropertyView>(lua, -1).detached = true;
  lua_pushnil(lua);
  lua_rawseti(lua, -3, key);
}

}  // namespace

void OpenPropertyViews(lua_State* lua) {
  DefineClass(lua, PropertyView::kClass,
              {{"__index", IndexView},
               {"__newindex", AssignInView},
               {"__len", LengthOfView},
               {"__pairs", PairsOfView},
               {"__tostring", DescribeView}},
              {});
}

void PushProperty(lua_State* lua, ActorId actor, PropertyId property) {
  const PropertyView view{actor, property, &WorldOf(lua).TypeOf(actor).Property(property)};
  if (!view.type->IsArray()) {
    PushElement(lua, view, 0);
    return;
  }
  PushLiveViews(lua, actor);
  if (lua_rawgeti(lua, -1, static_cast<lua_Integer>(property)) != LUA_TNIL) return;
  PushObject(lua, view, 1);
  lua_pushvalue(lua, -1);
  lua_rawseti(lua, -4, static_cast<lua_Integer>(property));
}

void WriteProperty(lua_State* lua, ActorId actor, PropertyId property, int value_index) {
  Sandbox::Charge(lua, kAccessCost);
  World& world = WorldOf(lua);
  const PropertyDefinition& definition = world.TypeOf(actor).Property(property);
  const Edit edit = OrFail(lua, MakeEdit(definition, CheckValue(lua, value_index)));
  if (definition.IsArray()) DetachLiveView(lua, actor, property, value_index);
  world.Write(actor, property, edit);
}

}  // namespace throng
