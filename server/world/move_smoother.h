// A script moves an actor once a tick at most, or less often from a timer, and poses are published on every
// frame. This spreads each such move over the frames until the next, so that the actor is drawn moving
// evenly. Only the published pose trails; the world's own is exact at once.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/base/ids.h"
#include "common/base/time.h"
#include "common/movement/pose.h"

namespace throng {

class MoveSmoother {
 public:
  // Moves that are further apart than this are not one motion.
  static constexpr int kMaxGapFrames = 16;

  void NoteMove(Slot slot, const Pose& from, const Pose& to, FrameNumber now);
  // The published pose catches up at once.
  void Snap(Slot slot);
  // For a slot whose actor is gone.
  void Forget(Slot slot);

  Pose Smoothed(Slot slot, const Pose& exact, FrameNumber now) const;
  void Smooth(std::span<Pose> poses, FrameNumber now) const;  // by slot

  // The slots whose published pose may change on this frame.
  std::span<const Slot> Moving() const { return moving_; }
  void EndFrame(FrameNumber now);

 private:
  struct Track {
    Pose lag;  // how far the published pose was behind just after the last move
    FrameNumber moved_on{-kMaxGapFrames - 1};
    Angle yaw = 0;                    // that the move gave
    uint8_t frames = kFramesPerTick;  // that the lag is made up in
    bool is_listed = false;
    // Between its latest moves, newest first.
    std::array<uint8_t, 4> gaps{kFramesPerTick, kFramesPerTick, kFramesPerTick, kFramesPerTick};

    Pose LagOn(FrameNumber frame, const Pose& exact) const;
    void NoteGap(int64_t gap);
  };

  std::vector<Track> tracks_;  // by slot
  std::vector<Slot> moving_;
};

}  // namespace throng
