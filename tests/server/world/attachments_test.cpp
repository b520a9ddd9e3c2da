// Actors that go with other actors.
#include "tests/support/moves.h"

namespace throng {
namespace {

// The first client's pawn carries the flag.
GameFiles FlagGame(const std::string& script = "") {
  return SmallGame(
      "Movement = {}\n[Types.Flag]\n[Types.Crate]\nMovement = {}", {{"game.lua", TakesOrders() + R"(
    function T:OnStart() self.flag = Throng.Spawn('Flag', { Position = Vector(50, 0, 0) }) end
    function T:Carry(client) self.flag:AttachTo(client:GetPawn(), { Offset = Vector(1, 0, 2), Yaw = 90 }) end
    function T:Drop() self.flag:Detach() end )" + script}});
}

}  // namespace

TEST_CASE("An attached actor is drawn with its parent on every frame, for its owner and at every level") {
  const auto [foreground, midground] = GENERATE(table<int, int>({{9, 0}, {0, 9}, {0, 0}, {1, 0}}));
  Stage stage(FlagGame(), WithCaps(foreground, midground));
  Viewer& carrier = stage.Join(FarLink(0.05, 20ms));
  const Viewer& early = stage.Join(BadLink());
  Order(stage, "Carry", 2s);
  const Viewer& late = stage.Join(BadLink());
  const ActorId pawn = carrier.client.Pawn();
  const ActorId flag = carrier.Find("Flag");
  const Attachment expected{pawn, At(1, 0, 2).position, FromDegrees(90)};
  for (int frame = 0; frame < 200; ++frame) {
    carrier.client.SetInput(Toward(frame));
    stage.Step();
    REQUIRE(stage.GetWorld().PoseOf(flag) == expected.Place(stage.GetWorld().PoseOf(pawn), {}));
    for (const Viewer* viewer : {static_cast<const Viewer*>(&carrier), &early, &late})
      REQUIRE(viewer->client.GetPose(flag) == expected.Place(*viewer->client.GetPose(pawn), {}));
  }
  CHECK(late.All<on::AttachmentChanged>().at(0).parent == pawn);

  Order(stage, "Drop");
  const Pose dropped = stage.GetWorld().PoseOf(flag);
  carrier.client.SetInput({});
  stage.Run(3s);
  CHECK(stage.GetWorld().PoseOf(flag) == dropped);
  CHECK(!early.All<on::AttachmentChanged>().at(1).parent);
  CHECK(stage.Difference(early).empty());
}

TEST_CASE("A passenger goes with its vehicle, looks its own way, and drops when the vehicle is destroyed") {
  Stage stage(FlagGame(R"(
    function T:Board(client)
      self.cart = Throng.Spawn('Crate')
      self.cart:SetMoveInput(Vector(1, 0, 0))
      client:GetPawn():AttachTo(self.cart, { Offset = Vector(0, 0, 3), FacesOwnWay = true })
      print(client:GetPawn():GetParent() == self.cart, #self.cart:GetChildren())
    end
    function T:Crash() self.cart:Destroy() end)"));
  Viewer& viewer = stage.Join(FarLink());
  const ActorId pawn = viewer.client.Pawn();
  Order(stage, "Board");
  viewer.client.SetInput(Toward(90));
  const uint64_t corrections = viewer.client.Corrections();
  stage.Run(2s);
  const auto seat_on = [](Pose cart) {
    return Pose{{cart.position.x, cart.position.y, FromMetres(3)}, FromDegrees(90)};
  };
  CHECK(stage.GetWorld().PoseOf(pawn) == seat_on(stage.GetWorld().PoseOf(viewer.Find("Crate"))));
  CHECK(viewer.client.GetPose(pawn) == seat_on(*viewer.client.GetPose(viewer.Find("Crate"))));
  CHECK(viewer.client.Corrections() == corrections);
  CHECK_THAT(stage.log, Mentions("true 1"));

  Order(stage, "Crash", 2s);
  CHECK(stage.GetWorld().PoseOf(pawn).position.z == 0);
  CHECK(stage.GetWorld().PoseOf(pawn).position.y > FromMetres(5));
  CHECK(!viewer.client.ParentOf(pawn));
}

TEST_CASE("A teleport takes an actor's children along, and frees it from its parent") {
  Stage stage(FlagGame(R"(
    function T:Leap(client) client:GetPawn():Teleport(Vector(100, 0, 0)) end
    function T:Steal() self.flag:Teleport(Vector(0, 9, 0)) end)"));
  const Viewer& viewer = stage.Join();
  Order(stage, "Carry");
  Order(stage, "Leap");
  CHECK(viewer.client.GetPose(viewer.Find("Flag"))->position == At(101, 0, 2).position);
  Order(stage, "Steal");
  CHECK(viewer.client.GetPose(viewer.Find("Flag"))->position == At(0, 9).position);
}

TEST_CASE("A player that resumes learns which attachments began and ended meanwhile") {
  Stage stage(FlagGame());
  stage.Join();
  Viewer& viewer = stage.Join();
  for (const char* order : {"Carry", "Carry", "Drop"}) {
    viewer.link.up.loss = viewer.link.down.loss = 1;
    stage.Run(11s);
    Order(stage, order);
    viewer.link.up.loss = viewer.link.down.loss = 0;
    stage.RunUntil([&] { return !viewer.client.IsReconnecting(); });
    CHECK(stage.Difference(viewer).empty());
  }
  CHECK(viewer.All<on::AttachmentChanged>().size() == 2);
}

TEST_CASE("An attachment that cannot be made is an error that says why") {
  const auto [code, complaint] = GENERATE(table<std::string, std::string>(
      {{"a:AttachTo(a)", "cannot be attached to itself"},
       {"a:AttachTo(b) b:AttachTo(a)", "one that it carries"},
       {"a:AttachTo(b, { Offset = Vector(0, 1001, 0) })", "at most 1000 m"},
       {"a:AttachTo(b, { Ofset = Vector() })", "no option \"Ofset\""},
       {"for _ = 1, 9 do b = Throng.Spawn('Player') a:AttachTo(b) a = b end", "at most 8 deep"}}));
  CHECK_THAT(RunLua("local a, b = Throng.Spawn('Player'), Throng.Spawn('Player') " + code),
             Mentions(complaint));
}

}  // namespace throng
