#include "common/values/json.h"
#include "server/auth/token.h"
#include "server/base/text_file.h"
#include "tests/support/arena.h"
#include "tests/support/games.h"

namespace throng {
namespace {

// The game that docs/backend.md gives: its first block of Lua is the game's script, and its second the
// pawn's.
GameContent RecipeGame() {
  const std::string page = *ReadTextFile(THRONG_SOURCE_DIR "/docs/backend.md", 1 << 20);
  GameFiles files = SmallGame("Properties.Coins = { Type = 'int' }");
  size_t at = 0;
  for (const char* name : {"game.lua", "player.lua"}) {
    at = page.find("```lua\n", at) + std::string_view("```lua\n").size();
    files[name] = page.substr(at, page.find("```", at) - at);
  }
  return *LoadGameOf(files);
}

// Arena or the recipe, with a service that has 50 coins for the one account.
class SavingGame {
 public:
  explicit SavingGame(bool is_arena)
      : property_(is_arena ? "Purse.Coins" : "Coins"),
        stage(Options(), is_arena ? Arena::Content() : RecipeGame()) {}

  Viewer& Join() {
    const Json claims{
        {"sub", "ann"}, {"aud", AuthOptions().audience}, {"iat", 1000}, {"exp", 1100}, {"jti", ++visits_}};
    Viewer& viewer = stage.Connect(GoodLink(), {.token = SignToken(claims.dump(), key_)});
    stage.Run(1s);
    pawn = viewer.client.Pawn();
    return viewer;
  }

  void Leave(Viewer& viewer) {
    viewer.client.Leave();
    stage.Run(1s);
  }

  int64_t Coins() {
    const World& world = stage.GetWorld();
    return std::get<int64_t>(world.Read(pawn, *world.TypeOf(pawn).FindProperty(property_)));
  }
  void SetCoins(int64_t coins) { stage.Write(pawn, property_, coins); }
  void DestroyPawn() { stage.GetServer().GetSimulation().GetLifecycle().Destroy(pawn); }

  std::string stored = R"({"Coins":50})";
  bool is_down = false;

 private:
  HarnessOptions Options() {
    HarnessOptions options;
    options.server.auth = {.token_keys = {key_}, .calendar = [] { return 1000.0; }};
    options.server.scripts.backend = {{"Players"},
                                      100,
                                      [this](const BackendRequest& request) { Serve(request); },
                                      [this] { return std::exchange(replies_, {}); }};
    return options;
  }

  void Serve(const BackendRequest& request) {
    if (is_down) return replies_.push_back({request.number, RequestOutcome::kUnreachable});
    if (request.method == "PUT") stored = request.body;
    replies_.push_back({.request = request.number, .status = 200, .body = *ParseValue(stored)});
  }

  std::string property_;
  std::string key_ = std::string(32, 'k');
  int visits_ = 0;
  std::vector<BackendReply> replies_;

 public:
  Stage stage;
  ActorId pawn;
};

}  // namespace

TEST_CASE("A player whose pawn is gone is saved as the pawn last was") {
  SavingGame game(GENERATE(false, true));
  Viewer& viewer = game.Join();
  CHECK(game.Coins() == 50);
  game.SetCoins(70);
  game.DestroyPawn();
  game.Leave(viewer);
  CHECK(game.stored == R"({"Coins":70})");
  CHECK(game.stage.GetServer().Scripts().Failures() == 0);
}

TEST_CASE("A crash loses at most ten seconds of a player's progress") {
  SavingGame game(GENERATE(false, true));
  game.Join();
  for (const int coins : {60, 70, 80}) {
    game.SetCoins(coins);
    game.stage.Run(10s);
    CHECK(game.stored == R"({"Coins":)" + std::to_string(coins) + "}");
  }
}

TEST_CASE("A last save that fails is sent again and a player who comes back meanwhile has it") {
  SavingGame game(GENERATE(false, true));
  Viewer& viewer = game.Join();
  game.SetCoins(70);
  game.is_down = true;
  game.Leave(viewer);
  game.is_down = false;
  SECTION("on a timer") { game.stage.Run(6s); }
  SECTION("as the server stops") {
    game.stage.GetServer().Stop();
    game.stage.Run(100ms);
  }
  SECTION("coming back") {
    game.Join();
    CHECK(game.Coins() == 70);
    game.stage.Run(6s);
  }
  CHECK(game.stored == R"({"Coins":70})");
}

TEST_CASE("A stored record without coins is saved like any other") {
  SavingGame game(GENERATE(false, true));
  game.stored = "{}";
  game.Join();
  game.SetCoins(70);
  game.stage.Run(10s);
  CHECK(game.stored == R"({"Coins":70})");
}

TEST_CASE("What a pawn earns is kept even if the pawn is gone before its player has been loaded") {
  SavingGame game(GENERATE(false, true));
  game.is_down = true;
  Viewer& viewer = game.Join();
  game.SetCoins(3);
  game.DestroyPawn();
  game.is_down = false;
  game.stage.Run(6s);
  game.Leave(viewer);
  CHECK(game.stored == R"({"Coins":53})");
}

TEST_CASE("A player who could not be loaded is not saved over and is loaded when the service is back") {
  SavingGame game(GENERATE(false, true));
  game.is_down = true;
  Viewer& viewer = game.Join();
  game.SetCoins(3);
  game.is_down = false;
  const bool stays = GENERATE(false, true);
  if (stays) game.stage.Run(6s);
  game.Leave(viewer);
  game.stage.Run(11s);
  CHECK(game.stored == (stays ? R"({"Coins":53})" : R"({"Coins":50})"));
}

}  // namespace throng
