#include "client/connection/session.h"

#include <algorithm>

#include "common/base/overloaded.h"
#include "common/base/prefetch.h"
#include "common/base/text.h"
#include "protocol/messages/roster_codec.h"

namespace throng {

Session::Session(Transport& transport, PeerId peer, ClientOptions options)
    : transport_(transport), peer_(peer), options_(std::move(options)), requests_(transport, peer) {
  body_.on_playback = [this](std::span<const Firing> fired) {
    animator_.OnPawnMontage(body_.Get().playback, fired);
    abilities_.OnPawnMontage();
  };
}

// With many sessions on a host, each has left the cache since its last turn.
void Session::BeginUpdate(Instant now) {
  Prefetch(this);
  if (state_receiver_) Prefetch(state_receiver_.get());
  now_ = now;
  requests_.SetTime(now);
  events_.clear();
}

void Session::Handle(const TransportEvent& event) {
  if (state_ == ClientState::kDisconnected) return;
  if (event.kind == TransportEvent::Kind::kDisconnected) {
    End(state_ == ClientState::kLeaving ? DisconnectReason::kLeft : event.reason);
  } else if (state_ == ClientState::kLeaving) {
    return;
  } else if (event.kind == TransportEvent::Kind::kConnected) {
    requests_.Send(message::Hello{std::string(Trim(std::exchange(options_.token, {})))});
  } else if (!Receive(event.channel, event.bytes)) {
    Disconnect(DisconnectReason::kBadMessage);
  }
}

void Session::EndUpdate() {
  if (state_ < ClientState::kJoining) SendDownloadReceipt();
  if (state_ == ClientState::kLeaving && now_ >= leave_deadline_) End(DisconnectReason::kLeft);
  if (state_ > ClientState::kReady) abilities_.EndAll();
  if (!IsInWorld()) return;

  state_receiver_->UpdateLevels(stream_position_);
  held_.Release(state_receiver_->PlacedFrame());
  if (state_ == ClientState::kJoining && stream_is_ready_ && clock_.IsSet() &&
      (body_.IsPlaced() || replica_.Find(pawn_) == nullptr) && replica_.HiddenCount() == 0 &&
      state_receiver_->HasEveryLevel(slices_at_join_)) {
    state_ = ClientState::kReady;
    was_ready_ = true;
    events_.emplace_back(on::Ready{});
  }
  Play();
}

// What the server has said comes before the pawn's next steps. A hook may leave the world.
void Session::Play() {
  const Duration server_time = std::max(ServerTime(), Duration::zero());
  interpolator_.Advance(now_, server_time, state_receiver_->NewestByLevel());
  if (const Actor* pawn = replica_.Find(pawn_); pawn != nullptr && !body_.HasMovement())
    body_.Follow(pawn->pose);
  if (replica_.Find(pawn_) != nullptr && body_.TakeTeleport() && body_.HasMovement())
    events_.emplace_back(on::Teleported{pawn_});
  animator_.Watch(events_, replica_.TakeMontageChanges());
  if (state_ == ClientState::kReady) animator_.Update(body_.Get().loaded_maps);
  animator_.Report(events_);
  abilities_.Update(server_time);

  const int64_t due = steps_.TakeDue(now_, kMaxMovesPerInput);
  for (int64_t i = 0; i < due && body_.IsPlaced() && IsInWorld(); ++i) {
    body_.Step();
    animator_.Report(events_);
    abilities_.FollowStep();
  }
  animator_.Report(events_);
  abilities_.Report();
  if (due > 0 && IsInWorld()) SendInput();
}

std::optional<Pose> Session::DrawnPose(ActorId id) const {
  const Actor* actor = replica_.Find(id);
  if (id == pawn_ && body_.IsPlaced() && body_.HasMovement() && (actor != nullptr || !options_.decode))
    return body_.Drawn(steps_.Fraction());
  return actor != nullptr ? std::optional(interpolator_.PoseOf(*actor)) : std::nullopt;
}

// The roster and the near levels count as one more slice of the background.
JoinProgress Session::GetJoinProgress() const {
  const auto share = [](size_t part, size_t whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<size_t>(whole, 1));
  };
  if (definition_bytes_ == 0)
    return {stream_.ExpectedBytes(), share(stream_.PartialBytes(), stream_.ExpectedBytes())};
  const size_t slices = state_receiver_ ? state_receiver_->SlicesAmongFirst(slices_at_join_) : 0;
  return {definition_bytes_, 1, was_ready_ ? 1 : share(slices, slices_at_join_ + 1)};
}

void Session::EnterWorld() {
  if (state_ != ClientState::kLoading) return;
  state_ = ClientState::kJoining;
  requests_.Send(message::EnterWorld{});
}

