// An actor as one level carries it, and the absolute record that states it without a baseline.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>

#include "common/base/ids.h"
#include "common/game/pose_precision.h"
#include "common/movement/pose.h"
#include "common/values/quantiser.h"
#include "protocol/coding/bits.h"
#include "protocol/snapshots/word_changes.h"

namespace throng {

struct GameTypes;

// A pose counted in multiples of one level's resolution.
struct QuantisedPose {
  Vec3 cell;
  uint16_t yaw = 0;
  uint16_t pitch = 0;

  bool operator==(const QuantisedPose&) const = default;
};

constexpr uint16_t QuantiseAngle(Angle exact, int bits) {
  return static_cast<uint16_t>((exact + (0x8000U >> bits)) >> (16 - bits) & LowBits(bits));
}

inline QuantisedPose Quantise(const Pose& pose, const PosePrecision& precision) {
  const auto length = [resolution = precision.position_resolution](int32_t units) {
    return (units + (units < 0 ? -resolution : resolution) / 2) / resolution;
  };
  return {{length(pose.position.x), length(pose.position.y), length(pose.position.z)},
          QuantiseAngle(pose.yaw, precision.yaw_bits),
          QuantiseAngle(pose.pitch, precision.pitch_bits)};
}

inline Pose Dequantise(const QuantisedPose& pose, const PosePrecision& precision) {
  const auto length = [&](int32_t cell) {
    return ClampToWorld(int64_t{cell} * precision.position_resolution);
  };
  return {{length(pose.cell.x), length(pose.cell.y), length(pose.cell.z)},
          static_cast<Angle>(pose.yaw << (16 - precision.yaw_bits)),
          static_cast<Angle>(pose.pitch << (16 - precision.pitch_bits))};
}

// Coded numbers wrap, so that whatever a decoder is fed, its arithmetic is defined.
// They stay in 32 bits, which vector code needs.
constexpr int32_t WrappingAdd(int32_t a, std::integral auto b) {
  return static_cast<int32_t>(static_cast<uint32_t>(a) + static_cast<uint32_t>(b));
}
constexpr int32_t WrappingSubtract(int32_t a, int32_t b) {
  return WrappingAdd(a, 0 - static_cast<uint32_t>(b));
}

// State names an actor by its slot and the low bits of its generation, which tell it from the slot's other
// occupants for longer than the reliable stream is allowed to lag.
inline constexpr int kIncarnationBits = 4;
constexpr uint8_t IncarnationOf(uint16_t generation) {
  return static_cast<uint8_t>(generation & LowBits(kIncarnationBits));
}

struct ActorState {
  TypeId type{};
  uint8_t incarnation = 0;
  QuantisedPose pose;

  bool operator==(const ActorState&) const = default;
};

// An upper bound on any record of this game, absolute or delta.
size_t MaxRecordBytes(const GameTypes& game);

// The most words that an actor of any type has at a level.
size_t MaxWords(const GameTypes& game, Level level);

void WriteType(BitWriter& out, const GameTypes& game, TypeId type);
TypeId ReadType(BitReader& in, const GameTypes& game);

void WriteAbsolute(BitWriter& out, const GameTypes& game, Level level, const ActorState& state, Words words);

// The two halves of that.
void WriteAbsoluteState(BitWriter& writer, const GameTypes& game, Level level, const ActorState& state);
void WriteAbsoluteWords(BitWriter& out, const ActorType& type, Words words);

// Fills the front of `words`, which has room for MaxWords.
ActorState ReadAbsolute(BitReader& in, const GameTypes& game, Level level, std::span<Word> words);

}  // namespace throng
