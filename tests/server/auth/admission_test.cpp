#include <nlohmann/json.hpp>

#include "tests/support/games.h"
#include "tests/support/log_capture.h"

namespace throng {
namespace {

constexpr const char* kSecret = "0123456789abcdef0123456789abcdef";

// A server that wants tokens, and whose calendar reads 1000 until a test moves it.
struct Gated {
  explicit Gated(
      const std::string& script = "",
      const std::function<void(HarnessOptions&)>& adjust = [](HarnessOptions&) {})
      : stage(SmallGame("Rpcs.Tell = { Kind = 'Client', Arguments = [{ Name = 'Text', Type = 'string' }] }",
                        {{"game.lua", script}}),
              Options(adjust)) {}

  HarnessOptions Options(const std::function<void(HarnessOptions&)>& adjust) {
    HarnessOptions options{.shards = 2};
    options.server.auth = {.token_keys = {kSecret}, .calendar = [this] { return now; }};
    adjust(options);
    return options;
  }

  // With these changes to its claims; a null takes one away.
  std::string Token(const std::string& changes = "{}", const std::string& key = kSecret) {
    nlohmann::json claims{{"sub", "p" + std::to_string(++tokens)},
                          {"aud", "throng"},
                          {"iat", now},
                          {"exp", now + 60},
                          {"jti", std::to_string(tokens)}};
    claims.merge_patch(nlohmann::json::parse(changes));
    return SignToken(claims.dump(), key);
  }

  // How a client stands a second after it began to connect.
  std::string Try(const std::string& token, const std::string& server_key = "") {
    last = &stage.Connect(Link::Symmetric(100ms), {.token = token, .server_key = server_key});
    stage.Run(1s);
    return last->client.State() == ClientState::kReady ? "ready" : last->DisconnectedFor();
  }

