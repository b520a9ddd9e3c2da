#include "server/replication/frame_encoder.h"

namespace throng {

std::shared_ptr<const CodedFrame> FrameEncoder::Encode(std::shared_ptr<const Frame> frame, Instant due,
                                                       ViewSettings settings, bool sheds_load) {
  history_.Add(TakeSample(*frame));
  const bool skips_round = sheds_load && frame->number.value / kFramesPerUpdate.background % 2 != 0;
  if (!skips_round) background_.Encode(*frame);
  trainer_.Study(history_, frame->number);
  const Instant epoch = due - DurationOfFrames(frame->number.value);
  return std::make_shared<const CodedFrame>(
      CodedFrame{std::move(frame), epoch, settings, history_, background_.Chains(), trainer_.Current()});
}

std::shared_ptr<const Sample> FrameEncoder::TakeSample(const Frame& frame) const {
  auto sample = std::make_shared<Sample>(Sample{frame.number, frame.columns});
  for (const Level level : kNearLevels) {
    std::vector<QuantisedPose>& poses = sample->poses[level];
    poses.resize(frame.SlotCount());
    for (size_t slot = 0; slot < poses.size(); ++slot) {
      poses[slot] =
          Quantise(frame.poses[slot], game_.Type(frame.columns.occupants[slot].type).precision[level]);
    }
  }
  return sample;
}

}  // namespace throng
