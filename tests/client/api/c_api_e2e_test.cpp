// The C API, as the shared library has it, against the real daemon.
#include <throng.h>

#include <cmath>
#include <csignal>

#include "tests/support/catch.h"
#include "tests/support/process.h"

namespace throng {
namespace {

constexpr const char* kApiGame = R"(
[Game]
Name = "Api"
Pawn = "Player"
Script = "game.lua"
Maps = ["Yard"]
[Maps.Yard]
Actors = [{ Type = "Rock", Position = [50, 0, 0] }, { Type = "Rock", Position = [60, 0, 0] }]
Boxes = [{ Position = [0, 90, 0], Size = [1, 2, 3] }]
[Types.Rock.Properties]
Carving = { Type = "string", Default = "old" }
[Types.Player]
Script = "player.lua"
Abilities = ["Blast", "Chant", "Cheer", "Cursed", "Shoot"]
Attributes = ["Mana"]
Inventory = { Slots = 2, Items = ["Wand"] }
Movement = { RunSpeed = 5 }
Properties.Nick = { Type = "string", Writer = "Owner" }
Properties.Bag = { Type = "array", MaxLength = 4, Writer = "Owner", Of = { Type = "struct", Fields = { N = { Type = "int", Min = 0, Max = 9 } } } }
Properties.Tally = { Type = "map", Key.Type = "string", Of.Type = "int", MaxLength = 2, VisibleTo = "Audience" }
Rpcs.Ride = { Kind = "Server" }
Rpcs.Quit = { Kind = "Server" }
Rpcs.Ask = { Kind = "Server", Arguments = [{ Name = "A", Type = "vector", Min = -9, Max = 9, Step = 0.5 }, { Name = "B", Type = "actor" }, { Name = "C", Type = "bool" }] }
Rpcs.Answer = { Kind = "Client", Arguments = [{ Name = "A", Type = "vector", Min = -9, Max = 9, Step = 0.5 }, { Name = "B", Type = "actor" }, { Name = "C", Type = "bool" }] }
[Types.Door]
Collider.Boxes = [{ Size = [1, 1, 1] }]
[Types.Arrow]
Projectile = { Speed = 1 }
[Types.Horse]
Movement = {}
[Attributes.Mana]
Max = 100
Default = 100
Level = "Foreground"
[Effects.Glow]
Duration = 500
GrantedTags = ["State.Lit"]
Cue = "sparkle"
[Items.Wand]
Abilities = ["Zap"]
[Abilities.Zap]
Cooldown = 500
[Abilities.Blast]
Targeting = "Direction"
Parameters.Power = { Type = "int", Min = 0, Max = 9 }
Cooldown = 500
Cost = { Mana = 10 }
Effects = ["Glow"]
SyncDelay = 2
[Abilities.Chant]
Script = "chant.lua"
Montage = "Chant"
[Abilities.Shoot]
Projectile = "Arrow"
[Abilities.Cheer]
Script = "cheer.lua"
[Abilities.Cursed]
Script = "cursed.lua"
Cooldown = 500
[Montages.Chant]
Length = 3
Sections = [{ Name = "Hum", Next = "Hum", Branches = ["Shout"] }, { Name = "Shout", Start = 2 }]
Actions = [{ Kind = "Event", Name = "Loud", Start = 2.1 }]
[Montages.Cheer]
Length = 2
)";

struct ApiGame {
  ApiGame()
      : daemon("PlayerClient.Networking = { MaxPriorities = 1, MaxOrigins = 1 }",
               {"--set=Game.Path=" + Write(folder)}) {}

