#include "tools/testing/test_api.h"

#include <stdexcept>

#include "common/values/json.h"
#include "server/scripting/api/options.h"
#include "server/scripting/values/json_shapes.h"
#include "server/scripting/values/values.h"

namespace throng {
namespace {

// In Lua's registry.
constexpr const char* kRunKey = "the test run";
constexpr const char* kTestsKey = "the tests";

int FailTest(lua_State* lua) { Fail(lua, std::string(CheckText(lua, 1))); }

}  // namespace

void TestApi::Open(lua_State* lua, TestRun& run) {
  const int top = lua_gettop(lua);
  lua_pushlightuserdata(lua, &run);
  lua_setfield(lua, LUA_REGISTRYINDEX, kRunKey);
  lua_newtable(lua);
  lua_setfield(lua, LUA_REGISTRYINDEX, kTestsKey);
  lua_register(lua, "Test", Declare);
  lua_register(lua, "SendMessage", SendMessage);
  DefinePlayerClass(lua);

  const std::string_view library = TestLibrary().front().text;
  const int compiled = luaL_loadbufferx(lua, library.data(), library.size(), "=the test library", "t");
  lua_newtable(lua);
  SetFunctions(lua,
               {{"Fail", FailTest}, {"Connect", Connect}, {"TakeRequests", TakeRequests}, {"Reply", Reply}});
  luaL_getmetatable(lua, ScriptTestPlayer::kClass);
  lua_getfield(lua, -1, "__index");
  lua_remove(lua, -2);
  if (compiled != LUA_OK || lua_pcall(lua, 2, 0, 0) != LUA_OK)
    throw std::logic_error(std::string(TextAt(lua, top + 1)));
  lua_settop(lua, top);
}

void TestApi::PushTest(lua_State* lua, size_t index) {
  lua_getfield(lua, LUA_REGISTRYINDEX, kTestsKey);
  lua_rawgeti(lua, -1, static_cast<lua_Integer>(index) + 1);
  lua_remove(lua, -2);
}

TestRun& TestApi::RunOf(lua_State* lua) {
  lua_getfield(lua, LUA_REGISTRYINDEX, kRunKey);
  TestRun& run = *static_cast<TestRun*>(lua_touserdata(lua, -1));
  lua_pop(lua, 1);
  return run;
}

TestPlayer& TestApi::CheckPlayer(lua_State* lua) {
  return RunOf(lua).players_[CheckObject<ScriptTestPlayer>(lua, 1).index];
}

// A name, any options, and a function.
int TestApi::Declare(lua_State* lua) {
  if (!ContextOf(lua).loading) Fail(lua, "a Test is declared at the top of its file, and not within another");
  TestHeading heading{Printable(CheckText(lua, 1), Invoker::kMaxErrorBytes), PlaceOf(lua)};
  if (lua_gettop(lua) == 2) {
    lua_pushnil(lua);
    lua_insert(lua, 2);
  }
  luaL_checktype(lua, 3, LUA_TFUNCTION);
  const Options options(lua, 2, {"Settings", "Services"});
  if (options.Push("Settings")) heading.settings = CheckRecord(lua, lua_gettop(lua), "Settings");
  if (options.Push("Services")) {
    if (!lua_istable(lua, -1)) Fail(lua, "Services must be a list of names");
    for (lua_Integer i = 1; lua_rawgeti(lua, -1, i) != LUA_TNIL; ++i, lua_pop(lua, 1))
      heading.services.emplace_back(CheckText(lua, -1));
  }
  std::vector<TestHeading>& headings = RunOf(lua).headings_;
  headings.push_back(std::move(heading));
  lua_getfield(lua, LUA_REGISTRYINDEX, kTestsKey);
  lua_pushvalue(lua, 3);
  lua_rawseti(lua, -2, std::ssize(headings));
  return 0;
}

int TestApi::Connect(lua_State* lua) {
  WorldOf(lua);
  TestRun& run = RunOf(lua);
  if (run.players_.size() == TestRun::kMaxPlayers)
    Fail(lua, "a test joins at most " + std::to_string(TestRun::kMaxPlayers) + " players");
  const Options options(lua, 1, {"Account", "Claims", "Link"});
  Json claims =
      options.Push("Claims") ? ValueToJson(CheckRecord(lua, lua_gettop(lua), "Claims")) : Json::object();
  ClientOptions client;
  if (options.Push("Account")) {
    claims.update({{"sub", CheckText(lua, -1)},
                   {"aud", AuthOptions{}.audience},
                   {"iat", 0},
                   {"exp", 1},
                   {"jti", run.players_.size()}});
    client.token = SignToken(WriteJson(claims), run.token_key_);
  } else if (!claims.empty()) {
    Fail(lua, "only a player with an Account has Claims");
  }
  if (!options.Push("Link")) lua_pushnil(lua);
  run.players_.push_back({run.harness_->Join(CheckLink(lua, lua_gettop(lua)), client)});
  PushObject(lua, ScriptTestPlayer{run.players_.size() - 1});
  return 1;
}

int TestApi::SendMessage(lua_State* lua) {
  WorldOf(lua);
  OperatorMessage message{CheckEventName(lua, 1)};
  if (!lua_isnoneornil(lua, 2)) message.body = std::make_shared<const Value>(CheckJson(lua, 2));
  if (!RunOf(lua).harness_->GetServer().SendMessage(std::move(message)))
    Fail(lua, "too many messages are waiting");
  return 0;
}

int TestApi::TakeRequests(lua_State* lua) {
  lua_newtable(lua);
  lua_Integer count = 0;
  for (const BackendRequest& request : std::exchange(RunOf(lua).requests_, {})) {
    PushValue(lua, Record{{"Number", static_cast<int64_t>(request.number)},
                          {"Service", ContextOf(lua).options.backend.services[request.service]},
                          {"Order", request.order},
                          {"Method", request.method},
                          {"Path", request.path}});
    if (const Result<SharedBody> body = ParseValue(request.body); body && *body) {
      PushJson(lua, **body);
      lua_setfield(lua, -2, "Body");
    }
    lua_rawseti(lua, -2, ++count);
  }
  return 1;
}

// A request's number, a status or the name of an error, and any body. The body goes through JSON, as a real
// one would.
int TestApi::Reply(lua_State* lua) {
  BackendReply reply{static_cast<uint64_t>(lua_tointeger(lua, 1))};
  if (lua_type(lua, 2) == LUA_TSTRING) {
    const auto* const name = std::ranges::find(kRequestOutcomeNames, TextAt(lua, 2));
    reply.outcome = static_cast<RequestOutcome>(name - kRequestOutcomeNames.begin());
    if (name == kRequestOutcomeNames.end() || reply.outcome <= RequestOutcome::kStatus)
      Fail(lua,
           "a stand-in returns a status, or an error such as \"timeout\", and not " + Quote(TextAt(lua, 2)));
  } else {
    reply.status =
        static_cast<int>(CheckNumber(lua, 2, "the status that a stand-in returns", 100, 599, true));
    reply.outcome = reply.status / 100 == 2 ? RequestOutcome::kOk : RequestOutcome::kStatus;
    const std::string json = lua_isnoneornil(lua, 3) ? "" : WriteJson(ValueToJson(CheckJson(lua, 3)));
    reply.body = OrFail(lua, ParseValue(json));
    reply.bytes = json.size();
  }
  RunOf(lua).replies_.push_back(std::move(reply));
  return 0;
}

}  // namespace throng
