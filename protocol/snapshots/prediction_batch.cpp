#include "protocol/snapshots/prediction_batch.h"

namespace throng {

// Not in wider vectors, which some processors shuffle slowly. Nor inline, where it would lose `__restrict`.
[[gnu::noinline]] void PredictionBatch::PoseLanes::SetAll(const QuantisedPose* __restrict poses) {
  for (size_t lane = 0; lane < kCapacity; ++lane) Set(lane, poses[lane]);
}

void PredictionBatch::SetRun(const QuantisedPose* base, const QuantisedPose* older,
                             const QuantisedPose* poses, const AngleBits* angle_bits) {
  base_.SetAll(base);
  older_.SetAll(older);
  poses_.SetAll(poses);
  for (size_t lane = 0; lane < kCapacity; ++lane) angle_bits_[lane] = static_cast<int32_t>(angle_bits[lane]);
}

// Whole vectors only. The lanes beyond the count hold earlier actors, whose results nobody reads.
template <Vectors kMost>
void PredictionBatch::ForEachLane(size_t count, const auto& visit) {
  constexpr size_t kVector = kMost == Vectors::kAvx512 ? 16 : 8;
  RunWide<kMost>([this, count, visit] {
    const size_t end = (std::min(count, kCapacity) + kVector - 1) / kVector * kVector;
    const auto own_visit = visit;
    PredictionBatch& batch = *this;
    for (size_t lane = 0; lane < end; ++lane) own_visit(batch, lane);
  });
}

inline Prediction PredictionBatch::PredictionOf(size_t lane, int32_t ratio) const {
  return {base_.GetWide(lane), older_.GetWide(lane), ratio, angle_bits_[lane] & 0xff, angle_bits_[lane] >> 8};
}

// As WriteResidual does it. A float's exponent gives the width of a magnitude.
inline void PredictionBatch::Pack(size_t lane) {
  const Residual miss = MissOf(lane);
  uint32_t symbol = 0;
  uint32_t tail = 0;
  uint32_t tail_count = 0;
  auto unusual = static_cast<uint32_t>(miss.pitch);
  const auto add = [&](int32_t value, int axis) {
    const auto sign = static_cast<uint32_t>(value >> 31);
    const uint32_t magnitude = (value ^ sign) - sign;
    const auto small = static_cast<int32_t>(magnitude % (1U << kOpenOrder));
    const uint32_t width = (std::bit_cast<uint32_t>(static_cast<float>(2 * small + 1)) >> 23) - 127;
    tail |= ((2 * small - sign) & ((1U << width) - 1)) << tail_count;
    tail_count += width;
    symbol |= width << (axis * kClassBits);
    unusual |= magnitude >> kOpenOrder;
  };
  add(miss.axes[0], 0);
  add(miss.axes[1], 1);
  add(miss.axes[2], 2);
  add(miss.axes[3], 3);
  symbols_[lane] = unusual == 0 ? symbol : PrefixCode::kEscape;
  tails_[lane] = tail;
  tail_counts_[lane] = static_cast<int32_t>(tail_count);
}

// In two loops, since one would not fit the registers.
void PredictionBatch::FindMisses(size_t count, int32_t ratio) {
  ForEachLane<Vectors::kAvx512>(count, [ratio](PredictionBatch& batch, size_t lane) {
    const Prediction prediction = batch.PredictionOf(lane, ratio);
    batch.contexts_[lane] = prediction.Context();
    batch.SetMiss(lane, prediction.MissOf(batch.poses_.GetWide(lane)));
  });
  ForEachLane<Vectors::kAvx512>(count, [](PredictionBatch& batch, size_t lane) { batch.Pack(lane); });
}

void PredictionBatch::FindContexts(size_t count, int32_t ratio) {
  ForEachLane<Vectors::kAvx2>(count, [ratio](PredictionBatch& batch, size_t lane) {
    batch.contexts_[lane] = batch.PredictionOf(lane, ratio).Context();
  });
}

void PredictionBatch::FindPoses(size_t count, int32_t ratio) {
  ForEachLane<Vectors::kAvx2>(count, [ratio](PredictionBatch& batch, size_t lane) {
    batch.poses_.SetWide(lane, batch.PredictionOf(lane, ratio).With(batch.MissOf(lane)));
  });
}

}  // namespace throng
