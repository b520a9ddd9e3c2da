#include <csignal>

#include "tests/support/catch.h"
#include "tests/support/process.h"

namespace throng {

using nlohmann::json;

TEST_CASE("Two terminal clients see each other move and write and cast") {
  const Daemon daemon;
  Process mover(daemon.Tool("client"));
  const json id = mover.AwaitEvent("ready")["self"];
  Process watcher(daemon.Tool("client"));
  watcher.AwaitEvent("ready");

  mover.Type("set Name \"a \\\"b\\\"\\né\"\r\nset Hat 3\nface 90\nmove 0 -2\n");
  const json seen =
      AwaitActor(watcher, id, [](const json& a) { return a["position"][1] < -6 && a["yaw"] == 90; });
  CHECK(seen["position"][1] < -6);
  CHECK(seen["type"] == "Player");
  CHECK(seen["level"] == "foreground");
  CHECK(seen["yaw"] == 90);
  CHECK(seen["properties"] == json{{"Name", "a \"b\"\né"}, {"Hat", 3}, {"Emote", 0}});

  mover.Type("execute ForcePush\nexecute ForcePush\nrequest ForcePush\nrequest Polymorph");
  CHECK(mover.Finish() == 0);
  CHECK(mover.AwaitEvent("ability_refused")["reason"] == "cooldown");
  CHECK(mover.AwaitEvent("ability_accepted")["ability"] == "ForcePush");
  CHECK(mover.AwaitEvent("ability_rejected")["reason"] == "cooldown");
  CHECK(mover.AwaitEvent("ability_rejected")["reason"] == "not_granted");
  CHECK(watcher.AwaitEvent("ability_remote") == json{{"event", "ability_remote"},
                                                     {"ability", "ForcePush"},
                                                     {"actor", id},
                                                     {"directions", {{0, 1, 0}}}});
}

TEST_CASE("A terminal client equips and aims and casts and shows attributes and tags") {
  const Daemon daemon;
  Process victim(daemon.Tool("client"));
  const json id = victim.AwaitEvent("ready")["self"];
  Process caster(daemon.Tool("client"));
  const json self = caster.AwaitEvent("ready")["self"];
  caster.Type("equip 2\n");
  CHECK(caster.AwaitEvent("ability_activated")["ability"] == "Fireball");
  caster.Type("deactivate Fireball\nexecute Fireball 0 0 900 {\"Speed\": 5}\nequip 3\nuse\nuse " + id.dump() +
              "\nget self\n");
  CHECK(caster.AwaitEvent("ability_refused")["reason"] == "bad_target");
  const json predicted = caster.AwaitEvent("actor");
  CHECK(predicted["attributes"]["Mana"] < 60);
  CHECK(predicted["tags"] == json{"State", "State.Channelling"});
  CHECK(predicted["cooldowns"]["ChainLightning"] > 7);

  CHECK(victim.AwaitEvent("ability_remote")["parameters"] == json{{"Speed", 5}});
  CHECK(victim.AwaitEvent("ability_remote")["targets"] == json::array({id}));
  const json cue = json::parse(victim.Await("Arc"));
  CHECK(cue == json{{"event", "cue"}, {"actor", id}, {"cue", "Arc"}, {"source", self}});
  const json seen =
      AwaitActor(caster, id, [](const json& actor) { return actor["attributes"]["Health"] <= 70; });
  CHECK(seen["attributes"]["Health"] <= 70);
  CHECK_FALSE(seen["attributes"].contains("Mana"));
}

TEST_CASE("A terminal client writes and shows each type of property as JSON") {
  const Daemon daemon("", {kTestGameFlag});
  Process client(daemon.Tool("client"));
  const json id = client.AwaitEvent("ready")["self"];
  client.Type("set Stance \"Prone\"\nset Goal [4, 5.5, 6]\nset Friend self\n");
  const json shown = AwaitActor(
      client, id, [&](const json& actor) { return actor["properties"]["Friend"] == id; })["properties"];
  CHECK(shown["Friend"] == id);
  CHECK(shown["Stance"] == "Prone");
  CHECK(shown["Goal"] == json{4, 5.5, 6});

  client.Type("set Goal " + std::string(50'000, '[') + "\n");
  CHECK_THAT(client.AwaitEvent("error")["message"].get<std::string>(), Mentions("nests more deeply"));
}

TEST_CASE("A terminal client writes structs and single elements") {
  const ScratchFolder game;
  game.Write("game.toml", R"(Game.Pawn = "A"
    Types.A.Components = ["Bag"]
    [Components.Bag.Properties.Items]
    Type = "array"
    MaxLength = 3
    Writer = "Owner"
    Of = { Type = "struct", Fields = { From = { Type = "actor" }, Count = { Type = "int" } } })");
  const Daemon daemon("", {"--set=Game.Path=" + game.Path()});
  Process client(daemon.Tool("client"));
  const json id = client.AwaitEvent("ready")["self"];
  client.Type(R"(set Bag.Items [{"Count": 2}]
    set )" + id.dump() +
              R"( Bag.Items[1] {"From": "self"})" + "\n");
  const json expected{{{"From", nullptr}, {"Count", 2}}, {{"From", id}, {"Count", 0}}};
  const json actor =
      AwaitActor(client, id, [&](const json& shown) { return shown["properties"]["Bag.Items"] == expected; });
  CHECK(actor["properties"]["Bag.Items"] == expected);
  CHECK(actor["components"] == json{{"Bag", "Bag"}});

  client.Type("watch all\nset Bag.Items [{\"Count\": 3}]\n");
  const json change = client.AwaitEvent("array");
  CHECK(change["property"] == "Bag.Items");
  CHECK(change["changed"] ==
        json{{{"index", 0}, {"from", expected[0]}, {"to", {{"From", nullptr}, {"Count", 3}}}}});
  CHECK(change["removed"] == json{{{"index", 1}, {"from", expected[1]}}});
  CHECK(Process(daemon.Tool("client")).Finish() == 0);
  const json spawned = client.AwaitEvent("spawned");
  CHECK(spawned["type"] == "A");
  CHECK(client.AwaitEvent("destroyed")["actor"] == spawned["actor"]);
}

TEST_CASE("A terminal client sets its own caps and a priority and an origin") {
  const Daemon daemon("LoadTest.Crowd = 700\nPlayerClient.Networking = { MaxPriorities = 1, MaxOrigins = 2 }",
                      {kTestGameFlag});
  Process client(daemon.Tool("client"));
  const auto await_level = [&](const json& id, const char* level) {
    CHECK(AwaitActor(client, id, [&](const json& actor) { return actor["level"] == level; })["level"] ==
          level);
  };
  client.Type("list background\n");
  const json id = client.AwaitEvent("actors")["ids"].at(0);
  client.Type("caps 1 0\npriority " + id.dump() + " 0\n");
  await_level(id, "foreground");
  client.Type("stats\npriority " + id.dump() + " none\norigin push 0 0 0\n");
  CHECK(client.AwaitEvent("stats")["actors"] ==
        json{{"foreground", 2}, {"midground", 0}, {"background", 699}});
  await_level(id, "background");
  client.Type("origin push " + id.dump() + "\n");
  await_level(id, "foreground");
  client.Type("origin remove " + id.dump() + "\n");
  await_level(id, "background");
  CHECK_THAT(client.Output(), !Mentions("error"));
}

TEST_CASE("Check warns where a minimum level defeats a group's caps") {
  const ScratchFolder folder;
  Process check({"throng", "check", folder.Write("throng.toml", ""), kTestGameFlag});
  CHECK(check.Finish() == 0);
  CHECK_THAT(check.Errors(), Mentions("Types.Tower.MinimumLevel defeats the caps of ProximityBased"));
  CHECK_THAT(check.Errors(), !Mentions("Sun"));
}

TEST_CASE("A wrong command is an error event and the client goes on") {
  const Daemon daemon;
  Process client(daemon.Tool("client"));
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"dance\xff", "unknown command"},
      {"move 1", "usage: move X Y"},
      {"move nan 0", "not a finite number"},
      {"wait -1", "a wait is 0 to"},
      {"get 12345", "there is no actor"},
      {"execute Fly", "no ability"},
      {"set Hat 16", "from 0 to 15"},
      {"set Name Ada", "double quotes"},
      {"set Hats 1", "no property"},
      {"list near", "the levels are"},
      {"caps -1 0", "not a whole number"},
      {"caps 1 1 Herd", "no group"},
      {"origin pop self", "push or remove"},
      {"origin push 1e9 0 0", "within the world"},
      {"origin push 9 0 0", "Networking.MaxOrigins"},
      {"priority self 0", "Networking.MaxPriorities"},
      {"caps 51 0", "Networking.MaxNumInForeground"},
      {std::string(100'000, 'x'), "longer than"}};
  for (const auto& [command, complaint] : mistakes) {
    client.Type(command + "\n");
    CHECK_THAT(client.AwaitEvent("error")["message"].get<std::string>(), Mentions(complaint));
  }
  client.Type("list background\n");
  CHECK(client.AwaitEvent("actors")["ids"] == json::array());
  CHECK(client.Finish() == 0);
}

TEST_CASE("Bots join a daemon of several shards and play") {
  Daemon daemon("LoadTest.Crowd = 700\nServer.Shards = 3");
  Process bots(daemon.Tool("bots", {"--count", "60", "--seconds", "3", "--decoding", "3", "--json"}));
  CHECK(bots.Finish() == 0);
  const json result = json::parse(bots.Output());
  CHECK(result["connected"] == 60);
  CHECK(result["dropped"] == 0);
  CHECK(result["decoding_bots"] == 3);
  CHECK(result["casts_accepted"] > 0);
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
