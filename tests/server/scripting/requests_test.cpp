#include "tests/support/catch.h"
#include "tests/support/games.h"

namespace throng {
namespace {

// A backend that answers only when it is told to.
struct Mailroom {
  RigOptions Options(size_t max_pending = 100) {
    RigOptions options;
    options.server.scripts.backend = {{"Shop"},
                                      max_pending,
                                      [this](BackendRequest request) { sent.push_back(std::move(request)); },
                                      [this] { return std::exchange(replies, {}); }};
    return options;
  }

  std::vector<BackendRequest> sent;
  std::vector<BackendReply> replies;
};

std::string RequestOf(const std::string& options) {
  Mailroom mail;
  const std::string log = RunLua("Throng.Request('shop', " + options + ")", "", mail.Options());
  return mail.sent.empty() ? log : mail.sent[0].method + " " + mail.sent[0].path + " " + mail.sent[0].body;
}

}  // namespace

TEST_CASE("A request's path and query and body are text wherever they came from") {
  CHECK(RequestOf("nil") == "GET  ");
  CHECK(RequestOf("{ Path = 'a//b c/' }") == "GET /a/b%20c/ ");
  CHECK(RequestOf("{ Path = '@other.example' }") == "GET /%40other.example ");
  CHECK(RequestOf(R"({ Method = 'delete', Path = { '../x?y#\r\n', 7, 'é' } })") ==
        "DELETE /..%2Fx%3Fy%23%0D%0A/7/%C3%A9 ");
  CHECK(RequestOf("{ Query = { b = 'x&y=z', ['a b'] = true } }") == "GET ?a%20b=true&b=x%26y%3Dz ");
  CHECK(
      RequestOf(
          R"({ Body = { text = '"\n', whole = 1 << 60, at = Vector(1, 2.5), none = {}, list = { false, 0.1 } } })") ==
      R"(POST  {"at":[1.0,2.5,0.0],"list":[false,0.1],"none":[],"text":"\"\n","whole":1152921504606846976})");
}

TEST_CASE("A request that cannot be sent whole is an error that names its cause") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"{ Path = 'a/../b' }", "a segment of the Path cannot be \"..\""},
      {"{ Path = { 'a', '' } }", "a segment of the Path cannot be \"\""},
      {"{ Path = { nil } }", "is a segment nil?"},
      {"{ Path = 'a?b=c' }", "give a Query"},
      {"{ Path = { {} } }", "must be text, a number or a boolean"},
      {"{ Path = ('a'):rep(5000) }", "more than 4096 bytes"},
      {"{ Url = 'http://other.example' }", "there is no option \"Url\""},
      {"{ Method = 'CONNECT' }", "the Method must be"},
      {"{ Method = 'GET', Body = 1 }", "a GET has no Body"},
      {"{ Body = { 0 / 0 } }", "not finite"},
      {R"({ Body = { ['\xff'] = 1 } })", "not UTF-8"},
      {"{ Body = { [('k'):rep(257)] = 1 } }", "key is longer than 256 bytes"},
      {R"({ Body = ('\1'):rep(50000) })", "more than 262144 bytes of JSON"},
      {"{}, 'Done'", "function expected"}};
  for (const auto& [options, cause] : mistakes) CHECK_THAT(RequestOf(options), Mentions(cause));
}

TEST_CASE("Every callback runs once and a flood of replies is spread over ticks") {
  Mailroom mail;
  Stage stage(SmallGame("", {{"game.lua", R"(
    function T:OnStart()
      self.heard = {}
      for _ = 1, 8 do
        Throng.Request('Shop', {}, function(reply) table.insert(self.heard, reply.Error or reply.Body) assert(reply.Body ~= 2) end)
      end
      print(select(2, pcall(Throng.Request, 'Shop')))
    end
    function T:OnTick() if #self.heard > 0 then print(table.concat(self.heard, ' ')) self.heard = {} end end)"}}),
              mail.Options(4));
  CHECK_THAT(std::exchange(stage.log, {}), Mentions("the service's queue is full"));
  stage.Run(1s);
  CHECK_THAT(std::exchange(stage.log, {}),
             Mentions("game.lua:9: queue_full queue_full queue_full queue_full\n"));

  REQUIRE(mail.sent.size() == 4);
  for (const uint64_t number : {4, 2, 2, 1, 3})
    mail.replies.push_back({.request = number,
                            .body = std::make_shared<const Value>(static_cast<int64_t>(number)),
                            .bytes = kMaxBodyBytes / 3});
  stage.Run(1s);
  CHECK_THAT(stage.log, Mentions("game.lua:5: assertion failed! (in a request's callback)\ngame.lua:9: 4 "
                                 "2\ngame.lua:9: 1\ngame.lua:9: 3\n"));
  CHECK(stage.GetServer().Scripts().Services()[0].pending == 0);
}

}  // namespace throng
