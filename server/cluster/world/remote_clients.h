// The connections that the edges hold, as the world knows them. The world never waits for an edge to let go
// of one: it closes the connection itself, and from then on takes no command that came by it.
#pragma once

#include <map>

#include "server/cluster/world/private_router.h"
#include "server/cluster/world/resume_store.h"
#include "server/server.h"

namespace throng {

class RemoteClients {
 public:
  explicit RemoteClients(Server& server)
      : server_(server), router_(server.Game()), store_(server.Game(), server.Grace()) {}

  // Returns false, and takes none of it, if it is not one that this edge can have sent.
  bool Take(EdgeSlot edge, to_world::Batch batch);
  // What the seats have to say to each edge, but for the takeovers. Those go with the frames on which the
  // players resume.
  std::map<EdgeSlot, std::vector<SeatAnswer>> TakeAnswers();

  // Adds the frames' events to the message and the parts, and the private values to the parts.
  void Split(const FrameFeed::Delivery& delivery, const Frame& earlier, FrameMessage& message,
             PrivateParts& parts);

  // For a timeout, its players may resume.
  void CloseAll(EdgeSlot edge, DisconnectReason reason);
  size_t CountOn(EdgeSlot edge) const;

 private:
  struct Client {
    PlayerId player;
    message::Resume resume;  // until it has entered
    std::optional<seat_answer::TookOver> takeover;
    bool has_entered = false;
    int64_t confirmed = 0;
  };

  Client* FindEntered(ConnectionId connection);
  void Serve(SeatRequest request);
  void Close(ConnectionId connection, DisconnectReason reason, bool may_resume);
  void Enter(const event::Entered& entry, const CodedFrame& coded, PrivateParts& parts);

  Server& server_;
  PrivateRouter router_;
  ResumeStore store_;
  std::map<ConnectionId, Client> clients_;
  std::map<PlayerId, ConnectionId> seated_;
  std::map<EdgeSlot, std::vector<SeatAnswer>> answers_;
  std::array<size_t, kMaxEdges> counts_{};  // of the seated
};

}  // namespace throng
