// One stay of an edge in a world, from its Hello to its end: both runs of pieces from the world, and the one
// to it.
#pragma once

#include <deque>

#include "server/base/recent_minimum.h"
#include "server/cluster/edge/edge_server.h"
#include "server/cluster/wire/packet_port.h"

namespace throng {

class EdgeSession {
 public:
  // With this much unacknowledged the shards drop the clients that send most,
  static constexpr size_t kBackloggedBytes = 2 * kWindowBytes;
  // and with this much it takes only moves from them.
  static constexpr size_t kMaxBacklogBytes = size_t{16} << 20;
  static constexpr size_t kMaxMovesPerPacket = 8192;

  struct Context {
    PacketPort& port;
    const Subjects& subjects;
    const TokenChecker& tokens;
    std::span<Transport* const> transports;
    std::optional<Key> secret_key;
  };

  EdgeSession(const Context& context, packet::Hello hello)
      : context_(context), hello_(std::move(hello)), echo_(hello_.sent) {}

  // Of its own world and session.
  void Take(packet::Broadcast& packet, Instant now);
  void Take(packet::ToEdge& packet);
  // After those. Returns false if a message makes no sense.
  bool ReadMessages();

  void Queue(const WorldMessage& message) { out_.Add(EncodeWorldMessage(message)); }
  void Send(Instant now);

  const packet::Hello& GetHello() const { return hello_; }
  // Null until it has a keyframe.
  const std::shared_ptr<EdgeServer>& GetServer() const { return server_; }
  std::vector<to_edge::ViewQuestion> TakeQuestions() { return std::exchange(questions_, {}); }
  bool IsToldToDrain() const { return is_told_to_drain_; }

  // Since it sent the last packet that the world is known to have.
  Duration Unanswered(Instant now) const { return now - echo_; }
  // How far its frames are behind those that the world is known to have sent.
  Duration Backlog() const;
  size_t UnacknowledgedBytes() const { return out_.Bytes(); }
  Duration RoundTrip() const { return round_trip_.Get(); }
  void AddTo(LinkStats& stats) const;

 private:
  bool ReadFrame(bool& has_advanced);
  bool Read(to_edge::Accepted& accepted);
  bool Read(const to_edge::Keyframe& keyframe);
  bool Read(to_edge::Answers& answers) { return server_ && server_->TakeAnswers(std::move(answers.answers)); }
  bool Read(const to_edge::ViewQuestion& question);
  bool Read(const to_edge::Drain& /*drain*/) { return is_told_to_drain_ = true; }
  static bool Read(const to_edge::PrivatePart& /*without_its_frame*/) { return false; }

  Context context_;
  packet::Hello hello_;
  bool is_known_ = false;  // to the world
  std::optional<EdgeServer::Setup> setup_;
  std::shared_ptr<EdgeServer> server_;

  PieceSender out_;
  PieceReceiver in_;
  std::deque<EdgeMessage> waiting_;
  std::optional<PieceReceiver> frames_;
  std::optional<FrameMessage> frame_;  // that waits for its private part

  std::vector<to_edge::ViewQuestion> questions_;
  bool is_told_to_drain_ = false;

  Instant echo_;
  Instant next_heartbeat_ = Instant::min();
  RecentMinimum round_trip_;
  // How far this clock is ahead of the world's, with the way down.
  RecentMinimum clock_offset_;
};

}  // namespace throng
