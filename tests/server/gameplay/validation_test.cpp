#include "common/movement/geometry.h"
#include "tests/support/spells.h"

namespace throng {

TEST_CASE("Tags and cost and range and the target filter give the same verdict on both sides") {
  Stage stage(SpellGame());
  const ActorId rock = stage.Spawn(At(1), "Rock");
  const std::array others{stage.Spawn(At(10)), stage.Spawn(At(10.02)), stage.Spawn(At(2)), stage.Spawn(At(3)),
                          stage.Spawn(At(4))};
  Wizard caster(stage);
  const auto verdict_on = [&](const std::string& ability, const TargetHandle& target) {
    stage.Run(200ms);
    const std::string local = caster.Execute(ability, target);
    if (local != "accepted") REQUIRE(caster.client.RequestAbility(caster.Id(ability), target));
    stage.Run(200ms);
    CHECK(caster.LastVerdict() == local);
    stage.Run(1s);
    return local;
  };
  CHECK(verdict_on("Bolt", {}) == "bad_target");
  CHECK(verdict_on("Bolt", {{rock}}) == "bad_target");
  CHECK(verdict_on("Bolt", {{caster.pawn}}) == "bad_target");
  CHECK(verdict_on("Bolt", {{others[0], others[0]}}) == "bad_target");
  CHECK(verdict_on("Bolt", {{others[0], others[3], others[4]}}) == "bad_target");
  CHECK(verdict_on("Bolt", {{others[0], others[1]}}) == "out_of_range");
  CHECK(verdict_on("Mend", TargetHandle::OfLocation(At(0, 5.1).position)) == "out_of_range");
  CHECK(verdict_on("Strike", {}) == "missing_tag");
  ApplyEffect(stage, others[2], "Braced");
  CHECK(verdict_on("Bolt", {{others[2]}}) == "bad_target");
  ApplyEffect(stage, caster.pawn, "Stun");
  CHECK(verdict_on("Bolt", {{others[0]}}) == "blocked");
  for (int cast = 0; cast < 3; ++cast) CHECK(verdict_on("Bolt", {{others[0], others[3]}}) == "accepted");
  CHECK(verdict_on("Bolt", {{others[0]}}) == "cost");
  CHECK(caster.Attribute("Health", others[3]) == 70);
}

TEST_CASE("An ability finds its own target with no client code and carries its parameters") {
  Stage stage(SpellGame());
  const ActorId rock = stage.Spawn(At(-3), "Rock");
  const Viewer& caster = stage.Join();
  const Viewer& other = stage.Join();
  caster.client.SetInput({.yaw = FromDegrees(90)});
  for (const TargetHandle& given : {TargetHandle{}, TargetHandle::OfActor(rock)}) {
    for (const char* ability : {"Dash", "Mend", "Nova"})
      REQUIRE(*caster.client.ExecuteAbility(ability, given) == Verdict::kAccepted);
  }
  const AbilityId shout = *caster.client.Game().FindAbility("Shout");
  CHECK(ErrorOf(caster.client.ConfirmExecute(shout, {}, {{"Words", 1.0}})) ==
        "Parameters.Words must be a string");
  REQUIRE(caster.client.ConfirmExecute(shout, {}, {{"At", rock}, {"Words", "move"}}));
  stage.Run(300ms);

  const auto seen = other.All<on::AbilityExecuted>();
  REQUIRE(seen.size() == 7);
  CHECK(seen[0].target == TargetHandle::OfDirection(At(0, 1).position));
  CHECK(ToMetres(seen[1].target.GetLocation()->y) == Approx(5).margin(0.01));
  CHECK(seen[2].target.GetActor() == caster.client.Pawn());
  CHECK(seen[3].target.GetDirection() == At(-1).position);
  CHECK(seen[4].target.GetLocation() == At(-3).position);
  CHECK_FALSE(seen[6].target.IsValid());
  CHECK(seen[6].parameters == Record{{"Words", "move"}, {"At", rock}});
}

TEST_CASE("The server trusts no target or parameter or sync time of a request") {
  Stage stage(SpellGame());
  const ActorId gone = stage.Spawn(At(1));
  Wizard viewer(stage);
  stage.GetWorld().Destroy(gone);
  stage.Run(3s);
  RawPeer cheat(stage);
  cheat.Enter();
  REQUIRE(cheat.pawn.slot == gone.slot);
  const auto ask = [&](const std::string& ability, AbilityRequest request) {
    request.ability = viewer.Id(ability);
    cheat.Send(request);
    cheat.Run(100ms);
    return NameOf(cheat.verdicts.back());
  };
  const Vec3 outside{INT32_MAX, INT32_MIN, 0};
  CHECK(ask("Mark", {.target = {{gone}}}) == "bad_target");
  CHECK(ask("Mend", {.target = TargetHandle::OfLocation(outside)}) == "bad_target");
  for (const Vec3 direction : {outside, Vec3{}, At(2).position})
    CHECK(ask("Dash", {.target = TargetHandle::OfDirection(direction)}) == "bad_target");
  CHECK(ask("Stance", {.target = {{viewer.pawn}}}) == "bad_target");
  CHECK(ask("Nova", {.sync_time = stage.GetWorld().Clock() + 500ms, .target = {{viewer.pawn}}}) ==
        "bad_target");
  CHECK(ask("Shout", {.parameters = "x"}) == "bad_parameters");
  for (const Duration before_the_start : {0ms, 499ms})
    CHECK(ask("Nova", {.sync_time = before_the_start, .target = {{cheat.pawn}}}) == "bad_sync_time");
  cheat.Send(AbilityRequest{.kind = AbilityRequest::Kind::kEquip, .slot = 200});
  CHECK(ask("Spark", {}) == "not_granted");
  CHECK(viewer.diary.empty());
  CHECK(cheat.disconnected_for == "");
}

TEST_CASE("An execution reaches as far as its ability says and always its targets") {
  const auto [ability, heard] = GENERATE(
      table<std::string, std::string>({{"Stance", "n"}, {"Nova", "nm"}, {"Shout", "nmft"}, {"Mark", "nt"}}));
  Stage stage(SpellGame(), WithCaps(1, 1));
  Wizard caster(stage);
  std::deque<Wizard> viewers;
  for (const Pose& pose : {At(2), At(7), At(20), At(100)})
    stage.GetWorld().SetPose(viewers.emplace_back(stage).pawn, pose);
  stage.Run(1s);
  REQUIRE(viewers[1].viewer.LevelOf(caster.pawn) == "midground");
  REQUIRE(caster.Execute(ability, TargetHandle::OfActor(viewers[3].pawn)) == "accepted");
  stage.Run(1s);
  for (size_t i = 0; i < viewers.size(); ++i) {
    const bool reached = heard.find("nmft"[i]) != std::string::npos;
    CHECK(viewers[i].diary == (reached ? Lines{ability + " remote", ability + " finished"} : Lines{}));
  }
}

TEST_CASE("Directions in integers agree with the real ones") {
  for (int yaw = 0; yaw < 65536; yaw += 7) {
    const Vec3 direction = DirectionOfYaw(static_cast<Angle>(yaw));
    REQUIRE(std::abs(direction.x - kUnitsPerMetre * std::cos(yaw * M_PI / 32768)) < 0.6);
    REQUIRE(std::abs(direction.y - kUnitsPerMetre * std::sin(yaw * M_PI / 32768)) < 0.6);
  }
  const Vec3 corner{kWorldExtent, kWorldExtent, kWorldExtent};
  CHECK(DirectionBetween({-corner.x, -corner.y, -corner.z}, corner) == Vec3{5774, 5774, 5774});
  CHECK(DirectionBetween({}, {1, 1, 0}) == Vec3{7071, 7071, 0});
}

}  // namespace throng
