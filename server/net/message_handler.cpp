#include "server/net/message_handler.h"

#include <algorithm>
#include <utility>

namespace throng {

void MessageHandler::Offer(CommandQueue& queue) {
  room_ = queue.Offer(parts_.batch);
  if (room_.commands > 0) reserved_used_.clear();
}

void MessageHandler::Read(Connection& connection, Channel channel, Bytes bytes) {
  if (channel != Channel::kEvents && !connection.unreliable.Admit(moment_.now))
    return connections_.Drop(connection, DisconnectReason::kFlooding);
  if (channel == Channel::kInput) {
    if (!connection.inputs.Admit(moment_.now)) return;
    if (const std::optional<message::Input> input = DecodeInput(bytes)) return Handle(connection, *input);
  } else if (channel == Channel::kEvents) {
    if (++connection.arrived <= connection.handled) return;
    if (!connection.messages.Admit(moment_.now))
      return connections_.Drop(connection, DisconnectReason::kFlooding);
    ++connection.handled;
    if (std::optional<ClientMessage> message = DecodeClientMessage(bytes)) {
      return std::visit([&](auto& body) { Handle(connection, std::move(body)); }, *message);
    }
  } else if (channel == Channel::kCalls) {
    if (!connection.calls.Admit(moment_.now) || parts_.batch.commands.size() >= room_.commands) return;
    std::optional<ClientMessage> message = DecodeClientMessage(bytes);
    if (auto* call = message ? std::get_if<message::Call>(&*message) : nullptr)
      return Handle(connection, std::move(*call));
  }
  connections_.Drop(connection, DisconnectReason::kBadMessage);
}

void MessageHandler::Handle(Connection& connection, const message::Hello& hello) {
  if (connection.stage != Connection::Stage::kConnected)
    return connections_.Drop(connection, DisconnectReason::kBadMessage);
  if (moment_.refuses_joins) return connections_.Drop(connection, DisconnectReason::kOverloaded);
  connections_.Admit(connection, hello.token, moment_.next_frame);
}

void MessageHandler::Handle(Connection& connection, const message::EnterWorld& /*enter*/) {
  connections_.AskForWorld(connection);
}

void MessageHandler::Handle(Connection& connection, message::Edits writes) {
  for (PackedEdit& write : writes.edits) {
    if (!connection.edits.Admit(moment_.now))
      return connections_.Drop(connection, DisconnectReason::kFlooding);
    Forward(connection, {connection.id, std::move(write)});
  }
}

void MessageHandler::Handle(Connection& connection, message::Call call) {
  Forward(connection, {connection.id, std::move(call)});
}

void MessageHandler::Handle(Connection& connection, AbilityRequest request) {
  Forward(connection, {connection.id, command::RequestAbility{connection.pawn, std::move(request),
                                                              connection.round_trip.Get()}});
}

void MessageHandler::Handle(Connection& connection, const RelevancyChange& change) {
  if (!connection.IsPlaying()) return connections_.Drop(connection, DisconnectReason::kBadMessage);
  parts_.replicator.Change(connection.id, change, Author::kClient);
}

void MessageHandler::Handle(Connection& connection, const message::Input& input) {
  if (connection.stage < Connection::Stage::kQueued) parts_.joins.Acknowledge(connection.id, input.receipt);
  if (!connection.IsPlaying()) return;
  parts_.replicator.Acknowledge(connection.id, input.receipt);
  connection.round_trip.Receive(input.receipt.levels.foreground, moment_.next_frame - 1, moment_.epoch,
                                moment_.now);
  if (input.ping)
    parts_.transport.Send(connection.Peer(), Channel::kInput,
                          encoder_.Encode(message::Pong{*input.ping, moment_.now - moment_.epoch}));

  TakeEarlyRequests(connection, input);
  if (!connection.IsPlaying() || (input.move_count == 0 && !input.claim)) return;

  const auto count = static_cast<int64_t>(input.move_count);
  const int64_t unseen = connection.newest_move
                             ? Unwrap(input.newest_move, *connection.newest_move) - *connection.newest_move
                             : int64_t{kMaxMovesPerInput};
  if (unseen <= 0) return;
  connection.newest_move = input.newest_move;
  if (input.claim && parts_.batch.commands.size() < room_.commands)
    parts_.batch.commands.push_back(
        {connection.id, command::ClaimPose{connection.pawn, input.newest_move, *input.claim}});
  for (int64_t i = std::max<int64_t>(count - unseen, 0); i < count && parts_.batch.moves.size() < room_.moves;
       ++i) {
    const int64_t age = count - 1 - i;
    parts_.batch.moves.push_back({connection.pawn,
                                  {input.moves[i], Wrap(input.newest_move - age), input.checksums[i],
                                   Wrap(input.view_frame - age), input.view_lead}});
  }
}

// Only the very next message is taken early, so the stream keeps its order.
void MessageHandler::TakeEarlyRequests(Connection& connection, const message::Input& input) {
  for (const auto& [position, request] : input.requests) {
    if (position != Wrap(connection.handled + 1) || !connection.messages.Admit(moment_.now)) continue;
    ++connection.handled;
    Handle(connection, request);
  }
}

void MessageHandler::Forward(Connection& connection, Command command) {
  if (!connection.IsPlaying()) return connections_.Drop(connection, DisconnectReason::kBadMessage);
  if (parts_.batch.commands.size() >= room_.commands &&
      ++reserved_used_[connection.id] > CommandQueue::kReservedOfClient)
    return connections_.Drop(connection, DisconnectReason::kOverloaded);
  parts_.batch.commands.push_back(std::move(command));
}

}  // namespace throng
