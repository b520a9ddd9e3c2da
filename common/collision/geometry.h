// The solid shapes of a map or of a collider, as a game declares them.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/base/result.h"
#include "common/collision/space.h"

namespace throng {

inline constexpr size_t kMaxMapsWithGeometry = 32;
inline constexpr size_t kMaxHeightfieldSide = 2049;
inline constexpr int32_t kMinGeometryLength = kUnitsPerMetre / 100;  // of a cell, or a side of a block
inline constexpr int32_t kMaxGeometryLength = 10'000 * kUnitsPerMetre;

// Of all of a game's geometries together.
inline constexpr size_t kMaxBlocks = 8192;
inline constexpr size_t kMaxTriangles = 2'000'000;
inline constexpr size_t kMaxHeights = kMaxMapsWithGeometry * 512 * 512;

struct Bounds {
  Vec3 min{-kWorldExtent, -kWorldExtent, -kWorldExtent};
  Vec3 max{kWorldExtent, kWorldExtent, kWorldExtent};

  Vec3 Clamp(int64_t x, int64_t y, int64_t z) const {
    return {static_cast<int32_t>(std::clamp<int64_t>(x, min.x, max.x)),
            static_cast<int32_t>(std::clamp<int64_t>(y, min.y, max.y)),
            static_cast<int32_t>(std::clamp<int64_t>(z, min.z, max.z))};
  }
  bool Contains(Vec3 point) const { return point == Clamp(point.x, point.y, point.z); }
  bool IsValid() const {
    return IsInWorld(min) && IsInWorld(max) && min.x <= max.x && min.y <= max.y && min.z <= max.z;
  }
  bool operator==(const Bounds&) const = default;
};

// Each cell is two triangles, split from its lowest x and y to its highest. All below it is solid.
struct Heightfield {
  Vec3 origin;
  int32_t cell = 0;
  uint16_t columns = 0;          // along +X
  std::vector<int32_t> heights;  // above the origin, a row at a time along +Y; none if there is no field

  int64_t Rows() const { return std::ssize(heights) / columns; }
  Vec3 Corner(int64_t column, int64_t row) const {
    return Shifted(origin, column * cell, row * cell, heights[row * columns + column]);
  }
  bool operator==(const Heightfield&) const = default;
};

// A box or, if its top rises from nothing to its height along its yaw, a ramp.
struct Block {
  Vec3 base;  // the middle of its underside, which it turns about
  Vec3 size;
  Angle yaw = 0;
  bool is_ramp = false;
  Angle pitch = 0;  // raises its front
  Angle roll = 0;   // raises its left side

  bool operator==(const Block&) const = default;
};

struct Mesh {
  std::vector<Vec3> vertices;
  std::vector<uint32_t> indices;  // three for each triangle

  bool operator==(const Mesh&) const = default;
};

struct GeometryIndex;

struct Geometry {
  std::string name;  // of its map, or of its collider's type
  Heightfield field;
  std::vector<Block> blocks;
  Mesh mesh;

  // Set by LayOutGeometries. The extent has all heights where there is a field.
  std::shared_ptr<const GeometryIndex> index;
  Box extent;

  bool operator==(const Geometry& other) const {
    return name == other.name && field == other.field && blocks == other.blocks && mesh == other.mesh;
  }
};

// Checks them, and indexes those that have no index yet.
Result<> LayOutGeometries(std::span<Geometry> maps, std::span<Geometry> colliders);

}  // namespace throng
