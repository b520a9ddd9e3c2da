#include "tests/support/levels.h"

namespace throng {
namespace {

constexpr const char* kRangedToml = R"(
  Abilities = ["Rifle", "Sword", "Throw", "Lob", "Hex", "Mark"]
  Attributes = ["Health"]
  Movement = {}
  Rpcs.Fire = { Kind = "Server", CallsPerSecond = 100, Arguments = [{ Name = "At", Type = "vector", Min = -99, Max = 99, Step = 0.01 }] }
  [Types.Dummy]
  Attributes = ["Health"]
  Movement = { Acceleration = 60 }
  [Types.Bolt]
  Script = "bolt.lua"
  Projectile = { Speed = 900, Life = 1, Effects = ["Hurt"] }
  [Types.Ball]
  Script = "bolt.lua"
  Projectile = { Speed = 10, Gravity = 10, Radius = 0.2, Life = 3 }
  [Attributes]
  Health = { Max = 1000, Default = 1000 }
  [Effects.Hurt]
  Modifiers = [{ Attribute = "Health", Add = -1 }]
  [Abilities]
  Rifle = { Attack = "Rifle" }
  Sword = { Attack = "Sword" }
  Throw = { Projectile = "Bolt" }
  Lob = { Projectile = "Ball", Targeting = "Direction", Cooldown = 1, Script = "lob.lua" }
  Hex = { Targeting = "Actor", LineOfSight = true }
  Mark = { Targeting = "Point", LineOfSight = true }
  [Attacks]
  Rifle = { Montage = "Shot", Shape = { Ray = 100 }, Damage.Health = 1 }
  Sword = { Kind = "Light", Montage = "Shot", Shape = { Reach = 2, Arc = 90 }, Damage.Health = 1 }
  [Montages]
  Shot = { Length = 0.2, Actions = [{ Kind = "Hit", End = 0.1 }] }
)";

GameFiles RangedGame(const std::string& map = "", const GameFiles& scripts = {}) {
  GameFiles all = scripts;
  all.insert({{"bolt.lua",
               "function T:OnImpact(hit, source) print(('%.1f %.1f'):format(hit.Position.X, hit.Position.Z), "
               "hit.Normal, hit.Actor and hit.Actor:GetType(), source and source:GetType()) end"},
              {"lob.lua", ""},
              {"player.lua", "function T:Fire() end"}});
  return LevelGame(map, kRangedToml, all);
}

double HitsOn(Stage& stage, ActorId actor) { return 1000 - AttributeOf(stage, actor, "Health"); }

Vec3 EyesOf(const Wizard& shooter) {
  return Shifted(shooter.client.GetPose(shooter.pawn).value().position, 0, 0, FromMetres(1.62));
}

void AimAt(const Wizard& shooter, Vec3 point) {
  const Vec3 way = DirectionBetween(EyesOf(shooter), point);
  shooter.client.SetInput({.yaw = YawOf(way).value(),
                           .pitch = YawOf({static_cast<int32_t>(LengthOf({way.x, way.y})), way.z}).value()});
}

// The target turns round at random, and the shooter aims anywhere on what it is shown.
void ShootAtStrafer(Stage& stage, const Wizard& shooter, ActorId target,
                    const std::function<void(Vec3)>& fire) {
  Random random(1);
  stage.each_frame = [&] {
    const double y = PlaceOf(stage, target).y;
    if (!random.Chance(0.04) && std::abs(y) <= 4) return;
    const bool goes_north = std::abs(y) > 4 ? y < 0 : random.Chance(0.5);
    BodiesOf(stage).Steer(target, 0, goes_north ? MoveInput::kFullTilt : -MoveInput::kFullTilt);
  };
  stage.Run(2s);
  for (int shot = 0; shot < 300; ++shot) {
    fire(Shifted(shooter.client.GetPose(target).value().position, 0, FromMetres(random.Between(-0.33, 0.33)),
                 FromMetres(random.Between(0.05, 1.75))));
    stage.Run(350ms);
  }
  stage.Run(1s);
  stage.each_frame = nullptr;
}

constexpr const char* kPlinth = "Boxes = [{ Position = [30, 0, 0], Size = [2, 20, 8] }]";
constexpr const char* kThinWall = "Boxes = [{ Position = [1, 0, 0], Size = [0.02, 20, 3] }]";

}  // namespace

TEST_CASE(
    "At 200 ms a shot at a strafing target that is on the crosshair hits, and never one behind a wall") {
  const bool is_covered = GENERATE(false, true);
  Stage stage(RangedGame(is_covered ? "Boxes = [{ Position = [29.63, 0, 0], Size = [0.02, 20, 3] }]"
                                    : "Boxes = [{ Position = [30, 0, 0], Size = [0.1, 20, 8] }]"));
  const Wizard shooter(stage, FarLink(0.02, 15ms));
  const ActorId target = SpawnDummy(stage, At(30, 0, is_covered ? 0 : 8));
  ShootAtStrafer(stage, shooter, target, [&](Vec3 point) {
    AimAt(shooter, point);
    REQUIRE(shooter.Execute("Rifle") == "accepted");
  });
  CHECK(HitsOn(stage, target) >= (is_covered ? 0 : 297));
  CHECK(HitsOn(stage, target) <= (is_covered ? 0 : 300));
}

