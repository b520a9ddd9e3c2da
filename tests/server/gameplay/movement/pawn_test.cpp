#include "tests/support/catch.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/stage.h"

namespace throng {

TEST_CASE("A pawn runs by its inputs and others see it") {
  Stage stage;
  const Viewer& runner = stage.Join(GENERATE(GoodLink(), BadLink()));
  const Viewer& watcher = stage.Join();
  runner.client.SetInput({.x = MoveInput::kFullTilt, .y = MoveInput::kFullTilt, .yaw = FromDegrees(90)});
  stage.Run(4s);
  runner.client.SetInput({.yaw = FromDegrees(90)});
  stage.Run(1s);

  const Pose& seen = watcher.client.Find(runner.client.Pawn())->pose;
  CHECK(ToMetres(seen.position.x) == Approx(20 / std::sqrt(2)).margin(0.5));
  CHECK(seen.position.y == seen.position.x);
  CHECK(seen.yaw == FromDegrees(90));
}

TEST_CASE("One press is one jump even when packets are lost and duplicated") {
  Stage stage(WithCaps(50, 500, GENERATE(1, 2, 3)));
  const Viewer& jumper = stage.Join(BadLink());
  int take_offs = 0;
  stage.each_frame = [&, grounded = true]() mutable {
    const bool was_grounded =
        std::exchange(grounded, stage.GetWorld().PoseOf(jumper.client.Pawn()).position.z == 0);
    take_offs += was_grounded && !grounded ? 1 : 0;
  };
  for (int press = 0; press < 5; ++press) {
    jumper.client.SetInput({.jump = true});
    stage.Run(2s);
  }
  CHECK(take_offs == 5);
}

TEST_CASE("A pawn stops soon after its inputs do") {
  Stage stage;
  const Viewer& runner = stage.Join();
  runner.client.SetInput({.x = MoveInput::kFullTilt});
  stage.Run(1s);
  runner.player.frozen = true;
  stage.Run(1s);
  const Pose stopped = stage.GetWorld().PoseOf(runner.client.Pawn());
  stage.Run(1s);
  CHECK(stage.GetWorld().PoseOf(runner.client.Pawn()) == stopped);
}

TEST_CASE("Sending moves faster does not move a pawn faster") {
  Stage stage;
  RawPeer cheat(stage);
  cheat.Enter();
  StateEncoder encoder;
  message::Input input{.move_count = kMaxMovesPerInput};
  input.moves.fill({.x = MoveInput::kFullTilt, .y = -MoveInput::kFullTilt});
  for (int frame = 0; frame < 2 * kFramesPerSecond; ++frame) {
    input.newest_move += kMaxMovesPerInput;
    cheat.Send(Channel::kInput, encoder.Encode(input));
    cheat.Run(DurationOfFrames(1));
  }
  CHECK(Distance(stage.GetWorld().PoseOf(cheat.pawn).position, {}) == Approx(FromMetres(9.4)).epsilon(0.02));
}

TEST_CASE("All of a client's actors are destroyed when it leaves or times out") {
  Stage stage;
  const Viewer& stayer = stage.Join();
  Viewer& leaver = stage.Join();
  const ActorId pet = *stage.GetWorld().Spawn({}, At(3), stage.GetWorld().OwnerOf(leaver.client.Pawn()));
  stage.Run(200ms);
  REQUIRE(stayer.LevelOf(pet) == "foreground");

  const bool peaceful = GENERATE(true, false);
  if (peaceful) leaver.client.Leave();
  if (!peaceful) leaver.link = Link::Symmetric(50ms, 1);
  stage.Run(peaceful ? 200ms : kSilenceLimit + 31s);

  CHECK(leaver.DisconnectedFor() == (peaceful ? "left" : "timeout"));
  CHECK(stayer.All<on::Destroyed>().size() == 2);
  CHECK(stage.GetWorld().ActorCount() == 1);
  CHECK(stage.GetServer().ClientCount() == 1);
}

TEST_CASE("An owner's write reaches others with the old and the new value") {
  Stage stage;
  const Viewer& owner = stage.Join();
  const Viewer& other = stage.Join();
  REQUIRE(owner.client.Write(owner.client.Pawn(), PropertyNamed("Name"), "Zoë"));
  stage.Run(200ms);
  REQUIRE(owner.client.Write(owner.client.Pawn(), PropertyNamed("Hat"), int64_t{12}));
  stage.Run(500ms);

  const auto changes = other.All<on::PropertyChanged>();
  REQUIRE(changes.size() == 2);
  CHECK((changes[0].from == Value{""} && changes[0].to == Value{"Zoë"}));
  CHECK((changes[1].from == Value{int64_t{0}} && changes[1].to == Value{int64_t{12}}));
  CHECK(stage.Difference(owner) == "");
}

TEST_CASE("A client is told why it may not make a write") {
  Stage stage;
  const ActorId stranger = stage.Spawn(At(1));
  Client& client = stage.Join().client;
  const auto write = [&](const std::string& property, const Value& value) {
    return ErrorOf(client.Write(client.Pawn(), PropertyNamed(property), value));
  };
  CHECK(write("Score", int64_t{1}) == "Score is written by the server");
  CHECK(write("Hat", int64_t{13}) == "Hat must be a whole number from 0 to 12");
  CHECK(write("Name", std::string(17, 'a')) == "Name must be at most 16 bytes long");
  CHECK(ErrorOf(client.Write(stranger, PropertyNamed("Hat"), int64_t{1})) ==
        "this client does not own the actor");
}

TEST_CASE("The server refuses the writes that a client would not make") {
  Stage stage;
  const Viewer& victim = stage.Join();
  RawPeer cheat(stage);
  cheat.Enter();
  const auto text = [](const std::string& bytes) {
    return std::string{static_cast<char>(bytes.size()), 0} + bytes;
  };
  const std::vector<PackedEdit> writes{{victim.client.Pawn(), PropertyNamed("Hat"), "\x01"},
                                       {cheat.pawn, PropertyNamed("Glowing"), "\x01"},
                                       {cheat.pawn, PropertyNamed("Hat"), "\x0d"},
                                       {cheat.pawn, PropertyNamed("Hat"), text("text")},
                                       {cheat.pawn, PropertyNamed("Name"), "\x01"},
                                       {cheat.pawn, PropertyNamed("Name"), text("\xff")},
                                       {cheat.pawn, PropertyNamed("Name"), text(std::string(17, 'a'))},
                                       {cheat.pawn, static_cast<PropertyId>(999), "\x01"}};
  cheat.Send(message::Edits{writes});
  cheat.Run(500ms);

  CHECK(stage.GetServer().GetSimulation().Refused().writes == writes.size());
  CHECK(victim.All<on::PropertyChanged>().empty());
}

}  // namespace throng
