// The effects that change how a body moves. The ability system runs them on the server's clock, but a pawn
// goes by its owner's steps, which arrive unevenly. So a body has its own list of them, which counts in
// steps. An effect then begins and ends on the same step for the owner and the server, and a correction
// carries it whole.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "common/abilities/amount.h"
#include "common/montages/playback.h"
#include "common/movement/tuning.h"

namespace throng {

struct ActorType;

// A correction holds them all, and has to fit a datagram. Further ones do not change the movement.
inline constexpr size_t kMaxMovementEffects = 48;

struct MovementEffect {
  // The numbers are part of the wire protocol.
  enum class Until : uint8_t {
    kRemoved,
    kRunEnds,
    kPlayEnds,    // its execution ends with its montage
    kRoomToGrow,  // its execution has been released, but a ceiling keeps the body low
  };

  EffectId effect{};
  uint8_t stacks = 1;
  Until until = Until::kRemoved;
  Amount scale = kAmountOfOne;
  std::optional<uint32_t> last_step;  // of one with a duration, by the body's count, which wraps
  PlayKey run{};                      // the first key of its execution
  Revision revision{};

  bool IsOfRun() const { return until >= Until::kRunEnds; }
  bool operator==(const MovementEffect&) const = default;
};

struct LinkedAttribute {
  Amount base = 0;
  Amount ceiling = 0;

  bool operator==(const LinkedAttribute&) const = default;
};
using LinkedAttributes = std::array<LinkedAttribute, kLinkableTunings.size()>;

struct MovementEffects {
  LinkedAttributes attributes;
  std::vector<MovementEffect> list;  // oldest first

  // What Evaluate makes of those.
  MovementTuning tuning;
  bool forbids_moving = false;
  bool forbids_turning = false;
};

// It is immutable, so that a body's history can share it. The type has a movement.
std::shared_ptr<const MovementEffects> Evaluate(const GameDefinition& game, const ActorType& type,
                                                MovementEffects effects);
// As AbilityComponent::Retune does to the attributes themselves.
LinkedAttributes Retuned(const ActorType& before, const ActorType& after, LinkedAttributes attributes);
bool IsValid(const MovementEffects& effects, const GameDefinition& game);
bool AffectsMovement(const GameDefinition& game, const ActorType& type, EffectId effect);

}  // namespace throng