TEST_CASE("A shot hits the first actor on its line, once, and misses one that it passes") {
  Stage stage(RangedGame());
  const Wizard shooter(stage);
  const std::array dummies{SpawnDummy(stage, At(5, 0.5)), SpawnDummy(stage, At(60)),
                           SpawnDummy(stage, At(70)), SpawnDummy(stage, At(-3))};
  stage.Run(1s);
  REQUIRE(shooter.Execute("Rifle") == "accepted");
  stage.Run(1s);
  for (const ActorId dummy : dummies) CHECK(HitsOn(stage, dummy) == (dummy == dummies[1] ? 1 : 0));
}

TEST_CASE("A shot hits a rider where it is drawn on its platform") {
  GameFiles files = RangedGame(
      "Actors = [{ Type = 'Raft', Position = [20, -40, 0], Path = [{ Seconds = 2 }, { Position = [20, 40, "
      "9], Seconds = 10 }] }]\n[Types.Raft]\nCollider.Boxes = [{ Size = [2, 2, 0.2] }]");
  Stage stage(files);
  const ActorId rider = SpawnDummy(stage, At(20, -40, 0.2));
  const Wizard shooter(stage, FarLink());
  stage.Run(3s);
  for (int shot = 0; shot < 10; ++shot) {
    AimAt(shooter, Shifted(shooter.client.GetPose(rider).value().position, 0, 0, FromMetres(1.2)));
    REQUIRE(shooter.Execute("Rifle") == "accepted");
    stage.Run(500ms);
  }
  CHECK(HitsOn(stage, rider) == 10);
}

TEST_CASE("A script's ray finds actors as a client saw them, if it asks") {
  const bool rewinds = GENERATE(true, false);
  Stage stage(RangedGame(
      kPlinth,
      {{"player.lua",
        std::string(
            "function T:Fire(caller, at) local eyes = self:GetPosition() + Vector(0, 0, 1.62) "
            "local hit = Throng.Raycast(eyes, eyes + (at - eyes) * 1.2, { Except = self, AsSeenBy = ") +
            (rewinds ? "caller" : "nil") +
            " }) if hit and hit.Actor then hit.Actor:ApplyEffect('Hurt') end end"}}));
  const Wizard shooter(stage, FarLink());
  const ActorId target = SpawnDummy(stage, At(20));
  ShootAtStrafer(stage, shooter, target, [&](Vec3 at) {
    REQUIRE(
        shooter.viewer.Call(shooter.pawn, "Fire", {Triple{ToMetres(at.x), ToMetres(at.y), ToMetres(at.z)}}));
  });
  CAPTURE(HitsOn(stage, target));
  CHECK((rewinds ? HitsOn(stage, target) >= 297 : HitsOn(stage, target) < 100));
}

