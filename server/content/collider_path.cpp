#include "server/content/collider_path.h"

#include "common/base/text.h"
#include "common/base/time.h"
#include "common/movement/geometry.h"
#include "common/movement/tuning.h"

namespace throng {

Result<std::vector<Waypoint>> ColliderPath::WaypointsFrom(const Pose& start) const {
  constexpr int32_t kLoopTolerance = FromMetres(0.001);
  if (legs.size() > kMaxWaypoints)
    return Error{"a path has at most " + std::to_string(kMaxWaypoints) + " waypoints"};
  std::vector<Waypoint> waypoints{{{start.position, start.yaw}}};
  for (const Leg& leg : legs) {
    const Waypoint last = waypoints.back();
    const int64_t frames = std::max<int64_t>(RoundToInteger(leg.seconds * kFramesPerSecond), 1);
    if (last.frames + frames > kMaxPathFrames)
      return Error{"a path takes at most " + std::to_string(kMaxPathFrames / kFramesPerSecond) + " seconds"};
    const Pose pose{leg.position.value_or(last.pose.position), leg.yaw.value_or(last.pose.yaw)};
    if (DistanceBetween(last.pose.position, pose.position) > frames * kMaxMovementRate / kFramesPerSecond)
      return Error{"a collider moves at most " + FormatNumber(ToMetres(kMaxMovementRate)) + " m/s"};
    waypoints.push_back({pose, last.frames + static_cast<uint32_t>(frames)});
  }
  const Pose& end = waypoints.back().pose;
  if (loops && (legs.empty() || end.yaw != start.yaw ||
                DistanceBetween(end.position, start.position) > kLoopTolerance))
    return Error{"a path that loops must end where it begins"};
  return waypoints;
}

}  // namespace throng
