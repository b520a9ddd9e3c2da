#include "server/replication/encoding/frame_encoder.h"

namespace throng {

std::shared_ptr<const CodedFrame> FrameEncoder::Encode(std::shared_ptr<const Frame> frame, Instant epoch,
                                                       ViewSettings settings, bool sheds_load) {
  history_.Add(std::make_shared<const Sample>(game_, *frame));
  const bool skips_round = sheds_load && frame->number.value / kFramesPerUpdate.background % 2 != 0;
  if (!skips_round) background_.Take(*frame);
  trainer_.Study(history_, frame->number);

  return std::make_shared<const CodedFrame>(CodedFrame{std::move(frame), epoch, settings, history_,
                                                       background_.Chains(), trainer_.Spans(),
                                                       trainer_.Current()});
}

}  // namespace throng