void Session::Disconnect(DisconnectReason reason) {
  if (state_ > ClientState::kReady) return;
  requests_.FlushWrites();
  transport_.Disconnect(peer_, reason);
  if (reason != DisconnectReason::kLeft) return End(reason);
  state_ = ClientState::kLeaving;
  leave_deadline_ = now_ + kLeaveLimit;
}

bool Session::Receive(Channel channel, Bytes bytes) {
  if (channel == Channel::kEvents)
    return stream_.Read(bytes, [this](Bytes message) { return ReceiveFromStream(message); });
  if (const auto mark = channel == Channel::kForeground ? DecodeFrameMark(bytes) : std::nullopt) {
    frame_marks_.Add(mark->frame);
    return true;
  }

  // State can overtake WorldBegin. It is not acknowledged, so it comes again.
  if (!state_receiver_) return true;
  if (channel == Channel::kCalls) return ReceiveUnreliable(bytes);
  for (const Level level : kLevels) {
    if (channel == kChannelOf[level]) return state_receiver_->Receive(level, bytes, stream_position_);
  }
  const std::optional<message::Pong> pong = DecodePong(bytes);
  if (pong) clock_.Receive(Instant(pong->ping), pong->server_time, now_);
  return pong.has_value();
}

// A hook may have left the world since the chunk's last message.
bool Session::ReceiveFromStream(Bytes bytes) {
  if (state_ > ClientState::kReady) return true;
  std::optional<ServerMessage> message = DecodeServerMessage(bytes);
  if (!message) return false;
  ++stream_position_;

  // Welcome comes first, WorldBegin second, and neither comes again.
  const bool welcomed = state_ != ClientState::kConnecting;
  const bool in_order =
      std::holds_alternative<message::Welcome>(*message) == !welcomed &&
      std::holds_alternative<message::WorldBegin>(*message) == (welcomed && !state_receiver_);
  if (!in_order) return std::holds_alternative<message::Unknown>(*message);
  return std::visit([this](auto& body) { return this->Take(body); }, *message);
}

bool Session::ReceiveUnreliable(Bytes bytes) {
  const std::optional<ServerMessage> message = DecodeServerMessage(bytes);
  if (!message) return false;
  if (const auto* call = std::get_if<message::Call>(&*message)) return Take(*call);
  if (const auto* correction = std::get_if<Correction>(&*message)) return Take(*correction);
  const auto* pacing = std::get_if<Pacing>(&*message);
  return pacing == nullptr || Take(*pacing);
}

bool Session::Take(const message::Welcome& welcome) {
  game_ = *welcome.game;
  definition_bytes_ = stream_.ExpectedBytes();
  state_ = ClientState::kLoading;
  events_.emplace_back(on::Welcomed{});
  if (options_.enter_world) EnterWorld();
  return true;
}

bool Session::Take(const message::WorldBegin& begin) {
  state_receiver_ = std::make_unique<StateReceiver>(game_, replica_, begin.frame, options_.decode);
  pawn_ = begin.pawn;
  stream_position_ = begin.frame.value;
  slices_at_join_ = begin.slices;
  steps_.Start(now_);
  body_.NumberStepsFrom(begin.frame.value);
  animator_.SetPawn(pawn_);
  if (body_.HasMovement()) replica_.SetPredicted(pawn_);
  return true;
}

bool Session::Take(const message::Roster& roster) {
  const std::optional<std::vector<RosterEntry>> entries = ReadRoster(roster.actors, game_);
  if (!entries) return false;
  world_size_ += entries->size();
  return !options_.decode || std::ranges::all_of(*entries, [this](const RosterEntry& entry) {
    if (!replica_.Add(entry.id, entry.type, {})) return false;
    state_receiver_->CatchUp(entry.id.slot);
    return true;
  });
}

bool Session::Take(const message::Ready& /*ready*/) {
  stream_is_ready_ = true;
  return true;
}

bool Session::Take(const message::Spawns& spawns) {
  const std::optional<std::vector<SpawnEntry>> entries = ReadSpawns(spawns.actors, game_);
  if (!entries) return false;
  world_size_ += entries->size();
  return !options_.decode || std::ranges::all_of(*entries, [&](const SpawnEntry& entry) {
    if (!replica_.Add(entry.id, entry.state.type, spawns.frame)) return false;
    replica_.Apply({entry.id.slot, Level::kBackground, spawns.frame, &entry.state, entry.words});
    state_receiver_->CatchUp(entry.id.slot);
    return true;
  });
}

bool Session::Take(const message::Destroys& destroys) {
  world_size_ -= std::min(world_size_, destroys.actors.size());
  return !options_.decode || std::ranges::all_of(destroys.actors, [this](ActorId id) {
    replica_.ShowBriefly(id);
    held_.ReleaseBeforeDestroying(id);
    return replica_.Remove(id);
  });
}

