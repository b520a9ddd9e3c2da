// The Throng table, and `print`.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "server/gameplay/queries.h"
#include "server/scripting/api/options.h"
#include "server/scripting/api/spawn_options.h"
#include "server/scripting/context.h"
#include "server/scripting/values/values.h"
#include "server/scripting/values/vector.h"

namespace throng {
namespace {

constexpr int64_t kSpawnCost = 40;
constexpr size_t kMaxPrintedBytes = 1000;

int Spawn(lua_State* lua) {
  SpawnOrder order{CheckType(lua, 1)};
  const Options options(lua, 2, {"Position", "Yaw", "Owner", "Values"});
  if (options.Push("Position")) order.pose.position = CheckPosition(lua, -1);
  if (options.Push("Yaw")) order.pose.yaw = CheckAngle(lua, -1);
  if (options.Push("Owner")) {
    const auto* owner = TestObject<ScriptClient>(lua, -1);
    if (owner == nullptr) Fail(lua, "Owner must be a Client, such as an RPC's caller or actor:GetOwner()");
    order.owner = owner->player;
    if (!SimulationOf(lua).GetPlayers().Contains(order.owner)) Fail(lua, "the owner has left");
  }
  if (options.Push("Values")) order.values = CheckSpawnValues(lua, order.type);
  Sandbox::Charge(lua, kSpawnCost);
  ContextOf(lua).objects.PushActor(lua, OrFail(lua, SimulationOf(lua).GetLifecycle().Spawn(order)));
  return 1;
}

double CheckRadius(lua_State* lua, int index) {
  return std::min(CheckNumber(lua, index, "a distance", 0, HUGE_VAL) * kUnitsPerMetre, Query::kEverywhere);
}

std::vector<ActorId> Run(lua_State* lua, Query query, const Options& filter) {
  if (filter.Push("Type")) query.type = CheckType(lua, -1);
  if (filter.Push("Except")) query.except = CheckObject<Part>(lua, -1).actor;
  if (filter.Push("Limit"))
    query.limit = static_cast<size_t>(CheckNumber(lua, -1, "Limit", 0, kMaxActors, true));
  QueryResult result = Find(WorldOf(lua), query);
  Sandbox::Charge(lua, static_cast<int64_t>(result.cost));
  return std::move(result.actors);
}

int FindInRadius(lua_State* lua) {
  const Query query{CheckPosition(lua, 1), CheckRadius(lua, 2)};
  return GiveActors(lua, Run(lua, query, Options(lua, 3, {"Type", "Except", "Limit"})));
}

int FindInCone(lua_State* lua) {
  const Triple axis = CheckVector(lua, 2);
  const double length = LengthOf(axis);
  if (!std::isnormal(length)) Fail(lua, "a cone's direction must have a length");
  const double radians = CheckNumber(lua, 3, "a cone's half angle", 0, 180) * std::numbers::pi / 180;
  const Query query{CheckPosition(lua, 1), CheckRadius(lua, 4),
                    Query::Cone{{axis[0] / length, axis[1] / length, axis[2] / length}, std::cos(radians)}};
  return GiveActors(lua, Run(lua, query, Options(lua, 5, {"Type", "Except", "Limit"})));
}

int FindNearest(lua_State* lua) {
  Query query{.centre = CheckPosition(lua, 1), .limit = 1};
  const Options filter(lua, 2, {"Type", "Except", "Radius"});
  if (filter.Push("Radius")) query.radius = CheckRadius(lua, -1);
  const std::vector<ActorId> found = Run(lua, query, filter);
  ContextOf(lua).objects.PushActor(lua, found.empty() ? ActorId{} : found.front());
  return 1;
}

int GetActors(lua_State* lua) {
  const World& world = WorldOf(lua);
  const std::vector<ActorId> actors =
      lua_isnoneornil(lua, 1) ? world.Actors() : ActorsOf(world, CheckType(lua, 1));
  Sandbox::Charge(lua, std::ssize(actors));
  return GiveActors(lua, actors);
}

int GetClients(lua_State* lua) {
  const Players& players = SimulationOf(lua).GetPlayers();
  Objects& objects = ContextOf(lua).objects;
  lua_newtable(lua);
  lua_Integer place = 0;
  for (const PlayerId player : objects.Clients()) {
    Sandbox::Charge(lua, 10);
    if (!players.Contains(player)) continue;
    objects.PushClient(lua, player);
    lua_rawseti(lua, -2, ++place);
  }
  return 1;
}

MapId CheckMap(lua_State* lua) {
  const std::optional<MapId> map = FindByName<MapId>(ContextOf(lua).content.maps, CheckText(lua, 1));
  if (!map) Fail(lua, "the game has no map " + Quote(TextAt(lua, 1)));
  return *map;
}

int LoadMap(lua_State* lua) {
  return GiveActors(lua, OrFail(lua, SimulationOf(lua).GetMaps().Load(CheckMap(lua))));
}

int UnloadMap(lua_State* lua) {
  OrFail(lua, SimulationOf(lua).GetMaps().Unload(CheckMap(lua)));
  return 0;
}

int IsMapLoaded(lua_State* lua) { return GiveFlag(lua, SimulationOf(lua).GetMaps().IsLoaded(CheckMap(lua))); }

int GetTime(lua_State* lua) {
  return GiveNumber(lua, static_cast<double>(WorldOf(lua).Now().value) / kFramesPerSecond);
}

int GetGame(lua_State* lua) {
  WorldOf(lua);
  ContextOf(lua).game.Push(lua);
  return 1;
}

int IndexGame(lua_State* lua) {
  const ScriptContext& context = ContextOf(lua);
  context.modules.PushMember(lua, context.content.game_script, TextAt(lua, 2));
  return 1;
}

int IndexSettings(lua_State* lua) {
  const ScriptContext& context = ContextOf(lua);
  const std::optional<size_t> setting = FindByName<size_t>(context.content.settings, TextAt(lua, 2));
  if (!setting) Fail(lua, "the game declares no setting " + Quote(PushDescription(lua, 2)));
  PushValue(lua, context.options.settings[*setting]);
  return 1;
}

int Print(lua_State* lua) {
  std::string line;
  for (int index = 1, count = lua_gettop(lua); index <= count && line.size() <= kMaxPrintedBytes; ++index) {
    line.append(index > 1 ? " " : "").append(PushDescription(lua, index));
    lua_pop(lua, 1);
  }
  ScriptContext& context = ContextOf(lua);
  if (context.prints.Admit(context.world.Time()))
    context.options.log(Severity::kInfo, Printable(PlaceOf(lua) + line, kMaxPrintedBytes));
  return 0;
}

void PushTableWith(lua_State* lua, Functions metamethods) {
  lua_newtable(lua);
  lua_newtable(lua);
  SetFunctions(lua, metamethods);
  lua_setmetatable(lua, -2);
}

}  // namespace

void OpenWorldApi(lua_State* lua) {
  lua_register(lua, "print", Print);
  PushTableWith(lua, {{"__index", IndexGame}});
  ContextOf(lua).game = Reference(lua);

  lua_newtable(lua);
  SetFunctions(lua, {{"Spawn", Spawn},
                     {"FindInRadius", FindInRadius},
                     {"FindInCone", FindInCone},
                     {"FindNearest", FindNearest},
                     {"GetActors", GetActors},
                     {"GetClients", GetClients},
                     {"LoadMap", LoadMap},
                     {"UnloadMap", UnloadMap},
                     {"IsMapLoaded", IsMapLoaded},
                     {"GetTime", GetTime},
                     {"GetGame", GetGame},
                     {"After", [](lua_State* l) { return Timers::Start(l, 1, false); }},
                     {"Every", [](lua_State* l) { return Timers::Start(l, 1, true); }}});
  PushTableWith(lua, {{"__index", IndexSettings}, {"__newindex", [](lua_State* l) -> int {
                                                     Fail(l, "only the operator changes a setting");
                                                   }}});
  lua_setfield(lua, -2, "Settings");
  lua_setglobal(lua, "Throng");
}

}  // namespace throng
