// The predictions of many actors against one baseline, made side by side in vector code.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "common/base/simd_dispatch.h"
#include "protocol/snapshots/prediction.h"

namespace throng {

// All that prediction needs of a precision.
enum class AngleBits : uint16_t {};

inline AngleBits AngleBitsOf(const PosePrecision& precision) {
  return static_cast<AngleBits>(precision.yaw_bits | precision.pitch_bits << 8);
}

class PredictionBatch {
 public:
  static constexpr size_t kCapacity = 64;

  // What follows the prefix code of the usual residual, which is small and has no pitch.
  struct Tail {
    uint32_t bits = 0;
    int count = 0;
  };

  // An actor that the older snapshot lacks has its base for both.
  void SetPast(size_t lane, const QuantisedPose& base, const QuantisedPose& older, AngleBits angle_bits) {
    base_.Set(lane, base);
    older_.Set(lane, older);
    angle_bits_[lane] = static_cast<int32_t>(angle_bits);
  }

  // For the encoder, which also knows where the actor is now.
  void Set(size_t lane, const QuantisedPose& base, const QuantisedPose& older, const QuantisedPose& pose,
           AngleBits angle_bits) {
    SetPast(lane, base, older, angle_bits);
    poses_.Set(lane, pose);
  }

  // The past and the poses of all lanes, from actors that lie side by side.
  void SetRun(const QuantisedPose* base, const QuantisedPose* older, const QuantisedPose* poses,
              const AngleBits* angle_bits);

  // Each works on the first `count` lanes, with a ratio as Prediction takes it. The encoder sets poses and
  // finds misses, with their contexts. The decoder finds contexts, sets misses and finds poses.
  void FindMisses(size_t count, int32_t ratio);
  void FindContexts(size_t count, int32_t ratio);
  void FindPoses(size_t count, int32_t ratio);

  QuantisedPose PoseOf(size_t lane) const { return poses_.Get(lane); }

  void SetMiss(size_t lane, const Residual& miss) {
    misses_[0][lane] = miss.axes[0];
    misses_[1][lane] = miss.axes[1];
    misses_[2][lane] = miss.axes[2];
    misses_[3][lane] = miss.axes[3];
    misses_[4][lane] = miss.pitch;
  }
  Residual MissOf(size_t lane) const {
    return {{misses_[0][lane], misses_[1][lane], misses_[2][lane], misses_[3][lane]}, misses_[4][lane]};
  }

  int32_t ContextOf(size_t lane) const { return contexts_[lane]; }

  // After FindMisses. For a residual that is not usual, the symbol is the escape.
  PrefixCode::Symbol SymbolOf(size_t lane) const { return static_cast<PrefixCode::Symbol>(symbols_[lane]); }
  bool HasRecord(size_t lane) const {
    return (symbols_[lane] | (contexts_[lane] ^ Prediction::kResting)) != 0;
  }
  Tail TailOf(size_t lane) const { return {tails_[lane], tail_counts_[lane]}; }

 private:
  template <class T>
  using Lanes = std::array<T, kCapacity>;

  // A QuantisedPose is four numbers, with both angles in the last.
  struct PoseLanes {
    using Number [[gnu::may_alias]] = int32_t;
    static_assert(sizeof(QuantisedPose) == 4 * sizeof(Number));

    void Set(size_t lane, const QuantisedPose& pose) {
      const auto* numbers = reinterpret_cast<const Number*>(&pose);
      x[lane] = numbers[0];
      y[lane] = numbers[1];
      z[lane] = numbers[2];
      angles[lane] = numbers[3];
    }
    void SetAll(const QuantisedPose* __restrict poses);
    QuantisedPose Get(size_t lane) const {
      return std::bit_cast<QuantisedPose>(std::array{x[lane], y[lane], z[lane], angles[lane]});
    }

    void SetWide(size_t lane, WidePose pose) {
      x[lane] = pose.x;
      y[lane] = pose.y;
      z[lane] = pose.z;
      angles[lane] = pose.yaw | pose.pitch << 16;
    }
    WidePose GetWide(size_t lane) const {
      return {x[lane], y[lane], z[lane], angles[lane] & 0xffff, angles[lane] >> 16 & 0xffff};
    }

    Lanes<int32_t> x, y, z, angles;
  };

  template <Vectors kMost>
  void ForEachLane(size_t count, const auto& visit);
  Prediction PredictionOf(size_t lane, int32_t ratio) const;
  void Pack(size_t lane);

  PoseLanes base_{};
  PoseLanes older_{};
  PoseLanes poses_{};
  Lanes<int32_t> angle_bits_{};
  std::array<Lanes<int32_t>, 5> misses_{};
  Lanes<int32_t> contexts_{};
  Lanes<uint32_t> symbols_{};
  Lanes<uint32_t> tails_{};
  Lanes<int32_t> tail_counts_{};
};

}  // namespace throng
