// What is kept of a frame for as long as it can be a baseline.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "protocol/snapshots/prediction_batch.h"
#include "server/frame/frame.h"

namespace throng {

static_assert(kSlotRestFrames >= kHistoryFrames);

// All that most records need lies in flat arrays by slot, for the near levels.
struct Sample {
  Sample(const GameTypes& game, const Frame& source);

  bool Holds(size_t slot) const { return columns.occupants[slot].generation != 0; }

  FrameNumber frame;
  ActorColumns columns;
  PerLevel<std::vector<QuantisedPose>> poses;
  PerLevel<std::vector<AngleBits>> angle_bits;
  std::vector<uint8_t> words_age;  // the frames since any word changed, up to kHistoryFrames
};

class SampleHistory {
 public:
  void Add(std::shared_ptr<const Sample> sample) {
    const size_t place = Place(sample->frame);
    samples_[place] = std::move(sample);
  }

  // Null if the frame is too old, or from before the start.
  const Sample* Find(FrameNumber frame) const {
    const Sample* sample = samples_[Place(frame)].get();
    return sample != nullptr && sample->frame == frame ? sample : nullptr;
  }

 private:
  static size_t Place(FrameNumber frame) { return static_cast<size_t>(frame.value) % kHistoryFrames; }

  std::array<std::shared_ptr<const Sample>, kHistoryFrames> samples_;
};

}  // namespace throng
