#include "server/gameplay/movement/owner_pose_track.h"

#include <algorithm>
#include <utility>

#include "common/collision/casts.h"
#include "common/collision/footing.h"
#include "common/movement/geometry.h"

namespace throng {
namespace {

// A game's own physics may have a terminal speed.
constexpr double kLeastFallSpeed = 20.0 * kUnitsPerMetre;

}  // namespace

bool OwnerPoseTrack::Add(uint16_t step, const Pose& pose, const Terrain& terrain) {
  if (!terrain.bounds->Contains(pose.position)) return false;
  const std::optional<Surface> ground = terrain.FieldAt(pose.position);
  if (ground && pose.position.z < ground->height - tuning_.step_height) return false;
  if (waiting_.size() == kMaxWaiting) waiting_.pop_front();
  waiting_.push_back({step, pose});
  return true;
}

std::optional<Pose> OwnerPoseTrack::Follow(uint16_t step, const Pose& from, const RootMotionInput& drive,
                                           const Terrain& terrain, FrameNumber now) {
  const auto frames = static_cast<double>(now - std::exchange(saved_on_, now));
  const auto save_up = [&](double& left, int32_t speed, int64_t more) {
    const double per_frame = speed * kSpeedTolerance / kFramesPerSecond;
    // Root motion may be claimed a little after the server has played it.
    left = std::max(std::min(left + per_frame * frames, per_frame * kSavedFrames),
                    left * (1 - 1.0 / kSavedFrames)) +
           static_cast<double>(more) * kSpeedTolerance;
  };
  const Vec3 carry = CarryOf(terrain, tuning_, from.position);
  const Vec3 given = Shifted(drive.shift, carry.x, carry.y, carry.z);
  save_up(run_left_, tuning_.run_speed, LengthOf({given.x, given.y}));
  save_up(rise_left_, tuning_.jump_speed, std::max(given.z, 0));

  const Pose pose = NextPose(step, from);
  const bool is_possible =
      !CrossesWall(Shifted(from.position, carry.x, carry.y, carry.z), pose.position, terrain) &&
      !IsFlying(from.position, pose.position, can_fly_ || drive.lifts || carry.z > 0, terrain) &&
      TakeFromSavings(from.position, pose.position, terrain);
  return is_possible ? std::optional(pose) : std::nullopt;
}

bool OwnerPoseTrack::TakeFromSavings(Vec3 from, Vec3 to, const Terrain& terrain) {
  int64_t run = LengthOf({int64_t{to.x} - from.x, int64_t{to.y} - from.y});
  // Walking up a step or a slope is no jump.
  const int64_t walkable = from.z + tuning_.step_height + run * tuning_.walkable_rise / kUnitsPerMetre;
  const int64_t floor = std::min<int64_t>(FootingOf(terrain, tuning_, to).floor.height, walkable);
  const int64_t rise = std::max<int64_t>(to.z - std::max<int64_t>(from.z, floor), 0);
  // Nor is sliding down a slope a run.
  const Surface under = FootingOf(terrain, tuning_, from).floor;
  const int64_t slope = LengthOf({under.rise_x, under.rise_y});
  if (slope > tuning_.walkable_rise && int64_t{from.z} - under.height <= tuning_.step_height)
    run -= std::clamp<int64_t>((int64_t{from.z} - to.z) * kUnitsPerMetre / slope, 0, run);
  if (static_cast<double>(run) > run_left_ || static_cast<double>(rise) > rise_left_) return false;
  run_left_ -= static_cast<double>(run);
  rise_left_ -= static_cast<double>(rise);
  return true;
}

// A game's own physics has another shape than our cylinder, so only the pawn's axis is held to the level.
bool OwnerPoseTrack::CrossesWall(Vec3 from, Vec3 to, const Terrain& terrain) const {
  Box way = Box::Around(from, 0, 0, tuning_.height);
  way.Include(Box::Around(to, 0, 0, tuning_.height));
  const int32_t knee = tuning_.step_height + 1;
  if (terrain.has_flat_ground && int64_t{to.z} + knee < 0 && !terrain.FieldAt(to)) return true;
  if (from == to || terrain.IsBareIn(way)) return false;
  const int32_t eyes = std::max(tuning_.height - tuning_.height / 10, knee);
  return std::ranges::any_of(std::array{knee, (knee + eyes) / 2, eyes}, [&](int32_t height) {
    return !IsClear(terrain, Shifted(from, 0, 0, height), Shifted(to, 0, 0, height));
  });
}

// It allows for a jump from the steepest slope at a run, made a little late.
bool OwnerPoseTrack::IsFlying(Vec3 from, Vec3 to, bool is_lifted, const Terrain& terrain) {
  constexpr int kLateSteps = kFramesPerSecond / 2;
  if (is_lifted || int64_t{to.z} - FootingOf(terrain, tuning_, to).floor.height <= tuning_.step_height) {
    leap_.reset();
    return false;
  }
  if (!leap_) {
    const Surface under = FootingOf(terrain, tuning_, from).floor;
    const int64_t slope = std::min<int64_t>(LengthOf({under.rise_x, under.rise_y}), tuning_.walkable_rise);
    const int64_t climb = std::max<int64_t>(
        slope * tuning_.run_speed / kUnitsPerMetre,
        int64_t{std::min(to.z - from.z, tuning_.jump_speed)} * kFramesPerSecond - tuning_.jump_speed);
    leap_ = {static_cast<double>(from.z) + 2 * tuning_.step_height,
             static_cast<double>(tuning_.jump_speed + std::min<int64_t>(climb, tuning_.run_speed)) *
                 kSpeedTolerance};
  }
  // The arc waits at its top for that lateness.
  if (leap_->speed > 0 || ++leap_->steps > kLateSteps) {
    leap_->height += leap_->speed / kFramesPerSecond;
    leap_->speed = std::max<double>(leap_->speed - tuning_.gravity / kSpeedTolerance / kFramesPerSecond,
                                    -kLeastFallSpeed);
  }
  return to.z > leap_->height;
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
