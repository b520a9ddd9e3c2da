// The promises of a resume ticket.
#include "protocol/transport/simulated/simulated_network.h"
#include "tests/support/games.h"

namespace throng {
namespace {

// Shows these tickets on a new connection. Returns the reason why it was turned away, or "resumed".
std::string Show(Stage& stage, PlayerId player, const std::vector<Key>& tickets, const Key& renewal) {
  RawPeer peer(stage);
  peer.Send(message::Resume{player, tickets, renewal});
  peer.Run(300ms);
  return peer.pawn ? "resumed" : peer.disconnected_for;
}

}  // namespace

TEST_CASE("A ticket works once") {
  Stage stage({.shards = 2});
  RawPeer owner(stage);
  owner.Enter();
  const auto [player, ticket, grace] = owner.ticket;
  CHECK(grace == 30s);
  CHECK(Show(stage, player, {ticket}, ticket) == "bad_ticket");
  CHECK(Show(stage, player, {ticket}, {1}) == "resumed");
  CHECK(Show(stage, player, {ticket}, {2}) == "bad_ticket");
  CHECK(Show(stage, player, {ticket, {1}}, {3}) == "resumed");
  CHECK(Show(stage, player, {ticket, {1}, {2}}, {4}) == "bad_ticket");
  CHECK(stage.GetServer().ClientCount() == 1);
}

TEST_CASE("A ticket works only for its own player, and a wrong one disturbs nobody") {
  Stage stage;
  const Viewer& victim = stage.Join();
  RawPeer other(stage);
  other.Enter();
  const PlayerId player = stage.GetWorld().OwnerOf(victim.client.Pawn());
  CHECK(Show(stage, player, {other.ticket.ticket}, {1}) == "bad_ticket");
  CHECK(Show(stage, player, {Key{}}, {1}) == "bad_ticket");
  CHECK(Show(stage, {{9, 9, 9}}, {other.ticket.ticket}, {1}) == "bad_ticket");
  CHECK(Show(stage, player, {}, {1}) == "bad_message");
  CHECK(Show(stage, player, std::vector<Key>(kMaxTickets + 1), {1}) == "bad_message");
  CHECK(victim.All<on::Reconnecting>().empty());
  CHECK(Show(stage, other.ticket.player, {other.ticket.ticket}, {1}) == "resumed");
}

TEST_CASE("A ticket does not work after a leave, a kick, a newer login or its time") {
  const std::string key = "0123456789abcdef0123456789abcdef";
  const auto token = [&](int id) {
    return SignToken(R"({"aud":"throng","iat":0,"exp":9,"sub":"ada","jti":)" + std::to_string(id) + "}", key);
  };
  HarnessOptions options;
  options.server.auth.token_keys = {key};
  Stage stage(options);
  RawPeer owner(stage);
  owner.Enter(token(1));

  const std::string ending = GENERATE("left", "kicked", "replaced", "timeout");
  if (ending == "left") owner.Leave();
  if (ending == "kicked") stage.GetServer().GetSeats().End(owner.ticket.player, {DisconnectReason::kKicked});
  if (ending == "replaced") stage.Connect(GoodLink(), {.token = token(2)});
  stage.Run(ending == "timeout" ? 41s : 1s);
  CHECK(Show(stage, owner.ticket.player, {owner.ticket.ticket}, {1}) ==
        (ending == "timeout" ? "bad_ticket" : ending));
  stage.Run(41s);
  CHECK(Show(stage, owner.ticket.player, {owner.ticket.ticket}, {1}) == "bad_ticket");
  CHECK(stage.GetServer().ClientCount() == (ending == "replaced" ? 1 : 0));
}

TEST_CASE("A game that turns resuming off gives no ticket") {
  Stage stage(WithGameKey(SmallGame(""), "ReconnectSeconds = 0"));
  RawPeer peer(stage);
  peer.Enter();
  CHECK(!peer.ticket.player);
}

TEST_CASE("Players who all resume at once take turns") {
  Stage stage;
  stage.AddCrowd(4000);
  stage.FreezeCrowd();
  std::vector<Viewer*> viewers(60);
  for (Viewer*& viewer : viewers) viewer = &stage.Connect(GoodLink(), {.decode = false});
  const Seats& seats = stage.GetServer().GetSeats();
  stage.RunUntil([&] { return viewers.back()->client.State() == ClientState::kReady; });
  for (Viewer* viewer : viewers) ++viewer->link.port;

  uint64_t most_at_once = 0;
  uint64_t before = 0;
  stage.each_frame = [&] {
    most_at_once = std::max(most_at_once, seats.Resumes() - std::exchange(before, seats.Resumes()));
  };
  stage.RunUntil([&] {
    return std::ranges::all_of(viewers,
                               [](const Viewer* viewer) { return !viewer->All<on::Resumed>().empty(); });
  });
  CHECK(seats.Resumes() == viewers.size());
  CHECK(most_at_once <= 20);
}

TEST_CASE("A client does not show its ticket to a server with another key") {
  SimulatedNetwork network(1, {});
  Transport& wire = network.Listen(1);
  std::optional<SealedTransport> server(std::in_place, wire, KeyPair::Of({1}));
  const Link link;
  ClientHost host(network.Open(link));
  const Client& client = **host.Connect({.port = 1});
  bool saw_resume = false;
  const auto run = [&](int frames) {
    for (; frames > 0; --frames) {
      network.AdvanceTo(network.Now() + DurationOfFrames(1));
      host.Update(network.Now());
      server->Receive(network.Now());
      while (const std::optional<TransportEvent> event = server->Poll()) {
        const auto message =
            event->kind == TransportEvent::Kind::kReceived ? DecodeClientMessage(event->bytes) : std::nullopt;
        saw_resume |= message && std::holds_alternative<message::Resume>(*message);
      }
      server->Flush();
    }
  };
  run(4);
  for (const ServerMessage& message : {ServerMessage{message::Ticket{{{0, 0, 1}}, {5}, 30s}},
                                       ServerMessage{message::WelcomeTo(TestGame())}}) {
    const std::vector<uint8_t> bytes = EncodeServerMessage(message);
    for (size_t sent = 0; sent < FramedSize(bytes);) {
      std::vector<uint8_t> chunk;
      sent += AppendFramed(bytes, sent, chunk);
      server->Send({}, Channel::kEvents, chunk);
    }
  }
  run(4);
  REQUIRE(client.State() == ClientState::kJoining);

  const bool is_same = GENERATE(true, false);
  server.emplace(
      wire, KeyPair::Of({static_cast<uint8_t>(is_same ? 1 : 200), static_cast<uint8_t>(is_same ? 0 : 9)}));
  run(2 * kFramesPerSecond);
  CHECK(saw_resume == is_same);
  CHECK((client.State() == ClientState::kDisconnected) != is_same);
}

}  // namespace throng
