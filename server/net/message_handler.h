// Decodes what a shard's clients send, holds it to their limits, and turns it into commands for the tick
// thread.
#pragma once

#include <map>

#include "protocol/messages/stream_messages.h"
#include "protocol/messages/unreliable_messages.h"
#include "server/frame/commands.h"
#include "server/net/connections.h"

namespace throng {

class MessageHandler {
 public:
  // How things stand for one round of messages.
  struct Moment {
    Instant now;
    Instant epoch;  // of the server's clock
    FrameNumber next_frame;
    bool refuses_joins = false;
  };

  MessageHandler(Connections& connections, const Connections::Parts& parts)
      : connections_(connections), parts_(parts) {}

  void Begin(const Moment& moment) { moment_ = moment; }

  // The connection is open. A message that breaks the protocol or a limit ends it.
  void Read(Connection& connection, Channel channel, Bytes bytes);

  // Hands over the commands so far, and learns how many more there is room for.
  void Flush();

 private:
  void Handle(Connection& connection, const message::Hello& hello);
  void Handle(Connection& connection, const message::EnterWorld& enter);
  void Handle(Connection& connection, const message::Resume& resume);
  void Handle(Connection& connection, message::Edits writes);
  void Handle(Connection& connection, message::Call call);
  void Handle(Connection& connection, AbilityRequest request);
  void Handle(Connection& connection, const RelevancyChange& change);
  void Handle(Connection& connection, const message::Input& input);
  bool IsWithinShare(Connection& connection, size_t bytes) const;
  void AnswerPing(const Connection& connection, Duration pinged);
  void NoteHandled(Connection& connection, std::optional<RelevancyChange> change = {});
  void TakeEarlyRequests(Connection& connection, const message::Input& input);
  void Forward(Connection& connection, Command command);

  Connections& connections_;
  Connections::Parts parts_;
  Moment moment_;
  StateEncoder encoder_;

  std::map<ConnectionId, size_t> reserved_used_;  // since the queue last had room
};

}  // namespace throng
