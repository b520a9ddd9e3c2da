#include <csignal>
#include <sstream>

#include "server/base/text_file.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"

namespace throng {
namespace {

struct Block {
  std::string language;
  std::string caption;  // the line of text before it
  std::string text;
};

std::vector<Block> CodeBlocksOf(const std::string& page) {
  std::vector<Block> blocks;
  std::istringstream lines(*ReadTextFile(THRONG_SOURCE_DIR "/docs/" + page, 1 << 20));
  std::string caption;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("```")) {
      if (!line.empty()) caption = line;
      continue;
    }
    Block& block = blocks.emplace_back(Block{line.substr(3), caption});
    while (std::getline(lines, line) && line != "```") block.text += line + "\n";
  }
  return blocks;
}

}  // namespace

// A block whose caption ends in `name`: is that file. In a session, "> " starts what is typed, and each other
// line is the start of an event, with ... for what differs from run to run.
TEST_CASE("The tutorial's files make the game that it describes") {
  const ScratchFolder folder;
  std::optional<Daemon> daemon;
  size_t events = 0;
  for (const auto& [language, caption, text] : CodeBlocksOf("tutorial.md")) {
    if (caption.ends_with("`:")) {
      const size_t open = caption.rfind('`', caption.size() - 3) + 1;
      folder.Write(caption.substr(open, caption.size() - 2 - open), text);
    }
    if (text.starts_with("throng test "))
      CHECK(Process({"throng", "test", folder.Path("hunt/throng.toml")}).Finish() == 0);
    if (language != "console") continue;
    CHECK(Process({"throng", "check", folder.Path("hunt/throng.toml")}).Finish() == 0);
    daemon.emplace("", std::vector<std::string>{"--config", folder.Path("hunt/throng.toml"),
                                                "--set=Game.Path=" + folder.Path("hunt/game")});
    Process client(daemon->Tool("client"));
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("> ")) {
        client.Type(line.substr(2) + "\n");
        continue;
      }
      const std::string event = client.Await(line.substr(0, line.find("...")));
      std::istringstream pieces(ReplaceAll(line, "...", "\n"));
      for (std::string piece; std::getline(pieces, piece);) CHECK_THAT(event, Mentions(piece));
      ++events;
    }
    CHECK(client.Finish() == 0);
    CHECK_THAT(daemon->process.Output(), !Mentions(" error "));
  }
  CHECK(events >= 6);
}

TEST_CASE("Saving a script or a game's setting changes what a connected client gets") {
  const ScratchFolder game;
  game.Write("game.toml", R"(Game.Pawn = "Player"
    Settings.Suffix = { Type = "string", Default = "." }
    Types.Player.Script = "logic/player.lua"
    Types.Player.Rpcs.Ask = { Kind = "Server" }
    Types.Player.Rpcs.Answer = { Kind = "Client", Arguments = [{ Name = "Text", Type = "string" }] })");
  const auto script = [](const std::string& word) {
    return "local T = {}\r\nfunction T:Ask() self:Answer('" + word +
           "' .. Throng.Settings.Suffix) end\r\nreturn T";
  };
  game.Write("logic/player.lua", "\xef\xbb\xbf" + script("one"));
  Daemon daemon("", {"--set=Game.Path=" + game.Path()});
  Process client(daemon.Tool("client"));
  const auto ask = [&] {
    client.Type("wait 0.1\nrpc self Ask\n");
    return client.AwaitEvent("rpc")["args"][0];
  };
  CHECK(ask() == "one.");

  game.Write("logic/player.lua", "local T = {}\nfunction T:Ask(");
  CHECK_THAT(daemon.process.Await("keeping the running scripts"), Mentions("logic/player.lua:2:"));
  CHECK(ask() == "one.");
  game.Replace("logic/player.lua", ToUtf16(script("two")));
  daemon.process.Await("reloaded the scripts");
  CHECK(ask() == "two.");

  daemon.folder.Write("throng.toml", "[Game.Settings]\nSuffix = '!'");
  daemon.process.Await(R"(Game.Settings.Suffix changed from "." to "!")");
  CHECK(ask() == "two!");
  daemon.process.Signal(SIGTERM);
  CHECK(daemon.process.Finish() == 0);
}

TEST_CASE("A broken script stops the daemon from starting and fails the check") {
  const ScratchFolder folder;
  const std::string config = folder.Write("throng.toml", "Game.Path = 'game'\nServer.Port = 0");
  folder.Write("game/game.toml", "Game = { Pawn = 'A', Script = 'game.lua' }\nTypes.A = {}");
  folder.Write("game/game.lua", "\nreturn {{");
  Process daemon({"throngd", "--config", config});
  CHECK(daemon.Finish() == 1);
  CHECK_THAT(daemon.Errors(), Mentions("game.lua:2:"));

  folder.Write("game/game.lua", "\nreturn { OnStart = function() Throng.Spawn('B') end }");
  Process check({"throng", "check", config});
  CHECK(check.Finish() == 1);
  CHECK_THAT(check.Errors(), Mentions("game.lua:2: the game has no type \"B\""));
}

TEST_CASE("A terminal client calls RPCs and hears them") {
  const Daemon daemon;
  Process speaker(daemon.Tool("client"));
  const nlohmann::json id = speaker.AwaitEvent("ready")["self"];
  Process listener(daemon.Tool("client"));
  listener.AwaitEvent("ready");
  listener.Type("rpc " + id.dump() +
                " Say [\"forged\"]\nrpc self Say \"bare\"\nrpc self Say [1]\nrpc self Shout\n");
  for (const char* complaint : {"only the actor's owner", "a JSON array", "Text must be a string", "no RPC"})
    CHECK_THAT(listener.AwaitEvent("error")["message"].get<std::string>(), Mentions(complaint));

  speaker.Type("rpc self Watch [\"self\"]\nrpc self Say [\"a \\\"b\\\"\\n\"]");
  CHECK(speaker.Finish() == 0);
  CHECK(listener.AwaitEvent("rpc") ==
        nlohmann::json{{"event", "rpc"}, {"actor", id}, {"name", "Said"}, {"args", {"a \"b\"\n"}}});
}

}  // namespace throng
