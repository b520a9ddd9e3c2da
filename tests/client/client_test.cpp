#include "tests/support/catch.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/spells.h"

namespace throng {
namespace {

double ClockErrorMs(Stage& stage, const Viewer& viewer) {
  // Clients run half a frame after the frame that was last published.
  const Duration truth = DurationOfFrames(stage.GetWorld().Now().value) - DurationOfFrames(1) / 2;
  return 1000 * ToSeconds(viewer.client.ServerTime() - truth);
}

}  // namespace

TEST_CASE("A client learns the game from the server") {
  Stage stage;
  CHECK(stage.Join().client.Game() == TestGame());
  Stage spells(SpellGame());
  CHECK(spells.Join().client.Game() == spells.GetWorld().Game());
}

TEST_CASE("Ready comes once and only after the whole world") {
  Stage stage(WithCaps(5, 10, GENERATE(1, 2, 3)));
  stage.AddCrowd(1500);
  stage.FreezeCrowd();
  const Viewer& viewer = stage.Join(BadLink());
  CHECK(stage.Difference(viewer) == "");
  CHECK(viewer.client.ActorCounts() ==
        PerLevel<size_t>{.background = 1485, .midground = 10, .foreground = 6});
  CHECK(viewer.All<on::AbilityGrantChanged>().size() == 3);
  stage.Run(1s);
  CHECK(viewer.All<on::Ready>().size() == 1);
}

TEST_CASE("A client's clock finds the server's despite jitter and loss") {
  HarnessOptions options{.start = Instant(1000h)};
  options.server.origin.frame = {123'456};
  Stage stage(options);
  const Viewer& viewer = stage.Join(Link::Symmetric(200ms, 0.1, 20ms));
  stage.Run(3s);
  CHECK(ClockErrorMs(stage, viewer) == Approx(0).margin(17));
  CHECK(1000 * ToSeconds(viewer.client.RoundTrip()) == Approx(200).margin(40));
}

TEST_CASE("A client's clock follows a server whose clock has slipped") {
  Stage stage;
  const Viewer& viewer = stage.Join();
  stage.Run(2s);
  stage.RushFrames(30);
  stage.Run(1s);
  CHECK(ClockErrorMs(stage, viewer) == Approx(0).margin(10));
}

TEST_CASE("A client that freezes for three seconds goes on without reconnecting") {
  Stage stage(WithCaps(10, 50));
  stage.AddCrowd(700);
  const Viewer& viewer = stage.Join();
  viewer.player.frozen = true;
  stage.Run(3s);
  viewer.player.frozen = false;
  stage.FreezeCrowd();
  stage.Run(1s);
  CHECK(stage.Difference(viewer) == "");
  CHECK(ClockErrorMs(stage, viewer) == Approx(0).margin(10));
}

TEST_CASE("A client that finds no server times out and takes no commands") {
  Stage stage;
  const Viewer& viewer = stage.Connect(Link::Symmetric(50ms, 1));
  CHECK(ErrorOf(viewer.client.RequestAbility({})) == "the client is not in the world");
  stage.Run(5100ms);
  CHECK(viewer.DisconnectedFor() == "timeout");
}

TEST_CASE("A client skips a kind of message that it does not know and leaves a server that sends nonsense") {
  SimulatedNetwork network(1, {});
  SealedTransport server(network.Listen(1), KeyPair::Of({}));
  const Link link;
  ClientHost host(network.Open(link));
  const Client& client = **host.Connect({.port = 1});
  const auto say = [&](const ServerMessage& message) {
    const std::vector<uint8_t> bytes = EncodeServerMessage(message);
    for (size_t sent = 0; sent < FramedSize(bytes);) {
      std::vector<uint8_t> chunk;
      sent += AppendFramed(bytes, sent, chunk);
      server.Send({}, Channel::kEvents, chunk);
    }
    server.Flush();
    host.Update({});
  };
  for (int trip = 0; trip < 3; ++trip) {
    host.Update({});
    for (server.Receive({}); server.Poll();) {
    }
    server.Flush();
  }
  say(message::WelcomeTo(TestGame()));
  say(message::WorldBegin{});
  static constexpr ActorId kPawn{1, 1};
  say(Possession{kPawn, TestGame().pawn_type});
  say(message::Unknown{});
  CHECK(client.State() == ClientState::kJoining);

  say(GENERATE(ServerMessage{message::Destroys{{{5, 1}}}}, ServerMessage{message::WorldBegin{}},
               ServerMessage{message::Codes{}}, ServerMessage{ability_message::AbilityJudged{}},
               ServerMessage{ability_message::AbilityExecuted{.ability = static_cast<AbilityId>(99)}},
               ServerMessage{ability_message::AbilitiesChanged{
                   .actor = kPawn, .state = {.granted = {static_cast<AbilityId>(99)}}}}));
  REQUIRE(client.State() == ClientState::kDisconnected);
  CHECK(std::get<on::Disconnected>(client.Events().back()).reason == DisconnectReason::kBadMessage);
}

TEST_CASE("A server's address needs a host and a port in range") {
  CHECK(ClientHost::Resolve("127.0.0.1")->port == 7777);
  CHECK(ClientHost::Resolve("127.0.0.1:9")->port == 9);
  CHECK_THAT(ErrorOf(ClientHost::Resolve(GENERATE("127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:1.5", "::1"))),
             Mentions("is not HOST:PORT"));
}

}  // namespace throng