  double now = 1000;
  int tokens = 0;
  Stage stage;
  Viewer* last = nullptr;
};

}  // namespace

TEST_CASE("A token from an ordinary library is taken once") {
  // Made with PyJWT.
  const std::string token =
      "eyJhbGciOiJIUzI1NiIsImtpZCI6ImsxIiwidHlwIjoiSldUIn0."
      "eyJzdWIiOiJhZGEiLCJhdWQiOlsic2hvcCIsInRocm9uZyJdLCJpYXQi"
      "OjEwMDAsImV4cCI6MjAwMC41LCJqdGkiOiIxIn0.VwSQ8NYBJAsD1EhnCkd2rg3-97F5bzPLsB8E9fsP8Og";
  Gated gate;
  CHECK(gate.Try(token + "\r\n") == "ready");
  const Viewer& first = *gate.last;
  CHECK(gate.Try(token) == "bad_token");
  CHECK(gate.Try(token + "=") == "bad_token");
  CHECK(first.client.State() == ClientState::kReady);

  first.client.Leave();
  gate.now = 3000;
  CHECK(gate.Try(gate.Token()) == "ready");
  gate.now = 1500;
  CHECK(gate.Try(token) == "bad_token");
}

TEST_CASE("A wrong token is refused within a second and the log has the cause but not the token") {
  const auto [changes, cause] = GENERATE(table<std::string, std::string>({
      {R"({"exp": 1000})", "it has expired"},
      {R"({"exp": null})", "it has no exp"},
      {R"({"iat": null})", "it has no iat"},
      {R"({"sub": null, "iat": null, "jti": null})", "it has no sub, no iat, no jti"},
      {R"({"exp": "9999"})", "its exp is not a number"},
      {R"({"nbf": "0"})", "its nbf is not a number"},
      {R"({"exp": 1060000})", "more than Auth.MaxTokenSeconds (86400) after its iat"},
      {R"({"exp": 1e308})", "Auth.MaxTokenSeconds"},
      {R"({"iat": 1000000, "exp": 1060000})",
       "its iat is in the future; it counts seconds, not milliseconds"},
      {R"({"aud": "other"})", "its aud is not Auth.Audience"},
      {R"({"aud": {"a": "throng"}})", "its aud is not Auth.Audience"},
      {R"({"aud": null})", "it has no aud"},
      {R"({"sub": ""})", "no sub"},
      {R"({"sub": ")" + std::string(kMaxAccountBytes + 1, 'a') + R"("})", "no sub of 1 to 256 bytes"},
      {R"({"jti": null})", "no jti"},
      {R"({"nbf": 1061})", "in the future"},
      {R"({"iat": 1061, "exp": 2000})", "in the future"},
      {R"({"iat": 939})", "before this server started"},
      {R"({"a": [[[[[[[[1]]]]]]]]})", "up to 8 levels"},
  }));
  Gated gate;
  const LogCapture log;
  const std::string token = gate.Token(changes);
  CHECK(gate.Try(token) == "bad_token");
  CHECK_THAT(log.Text(), Mentions(cause) && !Mentions(token.substr(token.size() - 20)) && !Mentions(kSecret));
  CHECK(gate.last->All<on::Welcomed>().empty());
}

TEST_CASE("Only HS256 with a present key signs a token and keys rotate while players stay") {
  Gated gate;
  const std::string good = gate.Token();
  const std::string claims = good.substr(good.find('.'), good.rfind('.') - good.find('.') + 1);
  CHECK(gate.Try("eyJhbGciOiJub25lIn0" + claims) == "bad_token");
  CHECK(gate.Try("") == "bad_token");
  CHECK(gate.Try(gate.Token("{}", "new")) == "bad_token");
  CHECK(gate.Try(gate.Token(R"({"sub": 42, "nbf": 1060, "iat": 940})")) == "ready");
  const Viewer& stayer = *gate.last;

  gate.stage.GetServer().GetAdmission().Tokens().SetKeys({"new", kSecret});
  CHECK(gate.Try(gate.Token("{}", "new")) == "ready");
  CHECK(gate.Try(gate.Token()) == "ready");
  gate.stage.GetServer().GetAdmission().Tokens().SetKeys({"new"});
  CHECK(gate.Try(gate.Token()) == "bad_token");
  CHECK(stayer.client.State() == ClientState::kReady);
}

TEST_CASE("A token may live as long as the settings say and no longer") {
  Gated gate("", [](HarnessOptions& options) { options.server.auth.max_token_seconds = 300; });
  CHECK(gate.Try(gate.Token(R"({"exp": 1300})")) == "ready");
  CHECK(gate.Try(gate.Token(R"({"exp": 1301})")) == "bad_token");
}

TEST_CASE("The log tells a wrong algorithm from a wrong key") {
  const auto [header, cause] = GENERATE(table<std::string, std::string>({
      {R"({"alg":"RS256","kid":"a"})", "its algorithm is RS256, and only HS256 is taken"},
      {R"({ "typ": "JWT", "alg": "ES256K" })", "its algorithm is ES256K"},
      {R"({"alg":"HS512"})", "its algorithm is HS512"},
      {R"({"alg":"none"})", "its algorithm is none"},
      {R"({"alg":"a stranger's words"})", "its header does not give HS256"},
      {R"({"alg":"HS256","kid":"none"})", "no key in Auth.TokenKeyFile signed it"},
  }));
  Gated gate;
  const LogCapture log;
  // A token's middle part is its claims in base64, as a header is written.
  const std::string other = SignToken(header, kSecret);
  const size_t start = other.find('.') + 1;
  const std::string good = gate.Token();
  CHECK(gate.Try(other.substr(start, other.rfind('.') - start) + good.substr(good.find('.'))) == "bad_token");
  CHECK_THAT(log.Text(), Mentions(cause) && !Mentions("stranger"));
}

TEST_CASE("A token may be as long as its limit and no longer") {
  Gated gate;
  std::string token;
  for (size_t pad = 2900; token.size() < kMaxTokenBytes - 1; ++pad)
    token = gate.Token(R"({"pad": ")" + std::string(pad, 'x') + "\"}");
  CHECK(gate.Try(token) == "ready");

  RawPeer peer(gate.stage);
  peer.Send(message::Hello{gate.Token(R"({"pad": ")" + std::string(3100, 'x') + "\"}")});
  peer.Run(200ms);
  CHECK(peer.disconnected_for == "bad_token");
}

TEST_CASE("A server with keys may let anonymous players in but never a wrong token") {
  Gated gate("function T:OnJoin(client) print(client:GetAccount(), next(client:GetClaims())) end",
             [](HarnessOptions& options) { options.server.auth.allow_anonymous = true; });
  CHECK(gate.Try("") == "ready");
  CHECK(gate.Try("") == "ready");
  CHECK(gate.Try("a.b.c") == "bad_token");
  CHECK(gate.stage.log == "game.lua:1: nil nil\ngame.lua:1: nil nil\n");
}

