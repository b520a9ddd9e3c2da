#include "tests/support/games.h"

namespace throng {
namespace {

GameFiles OwnerMovedGame() {
  return SmallGame("Movement.Mover = 'Owner'\nRpcs.Recall = { Kind = 'Server' }",
                   {{"player.lua", "function T:Recall() self:Teleport({-3, 0, 0}, 90) end"}});
}

double XOf(Stage& stage, ActorId actor) { return ToMetres(stage.GetWorld().PoseOf(actor).position.x); }

}  // namespace

TEST_CASE("An owner moves its pawn by inputs or by poses") {
  Stage stage(OwnerMovedGame());
  const Viewer& owner = stage.Join(BadLink());
  const ActorId pawn = owner.client.Pawn();
  owner.client.SetInput({.x = MoveInput::kFullTilt});
  stage.Run(2s);
  owner.client.SetInput({});
  stage.Run(1s);
  CHECK(XOf(stage, pawn) == Approx(10).margin(0.2));

  REQUIRE(owner.client.SetPose(At(11, 1, 0.3)));
  stage.Run(1s);
  CHECK(stage.GetWorld().PoseOf(pawn) == At(11, 1, 0.3));
  CHECK(stage.GetServer().GetSimulation().Refused().poses == 0);
}

TEST_CASE("A teleport of an owner-moved pawn ignores the moves in flight and observers snap") {
  const int level = GENERATE(0, 1, 2);
  Stage stage(OwnerMovedGame(), WithCaps(level == 2 ? 1 : 0, level == 1 ? 1 : 0));
  const Viewer& owner = stage.Join(Link::Symmetric(300ms, 0.05, 20ms));
  Viewer& observer = stage.Join(BadLink());
  const ActorId pawn = owner.client.Pawn();
  stage.Run(1s);

  // The jump is within the pawn's speed, so only their age tells the moves in flight from honest ones.
  owner.client.SetInput({.y = MoveInput::kFullTilt / 20});
  REQUIRE(owner.Call(pawn, "Recall"));
  stage.RunUntil([&] { return XOf(stage, pawn) == -3; });
  stage.each_frame = [&] { REQUIRE(XOf(stage, pawn) == -3); };
  observer.on_event = [&](const ClientEvent& event) {
    if (std::holds_alternative<on::Teleported>(event))
      CHECK(observer.client.Find(pawn)->pose.position.x == FromMetres(-3));
  };
  stage.Run(3s);

  CHECK(observer.All<on::Teleported>().size() == 1);
  CHECK(owner.All<on::PawnPlaced>().back().pose.position == At(-3).position);
  CHECK(ToMetres(stage.GetWorld().PoseOf(pawn).position.y) > 0.4);
  CHECK(stage.GetWorld().PoseOf(pawn).yaw == FromDegrees(90));
  CHECK(stage.GetServer().GetSimulation().Refused().poses == 0);
}

TEST_CASE("A pose that is too far or outside the world is refused and counted and never relayed") {
  Stage stage(OwnerMovedGame());
  const Viewer& observer = stage.Join();
  CHECK(ErrorOf(observer.client.SetPose({{INT32_MAX, 0, 0}})) == "the position is outside the world");
  RawPeer cheat(stage);
  cheat.Enter();
  StateEncoder encoder;
  uint16_t placement = 0;
  for (const Pose& pose : {Pose{{INT32_MAX, INT32_MIN, 0}}, Pose{{0, 0, INT32_MIN}}, At(6), At(0, 0, 5)}) {
    ++placement;
    cheat.Send(Channel::kInput,
               encoder.Encode(
                   message::Input{.newest_move = placement, .move_count = 1, .claim = {{pose, placement}}}));
    cheat.Run(1200ms);
    CHECK(observer.client.Find(cheat.pawn)->pose == Pose{});
  }
  CHECK(stage.GetServer().GetSimulation().Refused().poses == placement);
}

TEST_CASE("A pawn that the server moves takes no pose from its owner") {
  Stage stage;
  CHECK_THAT(ErrorOf(stage.Join().client.SetPose(At(1))), Mentions("no owner-moved pawn"));
  RawPeer cheat(stage);
  cheat.Enter();
  cheat.Send(Channel::kInput,
             StateEncoder().Encode(message::Input{.move_count = 1, .claim = {{At(0.1), 0}}}));
  cheat.Run(500ms);
  CHECK(stage.GetWorld().PoseOf(cheat.pawn) == Pose{});
}

}  // namespace throng
