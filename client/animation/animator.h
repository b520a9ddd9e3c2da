// What the engine is to animate: the pawn's montage as it is predicted, and those of the other near actors.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "client/animation/montage_follower.h"
#include "client/interpolation/interpolator.h"
#include "client/replica/replica.h"

namespace throng {

class Animator {
 public:
  // Root motion is followed no further than this beyond an actor's newest pose.
  static constexpr int kMaxLeadFrames = 30;

  Animator(const GameDefinition& game, const Replica& replica, Interpolator& interpolator, bool ready_at_once)
      : game_(game), replica_(replica), interpolator_(interpolator), ready_at_once_(ready_at_once) {}

  // After the game may have forgotten some revisions.
  void FollowTunings();
  void SetPawn(ActorId pawn);
  void SetReady(ActorId actor, bool ready);
  void OnPawnMontage(const Playback& playback, std::span<const Firing> fired);

  // With each Update's events, to learn who is near, and those whose montage words have changed.
  void Watch(std::span<const ClientEvent> events, std::span<const ActorId> news);
  // After that, once the client is ready.
  void Update(MapMask loaded_maps);
  // Adds the events made since the last call. Some are made while the game may be reading the others.
  void Report(std::vector<ClientEvent>& events);

  std::optional<MontageState> StateOf(ActorId actor) const;

 private:
  bool IsReady(ActorId actor) const;
  void Notice(ActorId id);
  bool Follow(const Actor& actor, MontageFollower& follower, MapMask loaded_maps);
  std::vector<Pose> PathOf(const Actor& actor, Playback playback, MapMask loaded_maps) const;

  const GameDefinition& game_;
  const Replica& replica_;
  Interpolator& interpolator_;
  bool ready_at_once_;
  bool has_begun_ = false;
  std::set<ActorId> exceptions_;
  FrameNumber present_;
  std::vector<ClientEvent> events_;

  ActorId pawn_;
  std::optional<MontageEvents> pawn_montage_events_;
  Playback pawn_playback_;
  std::map<ActorId, MontageFollower> followers_;
  std::set<ActorId> busy_;  // those of them that need an Update
};

}  // namespace throng
