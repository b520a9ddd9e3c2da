// The world at one instant, as plain immutable data. It is all that replication reads.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include "common/base/ids.h"
#include "common/base/time.h"
#include "common/collision/colliders.h"
#include "common/game/game_types.h"
#include "common/game/tunings.h"
#include "common/movement/attachment.h"
#include "common/movement/pose.h"
#include "server/frame/array_elements.h"
#include "server/frame/column.h"
#include "server/frame/grid.h"

namespace throng {

// A freed slot stays empty for this long, so that no baseline spans two of its occupants.
inline constexpr int kSlotRestFrames = 128;

// A named set of players. Its number is reused once it has no members and no actors.
enum class AudienceId : uint16_t {};
inline constexpr AudienceId kNoAudience{};
using SharedMembers = std::shared_ptr<const std::vector<PlayerId>>;  // in order; null for none

inline bool IsMember(const SharedMembers& members, PlayerId player) {
  return members && std::ranges::binary_search(*members, player);
}

struct Occupant {
  uint16_t generation = 0;  // 0 if the slot is empty
  TypeId type{};
  PlayerId owner;
  GroupId group{};
  AudienceId audience{};

  bool operator==(const Occupant&) const = default;
};

// The least level that an actor has for every client, whatever the caps.
inline Level FloorOf(const GameTypes& game, const Occupant& occupant) {
  return occupant.group == kAlwaysForeground ? Level::kForeground : game.Type(occupant.type).minimum_level;
}

// Null for a property that has kept its default since the spawn.
using SharedElements = std::shared_ptr<const Elements>;

// The columns that change seldom, and so are cheap to keep for many frames.
struct ActorColumns {
  Column<Occupant> occupants;
  Column<FrameNumber> words_changed;
  std::vector<Column<Word>> words;  // by place in the type's layout

  // Copies as many of the slot's first words as `out` holds.
  void CopyWords(size_t slot, std::span<Word> out) const {
    for (size_t i = 0; i < out.size(); ++i) out[i] = words[i][slot];
  }
};

// The actors, arranged for ranking.
struct RankingIndex {
  std::vector<Grid> grids;                 // by group, without those whose floor is the foreground
  PerLevel<std::vector<Slot>> floors;      // for the near levels
  std::map<ActorId, Priority> priorities;  // for all viewers
  FrameNumber changed;                     // when a group or such a priority last changed

  // Every actor has a place: first those of each grid in turn, and then the rest. An empty slot has the one
  // after the last.
  std::vector<Slot> slots;       // by place
  std::vector<uint16_t> places;  // by slot
};

// Arranges each frame's actors, in memory that it keeps from one to the next.
class RankingIndexer {
 public:
  explicit RankingIndexer(const GameTypes& game) : game_(game), entries_(game.groups.size()) {}

  // Leaves the priorities to the caller.
  RankingIndex Build(std::span<const Pose> poses, const Column<Occupant>& occupants);

 private:
  const GameTypes& game_;
  std::vector<std::vector<Grid::Entry>> entries_;  // by group
};

struct Frame {
  FrameNumber number;
  std::vector<Pose> poses;  // by slot, up to the highest ever used
  ActorColumns columns;
  std::vector<Column<SharedElements>> streamed;  // by place in the type's layout
  RankingIndex index;
  Column<Attachment> attachments;
  Column<SharedMembers> audiences;  // by AudienceId
  Column<std::shared_ptr<const Collider>> colliders;
  MapMask loaded_maps = 0;
  std::shared_ptr<const Tunings> tunings;  // null until the game is tuned

  // For each chunk of slots, when any pose, background word or occupant in it last changed.
  std::vector<FrameNumber> touched;

  size_t SlotCount() const { return poses.size(); }
  ActorId IdAt(size_t slot) const { return {static_cast<Slot>(slot), columns.occupants[slot].generation}; }
  bool Contains(ActorId actor) const { return actor && IdAt(actor.slot) == actor; }
};

}  // namespace throng
