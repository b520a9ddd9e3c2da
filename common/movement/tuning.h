// How the pawns of one type move, as a game declares it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "common/abilities/tags.h"
#include "common/movement/pose.h"

namespace throng {

// Who works out where a pawn is. The numbers are part of the wire protocol.
enum class Mover : uint8_t { kServer, kOwner };

inline constexpr int32_t kMaxMovementRate = 1000 * kUnitsPerMetre;
inline constexpr int32_t kMinPawnLength = kUnitsPerMetre / 20;  // of its radius, its height or its step
inline constexpr int32_t kMaxPawnLength = 20 * kUnitsPerMetre;
inline constexpr int32_t kMinWalkableRise = kUnitsPerMetre / 100;
inline constexpr int32_t kMaxWalkableRise = 6 * kUnitsPerMetre;

// In units, per second, and per second squared. The character is an upright cylinder on its position.
struct MovementTuning {
  int32_t run_speed = 0;
  int32_t acceleration = 0;
  int32_t jump_speed = 0;
  int32_t gravity = 0;
  Mover mover = Mover::kServer;
  int32_t radius = FromMetres(0.35);
  int32_t height = FromMetres(1.8);
  int32_t step_height = FromMetres(0.4);
  int32_t walkable_rise = kUnitsPerMetre;  // in a metre

  bool operator==(const MovementTuning&) const = default;
};

// The tunings that can follow an attribute, and the range that each is then held to.
struct LinkableTuning {
  int32_t MovementTuning::* member;
  int32_t min;
  int32_t max;
};
inline constexpr int32_t kMinAcceleration = kUnitsPerMetre / 10;
inline constexpr std::array<LinkableTuning, 5> kLinkableTunings{
    {{&MovementTuning::run_speed, 0, kMaxMovementRate},
     {&MovementTuning::acceleration, kMinAcceleration, kMaxMovementRate},
     {&MovementTuning::jump_speed, 0, kMaxMovementRate},
     {&MovementTuning::gravity, kMinAcceleration, kMaxMovementRate},
     {&MovementTuning::height, kMinPawnLength, kMaxPawnLength}}};

// What a type's movement takes from its attributes and tags.
struct MovementLinks {
  std::array<std::optional<AttributeId>, kLinkableTunings.size()> attributes;
  Tags no_move_tags;
  Tags no_turn_tags;

  bool IsEmpty() const { return *this == MovementLinks{}; }
  bool operator==(const MovementLinks&) const = default;
};

}  // namespace throng
