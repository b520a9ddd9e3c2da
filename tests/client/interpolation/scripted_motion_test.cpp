#include "tests/support/arena.h"
#include "tests/support/moves.h"

namespace throng {
namespace {

// A cart starts at (2, -15), and the script is its own.
GameFiles CartGame(const std::string& script) {
  return MovesGame(
      {{"cart.lua", script},
       {"game.lua", "function T:OnStart() Throng.Spawn('Cart', { Position = {2, -15, 0} }) end"}},
      R"([Types.Cart]
      Script = "cart.lua"
      Attributes = ["Health"]
      Precision.Foreground = { Step = 0.001, YawBits = 14, PitchBits = 14 }
      Precision.Midground = { Step = 0.001, YawBits = 14, PitchBits = 14 })");
}

// At 6 m/s, turning by 60 and pitching by 30 degrees a second.
constexpr const char* kRoll = R"(
  function T:Roll(seconds)
    self:SetPosition(self:GetPosition() + Vector(0, 6 * seconds, 0))
    self:SetYaw(self:GetYaw() + 60 * seconds)
    self:SetPitch(self:GetPitch() + 30 * seconds)
  end
  function T:RollEvery(seconds) self:Every(seconds, function() self:Roll(seconds) end) end
)";

// The pose that is drawn on each frame, as long as the viewer has the actor.
std::vector<Pose> DrawnPath(Stage& stage, const Viewer& viewer, ActorId actor, Duration time) {
  std::vector<Pose> path;
  for (int64_t frames = FrameAt(time).value; frames > 0 && viewer.client.Find(actor) != nullptr; --frames) {
    path.push_back(viewer.client.GetPose(actor).value());
    stage.Step();
  }
  return path;
}

}  // namespace

TEST_CASE("An actor that a script moves at a steady pace is drawn moving and turning evenly") {
  const std::string mover = GENERATE(
      "function T:OnTick(seconds) self:Roll(seconds) end",
      "function T:OnTick(seconds) self:Roll(seconds / 4) self:Roll(seconds * 3 / 4) end",
      "function T:OnBeginPlay() self:RollEvery(1 / 30) end",
      "function T:OnBeginPlay() self:RollEvery(0.1) end", "function T:OnBeginPlay() self:RollEvery(0.2) end");
  const std::string level = GENERATE("foreground", "midground");
  Stage stage(CartGame(kRoll + mover), WithCaps(level == "foreground" ? 1 : 0, 1));
  const Viewer& viewer = stage.Join();
  const ActorId cart = viewer.Find("Cart");
  stage.Run(2s);
  REQUIRE(viewer.LevelOf(cart) == level);

  CAPTURE(mover, level);
  const std::vector<Pose> path = DrawnPath(stage, viewer, cart, 2s);
  for (size_t i = 1; i < path.size(); ++i) {
    REQUIRE(MetresBetween(path[i - 1], path[i]) == Approx(0.1).epsilon(0.06));
    REQUIRE(ToDegrees(path[i].yaw - path[i - 1].yaw) == Approx(1).epsilon(0.1));
    REQUIRE(ToDegrees(path[i].pitch - path[i - 1].pitch) == Approx(0.5).epsilon(0.1));
  }
}

TEST_CASE("A scripted actor that pauses and stops is drawn neither hurrying nor beyond its place") {
  Stage stage(CartGame(R"(
    function T:OnTick()
      self.ticks = (self.ticks or 0) + 1
      if self.ticks <= 60 or self.ticks > 100 or self.ticks == 80 or self.ticks == 81 then return end
      local to = self:GetPosition() + Vector(0, 0.25, 0)
      self:SetPosition(to)
      assert(self:GetPosition() == to)
    end)"));
  const Viewer& viewer = stage.Join();
  const std::vector<Pose> path = DrawnPath(stage, viewer, viewer.Find("Cart"), 5s);
  CHECK(path.front() == At(2, -15));
  CHECK(path.back() == At(2, -5.5));
  for (size_t i = 1; i < path.size(); ++i) {
    REQUIRE(path[i].position.y >= path[i - 1].position.y);
    REQUIRE(MetresBetween(path[i - 1], path[i]) < 0.135);
  }
  CHECK(stage.Difference(viewer) == "");
  CHECK(stage.log == "");
}

TEST_CASE("No pose is sent on the way of a scripted actor's teleport or leap") {
  const std::string leap =
      GENERATE("self:Teleport({5, y, 0})", "self:Teleport({4, y, 0}) self:SetPosition({5, y, 0})",
               "self:SetPosition({500, y, 0})");
  Stage stage(
      CartGame(kRoll + ("function T:OnTick(seconds) self:Roll(seconds) local y = self:GetPosition().Y "
                        "if y > 0 and self:GetPosition().X == 2 then " +
                        leap + " end end")));
  const Viewer& viewer = stage.Join();
  const ActorId cart = viewer.Find("Cart");
  std::set<int32_t> lanes;
  stage.each_frame = [&] { lanes.insert(viewer.client.Find(cart)->pose.position.x); };
  const std::vector<Pose> path = DrawnPath(stage, viewer, cart, 4s);
  CAPTURE(leap);
  CHECK(lanes.size() == 2);
  if (!leap.starts_with("self:Teleport")) return;
  for (const Pose& pose : path) REQUIRE(lanes.contains(pose.position.x));
}

TEST_CASE("A swing at a scripted actor hits where it was drawn") {
  const auto [aim, damage] = GENERATE(table<double, double>({{0.4, 50}, {1.4, 50}, {2.2, 0}, {-0.2, 0}}));
  Stage stage(CartGame(kRoll + std::string("function T:OnBeginPlay() self:RollEvery(0.2) end")));
  const Wizard attacker(stage, FarLink());
  const ActorId cart = attacker.viewer.Find("Cart");
  stage.RunUntil([&] { return ToMetres(attacker.client.GetPose(cart).value().position.y) >= -aim; });
  REQUIRE(attacker.Execute("Heavy") == "accepted");
  stage.Run(1s);
  CAPTURE(aim);
  CHECK(1000 - AttributeOf(stage, cart, "Health") == damage);
}

TEST_CASE("Arena's fireball is drawn flying evenly") {
  Arena arena;
  const Wizard caster(arena);
  REQUIRE(caster.client.Equip(2));
  arena.Run(1s);
  REQUIRE(caster.Execute("Fireball") == "accepted");
  arena.RunUntil([&] { return static_cast<bool>(caster.viewer.Find("Fireball")); });
  arena.Run(100ms);
  const std::vector<Pose> path = DrawnPath(arena, caster.viewer, caster.viewer.Find("Fireball"), 1s);
  REQUIRE(path.size() == kFramesPerSecond);
  const double mean = MetresBetween(path.front(), path.back()) / (kFramesPerSecond - 1);
  REQUIRE(mean > 0.1);
  for (size_t i = 1; i < path.size(); ++i)
    REQUIRE(MetresBetween(path[i - 1], path[i]) == Approx(mean).epsilon(0.1));
}

}  // namespace throng
