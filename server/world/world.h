// The live actors: their poses, properties and owners. Only the tick thread touches it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "common/collision/terrain.h"
#include "common/game/game_types.h"
#include "server/frame/events.h"
#include "server/frame/frame.h"
#include "server/world/attachments.h"
#include "server/world/audiences.h"
#include "server/world/locator.h"
#include "server/world/move_smoother.h"
#include "server/world/property_store.h"
#include "server/world/slot_pool.h"

namespace throng {

struct GameDefinition;

// Where the counters begin. Only tests start elsewhere, to reach the wraps.
struct WorldOrigin {
  FrameNumber frame;
  uint16_t generation = 1;
};

struct PublishedFrame {
  std::shared_ptr<const Frame> state;
  FrameEvents events;
};

// Unless it says otherwise, a function that takes an actor requires that the world contains it.
class World {
 public:
  World(const GameDefinition& game, WorldOrigin origin);

  const GameDefinition& Game() const { return game_; }

  // The frame being made.
  FrameNumber Now() const { return events_.frame; }
  const Duration& Clock() const { return clock_; }  // the server's, on that frame
  Instant Time() const { return Instant(clock_); }

  // Nothing if every slot is taken or resting.
  std::optional<ActorId> Spawn(TypeId type, const Pose& pose, PlayerId owner = {});
  void Destroy(ActorId actor);

  bool Contains(ActorId actor) const {
    return actor && occupants_[actor.slot].generation == actor.generation;
  }
  size_t ActorCount() const { return actor_count_; }
  std::vector<ActorId> Actors() const;
  std::vector<ActorId> OwnedBy(PlayerId owner) const;

  // These two are as the Locator's.
  std::span<const Slot> SlotsOf(std::optional<TypeId> type) const { return locator_.SlotsOf(type); }
  Locator::Nearby Near(Vec3 centre, int64_t radius, std::optional<TypeId> type) {
    return locator_.Near(centre, radius, type, poses_);
  }
  std::span<const Pose> Poses() const { return poses_; }  // by slot
  ActorId IdAt(size_t slot) const { return {static_cast<Slot>(slot), occupants_[slot].generation}; }

  TypeId TypeIdOf(ActorId actor) const { return occupants_[actor.slot].type; }
  const ActorType& TypeOf(ActorId actor) const { return types_.Type(TypeIdOf(actor)); }
  FrameNumber SpawnedOn(ActorId actor) const { return spawned_on_[actor.slot]; }
  PlayerId OwnerOf(ActorId actor) const { return occupants_[actor.slot].owner; }

  const Pose& PoseOf(ActorId actor) const { return poses_[actor.slot]; }
  // An attached actor stays where its parent has it, and a parent takes its children along.
  void SetPose(ActorId actor, const Pose& pose);

  // For a move that is not made anew on every frame. The published pose follows it over the next few.
  void MoveSmoothly(ActorId actor, const Pose& pose);
  // What this frame will say, as things stand.
  Pose PublishedPoseOf(ActorId actor) const;

  // Also tells every client not to show the way there.
  void Teleport(ActorId actor, const Pose& pose);

  // With no parent, it frees the actor where it is.
  Result<> Attach(ActorId actor, const Attachment& attachment);
  ActorId ParentOf(ActorId actor) const {
    return attachments_.Involves(actor.slot) ? attachments_.Of(actor.slot).parent : ActorId{};
  }
  std::vector<ActorId> ChildrenOf(ActorId actor) const;

  // With the colliders where they are on this frame.
  Terrain GetTerrain() const;
  MapMask GetLoadedMaps() const { return loaded_maps_; }
  void SetLoadedMaps(MapMask maps) {
    Notify({{.reach = Level::kBackground}, LoadedMaps{loaded_maps_ = maps}});
  }
  // After a change to the game's. Clients that are playing are told by a notice.
  void PublishTunings();
  const Colliders& GetColliders() const { return colliders_; }
  // Every client is told at the end of the frame.
  void SetCollider(const Collider& collider);

  Audiences& GetAudiences() { return audiences_; }
  AudienceId AudienceOf(ActorId actor) const { return occupants_[actor.slot].audience; }
  // An empty name is none.
  Result<> SetAudience(ActorId actor, const std::string& name);

  Value Read(ActorId actor, PropertyId property) const;
  void Write(ActorId actor, PropertyId property, const Edit& edit);  // which must be valid

  // By its place in the layout, for what is no property.
  void SetWord(ActorId actor, size_t column, Word word);
  Word WordAt(ActorId actor, size_t column) const { return properties_.WordAt(actor.slot, column); }
  void PrefetchWord(ActorId actor, size_t column) const { properties_.PrefetchWord(actor.slot, column); }

  // A property that is no array has one element.
  size_t LengthOf(ActorId actor, PropertyId property) const;
  Packed ReadElement(ActorId actor, PropertyId property, size_t index) const;

  GroupId GroupOf(ActorId actor) const { return occupants_[actor.slot].group; }
  void SetGroup(ActorId actor, GroupId group);

  // For all viewers. A priority in one client's view comes before it.
  void SetPriority(ActorId actor, std::optional<Priority> priority);

  // For one client, beyond the limits on its own requests. A point must be in the world.
  void OrderView(PlayerId player, const RelevancyChange& change) {
    events_.orders.push_back({player, change});
  }

  void Notify(Notice notice) { events_.notices.push_back(std::move(notice)); }
  void Report(event::Entered entry) { events_.entries.push_back(entry); }
  void Report(event::Dismissed dismissal) { events_.dismissals.push_back(std::move(dismissal)); }
  void Report(const event::Possessed& possessed) {
    events_.possessions.push_back(possessed);
    Notify({Recipients::Only(possessed.player), possessed.possession});
  }
  void ReportLeave(PlayerId player) { events_.leaves.push_back(player); }
  std::span<const ActorId> DestroyedOnThisFrame() const { return events_.destroys; }

  // Ends the frame and begins the next.
  PublishedFrame Publish();

 private:
  void Touch(Slot slot) { touched_[slot / kChunkSlots] = Now(); }
  void Describe(event::Spawned& spawn) const;
  void Place(Slot slot, const Pose& pose);
  void PlaceWithChildren(ActorId actor, const Pose& pose);
  void PublishChildren(Slot parent, std::vector<Pose>& poses);
  void AddressAudienceEdits(std::vector<Notice>& edits);
  void PublishColliders();
  std::vector<Pose> PublishPoses();

  const GameDefinition& game_;
  const GameTypes& types_;  // the same, for code that needs no more of it
  SlotPool slots_;
  size_t actor_count_ = 0;
  std::vector<Pose> poses_;
  std::vector<FrameNumber> touched_;
  LiveColumn<Occupant> occupants_;
  std::vector<FrameNumber> spawned_on_;
  PropertyStore properties_;
  Locator locator_{types_};
  MoveSmoother smoother_;
  Attachments attachments_;
  Audiences audiences_;
  MapMask loaded_maps_ = 0;
  std::shared_ptr<const Tunings> tunings_;
  Colliders colliders_;
  LiveColumn<std::shared_ptr<const Collider>> published_colliders_;
  std::set<ActorId> changed_colliders_;  // on this frame
  std::set<ActorId> teleported_;         // on this frame
  std::multimap<PlayerId, ActorId> owned_;
  FrameEvents events_;
  Duration clock_ = DurationOfFrames(events_.frame.value);
  std::map<ActorId, Priority> priorities_;
  FrameNumber ranking_changed_;
  RankingIndexer indexer_;
};

}  // namespace throng
