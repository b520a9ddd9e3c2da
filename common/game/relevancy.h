// What changes the way one client's view is ranked. The client may ask for these, and the server may order
// them.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "common/base/ids.h"
#include "common/movement/pose.h"

namespace throng {

// Every game has these two groups, before its own.
inline constexpr GroupId kProximityBased{0};
inline constexpr GroupId kAlwaysForeground{1};

inline constexpr int kMaxForegroundCap = 10'000;
inline constexpr int kMaxMidgroundCap = 20'000;

// How many actors of one group are ranked into each near level.
struct Caps {
  uint16_t foreground = 0;
  uint16_t midground = 0;

  bool operator==(const Caps&) const = default;
};

// An actor with a priority is ranked ahead of all that have none. 0 is the highest.
using Priority = uint16_t;

// Where distance is measured from.
using Origin = std::variant<ActorId, Vec3>;

namespace relevancy {

// Without caps, the group goes back to everyone's.
struct SetCaps {
  GroupId group{};
  std::optional<Caps> caps;
};
// Without a priority, the actor goes back to its distance.
struct SetPriority {
  ActorId actor;
  std::optional<Priority> priority;
};
struct PushOrigin {
  Origin origin;
};
// From any depth of the stack.
struct RemoveOrigin {
  Origin origin;
};

}  // namespace relevancy

using RelevancyChange =
    std::variant<relevancy::SetCaps, relevancy::SetPriority, relevancy::PushOrigin, relevancy::RemoveOrigin>;

inline bool IsInWorld(const RelevancyChange& change) {
  const auto* push = std::get_if<relevancy::PushOrigin>(&change);
  const Vec3* point = push != nullptr ? std::get_if<Vec3>(&push->origin) : nullptr;
  return point == nullptr || IsInWorld(*point);
}

}  // namespace throng
