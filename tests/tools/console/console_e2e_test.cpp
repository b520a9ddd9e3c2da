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
  CHECK(seen["properties"] == json{{"Name", "a \"b\"\né"}, {"Hat", 3}, {"Emote", 0}, {"Team", "Red"}});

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

}  // namespace throng