  static std::string Write(const ScratchFolder& files) {
    files.Write("game.toml", kApiGame);
    files.Write("game.lua",
                "return { OnJoin = function(_, client) client:GetPawn():Teleport(Vector()) end }");
    files.Write("player.lua", R"(return {
      Ask = function(self, _, ...) self:Answer(...) end,
      Ride = function(self, client)
        self:AttachTo(Throng.Spawn('Horse', { Owner = client }), { Offset = Vector(0, 0, 1) })
        client:Possess(self:GetParent())
        self:SetAudience('riders')
        client:JoinAudience('riders')
        self.Tally.rides = 1
      end,
      Quit = function(self, client)
        if self:GetParent() then self:GetParent():Destroy() else client:Kick('Goodbye') end
      end })");
    files.Write("chant.lua",
                "return { ExecuteRemote = function(_, execution) execution:WaitForMontage() end }");
    files.Write("cheer.lua",
                "return { ExecuteRemote = function(_, execution) execution:PlayMontageAndWait('Cheer', { "
                "Rate = 2 }) end }");
    files.Write("cursed.lua", "return { CanExecute = function() return false end }");
    return files.Path();
  }

  ScratchFolder folder;
  Daemon daemon;
};

std::string Show(const throng_value& value) {
  std::ostringstream out;
  if (value.name != nullptr) out << value.name << "=";
  if (value.kind == THRONG_VALUE_BOOL) out << (value.integer != 0 ? "true" : "false");
  if (value.kind == THRONG_VALUE_INT || value.kind == THRONG_VALUE_ACTOR) out << value.integer;
  if (value.kind == THRONG_VALUE_NUMBER) out << value.number;
  if (value.kind == THRONG_VALUE_TEXT) out << std::string_view(value.text, value.count);
  if (value.kind == THRONG_VALUE_VECTOR)
    out << value.vector.x << "/" << value.vector.y << "/" << value.vector.z;
  if (value.kind < THRONG_VALUE_LIST) return out.str();
  for (uint32_t i = 0; i < value.count; ++i) out << (i == 0 ? "[" : " ") << Show(value.items[i]);
  return out.str() + (value.count == 0 ? "[]" : "]");
}

// A client, and its events as words: the name, the detail and the two values, where it has them.
class ApiPlayer {
 public:
  struct Heard {
    throng_event event;  // whose pointers are stale
    std::string words;
    throng_vector direction;
  };

  explicit ApiPlayer(const Daemon& daemon, uint32_t flags = 0, ApiPlayer* companion = nullptr)
      : companion_(companion) {
    REQUIRE(throng_client_connect(("127.0.0.1:" + daemon.port).c_str(), nullptr, nullptr, flags, &client_) ==
            THRONG_OK);
    if (companion != nullptr) companion->companion_ = this;
    Await((flags & THRONG_CONNECT_LOAD_FIRST) != 0 ? THRONG_EVENT_WELCOMED : THRONG_EVENT_READY);
  }
  ApiPlayer(const ApiPlayer&) = delete;
  ApiPlayer& operator=(const ApiPlayer&) = delete;
  ~ApiPlayer() {
    if (companion_ != nullptr) companion_->companion_ = nullptr;
    throng_client_destroy(client_);
  }

  operator throng_client*() const { return client_; }
  throng_actor Pawn() const { return throng_client_pawn(client_); }

  void Until(const std::function<bool()>& done) {
    for (int round = 0; round < 30'000 && !done(); ++round) {
      Update();
      if (companion_ != nullptr) companion_->Update();
      throng_client_wait(client_, 0.004);
    }
    std::string all;
    for (const Heard& heard : heard_) all += std::to_string(heard.event.kind) + " " + heard.words + "\n";
    INFO(all);
    REQUIRE(done());
  }

  // The first such event that has not been awaited yet.
  Heard Await(int32_t kind, const std::string& words = "") {
    const auto find = [&] {
      return std::ranges::find_if(heard_, [&](const Heard& heard) {
        return heard.event.kind == kind && heard.words.starts_with(words);
      });
    };
    INFO("awaiting " << kind << " " << words);
    Until([&] { return find() != heard_.end(); });
    Heard found = *find();
    heard_.erase(find());
    return found;
  }

  std::string Read(const auto& read, auto... arguments) {
    const throng_value* value = nullptr;
    return read(client_, arguments..., &value) == THRONG_OK ? Show(*value) : throng_error_message();
  }

