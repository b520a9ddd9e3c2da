// What the functions of the Lua API work on. Every Lua thread has a pointer to it.
#pragma once

#include "common/base/text.h"
#include "server/gameplay/simulation.h"
#include "server/scripting/ability_scripts.h"
#include "server/scripting/api/backend_requests.h"
#include "server/scripting/api/timers.h"
#include "server/scripting/invoker.h"
#include "server/scripting/modules.h"
#include "server/scripting/values/map_view.h"
#include "server/scripting/values/objects.h"
#include "server/scripting/values/property_view.h"
#include "server/scripting/values/table_views.h"

namespace throng {

struct ScriptContext {
  const GameContent& content;
  World& world;
  Simulation& simulation;
  ScriptOptions options;

  // Before all that holds a Reference.
  Sandbox sandbox{options.limits, options.stopwatch};
  Modules modules;
  Objects objects{world};
  Views views{world, sandbox};
  ElementCache elements;
  MapIndexes maps;
  Timers timers;
  BackendRequests requests{*this, options.backend.services.size()};
  Invoker invoker{*this};
  AbilityScripts abilities{*this};
  Reference game;  // the `self` of the game's script
  RateLimit prints{100, 200};
  bool loading = false;
  bool declares_method_names = true;

  ScriptScheduler& GetScriptScheduler() { return simulation.GetHooks().scheduler; }

  // Empty if the part has none.
  const std::string& ScriptOf(TypeId type, size_t part) const {
    static const std::string none;
    if (content.type_scripts.empty()) return none;
    const TypeScripts& scripts = content.type_scripts[IndexOf(type)];
    return part == 0 ? scripts.own : scripts.components[part - 1];
  }
};

inline ScriptContext& ContextOf(lua_State* lua) {
  return **static_cast<ScriptContext**>(lua_getextraspace(lua));
}

// A script that fails to load must leave nothing behind, so the top of a file cannot reach the world.
inline World& WorldOf(lua_State* lua) {
  if (ContextOf(lua).loading)
    Fail(lua, "the world cannot be used while scripts load; do this in a hook such as OnStart");
  return ContextOf(lua).world;
}

inline Simulation& SimulationOf(lua_State* lua) {
  WorldOf(lua);
  return ContextOf(lua).simulation;
}

inline double CheckNumber(lua_State* lua, int index, std::string_view what, double min, double max,
                          bool whole = false) {
  const double number = lua_tonumber(lua, index);
  const bool fits = lua_type(lua, index) == LUA_TNUMBER && number >= min && number <= max;  // false for NaN
  if (!fits || (whole && number != static_cast<double>(RoundToInteger(number)))) {
    Fail(lua, std::string(what) + (whole ? " must be a whole number from " : " must be a number from ") +
                  FormatNumber(min) + " to " + FormatNumber(max));
  }
  return number;
}

// The definition whose name is at index 2.
template <class Id>
Id CheckNamed(lua_State* lua, const auto& definitions, const std::string& kind) {
  const std::optional<Id> id = FindByName<Id>(definitions, CheckText(lua, 2));
  if (!id) Fail(lua, "the game has no " + kind + " " + Quote(TextAt(lua, 2)));
  return *id;
}

// Each adds its classes and globals to a new state.
void OpenActorApi(lua_State* lua);
void OpenClientApi(lua_State* lua);
void OpenWorldApi(lua_State* lua);
// These extend those.
void OpenAbilityApi(lua_State* lua);
void OpenAudienceApi(lua_State* lua);
void OpenLevelApi(lua_State* lua);
void OpenMontageApi(lua_State* lua);
void OpenMovementApi(lua_State* lua);
void OpenPathApi(lua_State* lua);

// After all of those: whether any property, component or RPC of the game has the name of an actor's method.
bool DeclaresMethodNames(lua_State* lua);

}  // namespace throng
