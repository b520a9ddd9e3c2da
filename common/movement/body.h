// All of an actor that goes a step at a time: its motion and its montage. The owner of a pawn runs the same
// steps as the server, and a checksum of each tells the server whether they agree.
#pragma once

#include <optional>
#include <vector>

#include "common/game/actor_type.h"
#include "common/montages/playback.h"
#include "common/movement/movement.h"
#include "common/movement/movement_effects.h"

namespace throng {

class Colliders;

struct Body {
  Motion motion;
  Playback playback;
  MapMask loaded_maps = 0;
  uint16_t placement = 0;  // counts the times that the server has put it somewhere, and wraps
  // The steps that an impulse has left to run. Meanwhile the server moves even an owner-moved pawn.
  uint16_t carried = 0;

  uint32_t steps = 0;  // that it has made; it wraps
  bool is_attached = false;
  // In a game with colliders: the frame whose places they had on its last step. It goes by steps, so that the
  // owner knows it, and the server keeps it near its own.
  uint32_t clock = 0;
  const Colliders* colliders = nullptr;  // each side's own
  // The rest are only for a type with movement links.
  bool is_rooted = false;  // by a tag, on its last step
  int32_t height = 0;      // which a ceiling may keep below its tuning's
  std::shared_ptr<const MovementEffects> effects;

  // Its movement, and whatever it begins, go by this revision. A pawn takes the next after so many steps, so
  // that its owner knows on which.
  Revision revision{};
  Revision next_revision{};
  uint8_t steps_to_next = 0;

  bool operator==(const Body&) const = default;
};

// The server's word to an owner whose checksum was wrong.
struct Correction {
  uint16_t serial = 0;
  std::optional<uint16_t> step;  // that the body is after; the first correction is before any
  uint32_t answered = 0;         // the last ability request that it includes
  Body body;
  uint8_t teleports = 0;  // counts the pawn's, and wraps
  // A teleport has turned the pawn. This yaw stands in for that of the owner's moves until one of them has
  // it.
  std::optional<Angle> turned_to;
  uint16_t possession = 0;  // that it belongs to
};

// Tells a player which actor it steers from now on, if any.
struct Possession {
  ActorId pawn;
  TypeId type{};
  uint16_t number = 0;  // counts the changes, and wraps. Moves, requests and corrections name it.
};

// And to one whose steps arrive too late or too early: how many to add to those that its clock gives.
struct Pacing {
  int8_t steps = 0;
};

bool IsValid(const Body& body, const GameDefinition& game);

// Whether it is out of the hands of an owner that would otherwise move it.
inline bool IsRestrained(const Body& body) { return body.carried > 0 || body.is_rooted; }

inline bool IsMovedByServer(const ActorType& type, const Body& body) {
  return type.movement && !body.is_attached && (type.movement->mover == Mover::kServer || IsRestrained(body));
}

Terrain TerrainOf(const GameDefinition& game, const Body& body);
// As its effects have it. The type has the numbers of the body's revision.
MovementTuning TuningOf(const ActorType& type, const Body& body);
bool MayTurn(const GameDefinition& game, const ActorType& type, const Body& body);
// Ends those of released executions, if the body has room to be without them.
void EndReleasedEffects(const GameDefinition& game, const ActorType& type, Body& body);
// Whether its effects will change with its steps alone.
bool HasPassingEffects(const Body& body);

// Without `moves`, only its montage plays on.
AdvanceResult StepBody(const GameDefinition& game, const ActorType& type, const MoveInput& input, bool moves,
                       Body& body, std::vector<Firing>& fired, MovementCache* cache = nullptr);

// It takes the next revision at once if that is no step away.
void ScheduleRevision(const GameDefinition& game, const ActorType& type, Revision next, int64_t steps,
                      Body& body);

// In units a second. The type must have a movement.
void AddImpulse(const ActorType& type, Vec3 velocity, Body& body);

// Of what the server decides, which leaves out a pose that is the owner's.
uint16_t Checksum(const ActorType& type, const Body& body);

}  // namespace throng