  int LevelOf(throng_actor actor) const {
    throng_actor_view view{};
    return throng_actor_get_view(client_, actor, &view, sizeof view) == THRONG_OK ? view.level : -1;
  }

 private:
  void Update() {
    if (throng_client_update(client_) != THRONG_OK) FAIL(throng_error_message());
    while (const throng_event* event = throng_client_poll(client_)) {
      std::string words;
      for (const std::string& word :
           {std::string(event->name), std::string(event->detail), Show(event->old_value), Show(event->value)})
        words += word.empty() || words.empty() ? word : " " + word;
      heard_.push_back(
          {*event, words, event->target.direction_count > 0 ? event->target.directions[0] : throng_vector{}});
    }
  }

  throng_client* client_ = nullptr;
  ApiPlayer* companion_;
  std::vector<Heard> heard_;
};

std::string CauseOf(throng_status status, throng_status expected) {
  CHECK(status == expected);
  return throng_error_message();
}

}  // namespace

TEST_CASE(
    "Through the C API a client loads first and reads the game and its actors and moves and hears why it was "
    "dropped") {
  ApiGame game;
  ApiPlayer player(game.daemon, THRONG_CONNECT_LOAD_FIRST);
  const throng_value* description = nullptr;
  REQUIRE(throng_client_describe_game(player, &description) == THRONG_OK);
  CHECK(CauseOf(throng_pawn_equip(player, 1), THRONG_ERROR_STATE) == "the client is not in the world");
  CHECK(throng_client_state(player) == THRONG_STATE_LOADING);
  const throng_join_progress* progress = nullptr;
  REQUIRE(throng_client_get_join_progress(player, &progress) == THRONG_OK);
  CHECK((progress->definition_bytes > 100 && progress->definition == 1 && progress->world == 0));
  REQUIRE(throng_client_enter_world(player) == THRONG_OK);
  player.Await(THRONG_EVENT_READY);
  REQUIRE(throng_client_get_join_progress(player, &progress) == THRONG_OK);
  CHECK(progress->world == 1);
  CHECK(player.Await(THRONG_EVENT_SPAWNED, "Player").event.actor == player.Pawn());
  CHECK_THAT(Show(*throng_value_field(description, "maps")),
             Mentions("name=Yard blocks=[[position=0/90/0 size=1/2/3 yaw=0 is_ramp=false pitch=0 roll=0]]"));
  CHECK_THAT(Show(*description),
             Mentions("name=Blast targeting=direction range=0 cooldown=500 sync_delay=2"));
  CHECK(throng_value_field(description, "nothing") == nullptr);
  CHECK_THAT(player.Read(throng_client_get_stats),
             Mentions("actors=[foreground=3 midground=0 background=0] loaded_maps=[Yard]"));

  std::array<throng_actor_view, 4> views{};
  CHECK(throng_client_read_actors(player, THRONG_BACKGROUND, views.data(), 2, sizeof views[0]) == 3);
  CHECK((std::string(views[1].type) == "Rock" && views[1].pose.position.x == 60 && views[2].id == 0));
  REQUIRE(throng_pawn_set_input(player, 0, -7, -90, 0) == THRONG_OK);
  player.Until([&] {
    return throng_actor_get_view(player, player.Pawn(), &views[2], sizeof views[2]) == THRONG_OK &&
           views[2].pose.position.y < -3;
  });
  CHECK((views[2].is_owned == 1 && views[2].pose.yaw == 270 && views[2].pose.position.x == 0));
  CHECK(throng_client_time(player) > 0.5);
  CHECK_THAT(Show(throng_value_field(description, "types")->items[views[2].type_index]),
             Mentions("[name=Player "));

  const throng_actor near = views[0].id;
  const throng_actor far = views[1].id;
  const throng_vector beyond{70, 0, 0};
  const auto await_levels = [&](int of_near, int of_far) {
    player.Until([&] { return player.LevelOf(near) == of_near && player.LevelOf(far) == of_far; });
  };
  CHECK(throng_view_set_caps(player, nullptr, 51, 0) == THRONG_ERROR_INVALID);
  CHECK_THAT(throng_error_message(), Mentions("PlayerClient.Networking.MaxNumInForeground"));
  REQUIRE(throng_view_set_caps(player, nullptr, 1, 0) == THRONG_OK);
  CHECK(player.Await(THRONG_EVENT_LEVEL_CHANGED, "2 0").event.actor == far);
  CHECK(throng_client_read_actors(player, THRONG_MIDGROUND, nullptr, 0, 0) == 2);
  CHECK(player.Read(throng_actor_get_properties, near) == "[Carving=old]");
  CHECK(player.Read(throng_actor_get_property, far, "Carving") ==
        "this client does not get the actor's Carving");
  REQUIRE(throng_view_push_origin(player, 0, &beyond) == THRONG_OK);
  await_levels(THRONG_BACKGROUND, THRONG_FOREGROUND);
  REQUIRE(throng_view_remove_origin(player, 0, &beyond) == THRONG_OK);
  await_levels(THRONG_FOREGROUND, THRONG_BACKGROUND);
  REQUIRE(throng_view_set_priority(player, far, 0) == THRONG_OK);
  await_levels(THRONG_BACKGROUND, THRONG_FOREGROUND);

  game.daemon.process.Signal(SIGTERM);
  player.Await(THRONG_EVENT_DISCONNECTED, "shutdown");
  CHECK(throng_view_set_caps(player, nullptr, -1, -1) == THRONG_ERROR_STATE);
}

