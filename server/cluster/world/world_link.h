// The world's end of the cluster: it sends each frame once for all edges, and takes their commands. One
// thread at a time uses it, never the tick thread.
#pragma once

#include <deque>
#include <future>
#include <map>

#include "protocol/transport/running_clock.h"
#include "server/cluster/world/edge_keys.h"
#include "server/cluster/world/name_claim.h"
#include "server/cluster/world/remote_clients.h"
#include "server/cluster/world/state_differ.h"

namespace throng {

struct EdgeReport {
  EdgeSlot slot{};
  std::string name;
  std::string region;
  Endpoints endpoints;
  std::string_view state;  // joining, serving, draining or cut_off
  size_t clients = 0;
  Duration lag{};  // behind the world's frames, when it last spoke
  LinkStats link;
};

struct ClusterReport {
  std::vector<EdgeReport> edges;
  ShardStats shards;  // of all that there have been
  LinkStats link;
};

class WorldLink {
 public:
  // The frames are kept for as long as a session can be silent, or up to this.
  static constexpr size_t kMaxKeptBytes = size_t{256} << 20;
  // An edge with more waiting for it is dropped.
  static constexpr size_t kMaxBacklogBytes = size_t{512} << 20;
  // Moves from an edge that was so far behind would only make lag.
  static constexpr int kMaxMoveAgeFrames = kFramesPerSecond;

  // Before the server's first frame.
  WorldLink(Server& server, Broker& broker, NameClaim& claim, EdgeKeys keys);

  void Receive(Instant now);
  // Sends the newest frame, if there is a new one, and all else that is due.
  void Send();
  FrameNumber NextFrame() const { return next_frame_; }
  const FrameFeed& Feed() const { return server_.Feed(); }  // for any thread

  // Tells the edges that the world is ending, and the seats that all have left.
  void Close();

  // Returns false if there is no such edge.
  bool Drain(EdgeSlot slot);
  // The report has no frame. There is none if the edge goes first.
  std::future<std::optional<ViewReport>> AskForView(ConnectionId connection);
  ClusterReport Report() const;
  const std::optional<Error>& Failure() const { return claim_.Loss(); }

 private:
  struct Dropped {
    uint32_t session = 0;  // its last
    Instant when;
    std::optional<ListedEdge> listing;  // if it may be back
  };

  struct Edge {
    packet::Hello hello;
    EdgeSlot slot{};
    PieceSender out;
    PieceReceiver in;
    Instant heard;
    Instant echo;
    Instant echo_arrived;
    Duration lag{};
    bool has_keyframe = false;
    bool is_draining = false;
    std::optional<std::string> ending;  // why it is to be dropped
    to_world::Stats stats;
    std::map<uint64_t, std::promise<std::optional<ViewReport>>> questions;
  };

  void Take(const packet::Hello& hello);
  void Take(packet::ToWorld& packet);
  void Take(const packet::Beacon& rival) { claim_.Receive(rival); }
  void Take(const auto& /*stray*/) { ++port_.stats.malformed; }
  void ReadMessages(Edge& edge);
  void Read(Edge& edge, const to_world::AskForKeyframe& ask);
  void Read(Edge& edge, to_world::Batch& batch);
  static void Read(Edge& edge, to_world::ViewAnswer& answer);
  static void Read(Edge& edge, const to_world::Stats& stats) {
    edge.stats = stats;
    edge.hello.token_keys = stats.token_keys;
  }
  static void Read(Edge& edge, const to_world::Draining& /*draining*/) { edge.is_draining = true; }
  static void Read(Edge& edge, const to_world::Goodbye& /*goodbye*/) { edge.ending = "it has stopped"; }

  void Queue(Edge& edge, decltype(EdgeMessage::body) body) const {
    edge.out.Add(EncodeEdgeMessage({next_frame_, std::move(body)}));
  }
  Edge* Find(EdgeSlot slot);
  bool IsCutOff(const Edge& edge) const {
    return std::max(clock_.Now() - edge.heard, edge.lag) >= kCutOffLimit;
  }
  std::string_view StateOf(const Edge& edge) const;
  void AddFrames(const FrameFeed::Delivery& delivery);
  void DropEnded(DisconnectReason reason);
  std::vector<ListedEdge> ListEdges() const;
  void Broadcast();

  Server& server_;
  NameClaim& claim_;
  PacketPort& port_ = claim_.Port();
  const Subjects& subjects_ = claim_.GetSubjects();
  EdgeKeys keys_;
  std::string welcome_;
  StateDiffer differ_{server_.Game()};
  RemoteClients clients_{server_};

  Instant now_;
  RunningClock clock_;
  std::map<SessionId, Edge> edges_;
  std::map<uint64_t, Dropped> dropped_;  // lately, by edge
  std::vector<ListedEdge> listed_;
  size_t next_slot_ = 0;
  uint64_t questions_asked_ = 0;
  ShardStats departed_;

  FrameNumber next_frame_;
  PieceSender frames_;
  std::deque<std::pair<Instant, uint64_t>> frames_sent_;  // when each message was, and its end
  Instant next_heartbeat_ = Instant::min();
  bool is_closed_ = false;
};

}  // namespace throng
