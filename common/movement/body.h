// All of an actor that goes a step at a time: its motion and its montage. The owner of a pawn runs the same
// steps as the server, and a checksum of each tells the server whether they agree.
#pragma once

#include <optional>
#include <vector>

#include "common/game/actor_type.h"
#include "common/montages/playback.h"
#include "common/movement/movement.h"

namespace throng {

struct Body {
  Motion motion;
  Playback playback;
  MapMask loaded_maps = 0;
  uint16_t placement = 0;  // counts the times that the server has put it somewhere, and wraps
  // The steps that an impulse has left to run. Meanwhile the server moves even an owner-moved pawn.
  uint16_t carried = 0;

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

inline bool IsMovedByServer(const ActorType& type, const Body& body) {
  return type.movement && (type.movement->mover == Mover::kServer || body.carried > 0);
}

// Without `moves`, only its montage plays on.
AdvanceResult StepBody(const GameDefinition& game, const ActorType& type, const MoveInput& input, bool moves,
                       Body& body, std::vector<Firing>& fired);

// In units a second. The type must have a movement.
void AddImpulse(const ActorType& type, Vec3 velocity, Body& body);

// Of what the server decides, which leaves out a pose that is the owner's.
uint16_t Checksum(const ActorType& type, const Body& body);

}  // namespace throng