TEST_CASE("Claims reach the join hook which may refuse") {
  Gated gate(
      R"(function T:CanJoin(client) local claims = client:GetClaims() print(client:GetAccount(), claims.roles[2], client:GetPawn()) return claims.level > 3 end
    function T:OnLeave() print("left") end)");
  CHECK(gate.Try(gate.Token(R"({"sub": "a\nb\u001b", "roles": ["x", "y"], "level": 4})")) == "ready");
  const Viewer& watcher = *gate.last;
  CHECK(gate.Try(gate.Token(R"({"roles": [], "level": 3})")) == "refused");
  CHECK(gate.stage.log == "game.lua:1: a?b? y nil\ngame.lua:1: p2 nil nil\n");
  CHECK(gate.Try(gate.Token()) == "refused");
  CHECK(watcher.All<on::Spawned>().size() == 1);
  CHECK(gate.stage.GetServer().ClientCount() == 1);
}

TEST_CASE("A newer login wins even on a full server and the older one's timeout destroys nothing") {
  const bool older_is_gone = GENERATE(false, true);
  Gated gate("", [](HarnessOptions& options) { options.server.max_clients = 1; });
  const LogCapture log;
  REQUIRE(gate.Try(gate.Token(R"({"sub": "one\r\nline"})")) == "ready");
  const Viewer& older = *gate.last;
  if (older_is_gone) older.link = Link::Symmetric(100ms, 1);

  const std::string waiting = gate.Token();
  CHECK(gate.Try(waiting) == "server_full");
  CHECK(gate.Try(gate.Token(R"({"sub": "one\r\nline"})")) == "ready");
  const Viewer& newer = *gate.last;
  gate.stage.Run(45s);
  CHECK(older.DisconnectedFor() == (older_is_gone ? "timeout" : "replaced"));
  CHECK(gate.stage.GetWorld().Actors() == std::vector{newer.client.Pawn()});
  CHECK_THAT(log.Text(), Mentions("of \"one??line\": replaced"));

  CHECK(gate.Try(gate.Token(R"({"sub": "one\r\nline"})")) == "ready");
  CHECK(newer.DisconnectedFor() == "replaced");
  gate.last->client.Leave();
  gate.stage.Run(200ms);
  CHECK(gate.Try(waiting) == "ready");
}

TEST_CASE("An account's older login has left before a newer one joins however close they come") {
  Gated gate("function T:OnJoin() print('+') end function T:OnLeave() print('-') end");
  std::deque<RawPeer> peers;
  for (int login = 0; login < 12; ++login) {
    // Neither waits for its welcome, and every other pair comes at once.
    const auto batch = peers.size();
    for (int i = 0; i <= login % 2; ++i) peers.emplace_back(gate.stage);
    for (size_t i = batch; i < peers.size(); ++i) {
      peers[i].Send(message::Hello{gate.Token(R"({"sub": "one"})")});
      peers[i].Send(message::EnterWorld{});
      peers[i].Flush();
    }
    peers.back().Run(200ms);
    REQUIRE(gate.stage.GetWorld().ActorCount() == 1);
  }
  CHECK(gate.Try(gate.Token(R"({"sub": "one"})")) == "ready");
  std::string order = gate.stage.log;
  std::erase_if(order, [](char c) { return c != '+' && c != '-'; });
  CHECK_THAT(order, Mentions("+-+-") && !Mentions("++"));
}

TEST_CASE("A client learns within a second that the server is full or draining or wrongly pinned") {
  Gated gate("", [](HarnessOptions& options) { options.server.max_clients = 1; });
  const std::string token = gate.Token();
  CHECK(gate.Try(token, ToHex(KeyPair::Of({}).public_key)) == "wrong_server_key");
  CHECK(gate.Try(token, ToHex(gate.stage.GetServer().PublicKey())) == "ready");
  CHECK(gate.Try(gate.Token()) == "server_full");
  for (const auto& shard : gate.stage.GetHarness().Shards()) shard->Close(DisconnectReason::kShutdown);
  CHECK(gate.Try(gate.Token()) == "shutdown");
}

