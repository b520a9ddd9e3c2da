#include <rapidcheck.h>

#include "common/values/json.h"
#include "tests/support/catch.h"
#include "tests/support/games.h"

namespace throng {
namespace {

// A backend that answers only when it is told to.
struct Mailroom {
  HarnessOptions Options(size_t max_pending = 100) {
    HarnessOptions options;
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

// What a script saves of a reply, which it has as `body`, after doing this to it.
std::string SavedAgain(const std::string& json, const std::string& changes = "") {
  Mailroom mail;
  Stage stage(
      SmallGame("Properties.Stats = { Type = 'struct', Fields = { Aim = { Type = 'float' }, Kills = { Type = "
                "'int' } } }",
                {{"game.lua",
                  "function T:OnStart() Throng.Request('Shop', {}, function(reply) local body = reply.Body " +
                      changes + " Throng.Request('Shop', { Body = body }) end) end"}}),
      mail.Options());
  mail.replies.push_back({.request = 1, .body = *ParseValue(json)});
  stage.Run(100ms);
  return mail.sent.size() == 2 ? mail.sent[1].body : stage.log;
}

nlohmann::json RandomJson(Random& random, int depth) {
  const auto leaves = nlohmann::json::parse(R"([true, false, null, 0, -7, 1.0, 0.1, 1e300, 9007199254740993,
      -9223372036854775808, 18446744073709551615, "", "12", "\u0000\u00e9"])");
  if (depth > 0 && random.Chance(0.2 * depth))
    return leaves[random.Below(static_cast<uint32_t>(leaves.size()))];
  const bool is_object = random.Chance(0.5);
  nlohmann::json json = is_object ? nlohmann::json::object() : nlohmann::json::array();
  const std::array<std::string, 5> keys{"", "1", "2", "name", std::string(300, 'k')};
  for (uint32_t count = random.Below(5); count > 0; --count)
    (is_object ? json[keys[random.Below(keys.size())]] : json.emplace_back()) = RandomJson(random, depth + 1);
  return json;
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
      {"{ Body = { [0] = 1 } }", "a table must be a list from 1"},
      {"{ Body = { 1, name = 2 } }", "a table must be a list from 1"},
      {"{ Body = { [1 << 40] = 1 } }", "use text for such keys"},
      {R"({ Body = ('\1'):rep(50000) })", "more than 262144 bytes of JSON"},
      {"{}, 'Done'", "function expected"}};
  for (const auto& [options, cause] : mistakes) CHECK_THAT(RequestOf(options), Mentions(cause));
}

TEST_CASE("JSON that is loaded and saved untouched comes back the same") {
  CHECK(rc::check([](uint64_t seed) {
    Random random(seed);
    const std::string json = RandomJson(random, 0).dump();
    RC_ASSERT(SavedAgain(json) == json);

    // As a recording keeps it.
    RC_ASSERT(WriteJson(ValueToJson(**ParseValue(json))) == json);
  }));
}

TEST_CASE("What a script changes in loaded JSON is saved and the rest keeps its shape") {
  const std::string json =
      R"({"flags":{"a":1},"guild":null,"hash":18446744073709551615,"pet":null,"slots":[null,null,false]})";
  CHECK(SavedAgain(json, "assert(body.guild == nil and body.slots[1] == false)") == json);
  CHECK(SavedAgain(json, "body.flags.a, body.guild, body.hash, body.slots[2] = nil, false, 5, 'Axe'") ==
        R"({"flags":{},"guild":false,"hash":5,"pet":null,"slots":[null,"Axe",false]})");
}

TEST_CASE("A table from JSON that is stored in a property is that property from then on") {
  CHECK(SavedAgain(R"({"id":null,"stats":{"Aim":0.5}})",
                   "local p = Throng.Spawn('Player') p.Stats = body.stats body.stats.Kills = 3 "
                   "p.Stats.Kills = p.Stats.Kills + 1") == R"({"id":null,"stats":{"Aim":0.5,"Kills":4}})");
}

TEST_CASE("The nulls of a loaded list move with its items") {
  CHECK(SavedAgain(R"({"slots":["sword",null,"rope",null,"gem"]})", "table.remove(body.slots, 1)") ==
        R"({"slots":[null,"rope",null,"gem"]})");
}

TEST_CASE("A list with gaps is saved with a null in each") {
  CHECK(RequestOf("{ Body = { items = { 'Axe', nil, 'Map' }, last = { [3] = true } } }") ==
        R"(POST  {"items":["Axe",null,"Map"],"last":[null,null,true]})");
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
