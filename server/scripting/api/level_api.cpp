// Rays and spawn points, and the methods of colliders, triggers and projectiles.
#include <cmath>

#include "server/scripting/api/options.h"
#include "server/scripting/api/spawn_options.h"
#include "server/scripting/context.h"
#include "server/scripting/values/values.h"
#include "server/scripting/values/vector.h"

namespace throng {
namespace {

constexpr int64_t kLevelCost = 40;
constexpr int64_t kSpawnSearchCost = 400;
constexpr lua_Integer kMaxExceptions = 64;

// An actor, or a list of them, on top of the stack. They may be gone.
std::vector<ActorId> CheckExceptions(lua_State* lua) {
  if (!lua_istable(lua, -1)) return {CheckObject<Part>(lua, -1).actor};
  std::vector<ActorId> actors;
  for (lua_Integer place = 1; lua_rawgeti(lua, -1, place) != LUA_TNIL; ++place, lua_pop(lua, 1)) {
    if (place > kMaxExceptions)
      Fail(lua, "Except lists at most " + std::to_string(kMaxExceptions) + " actors");
    actors.push_back(CheckObject<Part>(lua, -1).actor);
  }
  return actors;
}

int Raycast(lua_State* lua) {
  RayQuery query{SweepBetween(CheckPosition(lua, 1), CheckPosition(lua, 2))};
  const Options options(lua, 3, {"Except", "AsSeenBy", "Radius", "Actors"});
  const std::vector<ActorId> except = options.Push("Except") ? CheckExceptions(lua) : std::vector<ActorId>();
  query.ignored_colliders = except;
  if (options.Push("Radius"))
    query.sweep.radius = FromMetres(CheckNumber(lua, -1, "Radius", 0, ToMetres(kMaxPawnLength)));
  if (!options.Push("Actors") || lua_toboolean(lua, -1) != 0)
    query.may_hit = [&](ActorId actor) { return std::ranges::count(except, actor) == 0; };
  Simulation& simulation = SimulationOf(lua);
  if (options.Push("AsSeenBy")) {
    const auto* client = TestObject<ScriptClient>(lua, -1);
    if (client == nullptr)
      Fail(lua, "AsSeenBy must be a Client, such as an RPC's caller or actor:GetOwner()");
    query.viewer = simulation.GetPlayers().PawnOf(client->player);
    query.view = simulation.GetBodies().ViewOf(query.viewer);
  }
  const RayResult result = simulation.GetRays().Cast(query);
  Sandbox::Charge(lua, static_cast<int64_t>(result.cost));
  result.hits.empty() ? lua_pushnil(lua) : PushHit(lua, RayHit(query.sweep, result.hits.front()));
  return 1;
}

int GetFloorHeight(lua_State* lua) {
  Sandbox::Charge(lua, kLevelCost);
  const Vec3 point = CheckPosition(lua, 1);
  const Terrain terrain = WorldOf(lua).GetTerrain();
  const int32_t ground = terrain.GroundAt(point).height;
  const Sweep down = SweepBetween(Shifted(point, 0, 0, 1), {point.x, point.y, ground});
  if (const std::optional<CastHit> hit = point.z > ground ? CastThrough(terrain, down) : std::nullopt)
    return GiveNumber(lua, ToMetres(Rounded(down.At(hit->share)).z));
  return terrain.has_flat_ground || terrain.FieldAt(point) ? GiveNumber(lua, ToMetres(ground)) : 0;
}

int FindSpawn(lua_State* lua) {
  Sandbox::Charge(lua, kSpawnSearchCost);
  const Pose pose = SimulationOf(lua).GetSpawnPoints().Pick(
      lua_isnoneornil(lua, 1) ? WorldOf(lua).Game().pawn_type : CheckType(lua, 1));
  PushPosition(lua, pose.position);
  return 1 + GiveNumber(lua, ToDegrees(pose.yaw));
}

const Collider& CheckCollider(lua_State* lua) {
  const ActorId actor = CheckActor(lua, 1);
  const Colliders::Entry* entry = WorldOf(lua).GetColliders().Find(actor);
  if (entry == nullptr) Fail(lua, WorldOf(lua).TypeOf(actor).name + " has no Collider");
  return entry->collider;
}

int MoveAlong(lua_State* lua) {
  const ActorId actor = CheckCollider(lua).actor;
  luaL_checktype(lua, 2, LUA_TTABLE);
  ColliderPath path{.loops = Options(lua, 3, {"Loop"}).Push("Loop") && lua_toboolean(lua, -1) != 0};
  for (lua_settop(lua, 2);
       path.legs.size() <= kMaxWaypoints && lua_rawgeti(lua, 2, std::ssize(path.legs) + 1) != LUA_TNIL;
       lua_settop(lua, 2)) {
    if (!lua_istable(lua, 3))
      Fail(lua, "a waypoint is a table such as { Position = Vector(0, 0, 4), Seconds = 2 }");
    const Options waypoint(lua, 3, {"Position", "Yaw", "Seconds"});
    ColliderPath::Leg& leg = path.legs.emplace_back();
    if (waypoint.Push("Position")) leg.position = CheckPosition(lua, -1);
    if (waypoint.Push("Yaw")) leg.yaw = CheckAngle(lua, -1);
    waypoint.Push("Seconds");
    leg.seconds = CheckNumber(lua, -1, "a waypoint's Seconds", 0, 1.0 * kMaxPathFrames / kFramesPerSecond);
  }
  if (path.legs.empty())
    Fail(lua, "a path is a list of waypoints, such as { { Position = Vector(0, 0, 4), Seconds = 2 } }");
  Sandbox::Charge(lua, kLevelCost * std::ssize(path.legs));
  OrFail(lua, SimulationOf(lua).GetPlatforms().MoveAlong(actor, path));
  return 0;
}

int SetColliderEnabled(lua_State* lua) {
  luaL_checktype(lua, 2, LUA_TBOOLEAN);
  Sandbox::Charge(lua, kLevelCost);
  SimulationOf(lua).GetPlatforms().SetOn(CheckCollider(lua).actor, lua_toboolean(lua, 2) != 0);
  return 0;
}

int IsColliderEnabled(lua_State* lua) { return GiveFlag(lua, CheckCollider(lua).is_on); }

int GetActorsInside(lua_State* lua) {
  const std::vector<ActorId> actors = SimulationOf(lua).GetTriggers().ActorsIn(CheckActor(lua, 1));
  Sandbox::Charge(lua, std::ssize(actors));
  return GiveActors(lua, actors);
}

int Launch(lua_State* lua) {
  const ActorId actor = CheckActor(lua, 1);
  if (!WorldOf(lua).TypeOf(actor).projectile)
    Fail(lua, WorldOf(lua).TypeOf(actor).name + " has no Projectile");
  const Triple way = CheckVector(lua, 2);
  const double length = LengthOf(way);
  if (!std::isnormal(length)) Fail(lua, "a projectile's direction must have a length");
  const std::optional<ActorId> source =
      lua_isnoneornil(lua, 3) ? std::nullopt : std::optional(CheckObject<Part>(lua, 3).actor);
  SimulationOf(lua).GetProjectiles().Aim(
      actor, {FromMetres(way[0] / length), FromMetres(way[1] / length), FromMetres(way[2] / length)}, source);
  return 0;
}

}  // namespace

void OpenLevelApi(lua_State* lua) {
  ExtendThrong(lua, {{"Raycast", Raycast}, {"GetFloorHeight", GetFloorHeight}, {"FindSpawn", FindSpawn}});
  ExtendClass(lua, Part::kClass,
              {{"MoveAlong", MoveAlong},
               {"SetColliderEnabled", SetColliderEnabled},
               {"IsColliderEnabled", IsColliderEnabled},
               {"GetActorsInside", GetActorsInside},
               {"Launch", Launch}});
}

}  // namespace throng
