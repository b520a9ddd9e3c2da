#include "server/cluster/world/remote_clients.h"

#include <algorithm>

namespace throng {
namespace {

// Joins, leaves and the like come from the seats alone.
bool IsFromClient(const Command& command) {
  return std::holds_alternative<command::ClaimPose>(command.body) ||
         std::holds_alternative<command::RequestAbility>(command.body) ||
         std::holds_alternative<PackedEdit>(command.body) || std::holds_alternative<RpcCall>(command.body);
}

bool IsValid(EdgeSlot edge, const to_world::Batch& batch) {
  const auto is_its_own = [&](ConnectionId id) { return id && id.shard / kShardsPerEdge == IndexOf(edge); };
  return std::ranges::all_of(batch.commands,
                             [&](const Command& c) { return is_its_own(c.connection) && IsFromClient(c); }) &&
         std::ranges::all_of(batch.requests, is_its_own, &SeatRequest::connection) &&
         std::ranges::all_of(batch.progress, [&](const ClientProgress& p) {
           return is_its_own(p.connection) && IsInWorld(p.origin) && (!p.change || IsInWorld(*p.change));
         });
}

}  // namespace

RemoteClients::Client* RemoteClients::FindEntered(ConnectionId connection) {
  const auto client = clients_.find(connection);
  return client != clients_.end() && client->second.has_entered ? &client->second : nullptr;
}

bool RemoteClients::Take(EdgeSlot edge, to_world::Batch batch) {
  if (!IsValid(edge, batch)) return false;
  CommandSender& commands = server_.EdgeCommands();
  for (Command& command : batch.commands) {
    const Client* client = FindEntered(command.connection);
    if (client != nullptr && client->player == command.from)
      commands.batch.commands.push_back(std::move(command));
  }
  commands.Flush();
  for (const ClientProgress& progress : batch.progress) {
    Client* client = FindEntered(progress.connection);
    if (client == nullptr) continue;
    store_.Note(client->player, progress);
    if (std::exchange(client->confirmed, progress.handled) != progress.handled)
      answers_[edge].push_back({progress.connection, seat_answer::Confirmed{progress.handled}});
  }
  for (SeatRequest& request : batch.requests) Serve(std::move(request));
  return true;
}

void RemoteClients::Serve(SeatRequest request) {
  if (const auto* close = std::get_if<seat_request::Close>(&request.body))
    return Close(request.connection, close->reason, close->may_resume);
  const bool is_new = !std::holds_alternative<seat_request::Enter>(request.body);
  if (clients_.contains(request.connection) == is_new) return;
  Client& client = clients_[request.connection];
  if (const auto* claim = std::get_if<seat_request::Claim>(&request.body))
    client = {claim->resume.player, claim->resume};
  server_.GetAdmission().Serve(std::move(request));
}

void RemoteClients::Close(ConnectionId connection, DisconnectReason reason, bool may_resume) {
  const auto client = clients_.extract(connection);
  if (!client) return;
  if (const auto seated = seated_.find(client.mapped().player);
      seated != seated_.end() && seated->second == connection) {
    router_.Route(seated->first, std::nullopt);
    seated_.erase(seated);
    --counts_[IndexOf(EdgeOf(connection))];
  }
  server_.GetSeats().Close(connection, {reason, may_resume});
}

void RemoteClients::CloseAll(EdgeSlot edge, DisconnectReason reason) {
  const ConnectionId first{static_cast<uint16_t>(IndexOf(edge) * kShardsPerEdge)};
  for (auto next = clients_.lower_bound(first); next != clients_.end() && EdgeOf(next->first) == edge;)
    Close(next++->first, reason, reason == DisconnectReason::kTimeout);
  answers_.erase(edge);
  router_.ForgetEdge(edge);
}

size_t RemoteClients::CountOn(EdgeSlot edge) const { return counts_[IndexOf(edge)]; }

// Closing one connection may let another take its seat over.
std::map<EdgeSlot, std::vector<SeatAnswer>> RemoteClients::TakeAnswers() {
  for (std::vector<SeatAnswer> answers; !(answers = server_.GetSeats().TakeAnswers(0, UINT16_MAX)).empty();) {
    for (SeatAnswer& answer : answers) {
      const auto found = clients_.find(answer.connection);
      if (found == clients_.end()) continue;
      Client& client = found->second;
      const auto* admitted = std::get_if<seat_answer::Admitted>(&answer.body);
      const auto* takeover = std::get_if<seat_answer::TookOver>(&answer.body);
      if (admitted != nullptr) client.player = admitted->ticket.player;
      if (admitted != nullptr || takeover != nullptr) {
        seated_[client.player] = answer.connection;
        ++counts_[IndexOf(EdgeOf(answer.connection))];
      }
      if (takeover != nullptr) {
        client.takeover = *takeover;
        continue;
      }
      if (const auto* evicted = std::get_if<seat_answer::Evicted>(&answer.body))
        Close(answer.connection, evicted->farewell.reason, true);
      answers_[EdgeOf(answer.connection)].push_back(std::move(answer));
    }
  }
  return std::exchange(answers_, {});
}

void RemoteClients::Enter(const event::Entered& entry, const CodedFrame& coded, PrivateParts& parts) {
  const auto seated = seated_.find(entry.player);
  if (seated == seated_.end()) return;
  const ConnectionId connection = seated->second;
  Client& client = clients_.at(connection);
  if (client.has_entered || entry.resumes != (client.takeover ? client.takeover->resumes : 0)) return;
  client.has_entered = true;
  router_.Route(entry.player, EdgeOf(connection));
  if (std::optional<seat_answer::TookOver> takeover = std::exchange(client.takeover, std::nullopt)) {
    takeover->progress = {store_.Handled(entry.player),
                          store_.HandOver(std::exchange(client.resume, {}), *coded.frame, coded.settings)};
    SeatAnswer& answer = parts[EdgeOf(connection)].takeovers.emplace_back(connection);
    answer.body = std::move(*takeover);
  }
}

void RemoteClients::Split(const FrameFeed::Delivery& delivery, const Frame& earlier, FrameMessage& message,
                          PrivateParts& parts) {
  const Frame& frame = *delivery.coded->frame;
  for (const auto& events : delivery.events) {
    for (const event::Entered& entry : events->entries) Enter(entry, *delivery.coded, parts);
    message.events.push_back(router_.SplitEvents(*events, store_.Follow(*events, frame), parts));
  }
  router_.SplitValues(frame, earlier, parts);
}

}  // namespace throng