TEST_CASE("Through the C API values of every kind go to the server and come back") {
  const ApiGame game;
  ApiPlayer player(game.daemon);
  const throng_actor pawn = player.Pawn();
  const throng_value nick{.kind = THRONG_VALUE_TEXT, .text = "Magpie"};
  const throng_value field{.kind = THRONG_VALUE_INT, .name = "N", .integer = 7};
  const throng_value element{.kind = THRONG_VALUE_RECORD, .count = 1, .items = &field};
  const std::array<throng_value, 3> arguments{{{.kind = THRONG_VALUE_VECTOR, .vector = {1, -2.5, 3}},
                                               {.kind = THRONG_VALUE_ACTOR, .integer = pawn},
                                               {.kind = THRONG_VALUE_BOOL, .integer = 1}}};
  REQUIRE(throng_actor_set_property(player, pawn, "Nick", &nick) == THRONG_OK);
  REQUIRE(throng_actor_set_element(player, pawn, "Bag", 1, &element) == THRONG_OK);
  REQUIRE(throng_actor_call(player, pawn, "Ask", arguments.data(), arguments.size()) == THRONG_OK);
  player.Await(THRONG_EVENT_PROPERTY_CHANGED, "Nick Magpie");
  CHECK(player.Await(THRONG_EVENT_ELEMENT_CHANGED, "Bag [N=7]").event.index == 1);
  player.Await(THRONG_EVENT_CALLED, "Answer [1/-2.5/3 " + std::to_string(pawn) + " true]");
  CHECK(player.Read(throng_actor_get_property, pawn, "Bag") == "[[N=0] [N=7]]");

  throng_value loop{.kind = THRONG_VALUE_LIST, .count = 1};
  loop.items = &loop;
  const throng_value strange{.kind = 99};
  const throng_value hollow{.kind = THRONG_VALUE_LIST, .count = 2};
  const throng_vector nowhere{NAN, 0, 0};
  const throng_target still{.directions = &nowhere, .direction_count = 1};
  throng_client* other = player;
  const auto invalid = [](throng_status status) { return CauseOf(status, THRONG_ERROR_INVALID); };
  CHECK(invalid(throng_actor_set_property(player, pawn, "Bag", &loop)) == "the value nests too deeply");
  CHECK(invalid(throng_actor_set_property(player, pawn, "Bag", &strange)) ==
        "a value cannot have the kind 99");
  CHECK(invalid(throng_actor_set_property(player, pawn, "Bag", &hollow)) ==
        "the pointer to the items is NULL");
  CHECK_THAT(invalid(throng_actor_set_property(player, pawn, "Nick", &field)), Mentions("Nick must be"));
  CHECK(invalid(throng_actor_set_property(player, pawn, nullptr, &nick)) == "the name is NULL");
  CHECK(invalid(throng_actor_call(player, pawn, "Answer", nullptr, 0)) == "Answer is called by the server");
  CHECK(invalid(throng_ability_execute(player, "Blast", &still, nullptr, nullptr)) ==
        "a direction must be finite, and not zero");
  CHECK(invalid(throng_view_push_origin(player, 0, &nowhere)) == "the point is outside the world");
  CHECK_THAT(invalid(throng_pawn_set_input(player, 0, 0, INFINITY, 0)), Mentions("an angle"));
  CHECK(invalid(throng_client_update(nullptr)) == "the client is NULL");
  CHECK_THAT(invalid(throng_client_connect("127.0.0.1:1", nullptr, "abc", 0, &other)),
             Mentions("hexadecimal"));
  CHECK(other == nullptr);
  CHECK_THAT(invalid(throng_client_connect("127.0.0.1:x", nullptr, nullptr, 0, &other)),
             Mentions("HOST:PORT"));
  CHECK(CauseOf(throng_actor_call(player, pawn, "Sing", nullptr, 0), THRONG_ERROR_NOT_FOUND) ==
        "there is no RPC \"Sing\"");
  CHECK(CauseOf(throng_actor_call(player, 5, "Ask", nullptr, 0), THRONG_ERROR_NOT_FOUND) ==
        "there is no actor 5");
  throng_status status = THRONG_OK;
  for (int call = 0; call < 5000 && status == THRONG_OK; ++call)
    status = throng_view_set_priority(player, pawn, 1);
  CHECK_THAT(CauseOf(status, THRONG_ERROR_BUSY), Mentions("try again"));
  const throng_pose pose{};
  CHECK_THAT(CauseOf(throng_pawn_set_pose(player, &pose), THRONG_ERROR_STATE), Mentions("owner-moved"));
}

