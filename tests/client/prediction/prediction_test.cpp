#include "tests/support/spells.h"

namespace throng {

TEST_CASE("The owner predicts at the confirm and the server and other viewers execute after validation") {
  Stage stage(SpellGame());
  Wizard caster(stage);
  Wizard victim(stage);
  stage.Run(200ms);
  Lines on_server;
  AbilityHooks& hooks = stage.GetAbilities().HooksOf(caster.Id("Bolt"));
  hooks.can_execute = [&](const Cast& cast) {
    return on_server.emplace_back("can"), cast.target.GetActor() == victim.pawn;
  };
  hooks.execute_remote = [&](Run&) { on_server.emplace_back("remote"); };

  CHECK(caster.Execute("Bolt", TargetHandle::OfActor(victim.pawn)) == "accepted");
  CHECK(caster.TakeDiary() == Lines{"Bolt owner"});
  CHECK(caster.Attribute("Mana") == 70);
  CHECK(caster.client.GetCooldownLeft(caster.Id("Bolt")) > 1s - DurationOfFrames(kFramesPerTick));
  stage.Run(300ms);
  CHECK(on_server == Lines{"can", "remote"});
  CHECK(caster.TakeDiary() == Lines{"Bolt finished"});
  CHECK(victim.TakeDiary() == Lines{"Bolt remote", "Bolt finished"});
  CHECK(caster.Attribute("Mana") == 70);
  CHECK(victim.Attribute("Health") == 90);
  CHECK(caster.Attribute("Health", victim.pawn) == 90);
  CHECK_FALSE(caster.Attribute("Mana", victim.pawn));
}

TEST_CASE("Nothing is sent or spent until an ability's object confirms") {
  Stage stage(SpellGame());
  Wizard caster(stage);
  caster.willing = false;
  CHECK(caster.Execute("Stance") == "cannot_execute");
  caster.willing = true;
  caster.confirms = false;
  CHECK(caster.Execute("Stance") == "accepted");
  stage.Run(300ms);
  CHECK(caster.TakeDiary() == Lines{"Stance aiming"});
  CHECK(caster.viewer.All<on::AbilityJudged>().empty());
  CHECK(caster.Attribute("Mana") == 100);

  const Ability& object = **caster.client.GetOrCreateAbility(caster.Id("Stance"));
  CHECK(&object == *caster.client.GetOrCreateAbility(caster.Id("Stance")));
  CHECK(*object.ConfirmExecute({}) == Verdict::kAccepted);
  stage.Run(300ms);
  CHECK(caster.LastVerdict() == "accepted");
}

TEST_CASE(
    "A rejection undoes the cooldown and cost and effects and tags and what was predicted on top of them") {
  Stage stage(SpellGame());
  Wizard caster(stage, Link::Symmetric(250ms));
  Wizard other(stage);
  stage.GetAbilities().HooksOf(caster.Id("Stance")).can_execute = [](const Cast&) { return false; };
  CHECK(caster.Execute("Strike") == "missing_tag");
  CHECK(caster.Execute("Stance") == "accepted");
  stage.Run(100ms);
  CHECK(caster.Execute("Strike") == "accepted");
  CHECK((caster.Attribute("Mana") == 85 && caster.Attribute("Speed") == 2.5 && caster.Has("State")));

  stage.RunUntil([&] { return caster.client.UnansweredRequests() == 1; });
  CHECK((caster.Attribute("Mana") == 100 && caster.Attribute("Speed") == 5 && !caster.Has("State")));
  for (const char* ability : {"Stance", "Strike"})
    CHECK(caster.client.GetCooldownLeft(caster.Id(ability)) == 0s);
  CHECK(caster.viewer.All<on::CooldownEnded>().size() == 2);
  stage.Run(500ms);
  CHECK(caster.diary == Lines{"Stance owner", "Strike owner", "Stance rollback cannot_execute",
                              "Stance rejected", "Strike rollback missing_tag", "Strike rejected"});
  CHECK(other.diary.empty());
  CHECK(other.viewer.All<on::Cue>().empty());
}

TEST_CASE("An ability predicts only what its definition names and its cue fires once either way") {
  const bool predicted = GENERATE(true, false);
  Stage stage(SpellGame());
  Wizard caster(stage, BadLink());
  Wizard other(stage, BadLink());
  const std::string ability = predicted ? "Stance" : "Quiet";
  CHECK(caster.Execute(ability) == "accepted");
  CHECK(caster.Execute(ability) == "cooldown");
  CHECK((caster.Attribute("Mana") < 100) == predicted);
  CHECK(caster.Has("State.Braced") == predicted);
  stage.Run(3s);

  CHECK(caster.diary == Lines{ability + (predicted ? " owner" : " remote"), ability + " finished"});
  CHECK(caster.viewer.All<on::AttributeChanged>().size() == 3);
  REQUIRE(caster.viewer.All<on::Cue>().size() == 1);
  CHECK(caster.viewer.All<on::Cue>()[0].predicted == predicted);
  CHECK(other.viewer.All<on::Cue>().size() == 1);
  CHECK(other.viewer.All<on::TagChanged>().size() == 4);
}

TEST_CASE("A client gets the start and the end of each cooldown and the time that is left") {
  Stage stage;
  const Viewer& caster = stage.Join(Link::Symmetric(250ms));
  REQUIRE(*caster.client.ExecuteAbility("Wave") == Verdict::kAccepted);
  CHECK(ToSeconds(caster.client.GetCooldownLeft(AbilityNamed("Wave"))) ==
        Approx(0.5).margin(1.0 / kTicksPerSecond));
  CHECK(ToSeconds(caster.client.GetCooldownLeft(AbilityNamed("Blast"))) ==
        Approx(0.2).margin(1.0 / kTicksPerSecond));
  stage.Run(300ms);
  REQUIRE(caster.All<on::CooldownEnded>().size() == 1);
  CHECK_FALSE(caster.All<on::CooldownEnded>()[0].ability);
  stage.RunUntil([&] { return caster.client.GetCooldownLeft(AbilityNamed("Wave")) == 0s; });
  CHECK(caster.All<on::CooldownEnded>().back().ability == AbilityNamed("Wave"));
  CHECK(caster.All<on::CooldownStarted>().size() == 2);
  CHECK(*caster.client.ExecuteAbility("Roll") == Verdict::kAccepted);
  CHECK(*caster.client.ExecuteAbility("Roll") == Verdict::kGlobalCooldown);
}

TEST_CASE(
    "Grants are counted by source and equipping activates and losing an active ability deactivates it") {
  Stage stage(SpellGame());
  Wizard owner(stage, Link::Symmetric(200ms));
  AbilityComponents& components = stage.GetAbilities().Components();
  const AbilityId spark = owner.Id("Spark");
  const auto after = [&](const std::function<void()>& change) {
    change();
    stage.Run(600ms);
    return owner.TakeDiary();
  };
  CHECK(ErrorOf(owner.client.ActivateAbility(spark)) == "Spark is not granted");
  CHECK(ErrorOf(owner.client.Equip(3)) == "there is no item in slot 3");
  CHECK(after([&] { REQUIRE(owner.client.Equip(1)); }) == Lines{"Spark granted", "Spark activate"});
  CHECK(after([&] { REQUIRE(owner.client.UseEquipped()); }) == Lines{"Spark owner", "Spark finished"});
  CHECK(after([&] { REQUIRE(owner.client.Equip(2)); }) == Lines{"Spark deactivate", "Spark lost"});

  CHECK(after([&] {
          for (const char* source : {"", "quest", "quest"}) components.Grant(owner.pawn, spark, source);
        }) == Lines{"Spark granted"});
  CHECK(after([&] { REQUIRE(owner.client.Equip(1)); }) == Lines{"Spark activate"});
  CHECK(after([&] { REQUIRE(owner.client.Equip(0)); }) == Lines{"Spark deactivate"});
  CHECK(after([&] {
          for (const char* source : {"", "", "other", "quest"}) components.Revoke(owner.pawn, spark, source);
        }).empty());
  REQUIRE(owner.client.ActivateAbility(spark));
  CHECK(after([&] { components.Revoke(owner.pawn, spark, "quest"); }) ==
        Lines{"Spark activate", "Spark deactivate", "Spark lost"});

  // An item can be used before the server has heard of the equip.
  REQUIRE(owner.client.Equip(1));
  CHECK(*owner.client.UseEquipped() == Verdict::kAccepted);
  stage.Run(600ms);
  CHECK(owner.LastVerdict() == "accepted");
}

TEST_CASE("All clients fire a synced ability within one frame of each other and of the server") {
  const uint64_t seed = GENERATE(1, 2, 3, 4, 5);
  Stage stage(SpellGame(), WithCaps(50, 500, seed));
  std::deque<Wizard> wizards;
  std::vector<int64_t> frames;
  const auto fire = [&](Execution& execution) {
    execution.WaitForSync([&] {
      CHECK(execution.GetRemainingSyncTime() == 0s);
      CHECK(execution.GetTimeSinceSyncTime() <= 20ms);
      frames.push_back(FrameAt(stage.GetHarness().Now().time_since_epoch()).value);
    });
  };
  for (const auto& [round_trip, jitter] : {std::pair(20ms, 5ms), {100ms, 15ms}, {250ms, 20ms}, {250ms, 20ms}})
    wizards.emplace_back(stage, Link::Symmetric(round_trip, 0, jitter)).on_execute = fire;
  stage.GetAbilities().HooksOf(wizards[0].Id("Nova")).execute_remote = fire;
  stage.Run(2s);

  for (int round = 0; round < 12; ++round) {
    frames.clear();
    REQUIRE(wizards[round % wizards.size()].Execute("Nova") == "accepted");
    stage.Run(1010ms);
    REQUIRE(frames.size() == wizards.size() + 1);
    CHECK(std::ranges::max(frames) - std::ranges::min(frames) <= 1);
  }
}

TEST_CASE("A late receiver fires at once and without a delay the sync time is the arrival") {
  Stage stage(SpellGame());
  Wizard caster(stage);
  Wizard late(stage);
  std::vector<Duration> since;
  late.on_execute = [&](Execution& execution) {
    execution.WaitForSync([&] { since.push_back(execution.GetTimeSinceSyncTime()); });
  };
  late.viewer.link.down.drop = AllOn(Channel::kEvents);
  for (const char* ability : {"Nova", "Stance"}) REQUIRE(caster.Execute(ability) == "accepted");
  stage.Run(2s);
  late.viewer.link.down.drop = nullptr;
  stage.RunUntil([&] { return late.diary.size() >= 2; });
  stage.Run(200ms);
  REQUIRE(since.size() == 2);
  CHECK(ToSeconds(since[0]) == Approx(1.55).margin(0.1));
  CHECK(since[1] == 0s);
}

TEST_CASE("However an execution ends its tasks stop and its cleanup runs once on every machine") {
  const std::string ending = GENERATE("finished", "cancelled", "interrupted", "owner_destroyed");
  Stage stage(SpellGame({{"Charge.lua", R"(function T:ExecuteRemote(execution)
      execution:WaitForDelay(0.1) self:GetOwner():SendEvent("humming")
      execution:WaitForRelease() print("released")
    end
    function T:OnEnd(execution, ending) print(ending, execution:IsActive(), self:GetOwner():HasTag("State.Charging")) end)"}}));
  Wizard caster(stage, BadLink());
  Wizard other(stage, BadLink());
  for (Wizard* wizard : {&caster, &other}) {
    wizard->on_execute = [wizard](Execution& execution) {
      execution.WaitForEvent("humming", [wizard] { wizard->diary.emplace_back("heard"); });
      execution.WaitForRelease([wizard, &execution] {
        execution.WaitForDelay(1s, [wizard] { wizard->diary.emplace_back("echo"); });
      });
    };
  }
  REQUIRE(caster.Execute("Charge") == "accepted");
  CHECK(caster.Has("State.Charging"));
  stage.Run(2s);
  CHECK(other.Has("State.Charging", caster.pawn));

  if (ending == "finished") REQUIRE(caster.client.ReleaseAbility(caster.Id("Charge")));
  if (ending == "cancelled") REQUIRE(caster.client.CancelAbility(caster.Id("Charge")));
  if (ending == "interrupted") ApplyEffect(stage, caster.pawn, "Stun");
  if (ending == "owner_destroyed") stage.GetServer().GetSimulation().GetLifecycle().Destroy(caster.pawn);
  stage.Run(3s);
  CHECK(ErrorOf(caster.client.ReleaseAbility(caster.Id("Charge"))) ==
        (ending == "owner_destroyed" ? "the client has no pawn" : "(no error)"));
  stage.Run(2s);

  Lines expected{"Charge owner", "heard", "Charge " + ending};
  if (ending == "finished") expected.insert(expected.end() - 1, "echo");
  CHECK(caster.diary == expected);
  expected[0] = "Charge remote";
  CHECK(other.diary == expected);
  CHECK(stage.log == (ending == "finished" ? "Charge.lua:3: released\n" : "") + ("Charge.lua:5: " + ending) +
                         (ending == "owner_destroyed" ? " false true\n" : " false false\n"));
}

TEST_CASE(
    "A viewer that has gone far away still learns how an execution ends and one that came late does not") {
  Stage stage(
      SpellGame({{"Charge.lua", "function T:ExecuteRemote(execution) execution:WaitForRelease() end"}}),
      WithCaps(1, 0));
  Wizard caster(stage);
  Wizard leaver(stage);
  Wizard comer(stage);
  stage.GetWorld().SetPose(leaver.pawn, At(-5));
  stage.GetWorld().SetPose(comer.pawn, At(-50));
  stage.Run(500ms);
  REQUIRE(caster.Execute("Charge") == "accepted");
  stage.Run(500ms);
  stage.GetWorld().SetPose(leaver.pawn, At(50));
  stage.GetWorld().SetPose(comer.pawn, At(5));
  stage.Run(500ms);
  REQUIRE((leaver.viewer.LevelOf(caster.pawn) == "background" &&
           comer.viewer.LevelOf(caster.pawn) == "foreground"));
  CHECK(leaver.diary == Lines{"Charge remote"});
  REQUIRE(caster.client.CancelAbility(caster.Id("Charge")));
  stage.Run(500ms);
  CHECK(leaver.diary == Lines{"Charge remote", "Charge cancelled"});
  CHECK(comer.viewer.All<on::AbilityEnded>().empty());
}

TEST_CASE(
    "With loss and forced rejections every owner ends with the server's attributes and tags and cooldowns") {
  const uint64_t seed = GENERATE(1, 2, 3);
  GameFiles files = SpellGame();
  files["game.toml"] =
      ReplaceAll(files["game.toml"], "Movement = {}", "Effects = ['Flow']\nGlobalCooldown = 0.1");
  Stage stage(files, WithCaps(8, 8, seed));
  Random random(seed);
  std::deque<Wizard> wizards;
  for (int i = 0; i < 24; ++i) wizards.emplace_back(stage, Link::Symmetric(20ms + 10ms * i, 0.1, 10ms, 0.05));
  const GameDefinition& game = stage.GetWorld().Game();
  for (size_t i = 0; i < game.abilities.size(); ++i)
    stage.GetAbilities().HooksOf(static_cast<AbilityId>(i)).can_execute = [&](const Cast&) {
      return random.Chance(0.7);
    };
  const auto any = [&](auto& all) -> auto& { return all[random.Below(static_cast<uint32_t>(all.size()))]; };
  for (int frame = 0; frame < 20 * kFramesPerSecond; ++frame, stage.Step()) {
    for (int i = 0; i < 4; ++i)
      any(wizards).Execute(any(game.abilities).name, TargetHandle::OfActor(any(wizards).pawn));
    if (random.Chance(0.1)) REQUIRE(any(wizards).client.Equip(random.Below(3)));
    if (random.Chance(0.1)) ApplyEffect(stage, any(wizards).pawn, random.Chance(0.5) ? "Stun" : "Heal");
  }
  stage.RunUntil([&] {
    return std::ranges::all_of(wizards, [](const Wizard& w) { return w.client.UnansweredRequests() == 0; });
  });
  stage.Run(1500ms);

  size_t rollbacks = 0;
  for (const Wizard& wizard : wizards) {
    AbilityComponent truth = stage.GetAbilities().Components().Of(wizard.pawn);
    AbilityComponent predicted = *wizard.client.GetAbilityComponent(wizard.pawn);
    CHECK(std::abs(truth.State().tick - predicted.State().tick) <= 1);
    const TickNumber tick = std::max(truth.State().tick, predicted.State().tick);
    truth.Advance(tick);
    predicted.Advance(tick);
    CHECK(predicted.State() == truth.State());
    const auto count = [&](const char* word) {
      return std::ranges::count_if(
          wizard.diary, [&](const std::string& line) { return line.find(word) != std::string::npos; });
    };
    CHECK(count("owner") + count("remote") == count("finished") + count("rejected") + count("interrupted"));
    rollbacks += count("rollback");
  }
  CHECK(rollbacks > 200);
}

}  // namespace throng
