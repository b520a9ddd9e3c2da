#include <csignal>

#include "tests/support/catch.h"
#include "tests/support/process.h"

namespace throng {
namespace {

std::string CapsFile(int foreground, int midground) {
  return "[LoadTest]\nCrowd = 200\n[PlayerClient.Networking]\nNumInForeground = " +
         std::to_string(foreground) + "\nNumInMidground = " + std::to_string(midground) + "\n";
}

// The client's own pawn is in the foreground too.
void AwaitCaps(Process& client, int foreground, int midground) {
  const nlohmann::json expected{
      {"foreground", foreground + 1}, {"midground", midground}, {"background", 200 - foreground - midground}};
  nlohmann::json actors;
  for (int attempt = 0; attempt < 300 && actors != expected; ++attempt) {
    client.Type("wait 0.1\nstats\n");
    actors = client.AwaitEvent("stats")["actors"];
  }
  CHECK(actors == expected);
}

}  // namespace

TEST_CASE("Saving the settings file changes what a connected client reports") {
  Daemon daemon(CapsFile(10, 20), {"--set", "Server.Shards=2", kTestGameFlag});
  Process client(daemon.Tool("client"));
  AwaitCaps(client, 10, 20);

  daemon.folder.Write("throng.toml", CapsFile(30, 20));
  daemon.process.Await("NumInForeground changed from 10 to 30");
  AwaitCaps(client, 30, 20);

  daemon.folder.Replace("throng.toml", CapsFile(5, -1));
  CHECK_THAT(daemon.process.Await("keeping the running settings"),
             Mentions("throng.toml:5: PlayerClient.Networking.NumInMidground"));
  AwaitCaps(client, 30, 20);

  daemon.folder.Replace("throng.toml", ToUtf16(CapsFile(0, 100)));
  AwaitCaps(client, 0, 100);
  CHECK(client.Finish() == 0);
  daemon.process.Signal(SIGTERM);
  CHECK(daemon.process.Finish() == 0);
}

TEST_CASE("SIGHUP reloads each time") {
  Daemon daemon(CapsFile(10, 20));
  for (int i = 0; i < 3; ++i) {
    daemon.process.Signal(SIGHUP);
    CHECK_THAT(daemon.process.Await("reloaded"), Mentions("no live setting changed"));
  }
}

TEST_CASE("A stop signal tells clients why and exits 0") {
  Daemon daemon;
  Process client(daemon.Tool("client"));
  client.AwaitEvent("ready");
  daemon.process.Signal(GENERATE(SIGTERM, SIGINT));

  CHECK(client.AwaitEvent("disconnected")["reason"] == "shutdown");
  CHECK(client.Finish() == 1);
  CHECK(daemon.process.Finish() == 0);
}

TEST_CASE("A daemon that cannot start says why in one line") {
  const Daemon running;
  const auto [flag, cause] = GENERATE_REF(table<std::string, std::string>({
      {"--set=Server.Port=" + running.port,
       "cannot listen on UDP 127.0.0.1:" + running.port + ": Address already in use"},
      {"--config=no/such.toml", "no/such.toml: cannot read the file"},
      {"--set=Server.MaxClients=0", "Server.MaxClients: must be a whole number from 1 to 50000"},
      {"--set=Game.Path=no/such", "no/such: cannot read the game folder"},
      {"--set=LoadTest.Trace=no/such.csv", "no/such.csv: cannot read the file"},
  }));
  Process daemon({"throngd", kArenaFlag, "--set=Server.Port=0", flag});
  CHECK(daemon.Finish() == 1);
  CHECK_THAT(daemon.Errors(), Mentions(cause));
  CHECK(std::ranges::count(daemon.Errors() + daemon.Output(), '\n') == 1);
}

TEST_CASE("A full daemon tells the next client so") {
  const Daemon daemon("Server.MaxClients = 1");
  Process first(daemon.Tool("client"));
  first.AwaitEvent("ready");
  Process second(daemon.Tool("client"));
  CHECK(second.Finish() == 1);
  CHECK(second.AwaitEvent("disconnected")["reason"] == "server_full");
}

}  // namespace throng
