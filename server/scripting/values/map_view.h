// How a script reads and writes a map property, which it sees as a table by key.
#pragma once

#include <map>
#include <set>
#include <variant>

#include "server/scripting/binding.h"
#include "server/scripting/values/property_place.h"

namespace throng {

struct ScriptContext;

// Where each key is among a map's elements. An index is made when a script first uses its map.
struct MapIndexes {
  using Key = std::variant<int64_t, std::string, ActorId>;

  struct Index {
    std::map<Key, size_t> places;
    std::set<size_t> gaps;
  };

  std::map<PropertyPlace, Index> by_map;
  std::set<std::pair<ActorId, PropertyPlace>> by_key;  // the maps that have each actor as a key
};

// The metamethods, for the view at index 1 of the map at this place.
int IndexMap(lua_State* lua, const PropertyPlace& map);
int AssignInMap(lua_State* lua, const PropertyPlace& map);
int LengthOfMap(lua_State* lua, const PropertyPlace& map);
int NextOfMap(lua_State* lua, const PropertyPlace& map);

// The plain table at this index, as the value of such a map.
Record CheckMapTable(lua_State* lua, int index, const ValueType& map);

// Gives the map the entries of the table at this index. The keys that stay keep their places, so only changes
// are sent.
void WriteMap(lua_State* lua, const PropertyPlace& map, int table_index);

// For an actor that is about to be destroyed: the entries that have it as their key go with it.
void ForgetInMaps(ScriptContext& context, ActorId actor);

}  // namespace throng
