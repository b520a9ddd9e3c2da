// The client's side of the protocol for one player, over however many connections it takes.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "client/abilities/ability_client.h"
#include "client/animation/animator.h"
#include "client/client.h"
#include "client/connection/geometry_store.h"
#include "client/connection/reconnector.h"
#include "client/connection/request_sender.h"
#include "client/connection/server_clock.h"
#include "client/prediction/predicted_pawn.h"
#include "client/prediction/predicted_projectiles.h"
#include "client/prediction/step_clock.h"
#include "client/replica/held_events.h"
#include "client/replica/replica.h"
#include "client/replica/roster.h"
#include "client/replica/state_receiver.h"
#include "protocol/messages/stream_framing.h"
#include "protocol/messages/stream_messages.h"

namespace throng {

class Session {
 public:
  static constexpr Duration kLeaveLimit = std::chrono::seconds(1);

  Session(SealedTransport& transport, Address server, PeerId peer, ClientOptions options);

  void BeginUpdate(Instant now);
  void Handle(const TransportEvent& event);
  void EndUpdate();

  void EnterWorld();
  RequestSender& Requests() { return requests_; }
  PredictedPawn& GetPawn() { return body_; }
  Animator& GetAnimator() { return animator_; }

  void Disconnect(DisconnectReason reason);

  ClientState State() const { return state_; }
  bool IsReconnecting() const { return is_reconnecting_ && state_ <= ClientState::kReady; }
  const Reconnector& Peers() const { return reconnector_; }
  bool IsInWorld() const { return state_receiver_ && state_ <= ClientState::kReady; }
  std::span<const ClientEvent> Events() const { return events_; }
  const GameDefinition& Game() const { return game_; }
  ActorId Pawn() const { return pawn_; }
  const Replica& GetReplica() const { return replica_; }
  MapMask GetLoadedMaps() const { return loaded_maps_; }
  GeometryStore& GetGeometry() { return geometry_; }
  // These three are in session_poses.cpp. The terrain has the colliders where they are drawn.
  std::optional<Pose> DrawnPose(ActorId id, int depth = 0) const;
  std::vector<PredictedProjectile> DrawnProjectiles() const;
  Terrain DrawnTerrain() const;
  AbilityClient& Abilities() { return abilities_; }
  Duration ServerTime() const { return clock_.At(now_); }
  Duration RoundTrip() const { return clock_.RoundTrip(); }
  BitCounts BitsReceived() const { return state_receiver_ ? state_receiver_->Counts() : BitCounts{}; }
  PerLevel<double> UpdatesReceived() const {
    return state_receiver_ ? state_receiver_->UpdatesReceived() : PerLevel<double>{};
  }
  size_t WorldSize() const { return roster_.Size(); }
  JoinProgress GetJoinProgress() const;

 private:
  // What begins anew with each connection.
  struct Download {
    StreamReader stream;
    int64_t position = 0;
    Acks frame_marks;
    uint32_t reported_bytes = 0;
    bool has_world = false;  // WorldBegin has come
    bool is_ready = false;   // and Ready
  };

  // These are in session_messages.cpp. Each returns false if the server has broken the protocol.
  bool Receive(Channel channel, Bytes bytes);
  bool ReceiveFromStream(Bytes bytes);
  bool ReceiveUnreliable(Bytes bytes);
  bool IsInOrder(const ServerMessage& message) const;
  bool Take(const message::Ticket& ticket);
  bool Take(const message::Resumed& resumed);
  bool Take(const message::Edges& edges) {
    reconnector_.SetEdges(edges);
    return true;
  }
  bool Take(const Possession& possession);
  bool Take(const Farewell& farewell);
  bool Take(const message::Attachments& attachments);
  bool Take(const message::Reveal& reveal);
  bool Take(const message::Welcome& welcome);
  bool Take(const message::WorldBegin& begin);
  bool Take(const message::Roster& roster);
  bool Take(const message::Ready& ready);
  bool Take(const message::Spawns& spawns);
  bool Take(const message::Destroys& destroys);
  bool Take(const message::Ownership& ownership);
  bool Take(const message::Codes& codes);
  bool Take(const message::Edits& edits);
  bool Take(const message::Call& call);
  bool Take(const message::CallRefused& refusal);
  bool Take(const Correction& correction) { return body_.Take(correction); }
  bool Take(const Pacing& pacing);
  bool Take(const Collider& collider);
  bool Take(const Launched& launched);
  bool Take(Tunings tunings);
  bool Take(const LoadedMaps& loaded);
  bool Take(const message::ViewLimits& limits) {
    requests_.SetViewLimits(limits);
    return true;
  }
  bool Take(const AbilityMessage& news);
  bool Take(const ability_message::AbilityExecuted& executed);
  bool Take(const ability_message::CueFired& cue);
  bool Hold(ActorId actor, ClientEvent event, bool needs_foreground = false);
  static bool Take(const message::Unknown& /*unknown*/) { return true; }

  double ColliderFrame() const;
  Pose InterpolatedPose(const Actor& actor) const;

  void KeepConnected();
  message::Resume MakeResume();
  void NoteCaughtUp();
  void Play();
  void SendInput(PeerId peer);
  void SendDownloadReceipt(PeerId peer);
  message::Receipt MakeReceipt(PeerId peer, const PerLevel<Acks>& levels) const;
  void End(Farewell farewell);

  Transport& transport_;
  Reconnector reconnector_;
  ClientOptions options_;
  ClientState state_ = ClientState::kConnecting;
  Instant now_;
  Instant leave_deadline_;
  std::vector<ClientEvent> events_;

  GameDefinition game_;
  Revision reported_revision_{};
  GeometryStore geometry_;
  MapMask loaded_maps_ = 0;
  Colliders colliders_;
  Interpolator interpolator_;
  Replica replica_{game_, interpolator_, events_};
  HeldEvents held_{replica_, events_};
  std::unique_ptr<StateReceiver> state_receiver_;  // from WorldBegin on
  Roster roster_{replica_, held_, options_.decode, [this](Slot slot) { state_receiver_->CatchUp(slot); }};
  ActorId pawn_;
  Download download_;
  size_t definition_bytes_ = 0;  // once it has arrived

  Instant next_download_receipt_ = Instant::min();

  size_t slices_at_join_ = 0;

  bool was_ready_ = false;

  bool is_reconnecting_ = false;  // from the event that says so, until Resumed
  bool is_resuming_ = false;      // from the Resume, until the replica is up to date again
  // Both since the join. They wrap.
  uint32_t kept_read_ = 0;
  uint32_t dropped_calls_ = 0;
  uint32_t missed_calls_ = 0;  // since the last Resumed
  // Only on an edge.
  uint32_t last_serial_ = 0;
  std::set<FollowedRun> followed_;

  ServerClock clock_;
  RequestSender requests_;
  StepClock steps_;
  PredictedPawn body_{game_, colliders_, events_};
  PredictedProjectiles projectiles_{game_};
  Animator animator_{game_, replica_, interpolator_, options_.ready_to_animate};
  AbilityClient abilities_{{state_, pawn_, game_, replica_, body_, projectiles_, requests_, events_}};
  StateEncoder encoder_;
};

}  // namespace throng
