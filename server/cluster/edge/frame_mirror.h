// Rebuilds the world's Frames and their events. It checks all that replication takes for granted.
#pragma once

#include <span>

#include "common/game/game_definition.h"
#include "server/cluster/wire/messages.h"
#include "server/cluster/wire/pose_coder.h"

namespace throng {

// After a failure it is of no more use.
class FrameMirror {
 public:
  explicit FrameMirror(const GameDefinition& game);

  // Null if the delta makes no sense.
  std::shared_ptr<const Frame> Apply(const StateDelta& delta, std::span<const ValueChange> private_values);

  // Of the frames from `first` up to the last that was applied, each with the private share that belongs to
  // it.
  std::optional<std::vector<FrameEvents>> Merge(FrameNumber first, std::vector<EventShare> for_all,
                                                std::vector<EventShare> for_edge) const;

 private:
  bool ApplyPoses(const StateDelta& delta, Frame& frame);
  bool ApplyActors(const StateDelta& delta);
  bool ApplyValue(const ValueChange& change);
  bool ApplyRest(const StateDelta& delta);
  bool IsValid(const Occupant& occupant) const;
  bool IsValid(const FrameEvents& events) const;
  bool Holds(ActorId actor) const { return actor.slot < poses_.Poses().size(); }

  const GameDefinition& game_;
  FrameNumber number_{-1};
  PoseCoder poses_;
  RankingIndexer indexer_;
  LiveColumn<Occupant> occupants_;
  LiveColumn<FrameNumber> words_changed_;
  std::vector<LiveColumn<Word>> words_;
  std::vector<LiveColumn<SharedElements>> streamed_;
  LiveColumn<Attachment> attachments_;
  LiveColumn<SharedMembers> audiences_;
  LiveColumn<std::shared_ptr<const Collider>> colliders_;
  std::map<ActorId, Priority> priorities_;
  std::shared_ptr<const Tunings> tunings_;
};

}  // namespace throng
