// Which Lua table stands for which struct or array of a property.
//
// A table that is stored in a property becomes a view: it is emptied, and its metatable reads and writes the
// world. It follows its value from place to place. When it is in none any more, it gets its values back and
// is a plain table again. So a script finds the one object that it would with plain tables.
#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "server/scripting/sandbox/sandbox.h"
#include "server/scripting/values/property_place.h"

namespace throng {

// None of these runs Lua or charges a call, so no error leaves a change half made.
class Views {
 public:
  static constexpr const char* kClass = "Property";

  // Until the call ends it may be in several places. They hold the same values, and the same views within.
  struct View {
    Reference table;
    const void* address = nullptr;
    size_t bytes = 0;  // that the table is known to take
    PropertyPlace home;
    std::set<PropertyPlace> aliases;
    // The elements of an array that were set to nil. The world has their old values until CloseGaps.
    std::set<size_t> gaps;

    std::vector<PropertyPlace> Places() const;
  };

  Views(const World& world, Sandbox& sandbox) : world_(world), sandbox_(sandbox) {}

  // Null if that value is no view.
  const View* Find(lua_State* lua, int index) const;
  View* Find(lua_State* lua, int index);

  // The view at these places, which is made if there is none.
  void Push(lua_State* lua, std::span<const PropertyPlace> places);

  // After the value at `index` has been written to the place.
  void Attach(lua_State* lua, int index, const PropertyPlace& place);

  // Before what is at the place is overwritten or destroyed; or afterwards, with what was there.
  void Detach(lua_State* lua, const PropertyPlace& place, std::optional<Value> old = {});
  void DetachAll(lua_State* lua, ActorId actor);

  // For a change to a property that no script makes: after it, with the edit that would undo it, or before
  // it.
  void DetachOverwritten(lua_State* lua, const PropertyPlace& property, const Edit& undo);
  void DetachBefore(lua_State* lua, const PropertyPlace& property, const Edit& edit);

  // With the arguments of ReorderAt.
  void Reorder(const PropertyPlace& array, size_t first, std::span<const size_t> order);

  void AddGap(View& array, size_t index);

  // The arrays with gaps: those at or within a place, or all of this call's.
  std::vector<View*> GappedWithin(const PropertyPlace& place) const;
  std::vector<View*> TakeGapped();
  bool HasGapped() const { return !gapped_.empty(); }

  // Leaves each view in the place where it has been longest. The others keep their values as their own, so
  // one table that is given to two players does not tie them together.
  void DropAliases();

 private:
  using Entries = std::vector<std::pair<PropertyPlace, View*>>;

  Entries Within(const PropertyPlace& place, const PropertyPlace& from) const;
  View& Adopt(lua_State* lua, int index, const PropertyPlace& place);
  void AdoptClass(lua_State* lua, int index, const PropertyPlace& place);
  void Alias(View& view, const PropertyPlace& place);
  void Refill(lua_State* lua, const PropertyPlace& place, const Value* value) const;

  const World& world_;
  Sandbox& sandbox_;
  std::unordered_map<const void*, View> by_table_;
  std::map<PropertyPlace, View*> by_place_;
  std::set<View*> aliased_;
  std::vector<const void*> gapped_;  // tables that have had a gap, and may be views no longer
};

}  // namespace throng