TEST_CASE("A script casts rays and spheres at the level and at actors") {
  Stage stage(RangedGame(kPlinth, {{"game.lua", R"(function T:OnStart()
    local near, far = Throng.Spawn('Dummy', { Position = Vector(5, 0, 0) }), Throng.Spawn('Dummy', { Position = Vector(9, 0.6, 0) })
    local function cast(options)
      local hit = Throng.Raycast(Vector(0, 0, 1), Vector(99, 0, 1), options)
      print(('%.2f %.2f'):format(hit.Distance, hit.Position.X), hit.Normal.X < -0.3, hit.Actor == near, hit.Actor == far)
    end
    cast() cast({ Except = near }) cast({ Except = near, Radius = 0.65 }) cast({ Except = { near, far }, Radius = 0.5 }) cast({ Actors = false })
    print(Throng.Raycast(Vector(0, 0, 9), Vector(99, 0, 9)), Throng.GetFloorHeight(Vector(30, 0, 20)), Throng.GetFloorHeight(Vector(0, 0, 20)))
  end)"}}));
  CHECK(TakePrints(stage) == Lines{"4.65 4.65 true true false", "29.00 29.00 true false false",
                                   "8.20 8.20 true false true", "28.50 28.50 true false false",
                                   "29.00 29.00 true false false", "nil 8.0 0.0"});
}

TEST_CASE("A wall stops a swing, and a low one does not") {
  const auto [map, hits] =
      GENERATE(table<std::string, double>({{kThinWall, 0}, {ReplaceAll(kThinWall, "3]", "0.8]"), 1}}));
  Stage stage(RangedGame(map));
  const Wizard attacker(stage);
  const ActorId dummy = SpawnDummy(stage, At(1.5));
  stage.Run(1s);
  REQUIRE(attacker.Execute("Sword") == "accepted");
  stage.Run(1s);
  CHECK(HitsOn(stage, dummy) == hits);
}

TEST_CASE("An ability that needs a line of sight is refused on both sides without one") {
  Stage stage(RangedGame(kThinWall));
  const Wizard caster(stage);
  const ActorId hidden = SpawnDummy(stage, At(5));
  const ActorId seen = SpawnDummy(stage, At(-5));
  stage.Run(1s);
  CHECK(caster.Execute("Hex", {.actors = {seen}}) == "accepted");
  CHECK(caster.Execute("Mark", {.locations = {At(-9).position}}) == "accepted");
  CHECK(caster.Execute("Mark", {.locations = {At(9).position}}) == "no_line_of_sight");
  CHECK(caster.Execute("Hex", {.actors = {hidden}}) == "no_line_of_sight");
  REQUIRE(caster.client.RequestAbility(caster.Id("Hex"), {.actors = {hidden}}));
  stage.Run(1s);
  CHECK(caster.LastVerdict() == "no_line_of_sight");
}

TEST_CASE("A projectile of 900 m/s stops at the thinnest wall, or at an actor, and gives that its effects") {
  const bool has_wall = GENERATE(true, false);
  Stage stage(RangedGame(has_wall ? "Boxes = [{ Position = [37.01, 0, 0], Size = [0.02, 9, 3] }]" : ""));
  const Wizard thrower(stage);
  const ActorId dummy = SpawnDummy(stage, At(40.35));
  REQUIRE(thrower.Execute("Throw") == "accepted");
  stage.Run(1s);
  CHECK(TakePrints(stage) ==
        Lines{has_wall ? "37.0 1.6 (-1, 0, 0) nil Player" : "40.0 1.6 (-1, 0, 0) Dummy Player"});
  CHECK(HitsOn(stage, dummy) == (has_wall ? 0 : 1));
  CHECK(stage.GetWorld().ActorCount() == 2);
}

TEST_CASE("Its owner sees a projectile leave at once, and its actor takes over with no jump") {
  Stage stage(RangedGame());
  const Wizard thrower(stage, FarLink());
  stage.Run(1s);
  REQUIRE(thrower.Execute("Lob", {.directions = {DirectionBetween({}, At(1, 0, 1).position)}}) == "accepted");
  REQUIRE(thrower.client.GetProjectiles().size() == 1);
  Vec3 drawn = EyesOf(thrower);
  int frames_as_actor = 0;
  for (int frame = 0; frame < 90; ++frame) {
    stage.Step();
    const ActorId actor = thrower.viewer.Find("Ball");
    REQUIRE(thrower.client.GetProjectiles().size() == (actor ? 0 : 1));
    const Vec3 next =
        (actor ? thrower.client.GetPose(actor).value() : thrower.client.GetProjectiles().front().pose)
            .position;
    REQUIRE(IsBetween(DistanceBetween(std::exchange(drawn, next), next), frame > 0 ? FromMetres(0.1) : 0,
                      FromMetres(0.2)));
    frames_as_actor += actor ? 1 : 0;
  }
  CHECK(IsBetween(frames_as_actor, 65, 80));
  stage.Run(1s);
  CHECK(TakePrints(stage) == Lines{"11.3 0.2 (0, 0, 1) nil Player"});
}

TEST_CASE("A projectile that the server refuses is taken back") {
  Stage stage(RangedGame("", {{"lob.lua", "function T:CanExecute() return false end"}}));
  const Wizard thrower(stage, FarLink());
  REQUIRE(thrower.Execute("Lob") == "accepted");
  stage.Run(100ms);
  CHECK(thrower.client.GetProjectiles().size() == 1);
  stage.Run(300ms);
  CHECK(thrower.client.GetProjectiles().empty());
}

TEST_CASE("A script launches a projectile, which bounces as its hook says until its life ends") {
  Stage stage(RangedGame("", {{"game.lua",
                               "function T:OnStart() Throng.Spawn('Ball', { Position = Vector(0, 0, 1) "
                               "}):Launch(Vector(0, 0, -1)) end"},
                              {"bolt.lua",
                               "function T:OnImpact(hit) print('bounce') self:Launch(hit.Normal) end "
                               "function T:OnEndPlay() print(('%.1f'):format(Throng.GetTime())) end"}}));
  stage.Run(4s);
  CHECK(TakePrints(stage) == Lines{"bounce", "bounce", "3.0"});
}

TEST_CASE("A passenger's shots and projectiles pass what it rides") {
  Stage stage(RangedGame());
  const Wizard passenger(stage);
  const ActorId mount = SpawnDummy(stage, {});
  const ActorId target = SpawnDummy(stage, At(9));
  REQUIRE(BodiesOf(stage).Attach(passenger.pawn, {.parent = mount}));
  stage.Run(1s);
  REQUIRE(passenger.Execute(GENERATE("Rifle", "Throw")) == "accepted");
  stage.Run(1s);
  CHECK(HitsOn(stage, mount) == 0);
  CHECK(HitsOn(stage, target) == 1);
}

}  // namespace throng
