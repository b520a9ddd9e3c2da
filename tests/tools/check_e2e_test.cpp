#include "tests/support/catch.h"
#include "tests/support/process.h"

namespace throng {

TEST_CASE("Check warns where a minimum level defeats a group's caps") {
  const ScratchFolder folder;
  Process check({"throng", "check", folder.Write("throng.toml", ""), kTestGameFlag});
  CHECK(check.Finish() == 0);
  CHECK_THAT(check.Errors(), Mentions("Types.Tower.MinimumLevel defeats the caps of ProximityBased"));
  CHECK_THAT(check.Errors(), !Mentions("Sun"));
}

TEST_CASE("Check validates the settings and the game folder") {
  Process good({"throng", "check", THRONG_SOURCE_DIR "/config/throng.toml"});
  CHECK(good.Finish() == 0);

  const ScratchFolder folder;
  folder.Write("arena/game.toml", "[Game]\nPawn = 'Plyer'\n[Types.Player]\n");
  Process bad({"throng", "check", folder.Write("throng.toml", "")});
  CHECK(bad.Finish() == 1);
  CHECK_THAT(bad.Errors(),
             Mentions("arena/game.toml:2: Game.Pawn: there is no \"Plyer\"; did you mean Player?"));
}

}  // namespace throng
