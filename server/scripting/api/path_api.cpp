// Paths through the level, and the methods that send an actor along one.
#include "server/scripting/api/options.h"
#include "server/scripting/api/spawn_options.h"
#include "server/scripting/context.h"
#include "server/scripting/values/values.h"
#include "server/scripting/values/vector.h"

namespace throng {
namespace {

constexpr int64_t kMoveOrderCost = 20;
constexpr int64_t kCostOfPolygon = 4;

Navigation& NavigationOf(lua_State* lua) {
  Navigation& navigation = SimulationOf(lua).GetNavigation();
  navigation.Enable();
  SimulationOf(lua).UpdateNavigation();
  OrFail(lua, navigation.Check());
  return navigation;
}

// The navmesh takes a few frames to learn of a door that has shut.
bool IsBlocked(const Terrain& terrain, int32_t height, Vec3 from, std::span<const Vec3> points) {
  return terrain.colliders != nullptr && std::ranges::any_of(points, [&](Vec3 to) {
           const std::optional<CastHit> hit = CastThrough(
               {.bounds = terrain.bounds,
                .has_flat_ground = false,
                .colliders = terrain.colliders,
                .clock = terrain.clock},
               SweepBetween(Shifted(std::exchange(from, to), 0, 0, height), Shifted(to, 0, 0, height)));
           return hit.has_value();
         });
}

int FindPath(lua_State* lua) {
  const Vec3 from = CheckPosition(lua, 1);
  const Vec3 to = CheckPosition(lua, 2);
  const World& world = WorldOf(lua);
  const TypeId type = Options(lua, 3, {"Type"}).Push("Type") ? CheckType(lua, -1) : world.Game().pawn_type;
  Navigation& navigation = NavigationOf(lua);
  const Result<PathSearch> search = navigation.Find(type, from, to);
  if (search) Sandbox::Charge(lua, kCostOfPolygon * search->cost);
  lua_pushnil(lua);
  if (!search || search->outcome != PathSearch::Outcome::kFound) return 1;
  const int32_t waist = world.Game().Type(type).movement.value_or(MovementTuning{}).height / 2;
  if (navigation.Current() != navigation.Latest() &&
      IsBlocked(world.GetTerrain(), waist, from, search->points))
    return 1;

  lua_newtable(lua);
  PushPosition(lua, from);
  lua_rawseti(lua, -2, 1);
  for (lua_Integer place = 1; const Vec3 point : search->points) {
    PushPosition(lua, point);
    lua_rawseti(lua, -2, ++place);
  }
  return 1;
}

int MoveTo(lua_State* lua) {
  Sandbox::Charge(lua, kMoveOrderCost);
  const ActorId actor = CheckSteerable(lua);
  MoveOrder order = TestObject<Part>(lua, 2) != nullptr ? MoveOrder{.target = CheckActor(lua, 2)}
                                                        : MoveOrder{CheckPosition(lua, 2)};
  const Options options(lua, 3, {"Within", "Speed"});
  if (options.Push("Within"))
    order.within = FromMetres(CheckNumber(lua, -1, "Within", 0.05, kWorldExtentMetres));
  if (options.Push("Speed")) order.speed = CheckNumber(lua, -1, "Speed", 0.01, 1);
  OrFail(lua, SimulationOf(lua).GetNavigation().Check());
  SimulationOf(lua).GetPathFollowers().Start(actor, order);
  return 0;
}

int StopMoving(lua_State* lua) {
  const ActorId actor = CheckActor(lua, 1);
  SimulationOf(lua).GetPathFollowers().Stop(actor);
  SimulationOf(lua).GetPlatforms().NoteMove(actor);
  return 0;
}

int IsMoving(lua_State* lua) {
  const ActorId actor = CheckActor(lua, 1);
  return GiveFlag(lua, SimulationOf(lua).GetPathFollowers().IsMoving(actor) ||
                           SimulationOf(lua).GetPlatforms().IsMoving(actor));
}

}  // namespace

void OpenPathApi(lua_State* lua) {
  ExtendThrong(lua, {{"FindPath", FindPath}});
  ExtendClass(lua, Part::kClass, {{"MoveTo", MoveTo}, {"StopMoving", StopMoving}, {"IsMoving", IsMoving}});
}

}  // namespace throng
