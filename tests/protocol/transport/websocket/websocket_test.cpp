#include <array>
#include <deque>

#include "client/client_host.h"
#include "protocol/transport/websocket/websocket_transport.h"
#include "server/crowd/crowd.h"
#include "server/server.h"
#include "tests/support/games.h"

namespace throng {
namespace {

// One end of a line that loses nothing and has buffers without end, as TCP through a proxy has.
class Pipe final : public WebSocketTransport {
 public:
  Pipe* other = nullptr;
  Duration delay = 25ms;
  double bytes_per_second = 250'000;
  Instant stalled_until;
  size_t waiting_bytes = 0;
  Instant last_state_posted;
  int refusals = 0;  // of the next sockets that the other end opens

  void Break(PeerId peer) { Post({.peer = peer, .close_code = 0}); }

 private:
  struct Parcel {
    Instant due;
    PeerId peer{};  // both ends give it the same number
    std::optional<int> close_code;
    std::vector<uint8_t> message;  // none to open
  };

  void Post(Parcel parcel) {
    free_from_ = std::max({free_from_, Now(), stalled_until}) +
                 FromSeconds(static_cast<double>(parcel.message.size()) / bytes_per_second);
    parcel.due = free_from_ + delay;
    waiting_bytes += parcel.message.size();
    if (parcel.message.size() > 100) last_state_posted = Now();
    sent_.push_back(std::move(parcel));
  }

  void OpenSocket(PeerId peer, const std::string& /*url*/) override { Post({.peer = peer}); }
  void WriteSocket(PeerId peer, std::vector<uint8_t> message) override {
    Post({.peer = peer, .message = std::move(message)});
  }
  void CloseSocket(PeerId peer, int code) override { Post({.peer = peer, .close_code = code}); }
  void Admit(PeerId /*peer*/) override {}
  void Wait(Duration /*limit*/) override {}

  void ServeSockets() override {
    for (; !other->sent_.empty() && other->sent_.front().due <= Now(); other->sent_.pop_front()) {
      const auto [due, peer, close_code, message] = other->sent_.front();
      other->waiting_bytes -= message.size();
      if (close_code) {
        OnClose(peer, *close_code);
        other->OnClose(peer, *close_code);
      } else if (!message.empty()) {
        OnMessage(peer, message);
      } else if (refusals > 0) {
        --refusals;
        other->OnClose(peer, 0);
      } else {
        REQUIRE(Accept() == peer);
        other->OnOpen(peer);
      }
    }
  }

  std::deque<Parcel> sent_;
  Instant free_from_;
};

// A client that watches a crowd through a pipe, on virtual time.
struct PipedClient {
  explicit PipedClient(int refusals = 0) {
    down.refusals = refusals;
    down.other = &up;
    up.other = &down;
    REQUIRE(server.Start());
    crowd.Spawn(crowd.Vacancies());
    client = *host.Connect(kLoopback);
    Run(8s);
    REQUIRE(client->State() == ClientState::kReady);
  }

  void Run(Duration time, int frames_per_update = 1) {
    for (const Instant end = Now() + time; Now() < end; ++frame) {
      Shard& shard = *server.Shards().front();
      shard.Receive(Now());
      server.Simulate(server.Gather());
      crowd.Step();
      server.Publish(server.EndFrame(Now()));
      shard.Replicate();
      shard.Flush();
      if (frame % frames_per_update == 0) host.Update(Now());
    }
  }

  Instant Now() const { return Instant{} + DurationOfFrames(frame); }

  // Of the newest state that it has at that level.
  Duration AgeOf(Level level) {
    FrameNumber newest;
    client->ForEachActor([&](const Actor& actor) {
      if (actor.level == level) newest = std::max(newest, actor.pose_frame);
    });
    return DurationOfFrames(server.GetWorld().Now() - newest);
  }

  double ForegroundHzOver(Duration time, int frames_per_update = 1) {
    const double before = client->UpdatesReceived().foreground;
    Run(time, frames_per_update);
    return (client->UpdatesReceived().foreground - before) / ToSeconds(time);
  }

  Pipe down;
  Pipe up;
  Server server{*LoadGameOf(SmallGame("Movement = {}")),
                {.max_clients = 4, .views = {50, 500, 2000}},
                std::array<Transport*, 1>{&down}};
  Crowd crowd{server.GetWorld(), std::move(*MakeWorkload(1500, {}, 1))};
  ClientHost host{up};
  Client* client = nullptr;
  int64_t frame = 0;
};

}  // namespace

TEST_CASE("Half a second after a WebSocket has stalled for two, its client is current at every level") {
  // The background is at times 150 ms old in any case. The narrow link is still busy with the catching up.
  const auto [bytes_per_second, oldest] = GENERATE(std::pair(1'000'000, 150ms), std::pair(60'000, 200ms));
  const bool stalls_both_ways = GENERATE(true, false);
  CAPTURE(bytes_per_second, stalls_both_ways);
  PipedClient piped;
  piped.down.bytes_per_second = bytes_per_second;
  piped.Run(2s);
  const uint64_t before = piped.down.TotalTraffic().sent;
  piped.Run(1s);
  const uint64_t bytes_in_a_second = piped.down.TotalTraffic().sent - before;

  piped.down.stalled_until = piped.Now() + 2s;
  if (stalls_both_ways) piped.up.stalled_until = piped.down.stalled_until;
  piped.Run(2s);
  CHECK(piped.AgeOf(Level::kForeground) > 1900ms);
  CHECK(piped.down.waiting_bytes < bytes_in_a_second / 2);

  piped.Run(500ms);
  CHECK(piped.client->State() == ClientState::kReady);
  for (const Level level : kLevels) CHECK(piped.AgeOf(level) <= oldest);
}

TEST_CASE("A WebSocket's client keeps its rate if it updates seldom, or its path grows longer") {
  PipedClient piped;
  CHECK(piped.ForegroundHzOver(5s, 6) > 58);
  piped.down.delay = piped.up.delay = GENERATE(100ms, 150ms, 300ms);
  piped.Run(8s);
  CHECK(piped.ForegroundHzOver(5s) > 58);
}

TEST_CASE("Over a WebSocket that is too narrow, state is left out instead of coming ever later") {
  PipedClient piped;
  piped.down.bytes_per_second = 12'000;
  for (int second = 0; second < 30; ++second) {
    piped.Run(1s);
    CHECK(piped.AgeOf(Level::kForeground) < (second < 5 ? 1500ms : 500ms));
  }
}

TEST_CASE("A WebSocket that stalls again and again never queues half a second of state") {
  PipedClient piped;
  piped.down.bytes_per_second = 1e7;
  for (int stall = 0; stall < 12; ++stall) {
    piped.down.stalled_until = piped.Now() + 900ms;
    piped.Run(900ms);
    CHECK(piped.Now() - piped.down.last_state_posted > 400ms);
    piped.Run(DurationOfFrames(2 + stall % 4));
  }
}

TEST_CASE("A join over a WebSocket tries again if its first sockets are closed") {
  const PipedClient piped(3);
  CHECK(piped.down.refusals == 0);
}

TEST_CASE("A client that leaves after its WebSocket has broken is still told that it is disconnected") {
  PipedClient piped;
  piped.down.refusals = 100;
  piped.down.Break({});
  piped.Run(500ms);
  REQUIRE(piped.client->IsReconnecting());
  piped.client->Leave();
  piped.Run(DurationOfFrames(1));
  CHECK(std::ranges::count_if(piped.client->Events(), [](const ClientEvent& event) {
          return std::holds_alternative<Farewell>(event);
        }) == 1);
}

}  // namespace throng
