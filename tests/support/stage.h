// The in-process harness: the real server and real clients, on virtual time, over a seeded faulty network.
// On every frame it checks that each decoded pose is within half its resolution of the server's.
// With THRONG_TEST_EDGES set, the server is a world with two edges. A test that counts on a single shard has
// the tag [whole].
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/messages/stream_framing.h"
#include "server/crowd/crowd.h"
#include "tools/harness/harness.h"
#include "tools/harness/replica_checker.h"

namespace throng {

using namespace std::chrono_literals;

// From tests/support/game.
const GameContent& TestContent();
inline const GameDefinition& TestGame() { return TestContent().definition; }
AbilityId AbilityNamed(const std::string& name);
PropertyId PropertyNamed(const std::string& name);  // of Player

// A game folder, as the text of each file by its path.
using GameFiles = std::map<std::string, std::string>;
Result<GameContent> LoadGameOf(const GameFiles& files);

inline Pose At(double x, double y = 0, double z = 0) {
  return {{FromMetres(x), FromMetres(y), FromMetres(z)}};
}
inline Link GoodLink() { return Link::Symmetric(50ms); }
inline Link BadLink() { return Link::Symmetric(120ms, 0.15, 30ms, 0.1); }
HarnessOptions WithCaps(int foreground, int midground, uint64_t seed = 1);

// Loses every message on one channel.
inline auto AllOn(Channel lost) {
  return [lost](Channel channel, Bytes /*bytes*/) { return channel == lost; };
}

// A client, and all that it has reported.
struct Viewer {
  Harness::Player& player;
  Client& client;
  Link& link;
  std::vector<ClientEvent> log;
  std::function<void(const ClientEvent&)> on_event;

  template <class Event>
  std::vector<Event> All() const {
    std::vector<Event> found;
    for (const ClientEvent& event : log) {
      if (const auto* wanted = std::get_if<Event>(&event)) found.push_back(*wanted);
    }
    return found;
  }

  // "absent" for an actor that the client does not have.
  std::string LevelOf(ActorId actor) const;
  std::optional<Value> Read(ActorId actor, const std::string& property) const;
  Result<> Write(ActorId actor, const std::string& property, const Value& value) const;
  Result<> Call(ActorId actor, const std::string& rpc, const List& arguments = {}) const;

  // The first of this type, or no actor.
  ActorId Find(const std::string& type) const;
  const ActorType& TypeOf(ActorId actor) const;

  // The RPCs that it has received, each as Name(arguments).
  std::vector<std::string> Calls() const;
  std::string DisconnectedFor() const;
  uint64_t BytesReceived() const { return player.host.TotalTraffic().received; }
};

class Stage {
 public:
  explicit Stage(const HarnessOptions& options = {}, const GameContent& game = TestContent());
  explicit Stage(const GameFiles& files, const HarnessOptions& options = {});

  Viewer& Connect(Link link = GoodLink(), const ClientOptions& options = {});

  // Connects, and runs until the client is ready.
  Viewer& Join(Link link = GoodLink());

  // A bare end of a perfect link to the server.
  Transport& OpenWire() { return harness_.Network().Open(bare_links_.emplace_back()); }

  void Step();
  void Run(Duration time);

  // The tick thread makes frames while no time passes for anyone else.
  void RushFrames(size_t frames);

  // Fails the test if it takes longer than the limit.
  void RunUntil(const std::function<bool()>& done, Duration limit = 20s);

  ActorId Spawn(const Pose& pose, const std::string& type = "Player");
  void Write(ActorId actor, const std::string& property, const Value& value);

  // A plaza crowd, which moves until it is frozen.
  const std::vector<ActorId>& AddCrowd(size_t actors);
  void FreezeCrowd() { crowd_moves_ = false; }

  // The first way in which the client's replica differs from the world, or nothing.
  std::string Difference(const Viewer& viewer);

  Harness& GetHarness() { return harness_; }
  World& GetWorld() { return harness_.GetWorld(); }
  Server& GetServer() { return harness_.GetServer(); }
  Abilities& GetAbilities() { return GetServer().GetSimulation().GetAbilities(); }

  // What the scripts have logged, a line at a time.
  std::string log;
  std::function<void()> each_frame;

 private:
  HarnessOptions Complete(HarnessOptions options, const GameContent& game);

  std::deque<Link> bare_links_;  // which the network reads for as long as it runs
  Harness harness_;
  ReplicaChecker checker_;
  std::deque<Viewer> viewers_;
  std::optional<Crowd> crowd_;
  bool crowd_moves_ = true;
};

// Speaks the protocol by hand, to say what libthrong never would.
class RawPeer {
 public:
  // Without a greeting, nothing that it sends is sealed.
  explicit RawPeer(Stage& stage, bool greets = true);

  void SendUnsealed(Channel channel, Bytes bytes) { wire_.Send(peer_, channel, bytes); }
  uint64_t BytesReceived() const { return wire_.TotalTraffic().received; }

  void Send(Channel channel, Bytes bytes) { transport_.Send(peer_, channel, bytes); }
  void Send(const ClientMessage& message) { Send(Channel::kEvents, EncodeClientMessage(message)); }
  void Write(ActorId actor, PropertyId property, const std::string& bytes) {
    Send(message::Edits{{{actor, property, bytes}}});
  }
  void Flush() { transport_.Flush(); }
  void Enter(const std::string& token = "");
  void Leave() {
    transport_.Disconnect(peer_, DisconnectReason::kLeft);
    Flush();
  }
  void Run(Duration time);

  bool sends_receipts = true;
  std::string disconnected_for;
  ActorId pawn;
  message::Ticket ticket;
  std::vector<Verdict> verdicts;
  std::vector<RpcRefusal> refusals;
  std::string stream;  // all its bytes
  size_t messages_received = 0;
  int pongs = 0;

 private:
  static constexpr int kFramesPerReceipt = 10;

  void SendReceipt();
  bool Take(Bytes bytes);

  Stage& stage_;
  Transport& wire_;
  bool greets_;
  SealedTransport transport_{wire_};
  PeerId peer_;
  StreamReader reader_;
};

std::ostream& operator<<(std::ostream& out, const Value& value);

}  // namespace throng
