// The Session's part that takes the server's messages.
#include <algorithm>

#include "client/connection/session.h"
#include "common/base/overloaded.h"
#include "common/base/text.h"
#include "common/game/shape.h"

namespace throng {

bool Session::Receive(Channel channel, Bytes bytes) {
  if (channel == Channel::kEvents)
    return download_.stream.Read(bytes, [this](Bytes message) { return ReceiveFromStream(message); });
  if (const auto mark = channel == Channel::kForeground ? DecodeFrameMark(bytes) : std::nullopt) {
    download_.frame_marks.Add(mark->frame);
    return true;
  }

  if (channel == Channel::kCalls) return ReceiveUnreliable(bytes);
  // State can overtake WorldBegin. It is not acknowledged, so it comes again.
  if (!download_.has_world) return true;
  reconnector_.NoteState();
  for (const Level level : kLevels) {
    if (channel == kChannelOf[level]) return state_receiver_->Receive(level, bytes, download_.position);
  }
  const std::optional<message::Pong> pong = DecodePong(bytes);
  if (!pong) return false;
  clock_.Receive(Instant(pong->ping), pong->server_time, now_);
  requests_.Confirm(pong->handled);
  return true;
}

// A hook may have left the world since the chunk's last message.
bool Session::ReceiveFromStream(Bytes bytes) {
  if (state_ > ClientState::kReady) return true;
  std::optional<ServerMessage> message = DecodeServerMessage(bytes);
  if (!message) return false;
  ++download_.position;

  kept_read_ += IsKept(*message) ? 1 : 0;
  if (const uint32_t serial = SerialOf(bytes); serial != 0) last_serial_ = serial;
  if (!IsInOrder(*message)) return std::holds_alternative<message::Unknown>(*message);
  return std::visit([this](auto& body) { return this->Take(body); }, *message);
}

// First come a ticket and the Welcome, and then each connection has one WorldBegin before all else.
bool Session::IsInOrder(const ServerMessage& message) const {
  if (std::holds_alternative<message::Edges>(message)) return true;
  if (std::holds_alternative<message::Ticket>(message) || std::holds_alternative<message::Welcome>(message))
    return state_ == ClientState::kConnecting;
  return state_ != ClientState::kConnecting &&
         std::holds_alternative<message::WorldBegin>(message) != download_.has_world;
}

bool Session::ReceiveUnreliable(Bytes bytes) {
  const std::optional<ServerMessage> message = DecodeServerMessage(bytes);
  if (!message) return false;
  if (const auto* farewell = std::get_if<Farewell>(&*message)) return Take(*farewell);
  if (!download_.has_world) return true;
  if (const auto* call = std::get_if<message::Call>(&*message))
    return replica_.FindEvenHidden(call->actor) == nullptr || Take(*call);
  if (const auto* correction = std::get_if<Correction>(&*message)) return Take(*correction);
  const auto* pacing = std::get_if<Pacing>(&*message);
  return pacing == nullptr || Take(*pacing);
}

bool Session::Take(const message::Ticket& ticket) {
  reconnector_.SetTicket(ticket);
  return true;
}

bool Session::Take(const message::Welcome& welcome) {
  GameDefinition game = *welcome.game;
  if (!geometry_.Install(welcome, game)) return false;
  game_ = std::move(game);
  definition_bytes_ = download_.stream.ExpectedBytes();
  state_ = ClientState::kLoading;
  events_.emplace_back(on::Welcomed{});
  if (options_.enter_world) EnterWorld();
  return true;
}

bool Session::Take(const message::WorldBegin& begin) {
  const std::unique_ptr<StateReceiver> earlier = std::exchange(
      state_receiver_, std::make_unique<StateReceiver>(game_, replica_, begin.frame, options_.decode));
  if (earlier) {
    state_receiver_->Succeed(*earlier);
  } else {
    steps_.Start(now_);
    body_.NumberStepsFrom(begin.frame.value);
  }
  roster_.BeginList();
  loaded_maps_ = 0;
  colliders_ = {};
  projectiles_.Clear();
  download_.has_world = true;
  download_.position = begin.frame.value;
  slices_at_join_ = begin.slices;
  return true;
}

bool Session::Take(const message::Roster& roster) {
  const std::optional<std::vector<RosterEntry>> entries = ReadRoster(roster.actors, game_);
  return entries && roster_.List(*entries);
}

bool Session::Take(const message::Resumed& resumed) {
  const std::optional<PeerId> peer = reconnector_.Peer();
  if (!is_resuming_ || !peer) return false;
  reconnector_.ConfirmResume();
  missed_calls_ += resumed.dropped - std::exchange(dropped_calls_, resumed.dropped);
  return requests_.Attach(*peer, resumed.handled) && roster_.EndList();
}

bool Session::Take(const message::Ready& /*ready*/) {
  download_.is_ready = true;
  roster_.EndCatchUp();
  return true;
}

// After a resume the server says again what the client may know already.
bool Session::Take(const Possession& possession) {
  if (IndexOf(possession.type) >= game_.types.size()) return false;
  const Actor* actor = replica_.FindEvenHidden(possession.pawn);
  if (actor != nullptr && actor->type != possession.type) return false;
  if (possession.pawn == pawn_ && possession.number == body_.GetPossession().number) return true;
  abilities_.LetGoOfPawn();
  animator_.SetPawn(possession.pawn);
  animator_.Report(events_);
  body_.Possess(possession);
  replica_.SetPredicted(body_.HasMovement() ? possession.pawn : ActorId{});
  if (std::exchange(pawn_, possession.pawn) != possession.pawn && was_ready_)
    events_.emplace_back(on::Possessed{pawn_});
  return true;
}

bool Session::Take(const Farewell& farewell) {
  reconnector_.Disconnect(farewell.reason);
  End(farewell);
  return true;
}

bool Session::Take(const message::Spawns& spawns) {
  const std::optional<std::vector<SpawnEntry>> entries = ReadSpawns(spawns.actors, game_);
  return entries && roster_.Spawn(*entries, spawns.frame);
}

bool Session::Take(const message::Destroys& destroys) {
  for (const ActorId actor : destroys.actors) {
    colliders_.Remove(actor);
    projectiles_.Remove(actor);
  }
  std::erase_if(followed_,
                [&](const FollowedRun& run) { return std::ranges::count(destroys.actors, run.first) > 0; });
  return roster_.Destroy(destroys.actors);
}

bool Session::Take(const Collider& collider) {
  // Those of a frame arrive before its destroys.
  if (!collider.IsValid(game_.collider_geometries.size()) || colliders_.All().size() > 2 * kMaxColliders)
    return false;
  colliders_.Set(collider, game_.collider_geometries[collider.geometry]);
  return true;
}

bool Session::Take(const LoadedMaps& loaded) {
  loaded_maps_ = loaded.maps;
  return true;
}

bool Session::Take(Tunings tunings) {
  for (auto& [revision, numbers] : tunings.known) {
    const Tuning* held = game_.tunings.Find(revision);
    if (numbers ? FindChangeOfShape(game_, *numbers).has_value() : held == nullptr) return false;
    if (!numbers) numbers = held->numbers;
  }
  // After an absence a revision may have come round to other numbers. What went by the old ones ends first.
  std::erase_if(game_.tunings.known, [&](const Tuning& held) {
    const Tuning* same = tunings.Find(held.revision);
    return same == nullptr || (same->numbers != held.numbers && *same->numbers != *held.numbers);
  });
  game_.tunings.current = {};
  body_.FollowTunings();
  animator_.FollowTunings();
  game_.tunings = std::move(tunings);
  return true;
}

bool Session::Take(const Launched& launched) {
  projectiles_.Take(launched);
  return true;
}

bool Session::Take(const message::Ownership& ownership) { return roster_.Own(ownership.actor); }

bool Session::Take(const message::Attachments& attachments) {
  for (const Attached& attached : attachments.list) roster_.Attach(attached);
  return true;
}

bool Session::Take(const message::Reveal& reveal) {
  roster_.Reveal(reveal.actor, reveal.is_revealed);
  return true;
}

bool Session::Take(const message::Codes& codes) {
  return state_receiver_->AddCodes(codes.level, codes.codebook);
}

bool Session::Take(const message::Edits& edits) {
  return std::ranges::all_of(edits.edits, [this](const PackedEdit& edit) { return replica_.Apply(edit); });
}

bool Session::Take(const message::Call& call) {
  const Actor* actor = roster_.Find(call.actor);
  if (actor == nullptr) {
    missed_calls_ += is_resuming_ && !download_.is_ready && options_.decode ? 1 : 0;
    return true;
  }
  const ActorType& type = game_.Type(actor->type);
  if (IndexOf(call.rpc) >= type.rpcs.size()) return false;
  std::optional<List> arguments = UnpackArguments(type.Rpc(call.rpc), call.arguments);
  return arguments && Hold(call.actor, on::Called{call.actor, actor->type, call.rpc, std::move(*arguments)},
                           type.Rpc(call.rpc).reach == Reach::kForeground);
}

bool Session::Take(const message::CallRefused& refusal) {
  const Actor* actor = roster_.Find(refusal.actor);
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
                 [this](const ability_message::AbilityEnded& e) {
                   followed_.erase({e.actor, e.run});
                   return Hold(e.actor, e);
                 },
                 [this](const ability_message::AbilitySignalled& e) {
                   return e.name.size() <= kMaxNameBytes && IsUtf8(e.name) && Hold(e.actor, e);
                 },
                 [this](const auto& e) { return this->Take(e); }},
      news);
}

bool Session::Take(const ability_message::AbilityExecuted& executed) {
  if (IndexOf(executed.ability) >= game_.abilities.size()) return false;
  if (reconnector_.IsOnEdge() && executed.run != RunId{} && followed_.size() < kMaxFollowedRuns)
    followed_.emplace(executed.actor, executed.run);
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

bool Session::Hold(ActorId actor, ClientEvent event, bool needs_foreground) {
  if (roster_.Find(actor) != nullptr)
    held_.Add(actor, std::move(event), state_receiver_->NewestFrame(), needs_foreground);
  return true;
}

}  // namespace throng
