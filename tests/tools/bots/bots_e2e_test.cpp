#include <csignal>

#include "tests/support/catch.h"
#include "tests/support/process.h"

namespace throng {

using nlohmann::json;

TEST_CASE("Bots join a daemon of several shards and play") {
  Daemon daemon("LoadTest.Crowd = 700\nServer.Shards = 3");
  Process bots(daemon.Tool("bots", {"--count", "60", "--seconds", "3", "--decoding", "3", "--json"}));
  CHECK(bots.Finish() == 0);
  const json result = json::parse(bots.Output());
  CHECK(result["connected"] == 60);
  CHECK(result["dropped"] == 0);
  CHECK(result["decoding_bots"] == 3);
  // Each bot tries a cast every five seconds, which is 36 in all on a machine that keeps up.
  CHECK((result["casts_accepted"] >= 3 && result["casts_accepted"] <= 2 * 36));
  // On a slow machine every rate falls, but the levels keep their order and their upper limits.
  const double foreground = result["hz"]["foreground"];
  const double midground = result["hz"]["midground"];
  const double background = result["hz"]["background"];
  CHECK(background > 0);
  CHECK((midground > 0.8 * background && foreground > 0.8 * midground));
  CHECK((foreground < 1.5 * 60 && midground < 1.5 * 30 && background < 1.5 * 6));
  CHECK_THAT(bots.Errors(), Mentions("playing"));
  daemon.process.Signal(SIGTERM);
  CHECK(daemon.process.Finish() == 0);
}

TEST_CASE("Bots can enter the world together, and at a reduced rate") {
  const Daemon daemon("", {kTestGameFlag});
  Process bots(daemon.Tool("bots", {"--count=60", "--seconds=1", "--together", "--hz=5", "--json"}));
  CHECK(bots.Finish() == 0);
  CHECK(json::parse(bots.Output())["connected"] == 60);
}

TEST_CASE("Bots that are turned away are counted and fail the run") {
  const Daemon daemon("Server.MaxClients = 2");
  Process bots(daemon.Tool("bots", {"--count", "3", "--seconds", "0.2", "--json"}));
  CHECK(bots.Finish() == 1);
  CHECK(json::parse(bots.Output())["drop_reasons"] == json{{"server_full", 1}});
}

}  // namespace throng
