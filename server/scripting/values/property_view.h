// How a script reads and writes a property. A struct or an array comes as a view (table_views.h), so that
// assigning to one field or element changes the property, and sends no more than that element.
#pragma once

#include <map>
#include <span>

#include "server/scripting/binding.h"
#include "server/scripting/values/table_views.h"

namespace throng {

struct ScriptContext;

// The few stored elements that the running call has last read, unpacked.
using ElementCache = std::map<PropertyPlace, Value>;

void OpenPropertyViews(lua_State* lua);

void PushProperty(lua_State* lua, ActorId actor, PropertyId property);
void WriteProperty(lua_State* lua, ActorId actor, PropertyId property, int value_index);

// The same for a place within a map.
void PushAt(lua_State* lua, const PropertyPlace& place);
void WriteAt(lua_State* lua, const PropertyPlace& place, int value_index);

// Whether the value is the view of an array.
bool IsArrayView(lua_State* lua, int index);

// table.insert, table.remove and the end of table.sort, for such a view at index 1. Lua's own copy one
// element at a time, so an error on the way would leave one of them there twice.
int InsertInView(lua_State* lua);
int RemoveFromView(lua_State* lua);
void ReorderView(lua_State* lua, size_t first, std::span<const size_t> order);

// Moves the elements after each gap up.
void CloseGaps(ScriptContext& context, std::span<Views::View* const> arrays);

}  // namespace throng
