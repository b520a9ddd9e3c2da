#include <fstream>

#include "common/base/text.h"
#include "server/auth/key_files.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"

namespace throng {
namespace {

std::string OutputOf(const std::vector<std::string>& arguments) {
  Process process(arguments);
  REQUIRE(process.Finish() == 0);
  return std::string(Trim(process.Output()));
}

std::string FirstLineOf(const std::string& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

std::string OutcomeOf(const Daemon& daemon, const std::vector<std::string>& flags) {
  Process client(daemon.Tool("client", flags));
  client.Finish();
  const auto first = nlohmann::json::parse(client.Await("event"));
  return first.value("reason", first["event"]);
}

}  // namespace

TEST_CASE("A protected daemon takes the tool's tokens and bots and rotates its keys and logs no secret") {
  const ScratchFolder keys;
  const std::string token_keys = keys.Path("token.key");
  OutputOf({"throng", "token", "key", token_keys});
  const std::string secret = FirstLineOf(token_keys);
  const std::string pin = OutputOf({"throng", "token", "server-key", keys.Path("server.key")});
  CHECK(std::filesystem::status(token_keys).permissions() ==
        (std::filesystem::perms::owner_read | std::filesystem::perms::owner_write));
  CHECK(Process({"throng", "token", "key", token_keys}).Finish() == 1);
  const auto sign = [&] {
    return OutputOf({"throng", "token", "sign", "tester", "--token-key-file", token_keys});
  };

  Daemon daemon(
      "", {"--set=Auth.TokenKeyFile=" + token_keys, "--set=Auth.ServerKeyFile=" + keys.Path("server.key")});
  CHECK_THAT(daemon.process.Output(), Mentions("server key " + pin));
  const std::string token = sign();
  CHECK(OutcomeOf(daemon, {}) == "bad_token");
  CHECK(OutcomeOf(daemon, {"--token", token, "--server-key", std::string(64, '1')}) == "wrong_server_key");
  CHECK(OutcomeOf(daemon, {"--token", token, "--server-key", pin}) == "ready");
  CHECK(OutcomeOf(daemon, {"--token", token}) == "bad_token");
  const auto bots = nlohmann::json::parse(
      OutputOf(daemon.Tool("bots", {"--count=5", "--seconds=0.2", "--json", "--token-key-file", token_keys,
                                    "--server-key", pin})));
  CHECK((bots["connected"] == 5 && bots["dropped"] == 0));

  const std::string old = sign();
  keys.Replace("token.key", " \r\n");
  daemon.process.Await("keeping the running keys");
  CHECK(OutcomeOf(daemon, {}) == "bad_token");
  keys.Replace("token.key", ToUtf16("\r\n  a new and rather long secret, with spaces \r\nshort\r\n"));
  daemon.process.Await("fewer than 32 bytes");
  CHECK(OutcomeOf(daemon, {"--token", old}) == "bad_token");
  keys.Write("plain.key", "a new and rather long secret, with spaces");
  CHECK(OutcomeOf(daemon, {"--token", OutputOf({"throng", "token", "sign", "x", "--token-key-file",
                                                keys.Path("plain.key")})}) == "ready");

  for (const std::string& hidden : {secret, FirstLineOf(keys.Path("server.key")),
                                    token.substr(token.rfind('.')), std::string("rather long")})
    CHECK_THAT(daemon.process.Output() + daemon.process.Errors(), !Mentions(hidden));
}

TEST_CASE("A daemon takes a token of more than a day only if its settings say so") {
  const ScratchFolder keys;
  const std::string file = keys.Write("token.key", "a secret that is long enough to draw no warning");
  const auto lasting = [&](const std::string& seconds) -> std::vector<std::string> {
    return {"--token",
            OutputOf({"throng", "token", "sign", "a", "--token-key-file", file, "--seconds", seconds})};
  };
  Daemon usual("", {"--set=Auth.TokenKeyFile=" + file});
  CHECK(OutcomeOf(usual, lasting("86400")) == "ready");
  CHECK(OutcomeOf(usual, lasting("86401")) == "bad_token");
  usual.process.Await("Auth.MaxTokenSeconds");
  const Daemon lenient("Auth.MaxTokenSeconds = 31536000", {"--set=Auth.TokenKeyFile=" + file});
  CHECK(OutcomeOf(lenient, lasting("31536000")) == "ready");
}

TEST_CASE("A secret in the wrong place is not repeated in the error") {
  const std::string secret = "f00dfeed0123456789abcdef0123456789abcdef0123456789abcdef01234567";
  const ScratchFolder folder;
  folder.Write("key", secret + "\n");
  folder.Write("bare.toml", "[Auth]\nTokenKeyFile = " + secret + "\n");
  for (const std::vector<std::string>& command :
       {std::vector<std::string>{"throng", "check", folder.Path("key")},
        {"throngd", "--config", folder.Path("bare.toml")},
        {"throngd", "--set", "Auth.TokenKeyFile", secret},
        {"throng", "client", secret}}) {
    Process process(command);
    CHECK(IsBetween(process.Finish(), 1, 127));  // an error, and no signal
    CHECK_THAT(process.Errors(), Mentions("(hidden)") && !Mentions("f00dfeed"));
  }
}

TEST_CASE("A key that is added to a key file with its byte order mark reads as without") {
  CHECK(*ParseTokenKeys(std::string("one\n\xef\xbb\xbftwo\n"), "file") ==
        std::vector<std::string>{"one", "two"});
}

TEST_CASE("A key file that is wrong stops the daemon with its cause and without its secret") {
  const auto [key, text, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"Auth.TokenKeyFile", "", "No such file"},
      {"Auth.TokenKeyFile", "\n \n", "has no key"},
      {"Auth.TokenKeyFile", "-----BEGIN PUBLIC KEY-----\nhush\n", "is PEM"},
      {"Auth.TokenKeyFile", ReplaceAll(std::string(17, '.'), ".", "hush\n"), "more than 16 keys"},
      {"Auth.TokenKeyFile", "hush\n-----BEGIN PUBLIC KEY-----\n", "is PEM"},
      {"Auth.TokenKeyFile", "hush\n# hush\n", "line 2 looks like a comment"},
      {"Auth.TokenKeyFile", std::string(70'000, 'x'), "64 KiB"},
      {"Auth.TokenKeyFile", "hush\nhush\x92\n", "line 2: this line has a byte that is not UTF-8"},
      {"Auth.ServerKeyFile", "hush", "not 64 hexadecimal digits"},
  }));
  const ScratchFolder folder;
  if (!text.empty()) folder.Write("hush", text);
  Process daemon({"throngd", kArenaFlag, "--set=Server.Port=0", "--set=" + key + "=" + folder.Path("hush")});
  CHECK(daemon.Finish() == 1);
  CHECK_THAT(daemon.Errors(), Mentions(key + ": ") && Mentions(cause) && !Mentions("hush"));
}

}  // namespace throng
