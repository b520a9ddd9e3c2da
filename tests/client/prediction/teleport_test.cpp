#include "tests/support/moves.h"

namespace throng {
namespace {

constexpr Angle kNorth = FromDegrees(90);

// An engine: it gives its camera's yaw on each frame, and turns the camera at its pawn's teleport.
struct Engine {
  Engine(Stage& on, Link link) : stage(on), player(stage, std::move(link)) {
    player.viewer.on_event = [this](const ClientEvent& event) {
      const auto* teleported = std::get_if<on::Teleported>(&event);
      if (teleported == nullptr || teleported->actor != player.pawn) return;
      arrivals.push_back(player.client.GetPose(player.pawn).value());
      camera = arrivals.back().yaw;
    };
  }

  void Run(Duration time, Angle turn_per_frame = 0) {
    for (int64_t frames = FrameAt(time).value; frames > 0; --frames) {
      player.client.SetInput({.yaw = camera += turn_per_frame});
      stage.Step();
    }
  }
  void Teleport(Vec3 to, Angle yaw) const {
    stage.GetServer().GetSimulation().Teleport(player.pawn, {to, yaw});
  }
  Angle ServersYaw() const { return stage.GetWorld().PoseOf(player.pawn).yaw; }

  Stage& stage;
  Wizard player;
  Angle camera = FromDegrees(10);
  std::vector<Pose> arrivals;
};

}  // namespace

TEST_CASE("At its teleport's event the owner has the new position and yaw and the pawn does not turn back") {
  const std::string movement = GENERATE("Movement = {}", "Movement.Mover = 'Owner'", "");
  const Link link = GENERATE(Link{}, FarLink(), Link::Symmetric(300ms, 0.2, 30ms));
  Stage stage(SmallGame(movement));
  Engine engine(stage, link);
  engine.Run(1s);

  CAPTURE(movement);
  for (size_t count = 1; count <= 10; ++count) {
    const Pose to{At(3.0 * static_cast<double>(count)).position, static_cast<Angle>(kNorth * count)};
    engine.Teleport(to.position, to.yaw);
    stage.each_frame = [&] { REQUIRE(engine.ServersYaw() == to.yaw); };
    engine.Run(1500ms);
    REQUIRE(engine.arrivals.size() == count);
    REQUIRE(engine.arrivals.back() == to);
    REQUIRE(engine.player.client.GetPose(engine.player.pawn) == to);
  }
}

TEST_CASE("A player's own turning counts again as soon as it has heard of a teleport") {
  Stage stage(MovesGame());
  Engine engine(stage, FarLink());
  engine.Run(1s, 100);
  engine.Teleport(At(9).position, kHalfTurn);
  engine.Run(400ms, 100);
  REQUIRE(engine.arrivals.size() == 1);
  CHECK(engine.arrivals[0].yaw == kHalfTurn);
  CHECK(IsBetween(engine.ServersYaw(), kHalfTurn + 100, engine.camera));

  const uint64_t corrections = engine.player.client.Corrections();
  engine.Run(1s, 100);
  CHECK(engine.player.client.Corrections() == corrections);
}

TEST_CASE("A teleport without a yaw leaves the player's turning alone") {
  Stage stage(MovesGame());
  Engine engine(stage, FarLink());
  engine.Run(1s, 100);
  const Angle before = engine.camera;
  engine.Teleport(At(9).position, engine.ServersYaw());
  engine.Run(1s, 100);
  REQUIRE(engine.arrivals.size() == 1);
  CHECK(engine.arrivals[0].position == At(9).position);
  // The drawn yaw is up to a step behind the input.
  CHECK(IsBetween(engine.camera - before, int64_t{100} * (kFramesPerSecond - 1),
                  int64_t{100} * kFramesPerSecond));
}

TEST_CASE("A teleport turns a pawn whose montage allows no turning") {
  Stage stage(MovesGame());
  Engine engine(stage, FarLink());
  engine.Run(1s);
  REQUIRE(engine.player.Execute("Dash") == "accepted");
  engine.Run(300ms);
  engine.Teleport(At(50).position, kNorth);
  engine.Run(2s);
  REQUIRE(engine.arrivals.size() == 1);
  CHECK(engine.arrivals[0].yaw == kNorth);
  CHECK(stage.GetWorld().PoseOf(engine.player.pawn).position.x == FromMetres(50));
}

TEST_CASE("A pawn that is teleported as it joins starts with that yaw") {
  Stage stage(
      SmallGame("Movement = {}",
                {{"game.lua", "function T:OnJoin(client) client:GetPawn():Teleport({4, 0, 0}, 90) end"}}));
  const Viewer& owner = stage.Join(FarLink());
  stage.Run(3s);
  const Pose start{At(4).position, kNorth};
  CHECK(owner.client.GetPose(owner.client.Pawn()) == start);
  CHECK(stage.GetWorld().PoseOf(owner.client.Pawn()) == start);
}

TEST_CASE("A client that never takes up a teleport's yaw gets its own back after a second") {
  Stage stage(MovesGame());
  RawPeer peer(stage);
  peer.Enter();
  stage.GetServer().GetSimulation().Teleport(peer.pawn, {At(3).position, kNorth});
  StateEncoder encoder;
  for (uint16_t move = 1; move <= 70; ++move) {
    peer.Send(Channel::kInput, encoder.Encode(message::Input{.newest_move = move, .move_count = 1}));
    peer.Run(DurationOfFrames(1));
    if (move == 50) CHECK(stage.GetWorld().PoseOf(peer.pawn).yaw == kNorth);
  }
  CHECK(stage.GetWorld().PoseOf(peer.pawn).yaw == 0);
}

}  // namespace throng
