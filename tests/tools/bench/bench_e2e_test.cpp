#include "tests/support/catch.h"
#include "tests/support/process.h"

namespace throng {

using nlohmann::json;

TEST_CASE("The benchmark keeps the reference rates and precision on a workload and on a trace") {
  const ScratchFolder folder;
  const std::string trace =
      folder.Write("walk.csv", "time;id;x;y\n0;a;0;0\n20;a;30,5;7\n0;b;5;5\n20;b;-20;9\n");
  Process bench({"throng", "bench", GENERATE(false, true) ? "--trace=" + trace : "--workload=plaza",
                 "--actors=800", "--clients=3", "--seconds=2", "--json"});
  CHECK(bench.Finish() == 0);
  const json result = json::parse(bench.Output());
  for (const auto& [level, hz, error] :
       {std::tuple("foreground", 60, 0.005), {"midground", 30, 0.025}, {"background", 6, 0.25}}) {
    CHECK(result["hz"][level].get<double>() == Approx(hz).epsilon(0.05));
    CHECK(result["max_error_m"][level] <= error);
    CHECK(result["max_error_m"][level] > error / 2);
  }
}

TEST_CASE("The public workloads take at most half of the best published bytes at a millimetre and 30 Hz") {
  const auto [workload, kilobytes] =
      GENERATE(table<std::string, double>({{"sine-y", 26}, {"sine-xyz", 81}, {"wander", 96}}));
  Process bench({"throng", "bench", "--workload=" + workload, "--seconds=7", "--json"});
  CHECK(bench.Finish() == 0);
  const json result = json::parse(bench.Output());
  CHECK(result["kbit_per_client"].get<double>() / 8 <= kilobytes / 2);
  CHECK(result["hz"]["midground"].get<double>() == Approx(30).epsilon(0.02));
  CHECK(result["max_error_m"]["midground"] == 0.0005);
}

TEST_CASE("The benchmark's festival and its players cast as often as they should on any number of threads") {
  const auto [flag, casts] = GENERATE(table<std::string, double>(
      {{"--workload=festival", 300 / 10}, {"--game=" THRONG_SOURCE_DIR "/config/arena", 60 / 5}}));
  Process bench(
      {"throng", "bench", flag, "--actors=300", "--clients=60", "--seconds=3", "--threads=2", "--json"});
  CHECK(bench.Finish() == 0);
  const json result = json::parse(bench.Output());
  CHECK(result["casts_per_second"].get<double>() == Approx(casts).epsilon(0.35));
  CHECK(result["hz"]["foreground"].get<double>() == Approx(60).epsilon(0.05));
  CHECK(result["update_age_ms_mean"]["foreground"].get<double>() == Approx(60).margin(5));
}

TEST_CASE("The benchmark of a game reports the errors of its scripts and fails") {
  const bool is_broken = GENERATE(false, true);
  const ScratchFolder game;
  game.Write("game.toml", "[Game]\nPawn = 'A'\nScript = 'game.lua'\n[Types.A]\nMovement = {}");
  game.Write("game.lua", std::string("return { OnJoin = function(_, client)\n") +
                             (is_broken ? "client:Fly()" : "") + " end }");
  Process bench(
      {"throng", "bench", "--game", game.Path(), "--actors=9", "--clients=3", "--seconds=0.2", "--json"});
  CHECK(bench.Finish() == (is_broken ? 1 : 0));
  CHECK(json::parse(bench.Output())["script_errors"] == (is_broken ? 3 : 0));
  CHECK((bench.Errors().find("error: game.lua:2: ") != std::string::npos) == is_broken);
}

}  // namespace throng
