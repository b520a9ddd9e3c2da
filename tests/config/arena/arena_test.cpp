#include "tests/support/arena.h"

namespace throng {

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

TEST_CASE("Arena's push and gadget and fireball and chain lightning act on the world") {
  Arena arena;
  Wizard caster(arena);
  std::deque<Wizard> others;
  for (const Pose& pose : {At(4), At(4, 7), At(-4)})
    arena.GetWorld().SetPose(others.emplace_back(arena).pawn, pose);
  arena.GetWorld().SetPose(caster.pawn, {});
  arena.Run(500ms);
  const auto use = [&](size_t slot, const TargetHandle& target, Duration wait) {
    REQUIRE(caster.client.Equip(slot));
    REQUIRE(*caster.client.UseEquipped(target) == Verdict::kAccepted);
    arena.Run(wait);
  };
  use(3, {{others[0].pawn}}, 2s);
  CHECK((others[0].Attribute("Health") == 70 && others[1].Attribute("Health") == 79 &&
         others[2].Attribute("Health") == 100));
  use(2, {{others[2].pawn}}, 4s);
  CHECK(others[2].Attribute("Health") == 82);
  CHECK(others[2].viewer.All<on::Destroyed>().size() == 1);

  REQUIRE(caster.Execute("ForcePush") == "accepted");
  arena.Run(283ms);
  CHECK(arena.GetWorld().PoseOf(others[0].pawn) == At(4));
  arena.Run(2s);
  CHECK(ToMetres(arena.GetWorld().PoseOf(others[0].pawn).position.x) > 7);
  CHECK(arena.GetWorld().PoseOf(others[2].pawn) == At(-4));

  use(1, TargetHandle::OfLocation(At(0, 5, -1).position), 300ms);
  CHECK(caster.LastVerdict() == "cannot_execute");
  use(1, TargetHandle::OfLocation(At(0, 5).position), 300ms);
  CHECK(caster.client.Find(caster.pawn)->pose == At(0, 5));
  CHECK(arena.log == "");
}

TEST_CASE("Arena's polymorph is cast by a trapped chest or aimed by a player with the wand") {
  Arena arena;
  Wizard opener(arena);
  Wizard witch(arena);
  const ActorId chest = opener.viewer.Find("Chest");
  arena.Bring(opener.viewer, chest);
  arena.Call(opener.viewer, chest, "Open");
  CHECK(opener.diary == Lines{"Polymorph remote", "Polymorph finished"});
  CHECK(witch.Has("State.Polymorphed", opener.pawn));
  CHECK(opener.Execute("ForcePush") == "blocked");

  CHECK(witch.Execute("Polymorph", {{opener.pawn}}) == "not_granted");
  const ActorId gilded = arena.GetWorld().Actors().at(3);
  arena.Bring(witch.viewer, gilded);
  for (int64_t guess = 0; guess <= 9; ++guess) arena.Call(witch.viewer, gilded, "Open", {guess});
  arena.Bring(witch.viewer, chest);
  witch.diary.clear();
  REQUIRE(witch.client.Equip(4));
  arena.Run(500ms);
  CHECK(witch.diary == Lines{"Polymorph granted", "Polymorph activate"});
  CHECK_FALSE(opener.Has("State"));
  CHECK(*witch.client.UseEquipped({{opener.pawn}}) == Verdict::kAccepted);
  arena.Run(500ms);
  CHECK(opener.Has("State.Polymorphed"));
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
  CHECK(arena.GetWorld().Read(scoreboard, *arena.GetWorld().TypeOf(scoreboard).FindProperty("Finders")) ==
        Value{List{}});
  CHECK(arena.GetWorld().Read(chest, *arena.GetWorld().TypeOf(chest).FindProperty("Empty")) == Value{false});
  CHECK(arena.log == "");
}

TEST_CASE("Arena's announcement is one call, which reaches every client") {
  HarnessOptions options{.shards = 3};
  options.server.scripts.limits.instructions = 20'000;
  Arena arena(options);
  std::vector<const Viewer*> viewers;
  viewers.reserve(300);
  for (int i = 0; i < 300; ++i) viewers.push_back(&arena.Connect());
  arena.RunUntil([&] {
    return std::ranges::all_of(
        viewers, [](const Viewer* viewer) { return viewer->client.State() == ClientState::kReady; });
  });
  REQUIRE(arena.GetServer().SendMessage({"Announce", std::make_shared<const Value>("Closing time")}));
  arena.Run(300ms);
  for (const Viewer* viewer : viewers) REQUIRE(viewer->Calls() == Lines{"Tell(Closing time)"});
}

}  // namespace throng
