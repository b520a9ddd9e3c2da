// Groups, a client's own caps, priorities, origins and minimum levels.
#include "server/config/settings/settings_loader.h"
#include "tests/support/catch.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/stage.h"

namespace throng {
namespace {

// At 10, 20, 30... metres.
std::vector<ActorId> Row(Stage& stage, size_t count, const std::string& type = "Player") {
  std::vector<ActorId> actors;
  while (actors.size() < count)
    actors.push_back(stage.Spawn(At(10.0 * static_cast<double>(actors.size() + 1)), type));
  return actors;
}

// The first letter of each one's level, a moment from now.
std::string Levels(Stage& stage, const Viewer& viewer, const std::vector<ActorId>& actors) {
  stage.Run(100ms);
  std::string letters;
  for (const ActorId actor : actors) letters += viewer.LevelOf(actor).front();
  return letters;
}

void Ask(const Viewer& viewer, const RelevancyChange& change) {
  REQUIRE(viewer.client.ChangeRelevancy(change));
}

void Order(Stage& stage, const Viewer& viewer, const RelevancyChange& change) {
  stage.GetWorld().OrderView(stage.GetWorld().OwnerOf(viewer.client.Pawn()), change);
}

// What a client may ask for is as the daemon has it with no settings.
HarnessOptions WithDefaultBounds(int foreground, int midground) {
  const Settings defaults = LoadSettings({})->effective;
  HarnessOptions options = WithCaps(foreground, midground);
  ViewSettings& views = options.server.views;
  views.max_foreground_cap = defaults.max_foreground_cap;
  views.max_midground_cap = defaults.max_midground_cap;
  views.max_priorities = defaults.max_priorities;
  views.max_origins = defaults.max_origins;
  return options;
}

}  // namespace

TEST_CASE("Each group has caps of its own and only ProximityBased follows the live ones") {
  HarnessOptions options = WithCaps(2, 1);
  Stage stage(options);
  const auto players = Row(stage, 4);
  const auto cows = Row(stage, 4, "Cow");
  const auto suns = Row(stage, 4, "Sun");
  const Viewer& viewer = stage.Join();
  CHECK(Levels(stage, viewer, players) == "ffmb");
  CHECK(Levels(stage, viewer, cows) == "fmmb");
  CHECK(Levels(stage, viewer, suns) == "ffff");

  stage.GetServer().SetViewSettings(WithCaps(0, 0).server.views);
  CHECK(Levels(stage, viewer, players) == "bbbb");
  CHECK(Levels(stage, viewer, cows) == "fmmb");
  CHECK(Levels(stage, viewer, suns) == "ffff");
}

TEST_CASE("An actor can change its group while the game runs") {
  Stage stage(WithCaps(1, 1));
  const auto actors = Row(stage, 4);
  const Viewer& viewer = stage.Join();
  stage.GetWorld().SetGroup(actors[0], *TestGame().FindGroup("Herd"));
  stage.GetWorld().SetGroup(actors[3], kAlwaysForeground);
  CHECK(Levels(stage, viewer, actors) == "ffmf");
  stage.GetWorld().SetGroup(actors[3], kProximityBased);
  CHECK(Levels(stage, viewer, actors) == "ffmb");
}

TEST_CASE("A client's own caps hold within the server's limits and affect no one else") {
  HarnessOptions options = WithCaps(1, 1);
  options.server.views.max_foreground_cap = 3;
  options.server.views.max_midground_cap = 2;
  Stage stage(options);
  const auto actors = Row(stage, 6);
  const auto cows = Row(stage, 3, "Cow");
  const Viewer& asker = stage.Join();
  const Viewer& other = stage.Join();
  for (const Viewer* viewer : {&asker, &other})
    stage.GetWorld().SetGroup(viewer->client.Pawn(), kAlwaysForeground);

  Ask(asker, relevancy::SetCaps{kProximityBased, Caps{60'000, 60'000}});
  Ask(asker, relevancy::SetCaps{*TestGame().FindGroup("Herd"), Caps{0, 1}});
  CHECK(Levels(stage, asker, actors) == "fffmmb");
  CHECK(Levels(stage, asker, cows) == "mbb");
  CHECK(Levels(stage, other, actors) == "fmbbbb");

  Order(stage, asker, relevancy::SetCaps{kProximityBased, Caps{5, 0}});
  CHECK(Levels(stage, asker, actors) == "fffffb");
  Order(stage, asker, relevancy::SetCaps{kProximityBased});
  Ask(asker, relevancy::SetCaps{kProximityBased});
  CHECK(Levels(stage, asker, actors) == "fmbbbb");
}

TEST_CASE("A priority beats distance but lifts no cap and leaves AlwaysForeground alone") {
  Stage stage(WithCaps(1, 2));
  const auto actors = Row(stage, 5);
  const auto suns = Row(stage, 1, "Sun");
  const Viewer& viewer = stage.Join();

  Ask(viewer, relevancy::SetPriority{actors[3], 7});
  CHECK(Levels(stage, viewer, actors) == "mmbfb");
  Ask(viewer, relevancy::SetPriority{actors[4], 0});
  CHECK(Levels(stage, viewer, actors) == "mbbmf");

  for (const ActorId actor : actors) Ask(viewer, relevancy::SetPriority{actor, 0});
  Ask(viewer, relevancy::SetPriority{suns[0], 60'000});
  CHECK(Levels(stage, viewer, actors) == "fmmbb");
  CHECK(Levels(stage, viewer, suns) == "f");

  Ask(viewer, relevancy::SetPriority{actors[0]});
  CHECK(Levels(stage, viewer, actors) == "bfmmb");
}

TEST_CASE(
    "The server's priority for all viewers yields to one in a view where the server's own comes first") {
  Stage stage(WithCaps(1, 0));
  const auto actors = Row(stage, 3);
  stage.GetWorld().SetPriority(actors[2], 1);
  const Viewer& viewer = stage.Join();
  const Viewer& other = stage.Join();
  CHECK(Levels(stage, viewer, actors) == "bbf");

  Ask(viewer, relevancy::SetPriority{actors[1], 0});
  CHECK(Levels(stage, viewer, actors) == "bfb");
  CHECK(Levels(stage, other, actors) == "bbf");
  Order(stage, viewer, relevancy::SetPriority{actors[1], 9});
  Ask(viewer, relevancy::SetPriority{actors[1], 0});
  CHECK(Levels(stage, viewer, actors) == "bbf");
}

TEST_CASE("A priority dies with its actor and does not pass to the next in the slot") {
  Stage stage(WithCaps(1, 0));
  const auto actors = Row(stage, 2);
  const Viewer& viewer = stage.Join();
  Ask(viewer, relevancy::SetPriority{actors[1], 0});
  stage.GetWorld().SetPriority(actors[1], 0);
  stage.Run(100ms);
  stage.GetWorld().Destroy(actors[1]);
  stage.Run(DurationOfFrames(kSlotRestFrames));

  const ActorId next = stage.Spawn(At(20));
  REQUIRE(next.slot == actors[1].slot);
  Ask(viewer, relevancy::SetPriority{actors[1], 0});
  CHECK(Levels(stage, viewer, {actors[0], next}) == "fb");
}

TEST_CASE("Ranking centres on the top origin and returns as origins are removed or destroyed") {
  Stage stage(WithCaps(1, 0));
  const auto actors = Row(stage, 4);
  const Viewer& viewer = stage.Join();
  const Vec3 camera = At(31).position;

  Ask(viewer, relevancy::PushOrigin{actors[1]});
  CHECK(Levels(stage, viewer, actors) == "bfbb");
  Ask(viewer, relevancy::PushOrigin{camera});
  CHECK(Levels(stage, viewer, actors) == "bbfb");
  Order(stage, viewer, relevancy::PushOrigin{actors[3]});
  Ask(viewer, relevancy::RemoveOrigin{actors[3]});
  Ask(viewer, relevancy::RemoveOrigin{camera});
  CHECK(Levels(stage, viewer, actors) == "bbbf");
  CHECK(viewer.LevelOf(viewer.client.Pawn()) == "foreground");

  stage.GetWorld().Destroy(actors[3]);
  CHECK(Levels(stage, viewer, actors) == "bfba");
  Ask(viewer, relevancy::RemoveOrigin{actors[1]});
  CHECK(Levels(stage, viewer, actors) == "fbba");
}

TEST_CASE("A client's priorities and origins beyond the live limits are forgotten oldest first") {
  HarnessOptions options = WithCaps(2, 0);
  options.server.views.max_priorities = 1;
  options.server.views.max_origins = 1;
  Stage stage(options);
  const auto actors = Row(stage, 4);
  const Viewer& viewer = stage.Join();
  Ask(viewer, relevancy::SetPriority{actors[2], 0});
  Ask(viewer, relevancy::SetPriority{actors[3], 0});
  Ask(viewer, relevancy::PushOrigin{actors[2]});
  Ask(viewer, relevancy::PushOrigin{actors[1]});
  CHECK(Levels(stage, viewer, actors) == "bfbf");
  Ask(viewer, relevancy::RemoveOrigin{actors[1]});
  CHECK(Levels(stage, viewer, actors) == "fbbf");
}

TEST_CASE("By default a client cannot ask for far actors and is told the key that would let it") {
  Stage stage(WithDefaultBounds(1, 1));
  const auto actors = Row(stage, 3);
  const Viewer& viewer = stage.Join();
  const auto refusal = [&](const RelevancyChange& change) {
    return ErrorOf(viewer.client.ChangeRelevancy(change));
  };
  CHECK_THAT(refusal(relevancy::SetPriority{actors[2], 0}),
             Mentions("PlayerClient.Networking.MaxPriorities"));
  CHECK_THAT(refusal(relevancy::PushOrigin{actors[2]}), Mentions("PlayerClient.Networking.MaxOrigins"));
  CHECK_THAT(refusal(relevancy::PushOrigin{At(30).position}), Mentions("MaxOrigins"));
  CHECK_THAT(refusal(relevancy::SetCaps{kProximityBased, Caps{2, 1}}), Mentions("MaxNumInForeground"));
  CHECK_THAT(refusal(relevancy::SetCaps{kProximityBased, Caps{1, 2}}), Mentions("MaxNumInMidground"));
  const GroupId herd = *TestGame().FindGroup("Herd");
  CHECK_THAT(refusal(relevancy::SetCaps{herd, Caps{2, 2}}), Mentions("MaxNumInForeground"));
  CHECK(Levels(stage, viewer, actors) == "fmb");

  Ask(viewer, relevancy::SetCaps{herd, Caps{1, 2}});
  Ask(viewer, relevancy::SetPriority{actors[2]});
  Ask(viewer, relevancy::SetCaps{kProximityBased, Caps{0, 1}});
  CHECK(Levels(stage, viewer, actors) == "mbb");
}

TEST_CASE("By default the server sends nothing of a far actor to a client that asks for it regardless") {
  const bool is_default = GENERATE(true, false);
  Stage stage(is_default ? WithDefaultBounds(1, 0) : WithCaps(1, 0));
  stage.Spawn(At(10));
  const ActorId far = stage.Spawn(At(1000));
  stage.Write(far, "Name", "a far secret");
  RawPeer peer(stage);
  peer.Enter();
  peer.Send(GENERATE_COPY(values<RelevancyChange>({relevancy::SetPriority{far, 0}, relevancy::PushOrigin{far},
                                                   relevancy::PushOrigin{At(1000).position},
                                                   relevancy::SetCaps{kProximityBased, Caps{9, 9}}})));
  peer.Run(500ms);
  CHECK(peer.disconnected_for == "");
  CHECK((peer.stream.find("a far secret") == std::string::npos) == is_default);
}

TEST_CASE("By default a client may centre on its own actors and the server may order anything") {
  Stage stage(WithDefaultBounds(1, 0));
  const auto actors = Row(stage, 4);
  const Viewer& viewer = stage.Join();
  World& world = stage.GetWorld();
  const ActorId scout = *world.Spawn(TestGame().pawn_type, At(31), world.OwnerOf(viewer.client.Pawn()));
  CHECK(Levels(stage, viewer, actors) == "fbbb");
  Ask(viewer, relevancy::PushOrigin{scout});
  CHECK(Levels(stage, viewer, actors) == "bbfb");

  Order(stage, viewer, relevancy::PushOrigin{actors[1]});
  Order(stage, viewer, relevancy::SetPriority{actors[3], 0});
  Order(stage, viewer, relevancy::SetCaps{kProximityBased, Caps{2, 0}});
  CHECK(Levels(stage, viewer, actors) == "bfbf");
}

TEST_CASE("A client's requests are turned on and off while it plays") {
  Stage stage(WithDefaultBounds(1, 0));
  const auto actors = Row(stage, 3);
  const Viewer& viewer = stage.Join();
  stage.GetServer().SetViewSettings(WithCaps(1, 0).server.views);
  stage.Run(200ms);
  Ask(viewer, relevancy::SetCaps{kProximityBased, Caps{2, 0}});
  Ask(viewer, relevancy::SetPriority{actors[1], 0});
  Ask(viewer, relevancy::PushOrigin{actors[2]});
  CHECK(Levels(stage, viewer, actors) == "bff");

  stage.GetServer().SetViewSettings(WithDefaultBounds(1, 0).server.views);
  CHECK(Levels(stage, viewer, actors) == "fbb");
  CHECK_THAT(ErrorOf(viewer.client.ChangeRelevancy(relevancy::PushOrigin{actors[2]})),
             Mentions("MaxOrigins"));
}

TEST_CASE("A request that makes no sense is refused by the client and by the server") {
  Stage stage;
  Client& client = stage.Join().client;
  const relevancy::PushOrigin outside{Vec3{INT32_MIN, 0, 0}};
  CHECK(ErrorOf(client.ChangeRelevancy(outside)) == "the origin is outside the world");
  CHECK(ErrorOf(client.ChangeRelevancy(relevancy::SetCaps{kAlwaysForeground})) ==
        "AlwaysForeground has no caps");
  CHECK(ErrorOf(client.ChangeRelevancy(relevancy::SetCaps{static_cast<GroupId>(9)})) ==
        "there is no such group");

  RawPeer peer(stage);
  peer.Enter();
  peer.Send(outside);
  peer.Run(100ms);
  CHECK(peer.disconnected_for == "bad_message");
}

TEST_CASE("An actor held up by its minimum level takes no place there") {
  Stage stage(WithCaps(1, 1));
  const ActorId sign = stage.Spawn(At(1), "Sign");
  const auto towers = Row(stage, 3, "Tower");
  const std::vector players{stage.Spawn(At(50)), stage.Spawn(At(60))};
  const Viewer& viewer = stage.Join();
  CHECK(viewer.LevelOf(sign) == "foreground");
  CHECK(Levels(stage, viewer, towers) == "fmm");
  CHECK(Levels(stage, viewer, players) == "mb");
}

TEST_CASE("An actor with a minimum level appears with that level's properties and never falls below it") {
  Stage stage(WithCaps(0, 0, GENERATE(range(1, 6))));
  const auto spawn_both = [&] {
    const std::vector actors{stage.Spawn(At(900), "Tower"), stage.Spawn(At(900), "Sign")};
    stage.Write(actors[0], "Hat", int64_t{5});
    stage.Write(actors[1], "Name", "Exit");
    return actors;
  };
  spawn_both();
  Viewer& viewer = stage.Connect(Link::Symmetric(100ms, 0.3, 40ms));
  int appearances = 0;
  viewer.on_event = [&](const ClientEvent& event) {
    const auto* spawned = std::get_if<on::Spawned>(&event);
    if (spawned == nullptr || spawned->actor == viewer.client.Pawn()) return;
    ++appearances;
    const bool tower = viewer.client.Find(spawned->actor)->type == TestGame().FindType("Tower");
    CHECK(viewer.client.Read(spawned->actor, {}) == (tower ? Value{int64_t{5}} : Value{"Exit"}));
  };
  stage.RunUntil([&] { return viewer.client.State() == ClientState::kReady; });
  CHECK(appearances == 2);
  const auto later = spawn_both();
  stage.RunUntil([&] { return appearances == 4; });

  viewer.log.clear();
  viewer.link.down.drop = AllOn(Channel::kEvents);
  for (const ActorId actor : later) stage.GetWorld().Destroy(actor);
  stage.Run(1s);
  CHECK(Levels(stage, viewer, later) == "mf");
  CHECK(viewer.All<on::LevelChanged>().empty());
}

}  // namespace throng