TEST_CASE("Through the C API an execution is predicted and seen and synced and ended or rolled back") {
  const ApiGame game;
  ApiPlayer viewer(game.daemon);
  throng_actor caster_id = 0;
  {
    ApiPlayer caster(game.daemon, 0, &viewer);
    caster_id = caster.Pawn();
    viewer.Until([&] { return viewer.LevelOf(caster_id) == THRONG_FOREGROUND; });
    const throng_vector north{0, 1e-9, 0};
    const throng_target target{.directions = &north, .direction_count = 1};
    const throng_value power{.kind = THRONG_VALUE_NUMBER, .name = "Power", .number = 3};
    const throng_value parameters{.kind = THRONG_VALUE_RECORD, .count = 1, .items = &power};
    throng_execution execution = 0;
    double number = 0;
    REQUIRE(throng_ability_execute(caster, "Blast", &target, &parameters, &execution) == THRONG_OK);
    CHECK((throng_actor_get_attribute(caster, caster_id, "Mana", &number) == THRONG_OK && number == 90));
    CHECK((throng_ability_get_cooldown(caster, "Blast", &number) == THRONG_OK && number > 499));
    CHECK(caster.Read(throng_actor_get_tags, caster_id) == "[State State.Lit]");
    CHECK(CauseOf(throng_ability_execute(caster, "Blast", nullptr, nullptr, nullptr), THRONG_ERROR_REFUSED) ==
          "cooldown");

    for (ApiPlayer* player : {&caster, &viewer}) {
      const ApiPlayer::Heard started = player->Await(THRONG_EVENT_ABILITY_STARTED, "Blast [Power=3]");
      CHECK((started.event.actor == caster_id && started.direction.y == 1));
      CHECK((started.event.is_predicted == 1) == (player == &caster));
      CHECK((player == &viewer || started.event.execution == execution));
      CHECK(player->Await(THRONG_EVENT_ABILITY_SYNCED, "Blast").event.execution == started.event.execution);
      CHECK(throng_client_time(*player) >= started.event.seconds - 0.05);
      CHECK(player->Await(THRONG_EVENT_ABILITY_ENDED, "Blast finished").event.execution ==
            started.event.execution);
      CHECK(player->Await(THRONG_EVENT_CUE, "sparkle Glow").event.source == caster_id);
      player->Await(THRONG_EVENT_ATTRIBUTE_CHANGED, "Mana 100 90");
      player->Await(THRONG_EVENT_TAG_CHANGED, "State.Lit true");
    }

    REQUIRE(throng_ability_execute(caster, "Cursed", nullptr, nullptr, &execution) == THRONG_OK);
    CHECK(caster.Await(THRONG_EVENT_ABILITY_ENDED, "Cursed rejected").event.execution == execution);
    caster.Await(THRONG_EVENT_COOLDOWN_ENDED, "Cursed");

    CHECK(throng_ability_execute(caster, nullptr, nullptr, nullptr, nullptr) == THRONG_ERROR_NOT_FOUND);
    REQUIRE(throng_pawn_equip(caster, 1) == THRONG_OK);
    caster.Await(THRONG_EVENT_AIMING_CHANGED, "Zap true");
    CHECK_THAT(caster.Read(throng_actor_get_abilities, caster_id),
               Mentions("effects=[[name=Glow stacks=1") && Mentions("items=[Wand ] equipped=1"));
    REQUIRE(throng_ability_execute(caster, nullptr, nullptr, nullptr, nullptr) == THRONG_OK);
    REQUIRE(throng_ability_deactivate(caster, nullptr) == THRONG_OK);
    caster.Await(THRONG_EVENT_ABILITY_JUDGED, "Zap accepted");
    caster.Await(THRONG_EVENT_AIMING_CHANGED, "Zap false");
    REQUIRE(throng_ability_request(caster, "Zap", nullptr, nullptr) == THRONG_OK);
    caster.Await(THRONG_EVENT_ABILITY_JUDGED, "Zap cooldown");
  }
  CHECK(viewer.Await(THRONG_EVENT_DESTROYED).event.actor == caster_id);
}

