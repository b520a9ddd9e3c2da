// All that is solid at one moment: the ground, the geometry of the maps that are loaded, and the colliders.
#pragma once

#include <optional>
#include <span>

#include "common/base/ids.h"
#include "common/collision/geometry.h"

namespace throng {

class Colliders;

struct Surface {
  int32_t height = 0;
  // How much it rises in a metre along each axis.
  int32_t rise_x = 0;
  int32_t rise_y = 0;

  // Steeper than this is a wall for any pawn, and products of it stay small.
  static constexpr int32_t kMaxRise = 100 * kUnitsPerMetre;

  bool operator==(const Surface&) const = default;
};

// To every client, whenever it changes. A pawn's own changes with a correction, which names the step.
struct LoadedMaps {
  MapMask maps = 0;
};

inline constexpr Bounds kWorldBounds;

struct Terrain {
  std::span<const Geometry> maps;
  MapMask loaded = 0;
  const Bounds* bounds = &kWorldBounds;
  bool has_flat_ground = true;  // at a height of zero, wherever there is no heightfield

  const Colliders* colliders = nullptr;
  uint32_t clock = 0;                // at which they are placed
  std::span<const ActorId> ignored;  // those of them that are left out

  void ForEachMap(const auto& visit) const {
    for (size_t i = 0; i < maps.size(); ++i) {
      if ((loaded >> i & 1) != 0) visit(maps[i]);
    }
  }

  Terrain WithoutColliders() const { return {maps, loaded, bounds, has_flat_ground}; }
  // The ids must outlive the result.
  Terrain Without(std::span<const ActorId> actors) const {
    Terrain rest = *this;
    rest.ignored = actors;
    return rest;
  }
  Terrain Without(const ActorId& actor) const { return Without({&actor, 1}); }
  bool Ignores(ActorId actor) const { return std::ranges::find(ignored, actor) != ignored.end(); }

  // Whether there is surely nothing in the box but the bare ground. It is far quicker than any other
  // question.
  bool IsBareIn(const Box& box) const;
  Surface BareGround() const { return {has_flat_ground ? std::max(bounds->min.z, 0) : bounds->min.z}; }

  // The highest heightfield there, if there is one.
  std::optional<Surface> FieldAt(Vec3 point) const;
  // What nothing gets below: that, or the flat ground, or the bottom of the bounds.
  Surface GroundAt(Vec3 point) const;
};

}  // namespace throng
