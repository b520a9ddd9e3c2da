#include "server/replication/frame_encoder.h"

namespace throng {
namespace {

// The same as Quantise, with a multiplication for each division.
class Quantiser {
 public:
  explicit Quantiser(const PosePrecision& precision)
      : precision_(precision), reciprocal_((uint64_t{1} << kShift) / precision.position_step + 1) {}

  QuantisedPose operator()(const Pose& pose) const {
    const auto length = [this](int32_t units) {
      const uint64_t rounded = static_cast<uint32_t>(std::abs(units) + precision_.position_step / 2);
      __extension__ const auto cells =
          static_cast<int32_t>(static_cast<unsigned __int128>(rounded) * reciprocal_ >> kShift);
      const int32_t sign = units >> 31;
      return (cells ^ sign) - sign;
    };
    return {{length(pose.position.x), length(pose.position.y), length(pose.position.z)},
            QuantiseAngle(pose.yaw, precision_.yaw_bits),
            QuantiseAngle(pose.pitch, precision_.pitch_bits)};
  }

 private:
  static constexpr int kShift = 63;

  PosePrecision precision_;
  uint64_t reciprocal_;
};

}  // namespace

std::shared_ptr<const CodedFrame> FrameEncoder::Encode(std::shared_ptr<const Frame> frame, Instant due,
                                                       ViewSettings settings, bool sheds_load) {
  history_.Add(TakeSample(*frame));
  const bool skips_round = sheds_load && frame->number.value / kFramesPerUpdate.background % 2 != 0;
  if (!skips_round) background_.Encode(*frame);
  trainer_.Study(history_, frame->number);
  const Instant epoch = due - DurationOfFrames(frame->number.value);
  return std::make_shared<const CodedFrame>(CodedFrame{std::move(frame), epoch, settings, history_,
                                                       background_.Chains(), trainer_.Spans(),
                                                       trainer_.Current()});
}

std::shared_ptr<const Sample> FrameEncoder::TakeSample(const Frame& frame) const {
  auto sample = std::make_shared<Sample>(Sample{frame.number, frame.columns});
  for (const Level level : kNearLevels) {
    std::vector<QuantisedPose>& poses = sample->poses[level];
    poses.resize(frame.SlotCount());
    for (size_t slot = 0; slot < poses.size();) {
      const TypeId type = frame.columns.occupants[slot].type;
      const Quantiser quantise(game_.Type(type).precision[level]);
      for (; slot < poses.size() && frame.columns.occupants[slot].type == type; ++slot)
        poses[slot] = quantise(frame.poses[slot]);
    }
  }
  return sample;
}

}  // namespace throng
