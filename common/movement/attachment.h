// An actor that goes with another, such as a rider or a carried flag.
#pragma once

#include <optional>

#include "common/base/ids.h"
#include "common/movement/geometry.h"

namespace throng {

// From an actor up to the first of its ancestors that is attached to nothing.
inline constexpr int kMaxAttachmentDepth = 8;
inline constexpr int32_t kMaxAttachmentOffset = 1000 * kUnitsPerMetre;  // on each axis

struct Attachment {
  ActorId parent;            // none for an actor that is free
  Vec3 offset;               // forward, left and up from the parent
  std::optional<Angle> yaw;  // from the parent's; without one it faces its own way

  Pose Place(const Pose& parent_pose, const Pose& own) const {
    const Planar across = Rotate({offset.x, offset.y}, DirectionOfYaw(parent_pose.yaw));
    const Vec3& at = parent_pose.position;
    return {{ClampToWorld(at.x + across.x), ClampToWorld(at.y + across.y),
             ClampToWorld(int64_t{at.z} + offset.z)},
            yaw ? static_cast<Angle>(parent_pose.yaw + *yaw) : own.yaw,
            own.pitch};
  }

  bool operator==(const Attachment&) const = default;
};

struct Attached {
  ActorId actor;
  Attachment attachment;
};

}  // namespace throng