TEST_CASE("A token goes beyond loopback only to a pinned server") {
  SimulatedNetwork network(1, {});
  const Link link;
  ClientHost host(network.Open(link));
  const Address far{0x0a0a0a0a, 1};
  CHECK_THAT(ErrorOf(host.Connect(far, {.token = "a.b.c"})), Mentions("only with the server's key"));
  CHECK_THAT(ErrorOf(host.Connect(far, {.server_key = "abc"})), Mentions("not 64 hexadecimal digits"));
  CHECK(host.Connect(far, {.token = "a.b.c", .server_key = std::string(64, 'A')}));
}

TEST_CASE("Nothing travels in the clear and no two connections repeat a message even with one server key") {
  std::set<std::string> seen;
  for (int start = 0; start < 2; ++start) {
    Gated gate("function T:OnJoin(client) client:GetPawn():Tell('a private word') end",
               [](HarnessOptions& options) { options.server.auth.server_key = Key{1}; });
    const std::string token = gate.Token();
    Link link = GoodLink();
    link.up.drop = link.down.drop = [&](Channel /*channel*/, Bytes bytes) {
      const std::string message(bytes.begin(), bytes.end());
      REQUIRE(seen.insert(message).second);
      for (const std::string& secret : {token.substr(40, 8), std::string("private"), std::string("Player")})
        REQUIRE(message.find(secret) == std::string::npos);
      return false;
    };
    const Viewer& viewer = gate.stage.Connect(link, {.token = token});
    gate.stage.Run(2s);
    CHECK(viewer.Calls() == Lines{"Tell(a private word)"});
  }
  CHECK(seen.size() > 200);
}

TEST_CASE("A replayed or forged datagram is dropped and ends nothing") {
  Stage stage(SmallGame("Rpcs.Ping = { Kind = 'Server', Reliable = false }",
                        {{"player.lua", "function T:Ping() print('ping') end"}}));
  const Viewer& doubled = stage.Join(Link::Symmetric(50ms, 0, 10ms, 1));
  REQUIRE(doubled.Call(doubled.client.Pawn(), "Ping"));
  RawPeer peer(stage);
  peer.Enter();
  peer.SendUnsealed(Channel::kCalls, EncodeClientMessage(message::Call{peer.pawn}));
  peer.Run(500ms);
  CHECK(stage.log == "player.lua:1: ping\n");
  CHECK(peer.disconnected_for == "");

  peer.SendUnsealed(Channel::kEvents, EncodeClientMessage(message::Call{peer.pawn}));
  peer.Run(200ms);
  CHECK(peer.disconnected_for == "bad_message");
}

TEST_CASE("A peer that has not proved its address gets one answer no longer than its greeting") {
  Stage stage;
  stage.AddCrowd(100);
  RawPeer peer(stage, false);
  peer.SendUnsealed(Channel::kEvents, MakeGreeting(KeyPair::Of({})));
  if (GENERATE(false, true)) peer.SendUnsealed(Channel::kEvents, EncodeClientMessage(message::Hello{}));
  peer.Run(kSilenceLimit + 500ms);
  CHECK(peer.messages_received <= 1);
  CHECK(peer.BytesReceived() < 1200);
  CHECK(peer.disconnected_for != "");
  CHECK(stage.GetServer().ClientCount() == 0);
}

TEST_CASE("No token is taken while the table of used ones is full") {
  Gated gate("", [](HarnessOptions& options) { options.server.auth.max_used_tokens = 2; });
  CHECK(gate.Try(gate.Token()) == "ready");
  CHECK(gate.Try(gate.Token()) == "ready");
  CHECK(gate.Try(gate.Token()) == "overloaded");
  gate.now += 60;
  CHECK(gate.Try(gate.Token()) == "ready");
}

TEST_CASE("A stream of bad clients writes few lines to the log", "[whole]") {
  Gated gate("", [](HarnessOptions& options) { options.shards = 1; });
  const LogCapture log;
  for (int i = 0; i < 100; ++i) gate.stage.Connect(GoodLink(), {.token = "a.b.c"});
  gate.stage.Run(1s);
  CHECK(std::ranges::count(log.Text(), '\n') == 10);
}

}  // namespace throng
