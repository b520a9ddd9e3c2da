#include "server/config/game_loader.h"
#include "tests/support/games.h"

namespace throng {
namespace {

struct Arena : Stage {
  explicit Arena(const RigOptions& options = {})
      : Stage(options, *LoadGame(THRONG_SOURCE_DIR "/config/arena")) {}

  void Call(const Viewer& viewer, ActorId actor, const std::string& rpc, const List& arguments = {}) {
    REQUIRE(ErrorOf(viewer.Call(actor, rpc, arguments)) == "(no error)");
    Run(1s);
  }
  void Bring(const Viewer& viewer, ActorId to) {
    GetWorld().SetPose(viewer.client.Pawn(), GetWorld().PoseOf(to));
  }
};

}  // namespace

TEST_CASE("Arena keeps its centre clear and leaves a player alone with or without the festival") {
  Arena arena;
  arena.GetServer().SetGameSettings({true, int64_t{10}, 30.0});
  const Viewer& viewer = arena.Join();
  arena.each_frame = [&] {
    for (const ActorId actor : arena.GetWorld().Actors())
      REQUIRE((Distance(arena.GetWorld().PoseOf(actor).position, {}) > 30.0F * kUnitsPerMetre) ==
              (actor != viewer.client.Pawn()));
  };
  arena.Run(10s);
  CHECK(arena.GetWorld().ActorCount() < 40);
  CHECK(viewer.client.Find(viewer.Find("Butterfly"))->moves > 50);
  CHECK(viewer.Calls().empty());

  arena.GetWorld().SetPose(arena.Spawn({}), At(31, 31));
  arena.Run(2s);
  CHECK(viewer.Read(viewer.Find("Bard"), "Audience") == Value{int64_t{1}});
  arena.GetServer().SetGameSettings({false, int64_t{10}, 30.0});
  arena.Run(1s);
  CHECK_FALSE(viewer.Find("Bard"));
  CHECK(ReplaceAll(arena.log, "sights/bard.lua:20: ", "") == "the bard goes home: map_unloaded\n");
}

TEST_CASE("Arena's players talk and greet and point and plant banners") {
  Arena arena;
  const Viewer& first = arena.Join();
  const Viewer& second = arena.Join();
  const ActorId pawn = first.client.Pawn();
  arena.GetWorld().SetPose(pawn, {});
  arena.GetWorld().SetPose(second.client.Pawn(), At(3));
  REQUIRE(first.Write(pawn, "Name", "Town Crier"));
  arena.Call(first, pawn, "Say", {"hello"});
  arena.Call(first, pawn, "Greet");
  arena.Call(first, pawn, "Point", {Triple{1, 2, 3}});
  for (int banner = 0; banner < 3; ++banner) {
    arena.Call(first, pawn, "PlantBanner", {"onward"});
    arena.Run(1s);
  }
  CHECK(second.Calls().at(1) == "Tell(Someone greets you.)");
  CHECK(second.Calls().size() == 5);
  CHECK(first.Calls().front() == "Tell(That name is taken.)");
  CHECK(first.Calls().back() == "Tell(A banner costs 5 coins.)");
  CHECK(second.Read(second.Find("Banner"), "Bearer") == Value{pawn});
  CHECK(first.Write(first.Find("Banner"), "Swing", 90.0));
  CHECK(arena.log == "");
}

TEST_CASE("Arena's sights answer a player who comes close") {
  Arena arena(WithCaps(1, 1));
  const Viewer& viewer = arena.Join();
  const ActorId pawn = viewer.client.Pawn();
  const ActorId mural = viewer.Find("Mural");
  arena.Call(viewer, mural, "Paint", {64.0, 64.0, "Red"});
  CHECK(viewer.Calls() == Lines{"Tell(Come closer to the mural.)"});
  arena.Bring(viewer, mural);
  arena.Call(viewer, mural, "Paint", {64.0, 64.0, "Red"});
  CHECK(std::get<List>(*viewer.Read(mural, "Tiles")).at(4095) == Value{"Red"});

  arena.Bring(viewer, viewer.Find("Portal"));
  arena.Call(viewer, viewer.Find("Portal"), "Enter");
  CHECK(viewer.client.Find(pawn)->pose == At(152, 150));
  const ActorId chest = arena.GetWorld().Actors().at(3);
  for (int64_t guess = 0; guess <= 9; ++guess) arena.Call(viewer, chest, "Open", {guess});
  CHECK(viewer.Read(pawn, "Purse.Coins") == Value{int64_t{60}});
  const ActorId scoreboard = viewer.Find("Scoreboard");
  CHECK(viewer.Read(scoreboard, "Finders") == Value{List{Record{{"Player", pawn}, {"Chests", int64_t{1}}}}});

  arena.Call(viewer, pawn, "Watch", {viewer.Find("Chest")});
  CHECK(viewer.LevelOf(viewer.Find("Chest")) == "foreground");
  arena.Call(viewer, pawn, "Watch");
  CHECK(viewer.LevelOf(viewer.Find("Chest")) == "background");
  viewer.client.Leave();
  arena.Run(30s);
  CHECK(arena.GetWorld().Read(scoreboard, {}) == Value{List{}});
  CHECK(arena.GetWorld().Read(chest, *arena.GetWorld().TypeOf(chest).FindProperty("Empty")) == Value{false});
  CHECK(arena.log == "");
}

}  // namespace throng
