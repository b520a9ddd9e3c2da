// Keeps a session connected. When the server falls silent it opens a new connection beside the old one, and
// whichever works first wins. An edge names others to try, and may ask the client to move to one.
#pragma once

#include <optional>
#include <vector>

#include "protocol/messages/stream_messages.h"
#include "protocol/sealing/sealed_transport.h"

namespace throng {

class Reconnector {
 public:
  // A server that hears its client sends it something several times in this.
  static constexpr Duration kPatience = std::chrono::seconds(1);
  static constexpr Duration kRetryInterval = std::chrono::milliseconds(250);

  // The address may change again in the middle of a handshake, which then never ends.
  static constexpr Duration kAttemptLimit = std::chrono::seconds(4);
  // But any of several edges may be gone, so each gets only this. Every second round gives twice as long, for
  // a slow link.
  static constexpr Duration kEdgeAttemptLimit = std::chrono::milliseconds(1200);

  enum class Status : uint8_t {
    kConnected,
    kSilent,
    kSwitched,  // just now, to the new connection, which is to be sent a Resume
    kFailed,
  };

  Reconnector(SealedTransport& transport, Address server, PeerId peer)
      : transport_(transport), server_(server), peer_(peer) {}

  // The session's connection, and the one that may replace it.
  std::optional<PeerId> Peer() const { return peer_; }
  std::optional<PeerId> Attempt() const { return attempt_; }

  // Each while there is a connection.
  void SetTicket(const message::Ticket& ticket);
  void SetEdges(const message::Edges& edges);
  // Keep-alives show only that the server can be heard. From the first state on, it takes state or a pong to
  // show that it hears the client too.
  void NoteState() { last_state_ = transport_.Now(); }

  bool IsOnEdge() const { return is_on_edge_; }
  bool HasTicket() const { return resume_.has_value(); }
  // The connection has timed out.
  void Lose();
  void HandleAttempt(const TransportEvent& event);
  // After each round of events, if it has a ticket.
  Status Update();
  // For kSwitched. The caller adds what the client has read.
  message::Resume MakeResume();
  // The server has taken the last of those.
  void ConfirmResume();
  DisconnectReason Failure() const { return failure_.value_or(DisconnectReason::kTimeout); }

  // Ends both connections. Returns whether there was one to tell.
  bool Disconnect(DisconnectReason reason);
  void CancelAttempt();

 private:
  void AddPlace(Address place);
  void StartAttempt();

  SealedTransport& transport_;
  Address server_;
  std::vector<Address> places_{server_};  // to try, in turn
  size_t attempts_ = 0;                   // since it was last connected
  Address attempted_;
  bool is_on_edge_ = false;
  bool must_move_ = false;
  std::optional<PeerId> peer_;
  std::optional<PeerId> attempt_;
  bool is_attempt_connected_ = false;
  Instant next_attempt_;
  Instant last_heard_;
  std::optional<Instant> last_state_;
  std::optional<DisconnectReason> failure_;

  // The ticket goes only to the server that gave it.
  Key server_key_{};
  Duration grace_{};
  std::optional<message::Resume> resume_;
};

}  // namespace throng
