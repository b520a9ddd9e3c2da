#include "server/scripting/values/table_views.h"

#include <algorithm>
#include <utility>

#include "server/scripting/values/metatables.h"
#include "server/scripting/values/values.h"

namespace throng {
namespace {

// The least that Lua takes for a table with its reference, and for each entry that it has had.
constexpr size_t kTableBytes = 72;
constexpr size_t kEntryBytes = 16;

// Whether the same keys lead to the same parts of both.
bool HaveOneShape(const ValueType& a, const ValueType& b) {
  return a.kind == b.kind && std::ranges::equal(a.members, b.members, [](const auto& x, const auto& y) {
           return x.name == y.name && HaveOneShape(x, y);
         });
}

}  // namespace

std::vector<PropertyPlace> Views::View::Places() const {
  std::vector<PropertyPlace> places{home};
  places.insert(places.end(), aliases.begin(), aliases.end());
  return places;
}

const Views::View* Views::Find(lua_State* lua, int index) const {
  const auto view = lua_istable(lua, index) ? by_table_.find(lua_topointer(lua, index)) : by_table_.end();
  return view != by_table_.end() ? &view->second : nullptr;
}

Views::View* Views::Find(lua_State* lua, int index) {
  return const_cast<View*>(std::as_const(*this).Find(lua, index));
}

void Views::Push(lua_State* lua, std::span<const PropertyPlace> places) {
  if (const auto found = by_place_.find(places.front()); found != by_place_.end())
    return found->second->table.Push(lua);
  const Sandbox::Unmetered unmetered(sandbox_);
  lua_newtable(lua);
  View& view = Adopt(lua, lua_gettop(lua), places.front());
  for (const PropertyPlace& place : places.subspan(1)) Alias(view, place);
}

void Views::Attach(lua_State* lua, int index, const PropertyPlace& place) {
  const ValueType& type = TypeAt(world_, place);
  if (!HasMembers(type) || !lua_istable(lua, index)) return;
  const Sandbox::Unmetered unmetered(sandbox_);
  index = lua_absindex(lua, index);
  if (const View* view = Find(lua, index)) {
    const PropertyPlace from = view->home;
    if (type.IsMap() || !HaveOneShape(TypeAt(world_, from), type)) return;
    for (const auto& [at, part] : Within(from, from)) Alias(*part, at.Moved(from, place));
    return;
  }

  lua_checkstack(lua, LUA_MINSTACK);
  const size_t count = type.IsArray() ? lua_rawlen(lua, index) : type.members.size();
  for (size_t i = 0; i < count && !type.IsMap(); ++i) {
    if (!HasMembers(MemberOf(type, i))) continue;
    type.IsArray() ? lua_pushinteger(lua, static_cast<lua_Integer>(i) + 1)
                   : PushText(lua, type.members[i].name);
    lua_rawget(lua, index);
    Attach(lua, -1, place.Child(i));
    lua_pop(lua, 1);
  }
  // A table from the top of a file is a template, which playing must not change.
  if (Sandbox::IsConstant(lua, index)) return AdoptClass(lua, index, place);
  Adopt(lua, index, place);
}

void Views::Detach(lua_State* lua, const PropertyPlace& place, std::optional<Value> old) {
  const Entries leaving = Within(place, place);
  if (leaving.empty()) return;
  const Sandbox::Unmetered unmetered(sandbox_);
  lua_checkstack(lua, LUA_MINSTACK);
  if (!old) old = ReadAt(world_, place);
  std::vector<View*> homeless;
  for (const auto& [at, view] : leaving) {
    if (view->aliases.empty()) {
      Refill(lua, at, old ? Descend(&*old, place.Depth(), at) : nullptr);
      homeless.push_back(view);
    } else if (view->aliases.erase(at) == 0) {
      view->home = view->aliases.extract(view->aliases.begin()).value();
    }
  }
  for (const auto& [at, view] : leaving) by_place_.erase(at);
  for (View* view : homeless) {
    sandbox_.CountAgain(view->bytes);
    aliased_.erase(view);
    by_table_.extract(view->address);
  }
}

void Views::DetachAll(lua_State* lua, ActorId actor) {
  for (;;) {
    const auto first = by_place_.lower_bound({actor});
    if (first == by_place_.end() || first->first.actor != actor) return;
    Detach(lua, {actor, first->first.property});
  }
}

void Views::DetachOverwritten(lua_State* lua, const PropertyPlace& property, const Edit& undo) {
  const ValueType& type = TypeAt(world_, property);
  if (!HasMembers(ElementOf(type))) return;
  for (const auto& [index, old] : undo.elements) {
    const PropertyPlace element = type.IsArray() ? property.Child(index) : property;
    if (ReadStoredElement(world_, element) != old) Detach(lua, element, Load(ElementOf(type), old));
  }
}

void Views::DetachBefore(lua_State* lua, const PropertyPlace& property, const Edit& edit) {
  const bool is_array = TypeAt(world_, property).IsArray();
  for (const auto& [index, packed] : edit.elements) {
    const PropertyPlace element = is_array ? property.Child(index) : property;
    if (ReadStoredElement(world_, element) != packed) Detach(lua, element);
  }
  const size_t length = world_.LengthOf(property.actor, property.property);
  for (size_t index = edit.Kept(length); index < length; ++index) Detach(lua, property.Child(index));
}

void Views::Reorder(const PropertyPlace& array, size_t first, std::span<const size_t> order) {
  std::vector<size_t> destinations(order.size());
  for (size_t i = 0; i < order.size(); ++i) destinations[order[i] - first] = first + i;

  // All leave before any arrives.
  const Entries moving = Within(array, array.Child(first));
  std::vector<bool> is_home;
  for (const auto& [at, view] : moving) {
    by_place_.erase(at);
    is_home.push_back(view->aliases.erase(at) == 0);
  }
  for (size_t i = 0; i < moving.size(); ++i) {
    const auto& [at, view] = moving[i];
    const size_t index = at.IndexAt(array.Depth());
    const PropertyPlace to = at.Moved(array.Child(index), array.Child(destinations[index - first]));
    by_place_[to] = view;
    if (is_home[i]) {
      view->home = to;
    } else {
      view->aliases.insert(to);
    }
  }
}

void Views::AddGap(View& array, size_t index) {
  if (array.gaps.empty()) gapped_.push_back(array.address);
  array.gaps.insert(index);
}

std::vector<Views::View*> Views::GappedWithin(const PropertyPlace& place) const {
  std::vector<View*> arrays;
  for (const auto& [at, view] : gapped_.empty() ? Entries{} : Within(place, place)) {
    if (!view->gaps.empty()) arrays.push_back(view);
  }
  return arrays;
}

std::vector<Views::View*> Views::TakeGapped() {
  std::vector<View*> arrays;
  for (const void* address : std::exchange(gapped_, {})) {
    if (const auto found = by_table_.find(address); found != by_table_.end())
      arrays.push_back(&found->second);
  }
  return arrays;
}

void Views::DropAliases() {
  if (aliased_.empty()) return;
  // In the order of their places, since a new table's serial can be seen.
  std::map<PropertyPlace, const View*> copies;
  for (View* view : std::exchange(aliased_, {})) {
    for (const PropertyPlace& place : std::exchange(view->aliases, {})) copies[place] = view;
  }
  lua_State* lua = sandbox_.State();
  for (const auto& [place, original] : copies) {
    by_place_.erase(place);
    original->table.Push(lua);
    AdoptClass(lua, -1, place);
    lua_pop(lua, 1);
  }
}

Views::Entries Views::Within(const PropertyPlace& place, const PropertyPlace& from) const {
  Entries entries;
  for (auto entry = by_place_.lower_bound(from); entry != by_place_.end() && place.Contains(entry->first);
       ++entry)
    entries.emplace_back(*entry);
  return entries;
}

// A view lasts as long as its value, whether or not a script keeps it, so it is not the scripts' memory.
Views::View& Views::Adopt(lua_State* lua, int index, const PropertyPlace& place) {
  size_t bytes = kTableBytes;
  for (lua_pushnil(lua); lua_next(lua, index) != 0; bytes += kEntryBytes) {
    lua_copy(lua, -2, -1);
    lua_pushnil(lua);
    lua_rawset(lua, index);
  }
  sandbox_.StopCounting(bytes);
  OverlayClass(lua, index, kClass);
  lua_pushvalue(lua, index);
  const void* address = lua_topointer(lua, index);
  View& view = by_table_[address] = {Reference(lua), address, bytes, place};
  by_place_[place] = &view;
  return view;
}

// For a copy of the table at `index`. One without a class gets its view only when a script asks for it.
void Views::AdoptClass(lua_State* lua, int index, const PropertyPlace& place) {
  if (!PushEmptyOfClass(lua, index, Find(lua, index) != nullptr)) return;
  Adopt(lua, lua_gettop(lua), place);
  lua_pop(lua, 1);
}

void Views::Alias(View& view, const PropertyPlace& place) {
  view.aliases.insert(place);
  aliased_.insert(&view);
  by_place_[place] = &view;
}

// Makes the view at the place a plain table with that value.
void Views::Refill(lua_State* lua, const PropertyPlace& place, const Value* value) const {
  const View& refilled = *by_place_.at(place);
  refilled.table.Push(lua);
  RestoreClass(lua, -1);
  const auto set = [&](const PropertyPlace& at, const Value& child, bool in_array) {
    const auto view = by_place_.find(at);
    view != by_place_.end() ? view->second->table.Push(lua) : PushValue(lua, child, in_array);
    lua_rawset(lua, -3);
  };
  const auto* list = std::get_if<List>(value);
  if (list != nullptr && TypeAt(world_, place).IsMap()) {
    for (size_t i = 0; i < list->size(); ++i) {
      const std::optional<MapEntry> entry = EntryFrom((*list)[i]);
      if (!entry) continue;
      PushValue(lua, entry->key, true);
      lua_isboolean(lua, -1) ? lua_pop(lua, 1) : set(place.Child(i).Child(kValueField), entry->value, true);
    }
  } else if (list != nullptr) {
    for (size_t i = 0; i < list->size(); ++i) {
      if (refilled.gaps.contains(i)) continue;
      lua_pushinteger(lua, static_cast<lua_Integer>(i) + 1);
      set(place.Child(i), (*list)[i], true);
    }
  } else if (const auto* record = std::get_if<Record>(value)) {
    for (size_t i = 0; i < record->size(); ++i) {
      PushText(lua, (*record)[i].name);
      set(place.Child(i), (*record)[i].value, false);
    }
  }
  lua_pop(lua, 1);
}

}  // namespace throng
