#include "protocol/prediction_batch.h"

namespace throng {

// Whole vectors only. The lanes beyond the count hold earlier actors, whose results nobody reads.
template <Vectors kMost>
void PredictionBatch::ForEachPrediction(size_t count, int32_t ratio, const auto& visit) {
  constexpr size_t kVector = kMost == Vectors::kAvx512 ? 16 : 8;
  RunWide<kMost>([this, count, ratio, visit] {
    const size_t end = (std::min(count, kCapacity) + kVector - 1) / kVector * kVector;
    const int32_t own_ratio = ratio;
    PredictionBatch& batch = *this;
    for (size_t lane = 0; lane < end; ++lane) {
      visit(batch, lane,
            Prediction(batch.base_[lane].Widen(), batch.older_[lane].Widen(), own_ratio,
                       batch.angle_bits_[lane] & 0xff, batch.angle_bits_[lane] >> 8));
    }
  });
}

// As WriteResidual does it. A float's exponent gives the width of a magnitude.
inline void PredictionBatch::Pack(size_t lane, const Residual& miss) {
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

void PredictionBatch::FindMisses(size_t count, int32_t ratio) {
  ForEachPrediction<Vectors::kAvx512>(count, ratio,
                                      [](PredictionBatch& batch, size_t lane, const Prediction& prediction) {
                                        const Residual miss = prediction.MissOf(batch.poses_[lane].Widen());
                                        batch.contexts_[lane] = prediction.Context();
                                        batch.SetMiss(lane, miss);
                                        batch.Pack(lane, miss);
                                      });
}

void PredictionBatch::FindContexts(size_t count, int32_t ratio) {
  ForEachPrediction<Vectors::kAvx2>(count, ratio,
                                    [](PredictionBatch& batch, size_t lane, const Prediction& prediction) {
                                      batch.contexts_[lane] = prediction.Context();
                                    });
}

void PredictionBatch::FindPoses(size_t count, int32_t ratio) {
  ForEachPrediction<Vectors::kAvx2>(count, ratio,
                                    [](PredictionBatch& batch, size_t lane, const Prediction& prediction) {
                                      const WidePose pose = prediction.With(batch.MissOf(lane));
                                      Packed& packed = batch.poses_[lane];
                                      packed.x = pose.x;
                                      packed.y = pose.y;
                                      packed.z = pose.z;
                                      packed.angles = pose.yaw | pose.pitch << 16;
                                    });
}

}  // namespace throng
