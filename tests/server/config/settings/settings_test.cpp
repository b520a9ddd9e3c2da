#include <fstream>
#include <sstream>

#include "server/config/settings/settings_loader.h"
#include "tests/support/catch.h"
#include "tests/support/scratch_folder.h"

namespace throng {
namespace {

constexpr const char* kCleanSettings =
    "# Settings\n[Server]\nPort = 9000\n\n[PlayerClient.Networking]\nNumInForeground = 12\n";

std::string ErrorInSettings(const std::string& text) {
  const ScratchFolder folder;
  return ReplaceAll(ErrorOf(LoadSettings({folder.Write("t.toml", text)})), folder.Path() + "/", "");
}

}  // namespace

TEST_CASE("A flag beats the environment which beats the file which beats the default") {
  const ScratchFolder folder;
  SettingSources sources;
  CHECK(LoadSettings(sources)->effective.port == 7777);
  sources.file = folder.Write("t.toml", kCleanSettings);
  CHECK(LoadSettings(sources)->effective.port == 9000);
  sources.environment = {{"THRONG_SERVER_PORT", "9001"},
                         {"THRONG_PLAYER_CLIENT_NETWORKING_NUM_IN_MIDGROUND", "7"}};
  CHECK(LoadSettings(sources)->effective.port == 9001);
  CHECK(LoadSettings(sources)->effective.midground_cap == 7);
  sources.flags = {"Server.Port=1", "server.port = 9002"};
  CHECK(LoadSettings(sources)->effective.port == 9002);
}

TEST_CASE("A path in a file is relative to that file and one in a flag is not") {
  const ScratchFolder folder;
  const std::string file = folder.Write("etc/t.toml", "LoadTest.Trace = 'a.csv'");
  CHECK(LoadSettings({file})->effective.trace == folder.Path("etc/a.csv"));
  CHECK(LoadSettings({file})->effective.game_path == folder.Path("etc/arena"));
  CHECK(LoadSettings({file, {"Game.Path=mine"}})->effective.game_path == "mine");
}

TEST_CASE("A settings file reads the same however it was saved") {
  const std::string crlf = ReplaceAll(kCleanSettings, "\n", "\r\n");
  const std::string text = GENERATE_COPY(values<std::string>(
      {crlf, "\xef\xbb\xbf" + crlf, ToUtf16(crlf), ToUtf16(crlf, false), crlf + "\x1a",
       ReplaceAll(kCleanSettings, "\n", "\r"), ReplaceAll(kCleanSettings, "\n", "\r\r\n"),
       ReplaceAll(kCleanSettings, "Settings", "Réglages"),
       std::string("[server]\nPORT = 9_000\n[player_client.networking]\nnum_in_foreground = 12.0"),
       std::string(
           "server = { port = 9000 }\n[Server]\n[player-client]\nNetworking.num-in-foreground = 12")}));
  const ScratchFolder folder;
  const Result<LoadedSettings> loaded = LoadSettings({folder.Write("saved.toml", text)});
  REQUIRE(ErrorOf(loaded) == "(no error)");
  CHECK(loaded->effective == LoadSettings({folder.Write("clean.toml", kCleanSettings)})->effective);
}

TEST_CASE("A bad setting names its file and line and key and cause") {
  CHECK(ErrorInSettings("\n[Server]\nPort = 70000") ==
        "t.toml:3: Server.Port: must be a whole number from 0 to 65535, not 70000");
  CHECK_THAT(
      ErrorInSettings("Server.Port = '80'"),
      Mentions("t.toml:1: Server.Port: must be a whole number from 0 to 65535, not the string \"80\""));
  CHECK_THAT(ErrorInSettings("Server.Port = nan"), Mentions("not nan"));
  CHECK_THAT(ErrorInSettings("Server.Port = 1.5"), Mentions("not 1.5"));
  CHECK_THAT(ErrorInSettings("Server.Port = [1]"), Mentions("not an array"));
  CHECK(ErrorInSettings("Auth.AllowAnonymous = 1") ==
        "t.toml:1: Auth.AllowAnonymous: must be true or false, not 1");
  CHECK(ErrorInSettings("Server = 3") == "t.toml:1: Server: must be a table, not 3");
  CHECK(ErrorInSettings("FormatVersion = 2") == "t.toml:1: FormatVersion: must be 1, not 2");
  CHECK_THAT(ErrorInSettings("[Server]\nAddress = '::1'"),
             Mentions("t.toml:2: Server.Address: must be an IPv4 address"));
  CHECK_THAT(ErrorInSettings("[Server]\nPort = "), Mentions("t.toml:2: not valid TOML at \"Port =\""));
  CHECK(ErrorInSettings("[Server]\nPort = 1\nport = 2") == "t.toml:3: \"port\" repeats \"Port\" of line 2");
  CHECK(ErrorInSettings("'Server.Port' = 1\n[Server]\nPort = 2") ==
        "t.toml:3: Server.Port: already set at t.toml:1");
  CHECK_THAT(ErrorInSettings("Server.Port =\xc2\xa0 1"), Mentions("no-break space"));
  CHECK(ErrorInSettings("Game.Path = ''") ==
        "t.toml:1: Game.Path: must be a path in quotes, not the string \"\"");
  CHECK_THAT(ErrorOf(LoadSettings({.flags = {"Server.Port=x"}})), Mentions("--set: Server.Port: must be"));
  CHECK_THAT(ErrorOf(LoadSettings({.flags = {"Server.Port"}})), Mentions("Key.Path=VALUE"));
  CHECK_THAT(ErrorOf(LoadSettings({.environment = {{"THRONG_SERVER_PORT", ""}}})),
             Mentions("THRONG_SERVER_PORT: Server.Port"));
}

TEST_CASE("An unknown key suggests the nearest one") {
  const std::string meant = "; did you mean PlayerClient.Networking.NumInForeground?";
  CHECK(ErrorInSettings("[PlayerClient.Networking]\nNumInForground = 1") ==
        "t.toml:2: PlayerClient.Networking.NumInForground: unknown key" + meant);
  CHECK_THAT(ErrorInSettings("[Server]\nNumInForeground = 1"), Mentions(meant));
  CHECK_THAT(ErrorInSettings("[Sever]\nPort = 1"), Mentions("did you mean Server.Port?"));
  CHECK_THAT(ErrorOf(LoadSettings({.flags = {"NumInForeground=1"}})), Mentions(meant));
  CHECK_THAT(UnknownVariableWarnings({.environment = {{"THRONG_SERVER_PROT", "1"}}}, {}).at(0),
             Mentions("THRONG_SERVER_PORT?"));
}

TEST_CASE("An unknown key that is close to none gets no suggestion") {
  for (const char* key :
       {"Server.Host", "Server.Motto", "Log.File", "PlayerClient.Networking.Speed", "Colour"})
    CHECK(ErrorInSettings(std::string(key) + " = 1") == "t.toml:1: " + std::string(key) + ": unknown key");
  CHECK(UnknownVariableWarnings({.environment = {{"THRONG_SERVICE_HOST", "1"}}}, {}).at(0) ==
        "ignoring THRONG_SERVICE_HOST, which names no setting");
  CHECK_THAT(UnknownVariableWarnings({.environment = {{"THRONG_SERVER_MAX_CLIENT", "1"}}}, {}).at(0),
             Mentions("did you mean THRONG_SERVER_MAXCLIENTS?"));
}

TEST_CASE("Listening beyond loopback needs AllowAnonymous") {
  CHECK_THAT(ErrorInSettings("Server.Address = '0.0.0.0'"), Mentions("set Auth.AllowAnonymous = true"));
  CHECK(ErrorInSettings("Server.Address = '0.0.0.0'\nAuth.AllowAnonymous = true") == "(no error)");
  CHECK(ErrorInSettings("Server.Address = '127.0.0.2'") == "(no error)");
}

TEST_CASE("A file beyond the limits on size and nesting is refused") {
  CHECK(ErrorInSettings(std::string(kMaxSettingsBytes, '\n')) == "(no error)");
  CHECK_THAT(ErrorInSettings(std::string(kMaxSettingsBytes + 1, '\n')),
             Mentions("larger than the limit of 1 MiB"));
  const auto repeat = [](const std::string& part) {
    return ReplaceAll(std::string(100'000, '@'), "@", part);
  };
  for (const std::string& deep :
       {repeat("a.") + "a = 1", "[" + repeat("'a'.") + "a]", "a = " + repeat("["), "a = " + repeat("{b=")}) {
    CHECK(ErrorInSettings("\n" + deep) == "t.toml:2: nested more deeply than the limit of 16 levels");
  }
  CHECK(ErrorInSettings("# " + repeat("[.") + "\nGame.Path = \"\\\"" + repeat("{.") + "\"") == "(no error)");
}

TEST_CASE("What is not a text file is refused with the cause") {
  const ScratchFolder folder;
  CHECK_THAT(ErrorOf(LoadSettings({folder.Path()})), Mentions("it is a folder"));
  CHECK_THAT(ErrorOf(LoadSettings({folder.Path("none.toml")})),
             Mentions("none.toml: cannot read the file: No such file"));
  CHECK_THAT(ErrorOf(LoadSettings({"/dev/zero"})), Mentions("not a regular file"));
  CHECK_THAT(ErrorInSettings(std::string("PK\x03\x04\0\0", 6)),
             Mentions("t.toml:1: this line has a zero byte"));
}

TEST_CASE("A file that is neither UTF-8 nor marked UTF-16 is refused with its line") {
  CHECK(ErrorInSettings("# Café\n\n# it\x92s\n") ==
        "t.toml:3: this line has a byte that is not UTF-8; save the file as UTF-8");
  CHECK_THAT(ErrorInSettings("\xef\xbb\xbf#\r\n#\r\r\n#\r\xe9"), Mentions("t.toml:4: this line has a byte"));
  CHECK_THAT(ErrorInSettings("\n# cut short \xe2\x82"), Mentions("t.toml:2: this line has a byte"));
  CHECK_THAT(ErrorInSettings(ToUtf16(kCleanSettings).substr(2)),
             Mentions("t.toml:1: this line has a zero byte"));
  CHECK_THAT(ErrorInSettings(ToUtf16(kCleanSettings) + "x"),
             Mentions("t.toml:7: this line has UTF-16 that is damaged"));
}

TEST_CASE("Text beyond ASCII reads the same from UTF-8 and from UTF-16") {
  const std::string wide =
      ToUtf16("Auth.Audience = '") + std::string("\xe9\x00\xac\x20\x3d\xd8\x00\xde'\x00", 10);
  const ScratchFolder folder;
  for (const std::string& text : {wide, std::string("Auth.Audience = 'é€😀'")})
    CHECK(LoadSettings({folder.Write("t.toml", text)})->effective.audience == "é€😀");
}

TEST_CASE("The reference page lists exactly the declared settings") {
  std::string expected = "| Key | Default | Range | Live | Meaning |\n|---|---|---|---|---|\n";
  const Settings defaults = LoadSettings({})->effective;
  for (const SettingDeclaration& setting : SettingDeclarations()) {
    const std::string range =
        setting.max > 0 ? std::to_string(setting.min) + " to " + std::to_string(setting.max) : "";
    expected += "| `" + std::string(setting.key) + "` | `" + setting.Show(defaults) + "` | " + range + " | " +
                (setting.live ? "yes" : "") + " | " + std::string(setting.help) + " |\n";
  }
  std::ostringstream page;
  page << std::ifstream(THRONG_SOURCE_DIR "/docs/configuration.md").rdbuf();
  INFO("docs/configuration.md must have this table:\n" << expected);
  CHECK(page.str().find(expected + "\n") != std::string::npos);
}

TEST_CASE("The shipped settings file states the defaults but lets clients ask for far actors") {
  const std::string file = THRONG_SOURCE_DIR "/config/throng.toml";
  Settings expected = LoadSettings({file}, Node{})->effective;
  expected.max_foreground_cap = 200;
  expected.max_midground_cap = 2000;
  expected.max_priorities = 256;
  expected.max_origins = 16;
  CHECK(LoadSettings({file})->effective == expected);
}

}  // namespace throng