TEST_CASE("Through the C API montages are held and steered and predicted") {
  const ApiGame game;
  ApiPlayer viewer(game.daemon, THRONG_CONNECT_HOLD_MONTAGES);
  ApiPlayer caster(game.daemon, 0, &viewer);
  viewer.Until([&] { return viewer.LevelOf(caster.Pawn()) == THRONG_FOREGROUND; });
  REQUIRE(throng_ability_execute(caster, "Chant", nullptr, nullptr, nullptr) == THRONG_OK);
  viewer.Await(THRONG_EVENT_MONTAGE_HELD_TOO_LONG, "Chant");
  CHECK(throng_actor_get_montage(viewer, caster.Pawn()) == nullptr);
  REQUIRE(throng_actor_set_ready_to_animate(viewer, caster.Pawn(), 1) == THRONG_OK);
  viewer.Await(THRONG_EVENT_MONTAGE_STARTED, "Chant");
  CHECK(std::string(throng_actor_get_montage(viewer, caster.Pawn())->next_section) == "Hum");

  REQUIRE(throng_ability_release(caster, "Chant") == THRONG_OK);
  viewer.Await(THRONG_EVENT_ABILITY_SIGNALLED, "Chant");
  CHECK(throng_pawn_set_next_section(caster, "Whisper") == THRONG_ERROR_INVALID);
  REQUIRE(throng_pawn_jump_to_section(caster, "Shout") == THRONG_OK);
  caster.Await(THRONG_EVENT_MONTAGE_ACTION, "Chant Loud");
  caster.Await(THRONG_EVENT_MONTAGE_ENDED, "Chant true");

  throng_execution execution = 0;
  const throng_value rate{.kind = THRONG_VALUE_INT, .name = "Rate", .integer = 2};
  const throng_value options{.kind = THRONG_VALUE_RECORD, .count = 1, .items = &rate};
  REQUIRE(throng_ability_execute(caster, "Cheer", nullptr, nullptr, &execution) == THRONG_OK);
  REQUIRE(throng_execution_play_montage(caster, execution, "Cheer", &options) == THRONG_OK);
  caster.Await(THRONG_EVENT_MONTAGE_STARTED, "Cheer");
  CHECK(throng_actor_get_montage(caster, caster.Pawn())->rate == 2);
  REQUIRE(throng_ability_cancel(caster, "Cheer") == THRONG_OK);
  caster.Await(THRONG_EVENT_ABILITY_ENDED, "Cheer cancelled");
  CHECK(throng_execution_play_montage(caster, execution, "Cheer", nullptr) == THRONG_ERROR_NOT_FOUND);
}

