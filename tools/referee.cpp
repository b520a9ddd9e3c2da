#include "tools/referee.h"

#include <algorithm>
#include <cstdlib>

namespace throng {
namespace {

constexpr size_t kFramesKept = size_t{3} * kFramesPerSecond;

bool IsWithinHalfAStep(Angle shown, Angle exact, int bits) {
  return std::abs(static_cast<int16_t>(shown - exact)) <= 0x8000 >> bits;
}

}  // namespace

void Referee::Record(const World& world) {
  if (recent_.size() == kFramesKept) recent_.pop_front();
  const std::vector<ActorId> actors = world.Actors();
  const size_t slots = actors.empty() ? 0 : actors.back().slot + 1U;
  Truth& truth =
      recent_.emplace_back(Truth{world.Now(), std::vector<Pose>(slots), std::vector<uint16_t>(slots)});
  for (const ActorId actor : actors) {
    truth.poses[actor.slot] = world.PoseOf(actor);
    truth.generations[actor.slot] = actor.generation;
  }
}

void Referee::Check(const Client& client) {
  client.ForEachActor([&](const Actor& actor) {
    if (recent_.empty() || actor.pose_frame < recent_.front().frame) return;
    const auto place = static_cast<size_t>(actor.pose_frame - recent_.front().frame);
    const Slot slot = actor.id.slot;
    if (place >= recent_.size() || slot >= recent_[place].poses.size() ||
        recent_[place].generations[slot] != actor.id.generation) {
      ++violations_;
      return;
    }
    const Pose& exact = recent_[place].poses[slot];
    const Vec3& shown = actor.pose.position;
    const int32_t error =
        std::max({std::abs(shown.x - exact.position.x), std::abs(shown.y - exact.position.y),
                  std::abs(shown.z - exact.position.z)});
    const PosePrecision& precision = client.Game().Type(actor.type).precision[actor.pose_level];
    const bool precise = error <= precision.position_step / 2 &&
                         IsWithinHalfAStep(actor.pose.yaw, exact.yaw, precision.yaw_bits) &&
                         IsWithinHalfAStep(actor.pose.pitch, exact.pitch, precision.pitch_bits);
    violations_ += precise ? 0 : 1;
    max_error_[actor.pose_level] = std::max(max_error_[actor.pose_level], ToMetres(error));
  });
}

}  // namespace throng
