#include "server/world/move_smoother.h"

#include <algorithm>
#include <utility>

#include "common/movement/geometry.h"
#include "common/movement/movement.h"

namespace throng {
namespace {

// Nothing travels further in a tick. A pose half way along such a leap would be a place where the actor never
// was, and its owner's view would be ranked from there.
constexpr int64_t kMaxSmoothedMove = kMaxMovementRate / kTicksPerSecond;

Pose Offset(const Pose& pose, const Pose& by) {
  const auto axis = [](int64_t a, int64_t b) { return ClampToWorld(a + b); };
  const Vec3& at = pose.position;
  return {{axis(at.x, by.position.x), axis(at.y, by.position.y), axis(at.z, by.position.z)},
          static_cast<Angle>(pose.yaw + by.yaw),
          static_cast<Angle>(pose.pitch + by.pitch)};
}

Pose OffsetBetween(const Pose& from, const Pose& to) {
  const Vec3& a = from.position;
  const Vec3& b = to.position;
  return {{b.x - a.x, b.y - a.y, b.z - a.z},
          static_cast<Angle>(to.yaw - from.yaw),
          static_cast<Angle>(to.pitch - from.pitch)};
}

}  // namespace

[[gnu::flatten]] void MoveSmoother::NoteMove(Slot slot, const Pose& from, const Pose& to, FrameNumber now) {
  if (from == to) return;
  if (slot >= tracks_.size()) tracks_.resize(slot + 1U);
  Track& track = tracks_[slot];
  if (track.moved_on != now) {
    track.lag = track.LagOn(now - 1, from);
    track.NoteGap(now - std::exchange(track.moved_on, now));
  }
  track.lag = OffsetBetween(to, Offset(from, track.lag));
  if (ExactDistance(from.position, to.position) > kMaxSmoothedMove) track.lag.position = {};
  track.yaw = to.yaw;
  if (!std::exchange(track.is_listed, true)) moving_.push_back(slot);
}

void MoveSmoother::Snap(Slot slot) {
  if (slot < tracks_.size()) tracks_[slot].lag = {};
}

void MoveSmoother::Forget(Slot slot) {
  if (slot < tracks_.size()) tracks_[slot] = {.is_listed = tracks_[slot].is_listed};
}

Pose MoveSmoother::Smoothed(Slot slot, const Pose& exact, FrameNumber now) const {
  if (slot >= tracks_.size() || !tracks_[slot].is_listed) return exact;
  return Offset(exact, tracks_[slot].LagOn(now, exact));
}

[[gnu::flatten]] void MoveSmoother::Smooth(std::span<Pose> poses, FrameNumber now) const {
  for (const Slot slot : moving_) poses[slot] = Offset(poses[slot], tracks_[slot].LagOn(now, poses[slot]));
}

void MoveSmoother::EndFrame(FrameNumber now) {
  std::erase_if(moving_, [&](Slot slot) {
    Track& track = tracks_[slot];
    track.is_listed = now + 1 < track.moved_on + track.frames;
    return !track.is_listed;
  });
}

// A player's input or a montage may have turned the actor since. The script's turn is then void.
Pose MoveSmoother::Track::LagOn(FrameNumber frame, const Pose& exact) const {
  const int64_t frames_left = frames - 1 - (frame - moved_on);
  if (frames_left <= 0) return {};
  const Pose whole{lag.position, exact.yaw == yaw ? lag.yaw : Angle{0}, lag.pitch};
  // The usual case needs no division.
  return frames == kFramesPerTick ? Between({}, whole, frames_left, kFramesPerTick)
                                  : Between({}, whole, frames_left, frames);
}

// It expects the second longest of the latest gaps. One pause then slows nothing down, and a timer whose
// period is no whole number of ticks leaves no frame without motion.
void MoveSmoother::Track::NoteGap(int64_t gap) {
  if (gap == kFramesPerTick && gaps == Track{}.gaps) return;
  gaps =
      gap > kMaxGapFrames ? Track{}.gaps : std::array{static_cast<uint8_t>(gap), gaps[0], gaps[1], gaps[2]};
  auto sorted = gaps;
  std::ranges::sort(sorted, std::greater());
  frames = sorted[1];
}

}  // namespace throng
