#include "server/gameplay/movement/owner_pose_track.h"

#include <algorithm>
#include <utility>

#include "common/movement/geometry.h"

namespace throng {

bool OwnerPoseTrack::Add(uint16_t step, const Pose& pose, const Terrain& terrain) {
  if (!terrain.GetBounds().Contains(pose.position)) return false;
  const std::optional<Surface> ground = terrain.FieldAt(pose.position);
  if (ground && pose.position.z < ground->height - tuning_.step_height) return false;
  if (waiting_.size() == kMaxWaiting) waiting_.pop_front();
  waiting_.push_back({step, pose});
  return true;
}

std::optional<Pose> OwnerPoseTrack::Follow(uint16_t step, const Pose& from, Vec3 root_motion,
                                           const Terrain& terrain, FrameNumber now) {
  const auto frames = static_cast<double>(now - std::exchange(saved_on_, now));
  const auto save_up = [&](double& left, int32_t speed, int64_t more) {
    const double per_frame = speed * kSpeedTolerance / kFramesPerSecond;
    // Root motion may be claimed a little after the server has played it.
    left = std::max(std::min(left + per_frame * frames, per_frame * kSavedFrames),
                    left * (1 - 1.0 / kSavedFrames)) +
           static_cast<double>(more) * kSpeedTolerance;
  };
  save_up(run_left_, tuning_.run_speed, LengthOf({root_motion.x, root_motion.y}));
  save_up(rise_left_, tuning_.jump_speed, std::max(root_motion.z, 0));

  const Pose pose = NextPose(step, from);
  const Vec3& to = pose.position;
  int64_t run = LengthOf({int64_t{to.x} - from.position.x, int64_t{to.y} - from.position.y});
  // Walking up a step or a slope is no jump.
  const int64_t walkable =
      from.position.z + tuning_.step_height + run * tuning_.walkable_rise / kUnitsPerMetre;
  const int64_t floor = std::min<int64_t>(terrain.FloorAt(to, tuning_.radius, walkable).height, walkable);
  const int64_t rise = std::max<int64_t>(to.z - std::max<int64_t>(from.position.z, floor), 0);
  // Nor is sliding down a slope a run.
  const Surface under =
      terrain.FloorAt(from.position, tuning_.radius, int64_t{from.position.z} + tuning_.step_height);
  const int64_t slope = LengthOf({under.rise_x, under.rise_y});
  if (slope > tuning_.walkable_rise && from.position.z - under.height <= tuning_.step_height)
    run -= std::clamp<int64_t>((int64_t{from.position.z} - to.z) * kUnitsPerMetre / slope, 0, run);
  if (static_cast<double>(run) > run_left_ || static_cast<double>(rise) > rise_left_) return std::nullopt;
  run_left_ -= static_cast<double>(run);
  rise_left_ -= static_cast<double>(rise);
  return pose;
}

// An even share of the way to the next claim.
Pose OwnerPoseTrack::NextPose(uint16_t step, const Pose& from) {
  const auto steps_to = [&](const Claim& claim) { return static_cast<int16_t>(claim.step - step) + 1; };
  while (waiting_.size() > 1 && steps_to(waiting_.front()) < 1) waiting_.pop_front();
  if (waiting_.empty()) return from;
  const Claim next = waiting_.front();
  if (steps_to(next) <= 1) waiting_.pop_front();
  return Between(from, next.pose, 1, std::max(steps_to(next), 1));
}

}  // namespace throng
