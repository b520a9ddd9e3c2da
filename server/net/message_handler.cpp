#include "server/net/message_handler.h"

#include <algorithm>
#include <utility>

#include "server/net/edge_duties.h"

namespace throng {

void MessageHandler::Flush() {
  parts_.commands.Flush();
  if (parts_.commands.HasRoom()) reserved_used_.clear();
}

void MessageHandler::Read(Connection& connection, Channel channel, Bytes bytes) {
  if (channel != Channel::kEvents && !connection.unreliable.Admit(moment_.now))
    return connections_.Drop(connection, DisconnectReason::kFlooding);
  if (channel != Channel::kInput && connections_.Status().IsOnEdge() &&
      !IsWithinShare(connection, bytes.size()) && connections_.Status().is_backlogged)
    return connections_.Drop(connection, DisconnectReason::kOverloaded);
  if (channel == Channel::kInput) {
    if (!connection.inputs.Admit(moment_.now)) return;
    if (const std::optional<message::Input> input = DecodeInput(bytes)) return Handle(connection, *input);
  } else if (channel == Channel::kEvents) {
    if (++connection.arrived <= connection.handled) return;
    if (!connection.messages.Admit(moment_.now))
      return connections_.Drop(connection, DisconnectReason::kFlooding);
    ++connection.handled;
    if (std::optional<ClientMessage> message = DecodeClientMessage(bytes)) {
      std::visit([&](auto& body) { Handle(connection, std::move(body)); }, *message);
      return NoteHandled(connection);
    }
  } else if (channel == Channel::kCalls) {
    if (!connection.calls.Admit(moment_.now) || !parts_.commands.HasRoom()) return;
    std::optional<ClientMessage> message = DecodeClientMessage(bytes);
    if (auto* call = message ? std::get_if<message::Call>(&*message) : nullptr)
      return Handle(connection, std::move(*call));
  }
  connections_.Drop(connection, DisconnectReason::kBadMessage);
}

bool MessageHandler::IsWithinShare(Connection& connection, size_t bytes) const {
  bool is_within = true;
  for (connection.uncounted_bytes += bytes; connection.uncounted_bytes >= 1000;
       connection.uncounted_bytes -= 1000)
    is_within &= connection.kilobytes.Admit(moment_.now);
  return is_within;
}

void MessageHandler::NoteHandled(Connection& connection, std::optional<RelevancyChange> change) {
  if (connections_.Status().IsOnEdge() && connection.IsPlaying())
    ReportProgress(connection, parts_.commands, change);
}

void MessageHandler::Handle(Connection& connection, const message::Hello& hello) {
  if (connection.stage != Connection::Stage::kConnected)
    return connections_.Drop(connection, DisconnectReason::kBadMessage);
  if (moment_.refuses_joins) return connections_.Drop(connection, DisconnectReason::kOverloaded);
  connections_.Admit(connection, hello);
}

void MessageHandler::Handle(Connection& connection, const message::EnterWorld& /*enter*/) {
  connections_.AskForWorld(connection);
}

// Its player has a seat already, so no load turns it away.
void MessageHandler::Handle(Connection& connection, const message::Resume& resume) {
  if (connection.stage != Connection::Stage::kConnected)
    return connections_.Drop(connection, DisconnectReason::kBadMessage);
  connections_.Claim(connection, resume);
}

void MessageHandler::Handle(Connection& connection, message::Edits writes) {
  for (PackedEdit& write : writes.edits) {
    if (!connection.edits.Admit(moment_.now))
      return connections_.Drop(connection, DisconnectReason::kFlooding);
    Forward(connection, {connection.player, std::move(write)});
  }
}

void MessageHandler::Handle(Connection& connection, message::Call call) {
  Forward(connection, {connection.player, std::move(call)});
}

void MessageHandler::Handle(Connection& connection, AbilityRequest request) {
  const ActorId pawn =
      request.possession == connection.possession.number ? connection.possession.pawn : ActorId{};
  Forward(connection, {connection.player, command::RequestAbility{pawn, std::move(request),
                                                                  connection.round_trip.Get() +
                                                                      connections_.Status().round_trip}});
}

void MessageHandler::Handle(Connection& connection, const RelevancyChange& change) {
  if (!connection.IsPlaying()) return connections_.Drop(connection, DisconnectReason::kBadMessage);
  parts_.replicator.Change(connection.view, change);
  NoteHandled(connection, change);
}

void MessageHandler::Handle(Connection& connection, const message::Input& input) {
  if (connection.stage < Connection::Stage::kQueued) parts_.joins.Acknowledge(connection.id, input.receipt);
  if (!connection.IsPlaying()) return;
  parts_.replicator.Acknowledge(connection.view, input.receipt);
  connection.round_trip.Receive(input.receipt.levels.foreground, moment_.next_frame - 1, moment_.epoch,
                                moment_.now);
  if (input.ping) AnswerPing(connection, *input.ping);

  TakeEarlyRequests(connection, input);
  const auto [pawn, type, possession] = connection.possession;
  if (!connection.IsPlaying() || !pawn || input.possession != possession ||
      (input.move_count == 0 && !input.claim))
    return;

  const auto count = static_cast<int64_t>(input.move_count);
  const int64_t unseen = connection.newest_move
                             ? Unwrap(input.newest_move, *connection.newest_move) - *connection.newest_move
                             : int64_t{kMaxMovesPerInput};
  if (unseen <= 0) return;
  connection.newest_move = input.newest_move;
  if (input.claim && parts_.commands.HasRoom())
    parts_.commands.batch.commands.push_back(
        {connection.player, command::ClaimPose{pawn, input.newest_move, *input.claim}, connection.id});
  for (int64_t i = std::max<int64_t>(count - unseen, 0);
       i < count && parts_.commands.batch.moves.size() < parts_.commands.room.moves; ++i) {
    const int64_t age = count - 1 - i;
    parts_.commands.batch.moves.push_back(
        {pawn,
         {input.moves[i], Wrap(input.newest_move - age), age == 0 ? input.checksum : NumberedMove::kUnchecked,
          Wrap(input.view_frame - age), input.view_lead}});
  }
}

// An edge answers as the world would have, had the ping gone all the way. Its clock already lags the world's
// by the way down.
void MessageHandler::AnswerPing(const Connection& connection, Duration pinged) {
  const WorldStatus& world = connections_.Status();
  if (world.is_cut_off) return;
  const message::Pong pong{
      std::max(pinged, Duration::min() + world.round_trip) - world.round_trip, moment_.now - moment_.epoch,
      static_cast<uint32_t>(world.IsOnEdge() ? connection.confirmed : connection.handled)};
  parts_.transport.Send(connection.Peer(), Channel::kInput, encoder_.Encode(pong));
}

// Only the very next message is taken early, so the stream keeps its order.
void MessageHandler::TakeEarlyRequests(Connection& connection, const message::Input& input) {
  for (const auto& [position, request] : input.requests) {
    if (position != Wrap(connection.handled + 1) || !connection.messages.Admit(moment_.now)) continue;
    ++connection.handled;
    Handle(connection, request);
    NoteHandled(connection);
  }
}

void MessageHandler::Forward(Connection& connection, Command command) {
  if (!connection.IsPlaying()) return connections_.Drop(connection, DisconnectReason::kBadMessage);
  if (!parts_.commands.HasRoom() && ++reserved_used_[connection.id] > CommandQueue::kReservedOfClient)
    return connections_.Drop(connection, DisconnectReason::kOverloaded);
  command.connection = connection.id;
  parts_.commands.batch.commands.push_back(std::move(command));
}

}  // namespace throng