TEST_CASE("Through the C API a teleport's event has the owner's new position and yaw") {
  const ScratchFolder folder;
  folder.Write("game.toml", "Game = { Pawn = 'P' }\nTypes.P = { Script = 'p.lua', Movement = {} }");
  folder.Write(
      "p.lua",
      "return { OnTick = function(self) if self:GetYaw() == 45 then self:Teleport({7, 0, 0}, 90) end end }");
  const Daemon daemon("", {"--set=Game.Path=" + folder.Path()});
  ApiPlayer player(daemon);
  REQUIRE(throng_pawn_set_input(player, 0, 0, 45, 0) == THRONG_OK);
  const throng_event event = player.Await(THRONG_EVENT_TELEPORTED).event;
  CHECK(event.actor == player.Pawn());
  CHECK(event.pose.position.x == 7);
  CHECK(event.pose.yaw == 90);
}

// Games in other languages have these by heart.
TEST_CASE("The structs that a game fills in or steps through keep their layout") {
  STATIC_REQUIRE((sizeof(throng_value) == 72 && offsetof(throng_value, vector) == 32 &&
                  offsetof(throng_value, items) == 64));
  STATIC_REQUIRE((sizeof(throng_target) == 40 && sizeof(throng_actor_view) == 56 &&
                  offsetof(throng_actor_view, pose) == 16));
  STATIC_REQUIRE((offsetof(throng_event, pose) == 168 && offsetof(throng_event, is_predicted) == 276 &&
                  offsetof(throng_montage, play) == 48));
}

TEST_CASE("Through the C API a player looks up, rides, loses its pawn and is kicked with a text") {
  ApiGame game;
  ApiPlayer player(game.daemon);
  const throng_actor hero = player.Pawn();
  const auto view_of = [&](throng_actor actor) {
    throng_actor_view view{};
    REQUIRE(throng_actor_get_view(player, actor, &view, sizeof view) == THRONG_OK);
    return view;
  };
  REQUIRE(throng_pawn_set_pitch(player, 45) == THRONG_OK);
  REQUIRE(throng_pawn_set_input(player, 0, 0, 90, 0) == THRONG_OK);
  player.Until([&] { return view_of(hero).pose.pitch == 45 && view_of(hero).pose.yaw == 90; });

  REQUIRE(throng_actor_call(player, hero, "Ride", nullptr, 0) == THRONG_OK);
  const throng_actor horse = player.Await(THRONG_EVENT_POSSESSED).event.actor;
  CHECK(player.Pawn() == horse);
  CHECK(player.Await(THRONG_EVENT_ATTACHED).event.source == horse);
  CHECK(throng_actor_get_parent(player, hero) == horse);
  player.Await(THRONG_EVENT_REVEALED, "true");
  CHECK(player.Await(THRONG_EVENT_ENTRY_CHANGED, "Tally 1").event.key.kind == THRONG_VALUE_TEXT);
  CHECK(player.Read(throng_actor_get_property, hero, "Tally") == "[rides=1]");

  REQUIRE(throng_actor_call(player, hero, "Quit", nullptr, 0) == THRONG_OK);
  CHECK(player.Await(THRONG_EVENT_POSSESSED).event.actor == 0);
  CHECK(player.Pawn() == 0);
  CHECK(CauseOf(throng_pawn_set_input(player, 1, 0, 0, 0), THRONG_ERROR_STATE) == "the client has no pawn");
  CHECK(throng_client_is_reconnecting(player) == 0);
  REQUIRE(throng_actor_call(player, hero, "Quit", nullptr, 0) == THRONG_OK);
  CHECK_THAT(player.Await(THRONG_EVENT_DISCONNECTED).words, Mentions("kicked") && Mentions("Goodbye"));
}

