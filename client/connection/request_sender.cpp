#include "client/connection/request_sender.h"

#include "common/base/overloaded.h"
#include "common/game/game_definition.h"

namespace throng {
namespace {

Error TurnedOff(const std::string& request, const std::string& key) {
  return {"this server lets no client " + request + ": its PlayerClient.Networking." + key + " is 0"};
}

// Where raising them is on, the server cuts caps down to its bounds.
Result<> CheckCaps(Caps asked, Caps usual, Caps most) {
  if (most.foreground == 0 && asked.foreground > usual.foreground)
    return TurnedOff("raise this foreground cap above " + std::to_string(usual.foreground),
                     "MaxNumInForeground");
  if (most.midground == 0 && asked.midground > usual.midground)
    return TurnedOff("raise this midground cap above " + std::to_string(usual.midground),
                     "MaxNumInMidground");
  return {};
}

}  // namespace

Result<> RequestSender::CheckRoom() const {
  if (unconfirmed_.size() >= kMaxUnconfirmed || unconfirmed_bytes_ >= kMaxUnconfirmedBytes)
    return Error{"the server has yet to confirm too many of this client's messages; try again later", true};
  if (messages_.HasRoom(now_) && edits_.HasRoom(now_)) return {};
  return Error{"this client is sending too many messages; try again on a later frame", true};
}

void RequestSender::Confirm(uint32_t handled) {
  if (handled - confirmed_ > sent_) return;
  for (; confirmed_ != handled; ++confirmed_, --sent_, unconfirmed_.pop_front())
    unconfirmed_bytes_ -= unconfirmed_.front().bytes.size();
}

void RequestSender::Detach() {
  peer_.reset();
  recent_.clear();
}

bool RequestSender::Attach(PeerId peer, uint32_t handled) {
  sent_ = unconfirmed_.size();
  Confirm(handled);
  sent_ = 0;
  peer_ = peer;
  return confirmed_ == handled;
}

void RequestSender::SendWaiting() {
  while (peer_ && sent_ < unconfirmed_.size() && messages_.HasRoom(now_) && edits_.HasRoom(now_)) SendNext();
}

void RequestSender::ReportUnconfirmedCalls(std::vector<ClientEvent>& events) const {
  for (const Unconfirmed& message : unconfirmed_) {
    if (message.if_lost) events.emplace_back(*message.if_lost);
  }
}

void RequestSender::Send(const ClientMessage& message) {
  FlushWrites();
  Add(message);
  const auto* request = std::get_if<AbilityRequest>(&message);
  if (request == nullptr || sent_ < unconfirmed_.size() ||
      request->parameters.size() > kMaxRepeatedParameterBytes)
    return;
  const auto& [actors, locations, directions] = request->target;
  if (actors.size() + locations.size() + directions.size() <= kMaxRepeatedTargets &&
      recent_.size() < kMaxEarlyRequests)
    recent_.push_back({{static_cast<uint16_t>(confirmed_ + sent_), *request}});
}

void RequestSender::Repeat(message::Input& input) {
  for (Recent& recent : recent_) {
    input.requests.push_back(recent.copy);
    ++recent.repeats;
  }
  while (!recent_.empty() && recent_.front().repeats == kMaxMovesPerInput) recent_.pop_front();
}

Result<> RequestSender::Write(ActorId actor, PropertyId id, const PropertyDefinition& property,
                              const Edit& edit) {
  std::string bytes = PackEdit(property, edit);
  if (bytes.size() > kMaxEditBytes) {
    return Error{property.name + " takes " + std::to_string(bytes.size()) + " bytes, and one write carries " +
                 std::to_string(kMaxEditBytes) + "; write it an element at a time"};
  }
  std::erase_if(writes_.edits, [&](const PackedEdit& earlier) {
    const bool outdated =
        earlier.actor == actor && earlier.property == id && (!property.IsArray() || edit.keep);
    write_bytes_ -= outdated ? earlier.bytes.size() : 0;
    return outdated;
  });
  if (writes_.edits.size() == kMaxEditsFromClient || write_bytes_ + bytes.size() > kMaxEditBytes)
    FlushWrites();
  write_bytes_ += bytes.size();
  writes_.edits.push_back({actor, id, std::move(bytes)});
  return {};
}

void RequestSender::FlushWrites() {
  if (const size_t count = writes_.edits.size(); count > 0) Add(std::exchange(writes_, {}), count);
  write_bytes_ = 0;
}

Result<> RequestSender::Call(ActorId actor, TypeId type, RpcId id, const RpcDefinition& rpc,
                             std::span<const Value> arguments) {
  Result<Packed> packed = PackArguments(rpc, arguments);
  if (!packed) return packed.GetError();
  if (!calls_.Admit({type, id}, rpc.Limit(), now_)) return rpc.TooOften();
  const message::Call call{actor, id, std::move(*packed)};
  if (rpc.reliable) {
    Send(call);
    unconfirmed_.back().if_lost = {actor, type, id, RpcRefusal::kConnectionLost};
  } else if (unreliable_.Admit(now_)) {
    if (peer_) transport_.Send(*peer_, Channel::kCalls, EncodeClientMessage(call));
  } else {
    return Error{"this client is making too many unreliable calls; try again on a later frame", true};
  }
  return {};
}

Result<> RequestSender::ChangeView(const RelevancyChange& change, const GameDefinition& game,
                                   const std::function<bool(ActorId)>& is_owned) {
  if (!view_limits_) return Error{"the server's limits have yet to arrive; try again on a later frame", true};
  const message::ViewLimits& limits = *view_limits_;
  const Overloaded check{
      [&](const relevancy::SetCaps& set) {
        const Caps usual = set.group == kProximityBased ? limits.usual : game.groups[IndexOf(set.group)].caps;
        return CheckCaps(set.caps.value_or(usual), usual, limits.most);
      },
      [&](const relevancy::SetPriority& set) -> Result<> {
        if (set.priority && limits.priorities == 0) return TurnedOff("set a priority", "MaxPriorities");
        return {};
      },
      [&](const relevancy::PushOrigin& push) -> Result<> {
        const auto* actor = std::get_if<ActorId>(&push.origin);
        if (limits.origins > 0 || (actor != nullptr && is_owned(*actor))) return {};
        return TurnedOff("push an origin other than its own actors", "MaxOrigins");
      },
      [](const relevancy::RemoveOrigin& /*remove*/) { return Result<>(); }};
  Result<> allowed = std::visit(check, change);
  if (allowed) Send(change);
  return allowed;
}

// The caller has checked the rates, so it goes at once unless others are waiting.
void RequestSender::Add(const ClientMessage& message, size_t edits) {
  unconfirmed_bytes_ +=
      unconfirmed_.emplace_back(Unconfirmed{EncodeClientMessage(message), edits}).bytes.size();
  if (sent_ + 1 == unconfirmed_.size()) SendNext();
}

void RequestSender::SendNext() {
  if (!peer_) return;
  const Unconfirmed& message = unconfirmed_[sent_++];
  messages_.Spend(now_);
  for (size_t i = 0; i < message.edits; ++i) edits_.Spend(now_);
  transport_.Send(*peer_, Channel::kEvents, message.bytes);
}

}  // namespace throng