bool Session::Take(const message::Ownership& ownership) {
  return !options_.decode || replica_.ExpectOwned(ownership.actor);
}

bool Session::Take(const message::Codes& codes) { return state_receiver_->AddCodebook(codes.codebook); }

bool Session::Take(const message::Edits& edits) {
  return std::ranges::all_of(edits.edits, [this](const PackedEdit& edit) { return replica_.Apply(edit); });
}

bool Session::Take(const message::Call& call) {
  const Actor* actor = replica_.FindEvenHidden(call.actor);
  if (actor == nullptr) return true;
  const ActorType& type = game_.Type(actor->type);
  if (IndexOf(call.rpc) >= type.rpcs.size()) return false;
  std::optional<List> arguments = UnpackArguments(type.Rpc(call.rpc), call.arguments);
  return arguments && Hold(call.actor, on::Called{call.actor, actor->type, call.rpc, std::move(*arguments)});
}

bool Session::Take(const message::CallRefused& refusal) {
  const Actor* actor = replica_.FindEvenHidden(refusal.actor);
  if (actor == nullptr) return true;
  if (IndexOf(refusal.rpc) >= game_.Type(actor->type).rpcs.size()) return false;
  events_.emplace_back(on::CallRefused{refusal.actor, actor->type, refusal.rpc, refusal.reason});
  return true;
}

bool Session::Take(const Pacing& pacing) {
  steps_.Pace(pacing.steps);
  return true;
}

bool Session::Take(const AbilityMessage& news) {
  return std::visit(
      Overloaded{[this](const ability_message::AbilitiesChanged& e) { return abilities_.Take(e); },
                 [this](const ability_message::AbilityJudged& e) { return abilities_.Take(e); },
                 [this](const ability_message::AbilityEnded& e) { return Hold(e.actor, e); },
                 [this](const ability_message::AbilitySignalled& e) {
                   return e.name.size() <= kMaxNameBytes && IsUtf8(e.name) && Hold(e.actor, e);
                 },
                 [this](const auto& e) { return this->Take(e); }},
      news);
}

bool Session::Take(const ability_message::AbilityExecuted& executed) {
  if (IndexOf(executed.ability) >= game_.abilities.size()) return false;
  const ValueType& parameters = game_.Ability(executed.ability).parameters;
  return IsValid(parameters, executed.parameters) &&
         Hold(executed.actor,
              on::AbilityExecuted{executed.actor, executed.ability, executed.run, executed.sync_time,
                                  executed.target, std::get<Record>(Load(parameters, executed.parameters))});
}

bool Session::Take(const ability_message::CueFired& cue) {
  return IndexOf(cue.effect) < game_.effects.size() &&
         (!abilities_.IsNew(cue) || Hold(cue.actor, on::Cue{cue.actor, cue.effect, cue.source}));
}

bool Session::Hold(ActorId actor, ClientEvent event) {
  if (replica_.FindEvenHidden(actor) != nullptr)
    held_.Add(actor, std::move(event), state_receiver_->NewestFrame());
  return true;
}

void Session::SendInput() {
  message::Input input{.receipt = MakeReceipt(state_receiver_->GetAcks())};
  body_.Fill(input);
  const int64_t shown = RoundToInteger(interpolator_.ViewFrame());
  input.view_frame = Wrap(shown);
  input.view_lead = static_cast<uint8_t>(
      std::clamp<int64_t>(RoundToInteger(interpolator_.PresentFrame()) - shown, 0, UINT8_MAX));
  requests_.Repeat(input);
  requests_.FlushWrites();
  if (clock_.TakePingTurn(now_)) input.ping = now_.time_since_epoch();
  transport_.Send(peer_, Channel::kInput, encoder_.Encode(input));
}

// For any datagram, since ENet holds back the chunks behind a lost one.
void Session::SendDownloadReceipt() {
  if (now_ < next_download_receipt_ || transport_.BytesFrom(peer_) == reported_bytes_) return;
  reported_bytes_ = transport_.BytesFrom(peer_);
  next_download_receipt_ = now_ + DurationOfFrames(1) * 3 / 4;
  transport_.Send(peer_, Channel::kInput,
                  encoder_.Encode(message::Input{MakeReceipt({.foreground = frame_marks_})}));
}

message::Receipt Session::MakeReceipt(const PerLevel<Acks>& levels) const {
  return {levels, static_cast<uint32_t>(stream_.BytesRead()), transport_.BytesFrom(peer_)};
}

void Session::End(DisconnectReason reason) {
  state_ = ClientState::kDisconnected;
  events_.emplace_back(on::Disconnected{reason});
}

}  // namespace throng
