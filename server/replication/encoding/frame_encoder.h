// Turns each Frame into a CodedFrame. Its cost follows the number of actors, and never that of clients.
#pragma once

#include <memory>

#include "server/replication/encoding/background_sampler.h"
#include "server/replication/encoding/codebook_trainer.h"
#include "server/replication/encoding/coded_frame.h"

namespace throng {

class FrameEncoder {
 public:
  explicit FrameEncoder(const GameTypes& game) : game_(game), background_(game), trainer_(game) {}

  // Takes the frames in order. One that is skipped delays the slices whose turn it was.
  std::shared_ptr<const CodedFrame> Encode(std::shared_ptr<const Frame> frame, Instant epoch,
                                           ViewSettings settings, bool sheds_load);

 private:
  const GameTypes& game_;
  SampleHistory history_;
  BackgroundSampler background_;
  CodebookTrainer trainer_;
};

}  // namespace throng
