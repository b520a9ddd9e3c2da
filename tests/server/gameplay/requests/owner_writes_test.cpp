#include "tests/support/games.h"

namespace throng {

TEST_CASE("Others get an owner's writes at the full rate of each level") {
  const auto [property, hz] =
      GENERATE(table<std::string, double>({{"Near", 60}, {"Middle", 30}, {"Far", 6}}));
  Stage stage(SmallGame(R"([Types.Player.Properties]
    Near = { Type = "int", Writer = "Owner" }
    Middle = { Type = "int", Min = 0, Max = 999, Level = "Midground", Writer = "Owner" }
    Far = { Type = "int", Min = 0, Max = 999, Level = "Background", Writer = "Owner" })"),
              WithCaps(hz == 60 ? 1 : 0, hz == 30 ? 1 : 0));
  const Viewer& owner = stage.Join();
  const Viewer& other = stage.Join();
  for (int64_t frame = 1; frame <= int64_t{5} * kFramesPerSecond; ++frame) {
    REQUIRE(owner.Write(owner.client.Pawn(), property, frame));
    stage.Step();
  }
  stage.Run(500ms);
  CHECK(static_cast<double>(other.All<on::PropertyChanged>().size()) == Approx(5 * hz).margin(1));
}

TEST_CASE("Writes beyond a property's rate wait and the last of them is not lost") {
  Stage stage(SmallGame("Properties.Mood = { Type = 'int', Writer = 'Owner', WritesPerSecond = 2 }"));
  const Viewer& owner = stage.Join();
  const Viewer& other = stage.Join();
  for (int64_t frame = 1; frame <= 170; ++frame) {
    REQUIRE(owner.Write(owner.client.Pawn(), "Mood", frame));
    stage.Step();
  }
  stage.Run(1s);
  CHECK(other.All<on::PropertyChanged>().size() == 7);
  CHECK(other.Read(owner.client.Pawn(), "Mood") == Value{int64_t{170}});
}

TEST_CASE("Writing many times a frame does not get a client dropped for flooding") {
  Stage stage;
  const Viewer& owner = stage.Join();
  for (int frame = 0; frame < 600; ++frame) {
    for (const char* property : {"Push", "Head", "Goal", "Push", "Head", "Goal"})
      REQUIRE(owner.Write(owner.client.Pawn(), property, Triple{frame / 20.0, 0, 0}));
    stage.Step();
  }
  stage.Run(500ms);
  CHECK(owner.Read(owner.client.Pawn(), "Goal") == Value{Triple{30, 0, 0}});
}

TEST_CASE("A script overrules an owner's write before anyone sees it and a failing script undoes it") {
  Stage stage(SmallGame(R"([Types.Player.Properties]
    Name = { Type = "string", Writer = "Owner", Default = "anon" }
    Hat = { Type = "int", Min = 0, Max = 9, Level = "Background", Writer = "Owner" }
    Deck = { Type = "array", MaxLength = 4, Of = { Type = "int" }, Default = [1, 2, 3], Writer = "Owner" })",
                        {{"player.lua", R"(function T:OnOwnerWrite(property, old)
    if property == "Hat" then self.Hat = math.min(self.Hat, 5) end
    if property == "Name" and self.Name == "rude" then self.Name = old end
    if property == "Deck" then print(old[1], old[2], old[3], #self.Deck) error("no") end
  end)"}}));
  const Viewer& owner = stage.Join();
  const Viewer& other = stage.Join();
  const ActorId pawn = owner.client.Pawn();
  REQUIRE(owner.Write(pawn, "Hat", int64_t{9}));
  REQUIRE(owner.Write(pawn, "Name", "rude"));
  REQUIRE(owner.Write(pawn, "Deck", List{int64_t{7}}));
  stage.Run(1s);

  CHECK(stage.log == "player.lua:4: 1 2 3 1\nplayer.lua:4: no (in OnOwnerWrite)\n");
  CHECK(other.All<on::ArrayChanged>().empty());
  REQUIRE(other.All<on::PropertyChanged>().size() == 1);
  CHECK(other.All<on::PropertyChanged>()[0].to == Value{int64_t{5}});
  CHECK(owner.Read(pawn, "Name") == Value{"anon"});
  CHECK(stage.Difference(owner) == "");
}

}  // namespace throng
