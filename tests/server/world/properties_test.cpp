#include <cmath>

#include "tests/support/catch.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/stage.h"

namespace throng {

TEST_CASE("A value of each type reaches another client as it was quantised") {
  const std::vector<std::tuple<std::string, Value, Value>> cases{
      {"Stance", "prone", "Prone"},
      {"Look", -100.0, 270.0},
      {"Look", int64_t{359}, 0.0},
      {"Goal", Triple{-50, 0.3, 50}, Triple{-50, 0.5, 50}},
      {"Push", Triple{0.1, -1e30, 0}, Triple{0.1F, -1e30F, 0}},
      {"Head", Triple{450, -45, 0}, Triple{90, 315, 0}},
  };
  Stage stage;
  const Viewer& owner = stage.Join();
  const Viewer& other = stage.Join(BadLink());
  for (const auto& [property, written, seen] : cases) {
    REQUIRE(owner.client.Write(owner.client.Pawn(), PropertyNamed(property), written));
    stage.Run(1s);
    CHECK(other.Read(owner.client.Pawn(), property) == seen);
  }
}

TEST_CASE("A vector changes as one value at every level") {
  Stage stage(WithCaps(1, 1));
  const std::array actors{stage.Spawn(At(5)), stage.Spawn(At(20)), stage.Spawn(At(100))};
  const Viewer& viewer = stage.Join();
  for (const ActorId actor : actors) stage.Write(actor, "Goal", Triple{1, 7, -7});
  stage.Run(500ms);

  REQUIRE(viewer.All<on::PropertyChanged>().size() == actors.size());
  for (const on::PropertyChanged& change : viewer.All<on::PropertyChanged>()) {
    CHECK((change.from == Value{Triple{1, 2, 3}} && change.to == Value{Triple{1, 7, -7}}));
  }
}

TEST_CASE("References between two actors resolve in either spawn order and read as gone after a destroy") {
  Stage stage;
  Viewer& viewer = stage.Join();
  const ActorId first = stage.Spawn(At(1));
  stage.Run(GENERATE(0ms, 200ms));

  // The second one's spawn is held up, so the reference to it may arrive before it does.
  viewer.link.down.drop = AllOn(Channel::kEvents);
  const ActorId second = stage.Spawn(At(2));
  stage.Write(first, "Friend", second);
  stage.Write(second, "Friend", first);
  stage.Run(300ms);
  CHECK(viewer.Read(first, "Friend") != Value{second});
  viewer.link.down.drop = nullptr;
  stage.Run(300ms);
  CHECK(viewer.Read(first, "Friend") == Value{second});
  CHECK(viewer.Read(second, "Friend") == Value{first});

  stage.GetWorld().Destroy(second);
  stage.Run(DurationOfFrames(kSlotRestFrames + 1));
  REQUIRE(stage.Spawn(At(2)).slot == second.slot);
  stage.Run(300ms);
  CHECK(viewer.Read(first, "Friend") == Value{ActorId{}});
}

TEST_CASE("A value that a type cannot hold is refused by the client and by the server") {
  Stage stage;
  const Viewer& viewer = stage.Join();
  const auto write = [&](const std::string& property, const Value& value) {
    return ErrorOf(viewer.client.Write(viewer.client.Pawn(), PropertyNamed(property), value));
  };
  CHECK(write("Stance", "Fly") == R"(Stance must be one of "Stand", "Crouch", "Prone")");
  CHECK(write("Goal", Triple{0, 0, 51}) == "Goal must be three numbers from -50 to 50");
  CHECK(write("Goal", 1.0) == "Goal must be three numbers from -50 to 50");
  CHECK_THAT(write("Head", Triple{0, std::nan(""), 0}), Mentions("must be three numbers"));
  CHECK_THAT(write("Look", HUGE_VAL), Mentions("must be a number"));
  CHECK(write("Friend", int64_t{1}) == "Friend must be an actor");

  RawPeer cheat(stage);
  cheat.Enter();
  const std::string infinity("\0\0\x80\x7f", 4);
  const std::vector<std::pair<std::string, std::string>> writes{{"Stance", "\x03"},
                                                                {"Look", "\x08"},
                                                                {"Goal", "\x01"},
                                                                {"Goal", "\x01\xc9\x01"},
                                                                {"Friend", std::string(12, 0)},
                                                                {"Push", std::string(8, 0) + infinity}};
  for (const auto& [property, bytes] : writes) cheat.Write(cheat.pawn, PropertyNamed(property), bytes);
  cheat.Run(500ms);
  CHECK(stage.GetServer().GetSimulation().Refused().writes == writes.size());
  CHECK(viewer.All<on::PropertyChanged>().empty());
}

}  // namespace throng
