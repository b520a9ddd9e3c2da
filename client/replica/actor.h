// An actor as a client knows it.
#pragma once

#include <cstdint>

#include "common/base/ids.h"
#include "common/base/time.h"
#include "common/game/level.h"
#include "common/movement/pose.h"

namespace throng {

// For a pose that was just worked out. Copied whole it would go through the stack, and that load stalls.
inline void CopyByMember(const Pose& from, Pose& to) {
  to.position.x = from.position.x;
  to.position.y = from.position.y;
  to.position.z = from.position.z;
  to.yaw = from.yaw;
  to.pitch = from.pitch;
}

struct Actor {
  ActorId id;
  TypeId type{};
  Level level = Level::kBackground;
  bool owned = false;  // by this client

  // The server's pose on `pose_frame`, at the precision of `pose_level`.
  Pose pose;
  FrameNumber pose_frame;
  Level pose_level = Level::kBackground;
  uint8_t teleports = 0;  // it differs between two poses that a teleport separates

  // How many states have arrived at each level, and how many of them showed a move. The counts wrap.
  PerLevel<uint32_t> fresh_states;
  uint32_t moves = 0;
};

}  // namespace throng
