#include "server/scripting/values/property_view.h"

#include <algorithm>
#include <numeric>

#include "server/scripting/context.h"
#include "server/scripting/sandbox/ordered_keys.h"
#include "server/scripting/values/metatables.h"
#include "server/scripting/values/values.h"

namespace throng {
namespace {

constexpr int64_t kAccessCost = 10;
constexpr int64_t kPackedBytesPerCost = 4;
constexpr size_t kMaxCachedElements = 16;

using Places = std::vector<PropertyPlace>;

// The one at index 1.
Views::View& CheckView(lua_State* lua) {
  Views::View* view = ContextOf(lua).views.Find(lua, 1);
  if (view == nullptr || !WorldOf(lua).Contains(view->home.actor))
    Fail(lua, "the property's actor is destroyed");
  return *view;
}

const ValueType& TypeOfView(lua_State* lua) { return TypeAt(WorldOf(lua), CheckView(lua).home); }

Places ChildrenOf(const Views::View& view, size_t index) {
  Places places = view.Places();
  for (PropertyPlace& place : places) place = place.Child(index);
  return places;
}

// Of any place but a whole array property. It lasts until the next use of a property.
const Value& Peek(lua_State* lua, const PropertyPlace& place) {
  const World& world = WorldOf(lua);
  ElementCache& cache = ContextOf(lua).elements;
  const PropertyPlace element = StoredElementOf(world, place).value_or(place);
  if (!cache.contains(element)) {
    const std::optional<Packed> packed = ReadStoredElement(world, element);
    if (!packed) Fail(lua, "this element is no longer in its array");
    Sandbox::Charge(lua, kAccessCost + std::ssize(*packed) / kPackedBytesPerCost);
    if (cache.size() == kMaxCachedElements) cache.clear();
    cache.emplace(element, Load(TypeAt(world, element), *packed));
  }
  const Value* value = Descend(&cache.at(element), element.Depth(), place);
  if (value == nullptr) Fail(lua, "this element is no longer in its array");
  return *value;
}

// Of the view at index 1. A struct has none.
size_t LengthOfArray(lua_State* lua) {
  const PropertyPlace& place = CheckView(lua).home;
  if (!TypeOfView(lua).IsArray()) return 0;
  return place.Depth() == 0 ? WorldOf(lua).LengthOf(place.actor, place.property)
                            : std::get<List>(Peek(lua, place)).size();
}

// Of the key at index 2, from 0, or beyond any end if the type has no such key.
size_t IndexOfKey(lua_State* lua, const ValueType& type) {
  if (!type.IsArray())
    return std::ranges::find(type.members, TextAt(lua, 2), &ValueType::name) - type.members.begin();
  return lua_type(lua, 2) == LUA_TNUMBER ? static_cast<size_t>(lua_tointeger(lua, 2)) - 1 : SIZE_MAX;
}

// Nil if the view at index 1 has none.
void PushChild(lua_State* lua, size_t index) {
  const Views::View& view = CheckView(lua);
  const ValueType& type = TypeOfView(lua);
  if (index >= (type.IsArray() ? LengthOfArray(lua) : type.members.size()) || view.gaps.contains(index))
    return lua_pushnil(lua);
  if (!HasMembers(MemberOf(type, index)))
    return PushValue(lua, Peek(lua, view.home.Child(index)), type.IsArray());
  Sandbox::Charge(lua, 1 + std::ssize(view.aliases));
  ContextOf(lua).views.Push(lua, ChildrenOf(view, index));
}

void Apply(lua_State* lua, const PropertyPlace& place, const Edit& edit) {
  WorldOf(lua).Write(place.actor, place.property, edit);
  ContextOf(lua).elements.clear();
}

// Gives each place the value at `index`, or with no index ends its array there. Whatever can fail comes
// first.
void Replace(lua_State* lua, const Places& places, std::optional<int> index) {
  const World& world = WorldOf(lua);
  Views& views = ContextOf(lua).views;
  if (const Views::View* same = index ? views.Find(lua, *index) : nullptr;
      same != nullptr && (same->home == places.front() || same->aliases.contains(places.front())))
    return;

  std::optional<Value> value = index ? std::optional(CheckValue(lua, *index)) : std::nullopt;
  if (index) AddInherited(lua, *index, TypeAt(world, places.front()), *value);
  Edit edit;
  for (const PropertyPlace& place : places) {
    edit = OrFail(lua, EditAt(world, place, value));
    const bool is_part = place.Depth() > 0 && !edit.elements.empty();
    Sandbox::Charge(
        lua, kAccessCost + (is_part ? std::ssize(edit.elements.begin()->second) / kPackedBytesPerCost : 0));
  }

  for (const PropertyPlace& place : places) views.Detach(lua, place);
  // Two places may be within one element, so each edit is made from the last one's result.
  for (const PropertyPlace& place : places)
    Apply(lua, place, places.size() == 1 ? edit : OrFail(lua, EditAt(world, place, value)));
  if (!index) return;
  for (const PropertyPlace& place : places) views.Attach(lua, *index, place);
}

// Of the view at index 1. Gaps that would be left at its end go too.
void EndArrayAt(lua_State* lua, size_t index) {
  Views::View& view = CheckView(lua);
  for (;; --index) {
    Replace(lua, ChildrenOf(view, index), std::nullopt);
    view.gaps.erase(index);
    if (!view.gaps.contains(index - 1)) return;
  }
}

void OpenGap(lua_State* lua, size_t index, size_t length) {
  Views::View& view = CheckView(lua);
  // The first pays for closing them all.
  Sandbox::Charge(lua, kAccessCost + static_cast<int64_t>(view.gaps.empty() ? length : 0));
  for (const PropertyPlace& place : ChildrenOf(view, index)) ContextOf(lua).views.Detach(lua, place);
  ContextOf(lua).views.AddGap(view, index);
}

// Lua's own lists grow by one at the end, and shrink when the last element is set to nil.
void SetElement(lua_State* lua, size_t index, int value_index) {
  const size_t length = LengthOfArray(lua);
  if (lua_isnil(lua, value_index)) {
    if (index < length) index + 1 == length ? EndArrayAt(lua, index) : OpenGap(lua, index, length);
    return;
  }
  if (index > length)
    Fail(lua, "this array has " + std::to_string(length) + " elements: set one of them, or add the next");
  Views::View& view = CheckView(lua);
  Replace(lua, ChildrenOf(view, index), value_index);
  view.gaps.erase(index);
}

int IndexView(lua_State* lua) {
  if (TypeOfView(lua).IsMap()) return IndexMap(lua, CheckView(lua).home);
  PushChild(lua, IndexOfKey(lua, TypeOfView(lua)));
  if (lua_isnil(lua, -1)) PushInherited(lua);
  return 1;
}

int AssignInView(lua_State* lua) {
  const ValueType& type = TypeOfView(lua);
  if (type.IsMap()) return AssignInMap(lua, CheckView(lua).home);
  const size_t index = IndexOfKey(lua, type);
  if (type.IsArray()) {
    SetElement(lua, index, 3);
  } else if (index < type.members.size()) {
    Replace(lua, ChildrenOf(CheckView(lua), index), 3);
  } else {
    const PropertyPlace& place = CheckView(lua).home;
    Fail(lua, TypeAt(WorldOf(lua), {place.actor, place.property}).name + " has no field " +
                  Quote(PushDescription(lua, 2)));
  }
  return 0;
}

int LengthOfView(lua_State* lua) {
  if (TypeOfView(lua).IsMap()) return LengthOfMap(lua, CheckView(lua).home);
  lua_pushinteger(lua, static_cast<lua_Integer>(LengthOfArray(lua)));
  return 1;
}

// In the order that `next` has for plain tables.
int NextOfView(lua_State* lua) {
  const ValueType& type = TypeOfView(lua);
  if (type.IsMap()) return NextOfMap(lua, CheckView(lua).home);
  if (type.IsArray()) {
    lua_Integer last = lua_tointeger(lua, 2);
    for (; CheckView(lua).gaps.contains(static_cast<size_t>(last)); ++last) Sandbox::Charge(lua, 1);
    lua_pushinteger(lua, luaL_intop(+, last, 1));
    PushChild(lua, static_cast<size_t>(last));
    return lua_isnil(lua, -1) ? 1 : 2;
  }
  for (std::string_view after = TextAt(lua, 2);; lua_pop(lua, 2)) {
    Sandbox::Charge(lua, std::ssize(type.members));
    const ValueType* next = nullptr;
    for (const ValueType& field : type.members) {
      if (field.name > after && (next == nullptr || field.name < next->name)) next = &field;
    }
    if (next == nullptr) return lua_pushnil(lua), 1;
    after = next->name;
    PushText(lua, after);
    PushChild(lua, static_cast<size_t>(next - type.members.data()));
    if (!lua_isnil(lua, -1)) return 2;
  }
}

// Moves the last element of the view at index 1 to `index`, or the one that is there to the end.
void Rotate(lua_State* lua, size_t index, bool to_end) {
  std::vector<size_t> order(LengthOfArray(lua) - index);
  if (order.size() < 2) return;
  std::iota(order.begin(), order.end(), index);
  std::ranges::rotate(order, to_end ? order.begin() + 1 : order.end() - 1);
  ReorderView(lua, index, order);
}

}  // namespace

void OpenPropertyViews(lua_State* lua) {
  DefineClass(lua, Views::kClass,
              {{"__index", IndexView},
               {"__newindex", AssignInView},
               {"__len", LengthOfView},
               {kNextMetafield, NextOfView}},
              {});
}

void PushProperty(lua_State* lua, ActorId actor, PropertyId property) {
  const PropertyPlace place{actor, property};
  const World& world = WorldOf(lua);
  const ValueType& type = TypeAt(world, place);
  if (HasMembers(type)) return ContextOf(lua).views.Push(lua, {&place, 1});
  const Packed packed = world.ReadElement(actor, property, 0);
  Sandbox::Charge(lua, kAccessCost + std::ssize(packed) / kPackedBytesPerCost);
  PushValue(lua, Load(type, packed));
}

void WriteProperty(lua_State* lua, ActorId actor, PropertyId property, int value_index) {
  const PropertyPlace place{actor, property};
  TypeAt(WorldOf(lua), place).IsMap() ? WriteMap(lua, place, value_index) : WriteAt(lua, place, value_index);
}

void PushAt(lua_State* lua, const PropertyPlace& place) {
  Sandbox::Charge(lua, kAccessCost);
  HasMembers(TypeAt(WorldOf(lua), place)) ? ContextOf(lua).views.Push(lua, {&place, 1})
                                          : PushValue(lua, Peek(lua, place), true);
}

void WriteAt(lua_State* lua, const PropertyPlace& place, int value_index) {
  Replace(lua, {place}, value_index);
}

bool IsArrayView(lua_State* lua, int index) {
  const ScriptContext& context = ContextOf(lua);
  const Views::View* view = context.views.Find(lua, index);
  return view != nullptr && context.world.Contains(view->home.actor) &&
         TypeAt(context.world, view->home).kind == ValueKind::kArray;
}

int InsertInView(lua_State* lua) {
  const auto length = static_cast<lua_Integer>(LengthOfArray(lua));
  const int arguments = lua_gettop(lua);
  if (arguments != 2 && arguments != 3) Fail(lua, "wrong number of arguments to 'insert'");
  const lua_Integer position = arguments == 3 ? luaL_checkinteger(lua, 2) : length + 1;
  luaL_argcheck(lua, position >= 1 && position <= length + 1, 2, "position out of bounds");
  if (lua_isnil(lua, arguments) && position <= length) Fail(lua, "an array cannot hold a nil");
  Sandbox::Charge(lua, length + 1 - position);
  SetElement(lua, static_cast<size_t>(length), arguments);
  Rotate(lua, static_cast<size_t>(position - 1), false);
  return 0;
}

int RemoveFromView(lua_State* lua) {
  const auto length = static_cast<lua_Integer>(LengthOfArray(lua));
  const lua_Integer position = luaL_optinteger(lua, 2, length);
  luaL_argcheck(lua, position == length || (position >= 1 && position <= length + 1), 2,
                "position out of bounds");
  PushChild(lua, static_cast<size_t>(position - 1));
  if (position < 1 || position > length) return 1;
  Sandbox::Charge(lua, length - position);
  Rotate(lua, static_cast<size_t>(position - 1), true);
  EndArrayAt(lua, static_cast<size_t>(length - 1));
  return 1;
}

void ReorderView(lua_State* lua, size_t first, std::span<const size_t> order) {
  if (first + order.size() != LengthOfArray(lua)) Fail(lua, "the array has changed its length meanwhile");
  Views::View& view = CheckView(lua);
  if (!view.aliases.empty()) Sandbox::Charge(lua, std::ssize(view.aliases) * std::ssize(order));
  for (const PropertyPlace& array : view.Places()) {
    Apply(lua, array, OrFail(lua, ReorderAt(WorldOf(lua), array, first, order)));
    ContextOf(lua).views.Reorder(array, first, order);
  }
  if (view.gaps.empty()) return;
  std::vector<size_t> moved;
  for (size_t i = 0; i < order.size(); ++i) {
    if (view.gaps.erase(order[i]) > 0) moved.push_back(first + i);
  }
  view.gaps.insert(moved.begin(), moved.end());
}

void CloseGaps(ScriptContext& context, std::span<Views::View* const> arrays) {
  for (Views::View* array : arrays) {
    if (array->gaps.empty() || !context.world.Contains(array->home.actor)) continue;
    const std::set<size_t> gaps = std::exchange(array->gaps, {});
    const size_t first = *gaps.begin();
    const size_t length = std::get<List>(ReadAt(context.world, array->home).value_or(List{})).size();
    std::vector<size_t> order(length - std::min(first, length));
    std::iota(order.begin(), order.end(), first);
    std::ranges::stable_partition(order, [&](size_t index) { return !gaps.contains(index); });

    for (const PropertyPlace& place : array->Places()) {
      const auto write = [&](const Result<Edit>& edit) {
        if (edit) context.world.Write(place.actor, place.property, *edit);
      };
      write(ReorderAt(context.world, place, first, order));
      context.views.Reorder(place, first, order);
      write(EditAt(context.world, place.Child(length - gaps.size()), std::nullopt));
    }
    context.elements.clear();
  }
}

}  // namespace throng