TEST_CASE("Through the C API a game reads the level, casts against it, keeps it, and sees its arrow leave") {
  ApiGame game;
  ApiPlayer player(game.daemon);
  std::array<throng_vector, 36> corners{};
  REQUIRE(throng_map_read_triangles(player, "Yard", corners.data(), corners.size()) == corners.size());
  CHECK(std::ranges::all_of(
      corners, [](const throng_vector& at) { return std::abs(at.x) == 0.5 && std::abs(at.y - 90) == 1; }));
  CHECK(throng_collider_read_triangles(player, "Door", nullptr, 0) == 36);
  CHECK(throng_collider_read_triangles(player, "Rock", nullptr, 0) == 0);

  const throng_vector from{0, 0, 1};
  const throng_vector to{0, 99, 1};
  const throng_hit* hit = nullptr;
  REQUIRE(throng_client_raycast(player, &from, &to, 0.5, &hit) == THRONG_OK);
  REQUIRE(hit != nullptr);
  CHECK((hit->distance == Approx(88.5) && hit->position.y == Approx(88.5) && hit->normal.y == Approx(-1) &&
         hit->actor == 0));
  REQUIRE(throng_client_raycast(player, &from, &from, 0, &hit) == THRONG_OK);
  CHECK(hit == nullptr);
  CHECK(throng_client_raycast(player, &from, &to, -1, &hit) == THRONG_ERROR_INVALID);

  const throng_geometry* kept = nullptr;
  REQUIRE(throng_client_get_geometry(player, &kept) == THRONG_OK);
  CHECK(throng_client_offer_geometry(player, kept->bytes, kept->size) == THRONG_ERROR_STATE);
  throng_client* second = nullptr;
  REQUIRE(throng_client_connect(("127.0.0.1:" + game.daemon.port).c_str(), nullptr, nullptr,
                                THRONG_CONNECT_LOAD_FIRST, &second) == THRONG_OK);
  const std::unique_ptr<throng_client, void (*)(throng_client*)> owner(second, throng_client_destroy);
  REQUIRE(throng_client_offer_geometry(second, kept->bytes, kept->size) == THRONG_OK);
  player.Until([&] {
    return throng_client_update(second) == THRONG_OK && throng_client_state(second) == THRONG_STATE_LOADING;
  });
  const auto download_of = [](throng_client* client) {
    const throng_join_progress* progress = nullptr;
    return throng_client_get_join_progress(client, &progress) == THRONG_OK ? progress->definition_bytes : 0;
  };
  CHECK(download_of(second) + kept->size <= download_of(player));
  CHECK(throng_map_read_triangles(second, "Yard", nullptr, 0) == corners.size());

  REQUIRE(throng_ability_execute(player, "Shoot", nullptr, nullptr, nullptr) == THRONG_OK);
  throng_actor_view arrow{};
  REQUIRE(throng_client_read_projectiles(player, &arrow, 1, sizeof arrow) == 1);
  CHECK((arrow.id == 0 && arrow.type == std::string("Arrow")));
  player.Await(THRONG_EVENT_SPAWNED, "Arrow");
  player.Until([&] { return throng_client_read_projectiles(player, nullptr, 0, 0) == 0; });
}

}  // namespace throng
