#include "tests/support/arena.h"
#include "tests/support/levels.h"

namespace throng {
namespace {

// In the keep's own metres.
Pose InKeep(double x, double y, double z = 0) { return At(x - 70, y - 40, z); }

void WalkTo(Arena& arena, const Wizard& player, const Pose& goal) {
  arena.RunUntil([&] {
    const Vec3 at = player.client.GetPose(player.pawn).value().position;
    const Vec3 way{goal.position.x - at.x, goal.position.y - at.y};
    player.client.SetInput(Toward(ToDegrees(YawOf(way).value_or(0))));
    return LengthOf({way.x, way.y}) < FromMetres(0.5);
  });
  player.client.SetInput({});
}

}  // namespace

TEST_CASE("The keep's gate opens for a player, who takes the lift to the bow and shoots it") {
  Arena arena;
  const Wizard player(arena, FarLink());
  const ActorId brute = player.viewer.Find("KeepBrute");
  const ActorId lift = player.viewer.Find("Lift");
  SimulationOf(arena).GetLifecycle().Destroy(brute);
  SimulationOf(arena).Teleport(player.pawn, InKeep(0, -20));
  arena.Run(1s);
  CHECK(player.client.Raycast(InKeep(0, -20, 1).position, InKeep(0, -5, 1).position).value().actor ==
        player.viewer.Find("Gate"));
  WalkTo(arena, player, InKeep(0, -6));
  WalkTo(arena, player, InKeep(10.5, -3));
  CHECK(player.client.Corrections() <= 1);

  arena.RunUntil([&] { return PlaceOf(arena, lift).z > 1; });
  arena.RunUntil([&] { return PlaceOf(arena, lift).z < -0.29; });
  WalkTo(arena, player, InKeep(10.5, 0));
  arena.RunUntil([&] { return PlaceOf(arena, lift).z > 3.69; });
  WalkTo(arena, player, InKeep(10.5, 5));
  WalkTo(arena, player, InKeep(0, 6));
  arena.Run(1s);
  CHECK(player.viewer.Calls() == Lines{"Tell(You take a bow.)"});
  CHECK(player.client.Corrections() <= 1);

  const ActorId victim = SpawnAs(arena, "Player", InKeep(-8, 6, 4));
  REQUIRE(player.client.Equip(6));
  player.client.SetInput({.yaw = kHalfTurn});
  arena.Run(1s);
  REQUIRE(player.Execute("Shoot") == "accepted");
  arena.Run(500ms);
  CHECK(AttributeOf(arena, victim, "Health") == Approx(92).margin(1));
  REQUIRE(player.Execute("Snipe") == "accepted");
  arena.Run(500ms);
  CHECK(AttributeOf(arena, victim, "Health") == Approx(72).margin(2));
  CHECK(arena.log.empty());
}

TEST_CASE("The keep's brute hunts an intruder up the stairs, and goes home when it has left") {
  Arena arena;
  const Wizard player(arena);
  const ActorId brute = player.viewer.Find("KeepBrute");
  SimulationOf(arena).Teleport(player.pawn, InKeep(5, 6, 4));
  arena.RunUntil([&] { return AttributeOf(arena, player.pawn, "Health") < 100; }, 30s);
  CHECK(PlaceOf(arena, brute).z == 4);
  SimulationOf(arena).Teleport(player.pawn, {});
  arena.RunUntil([&] { return MetresBetween(arena.GetWorld().PoseOf(brute), InKeep(0, 5)) < 2.5; }, 30s);
  CHECK(arena.log.empty());
}

}  // namespace throng
