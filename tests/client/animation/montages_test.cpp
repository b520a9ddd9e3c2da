#include "tests/support/moves.h"

namespace throng {
namespace {

std::string SectionOf(const Client& client, ActorId actor) {
  const std::optional<MontageState> state = client.GetMontage(actor);
  return state ? client.Game().Montage(state->montage).sections[state->section].name : "none";
}

double ServersPosition(Stage& stage, ActorId actor) {
  return SecondsAt(BodiesOf(stage).PlaybackOf(actor).position);
}

Viewer& JoinUnready(Stage& stage) {
  Viewer& viewer = stage.Connect(FarLink(), {.ready_to_animate = false});
  stage.RunUntil([&] { return viewer.client.State() == ClientState::kReady; });
  return viewer;
}

}  // namespace

TEST_CASE("A montage played twice is two plays and a duplicated packet is one") {
  Stage stage(MovesGame(), GENERATE(WithCaps(50, 500), WithCaps(0, 500)));
  const Wizard player(stage, Link::Symmetric(100ms, 0, 20ms, 1));
  const Viewer& watcher = stage.Join(Link::Symmetric(100ms, 0, 20ms, 1));
  for (int wave = 0; wave < 2; ++wave) {
    REQUIRE(player.Execute("Wave") == "accepted");
    stage.Run(400ms);
  }
  stage.Run(2s);

  for (const Viewer* viewer : {&std::as_const(player.viewer), &watcher}) {
    CHECK(StoryOf(*viewer, player.pawn) ==
          Lines{"start Wave", "Hello", "stopped", "start Wave", "Hello", "blend out", "completed"});
    CHECK(viewer->All<on::MontageStarted>().at(0).state.play == 1);
    CHECK(viewer->All<on::MontageStarted>().at(1).state.play == 2);
  }
}

TEST_CASE("A client that joins or is promoted or becomes ready in a second section starts there") {
  const std::string how = GENERATE("joins", "is promoted", "becomes ready");
  const bool time_sensitive = GENERATE(true, false);
  GameFiles files = MovesGame();
  if (!time_sensitive)
    files["game.toml"] = ReplaceAll(files["game.toml"], "TimeSensitive = true", "TimeSensitive = false");
  Stage stage(files, how == "is promoted" ? WithCaps(0, 0) : HarnessOptions{});
  const ActorId orator = SpawnDummy(stage, At(2));
  Viewer* viewer = nullptr;
  if (how != "joins") viewer = how == "is promoted" ? &stage.Join(FarLink()) : &JoinUnready(stage);

  ExecuteOnServer(stage, orator, "Speech");
  stage.Run(how == "joins" ? 700ms : 1400ms);
  if (how == "joins") viewer = &stage.Connect(FarLink());
  if (how == "is promoted")
    REQUIRE(viewer->client.ChangeRelevancy(relevancy::SetCaps{kProximityBased, Caps{0, 1}}));
  if (how == "becomes ready") REQUIRE(viewer->client.SetReadyToAnimate(orator));
  stage.RunUntil([&] { return viewer->client.GetMontage(orator).has_value(); });

  CAPTURE(how, time_sensitive);
  REQUIRE(ServersPosition(stage, orator) >= 1.4);
  CHECK(viewer->All<on::MontageStarted>().at(0).state.position ==
        Approx(time_sensitive ? ServersPosition(stage, orator) : 1).margin(0.02));
  stage.Run(3s);
  CHECK(StoryOf(*viewer, orator) == Lines{"start Speech", "blend out", "completed"});
}

TEST_CASE("A held montage is played late unless it is time-sensitive and over or replaced") {
  Stage stage(MovesGame());
  const std::array actors{SpawnDummy(stage, At(2)), SpawnDummy(stage, At(4)), SpawnDummy(stage, At(6))};
  const Viewer& viewer = JoinUnready(stage);
  ExecuteOnServer(stage, actors[0], "Wave");
  ExecuteOnServer(stage, actors[1], "Dash");
  ExecuteOnServer(stage, actors[2], "Dash");
  stage.Run(500ms);
  ExecuteOnServer(stage, actors[2], "Evade");
  stage.Run(4s);
  CHECK(StoryOf(viewer, actors[0]).empty());

  for (const ActorId actor : actors) REQUIRE(viewer.client.SetReadyToAnimate(actor));
  stage.Run(2s);
  CHECK(StoryOf(viewer, actors[0]) == Lines{"start Wave", "Hello", "blend out", "completed"});
  CHECK(StoryOf(viewer, actors[1]) == Lines{"missed Dash"});
  CHECK(StoryOf(viewer, actors[2]) == Lines{"missed Dash", "start Evade", "blend out", "completed"});
}

TEST_CASE("A montage that is held too long raises one warning that names the actor") {
  Stage stage(MovesGame());
  const Viewer& viewer = JoinUnready(stage);
  const ActorId actor = GENERATE(true, false) ? SpawnDummy(stage, At(2)) : viewer.client.Pawn();
  stage.Run(500ms);
  ExecuteOnServer(stage, actor, "Dash");
  stage.Run(12s);
  REQUIRE(viewer.client.SetReadyToAnimate(actor));
  stage.Run(1s);
  CHECK(StoryOf(viewer, actor) == Lines{"held Dash", "missed Dash"});
  CHECK(ErrorOf(viewer.client.SetReadyToAnimate({77, 1})) == "there is no such actor");
}

TEST_CASE("Plays that a client never heard of are reported as missed") {
  Stage stage(MovesGame());
  const ActorId actor = SpawnDummy(stage, At(2));
  const Viewer& viewer = stage.Join();
  viewer.link.down.loss = 1;
  for (const char* ability : {"Wave", "Dash"}) {
    ExecuteOnServer(stage, actor, ability);
    stage.Run(1500ms);
  }
  viewer.link.down.loss = 0;
  stage.Run(1s);
  CHECK(StoryOf(viewer, actor) == Lines{"missed one", "missed Dash"});

  ExecuteOnServer(stage, actor, "Dash");
  stage.Run(1200ms);
  const Viewer& latecomer = stage.Join();
  CHECK(StoryOf(latecomer, actor) == Lines{"missed Dash"});
}

TEST_CASE("A playing montage costs no traffic and a viewer eases to a correction of its position") {
  Stage stage(MovesGame());
  const Wizard player(stage);
  const Viewer& viewer = stage.Join();
  const auto bytes_in = [&](Duration time) {
    const auto sent = [&] {
      return stage.GetHarness().Shards()[0]->BytesSent()[IndexOf(Channel::kForeground)];
    };
    const uint64_t before = sent();
    stage.Run(time);
    return sent() - before;
  };
  stage.Run(1s);
  const uint64_t idle = bytes_in(500ms);
  REQUIRE(player.Execute("Speech") == "accepted");
  stage.Run(400ms);
  CHECK(bytes_in(500ms) == idle);

  // The server waits for the owner's steps, which puts the montage behind.
  player.viewer.player.frozen = true;
  stage.Run(200ms);
  player.viewer.player.frozen = false;
  for (int frame = 0; frame < 60; ++frame) {
    const double before = viewer.client.GetMontage(player.pawn).value().position;
    stage.Step();
    REQUIRE((viewer.client.GetMontage(player.pawn).value().position - before) * 60 ==
            Approx(1).margin(0.501));
  }
  CHECK(ServersPosition(stage, player.pawn) < 2);
  CHECK(viewer.client.GetMontage(player.pawn)->position ==
        Approx(ServersPosition(stage, player.pawn)).margin(0.04));
}

TEST_CASE("An owner's choice of section is predicted and every machine shows it") {
  Stage stage(MovesGame(), GENERATE(WithCaps(50, 500), WithCaps(0, 500)));
  const Wizard player(stage, FarLink(0.05, 10ms));
  const Viewer& viewer = stage.Join(FarLink(0.05, 10ms));
  const auto all_show = [&](const std::string& section) {
    return SectionOf(player.client, player.pawn) == section &&
           SectionOf(viewer.client, player.pawn) == section;
  };
  CHECK_THAT(ErrorOf(player.client.JumpToSection("Spin")), Mentions("no montage"));
  REQUIRE(player.Execute("Dance") == "accepted");
  stage.Run(2500ms);
  CHECK(all_show("Step"));
  CHECK(ErrorOf(player.client.JumpToSection("Spun")) == "Dance has no section \"Spun\"");

  if (GENERATE(true, false)) {
    REQUIRE(player.client.JumpToSection("Spin"));
    CHECK(SectionOf(player.client, player.pawn) == "Spin");
    stage.Run(2s);
    CHECK(all_show("Spin"));
    CHECK(ErrorOf(player.client.SetNextSection("Bow")) ==
          "\"Bow\" is not among the Branches of the section Spin");
  } else {
    REQUIRE(player.client.SetNextSection("Bow"));
    stage.Run(300ms);
    CHECK(all_show("Step"));
    stage.Run(700ms);
    CHECK(all_show("Bow"));
    stage.Run(1s);
    CHECK(all_show("none"));
    CHECK(StoryOf(viewer, player.pawn).back() == "completed");
  }
  CHECK(player.client.Corrections() == 0);
}

TEST_CASE("The server takes from an owner only the branches that the section has") {
  Stage stage(MovesGame());
  RawPeer cheat(stage);
  cheat.Enter();
  auto request = [&, number = 0U](AbilityRequest::Kind kind, uint8_t section, PlayKey key) mutable {
    cheat.Send(AbilityRequest{.number = ++number,
                              .ability = stage.GetWorld().Game().FindAbility("Dance").value(),
                              .frame = stage.GetWorld().Now(),
                              .kind = kind,
                              .slot = section,
                              .play = key});
    cheat.Run(200ms);
    return int{BodiesOf(stage).PlaybackOf(cheat.pawn).section};
  };
  const auto jump = AbilityRequest::Kind::kJumpToSection;
  request(AbilityRequest::Kind::kExecute, 0, {});
  CHECK(request(jump, 200, FirstKeyOfRequest(1)) == 0);
  CHECK(request(jump, 1, FirstKeyOfRequest(9)) == 0);
  CHECK(request(jump, 1, FirstKeyOfRequest(1)) == 1);
  CHECK(request(jump, 2, FirstKeyOfRequest(1)) == 1);
}

TEST_CASE("An owner's PlayMontageAndWait calls the hooks of its outcome and cleans up once") {
  Stage stage(MovesGame({{"Custom.lua",
                          "function T:ExecuteRemote(e) e:PlayMontageAndWait('Dash', { Rate = 2, "
                          "RootMotionScale = 0.5, StartTime = 0.2 }) end"}}));
  Wizard player(stage, FarLink());
  const auto note = [&](const char* hook) { return [&player, hook] { player.diary.emplace_back(hook); }; };
  player.on_execute = [&](Execution& execution) {
    if (execution.ability != player.Id("Custom")) return;
    execution.WaitForEvent("Mid", note("mid"));
    REQUIRE(execution.PlayMontageAndWait(
        {.montage = player.client.Game().FindMontage("Dash").value(),
         .rate = 2000,
         .start_step = 12,
         .root_motion_scale = 500},
        {note("blend out"), note("completed"), note("interrupted"), note("cancelled")}));
  };
  REQUIRE(player.Execute("Custom") == "accepted");
  stage.Run(100ms);

  Lines expected{"Custom owner", "mid"};
  SECTION("when it plays to its end") {
    expected.insert(expected.end(), {"blend out", "completed", "Custom finished"});
  }
  SECTION("when it is cancelled") {
    REQUIRE(player.client.CancelAbility(player.Id("Custom")));
    expected.insert(expected.end(), {"cancelled", "Custom cancelled"});
  }
  SECTION("when it is played over") {
    REQUIRE(player.Execute("Speech") == "accepted");
    expected.insert(expected.end(), {"Speech owner", "interrupted", "Custom interrupted"});
  }
  stage.Run(1s);
  CHECK(player.diary == expected);
  CHECK(player.client.Corrections() == 0);
  CHECK(ToMetres(stage.GetWorld().PoseOf(player.pawn).position.x) ==
        (expected[2] == "blend out" ? 2.4 : 0.6));
}

TEST_CASE("A window gives its tags to the owner at once and to viewers when the server has played it") {
  Stage stage(MovesGame());
  const Wizard player(stage, FarLink());
  const Wizard viewer(stage);
  REQUIRE(player.Execute("Evade") == "accepted");
  CHECK((player.Has("State.Evading") && !viewer.Has("State.Evading", player.pawn)));
  stage.Run(550ms);
  CHECK((!player.Has("State.Evading") && viewer.Has("State.Evading", player.pawn)));
  stage.Run(500ms);
  CHECK(player.viewer.All<on::TagChanged>().size() == 4);
  CHECK(viewer.viewer.All<on::TagChanged>().size() == 4);
}

TEST_CASE("A viewer that has followed a link that the server did not take still ends the montage") {
  Stage stage(
      MovesGame({{"game.lua",
                  "function T:OnJoin() Throng.After(1, function() local dummy = Throng.GetActors('Dummy')[1] "
                  "dummy:PlayMontage('Idle') dummy:SetNextSection(nil) end) end"}},
                "[Montages.Idle]\nLength = 1\nTimeSensitive = true\nSections = [{ Name = 'In' }, { Name = "
                "'Loop', Start = 0.5, Next = 'Loop' }]"),
      WithCaps(0, 10));
  const ActorId actor = SpawnDummy(stage, At(2));
  const Viewer& viewer = stage.Join(FarLink());
  stage.Run(3s);
  CHECK(StoryOf(viewer, actor).back() == "completed");
}

TEST_CASE("An action in a loop fires on every pass however many") {
  Stage stage(MovesGame({{"player.lua", "function T:OnBeginPlay() self:PlayMontage('Walk') end"}},
                        "[Montages.Walk]\nLength = 0.1\nSections = [{ Name = 'L' }, { Name = 'R', Start = "
                        "0.05, Next = 'L' }]\nActions = [{ Kind = 'Event', Name = 'Step', Start = 0 }]"));
  const Viewer& owner = stage.Join();
  stage.Run(2s);
  const auto steps = [&] { return std::ranges::count(StoryOf(owner, owner.client.Pawn()), "Step"); };
  const auto before = steps();
  stage.Run(30s);
  CHECK(steps() - before == Approx(300).margin(1));
}

TEST_CASE("A loop keeps its period and its pace when its length is no whole number of frames") {
  // The server's anchor names a whole step, which says nothing of the phase of a loop shorter than that.
  const auto [seconds, is_time_sensitive] = GENERATE(
      table<double, bool>({{0.075, true}, {0.07, true}, {0.07, false}, {0.012, false}, {0.41, true}}));
  const std::string sections = seconds < 0.1 ? "{ Name = 'L', Next = 'L' }"
                                             : "{ Name = 'L' }, { Name = 'R', Start = 0.19, Next = 'L' }";
  const std::string play =
      "function T:OnJoin(client) if not self.walker then self.walker = client:GetPawn() "
      "self.walker:PlayMontage('Walk') end end";
  Stage stage(MovesGame({{"game.lua", play}},
                        std::string("[Montages.Walk]\nTimeSensitive = ") +
                            (is_time_sensitive ? "true" : "false") + "\nLength = " + FormatNumber(seconds) +
                            "\nSections = [" + sections +
                            "]\nActions = [{ Kind = 'Event', Name = 'Step', Start = 0 }]\n"
                            "Moves = [{ Start = 0, End = " +
                            FormatNumber(seconds) + ", Forward = 0.01 }]"));
  const Viewer& owner = stage.Join();
  const Viewer& viewer = stage.Join();
  const ActorId pawn = owner.client.Pawn();
  stage.Run(2s);
  const auto steps = [&](const Viewer& who) { return std::ranges::count(StoryOf(who, pawn), "Step"); };
  const auto owner_before = steps(owner);
  const auto viewer_before = steps(viewer);
  const Vec3 start = stage.GetWorld().PoseOf(pawn).position;
  stage.Run(30s);
  CHECK(steps(owner) - owner_before == Approx(30 / seconds).margin(2));
  CHECK(steps(viewer) - viewer_before == Approx(30 / seconds).margin(2));
  CHECK(ToMetres(stage.GetWorld().PoseOf(pawn).position.x - start.x) == Approx(0.3 / seconds).margin(0.03));
}

TEST_CASE("A held montage that the server stopped long ago is missed") {
  Stage stage(MovesGame());
  const ActorId actor = SpawnDummy(stage, At(2));
  const Viewer& viewer = JoinUnready(stage);
  ExecuteOnServer(stage, actor, "Wave");
  stage.Run(300ms);
  stage.GetAbilities().Cancel(actor, std::nullopt);
  stage.Run(3s);
  REQUIRE(viewer.client.SetReadyToAnimate(actor));
  stage.Run(1s);
  CHECK(StoryOf(viewer, actor) == Lines{"missed Wave"});
}

TEST_CASE("An owner hears that the server cancelled an ability that is only a montage") {
  Stage stage(MovesGame());
  Wizard player(stage, FarLink());
  player.on_execute = [&](Execution& execution) {
    REQUIRE(execution.WaitForMontage({.on_interrupted = [&] { player.diary.emplace_back("interrupted"); },
                                      .on_cancelled = [&] { player.diary.emplace_back("cancelled"); }}));
  };
  REQUIRE(player.Execute("Speech") == "accepted");
  stage.Run(500ms);
  stage.GetAbilities().Cancel(player.pawn, std::nullopt);
  stage.Run(500ms);
  CHECK(player.diary == Lines{"Speech owner", "cancelled", "Speech cancelled"});
}

}  // namespace throng
