// What pawns stand on and run into: the heightfields, boxes and ramps of the maps that are loaded.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/base/ids.h"
#include "common/base/result.h"
#include "common/movement/geometry.h"
#include "common/movement/pose.h"

namespace throng {

inline constexpr size_t kMaxMapsWithGeometry = 32;
inline constexpr size_t kMaxBlocks = 8192;  // of all maps together
inline constexpr size_t kMaxHeightfieldSide = 512;
inline constexpr int32_t kMinGeometryLength = kUnitsPerMetre / 100;  // of a cell, or a side of a block
inline constexpr int32_t kMaxGeometryLength = 10'000 * kUnitsPerMetre;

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

// Each cell is two triangles, split from its lowest x and y to its highest.
struct Heightfield {
  Vec3 origin;
  int32_t cell = 0;
  uint16_t columns = 0;          // along +X
  std::vector<int32_t> heights;  // above the origin, a row at a time along +Y; none if there is no field

  bool operator==(const Heightfield&) const = default;
};

// A box or, if its top rises from nothing to its height along its yaw, a ramp.
struct Block {
  Vec3 base;  // the middle of its underside
  Vec3 size;
  Angle yaw = 0;
  bool is_ramp = false;
  Vec3 along;  // set by LayOut

  bool operator==(const Block&) const = default;
};

// One map's share of the terrain.
struct MapGeometry {
  std::string name;
  Heightfield field;
  std::vector<Block> blocks;

  // The blocks that a pawn in each square of a grid can touch. Set by LayOut.
  struct Index {
    static constexpr int kSide = 64;

    int64_t x = 0;
    int64_t y = 0;
    int64_t square = 1;
    std::vector<std::vector<uint16_t>> blocks;

    bool operator==(const Index&) const = default;
  } index;

  // Outside these it has no field, and no block that a pawn can touch. Set by LayOut.
  Planar low;
  Planar high;

  bool operator==(const MapGeometry&) const = default;
};

// Checks the geometries, and indexes them for pawns up to this radius.
Result<> LayOutMapGeometries(std::span<MapGeometry> map_geometries, int32_t radius);

struct Surface {
  int32_t height = 0;
  // How much it rises in a metre along each axis.
  int32_t rise_x = 0;
  int32_t rise_y = 0;
};

// Of a circle with the outline of a block.
struct Contact {
  int32_t depth = 0;
  Vec3 normal;  // the shortest way out
  Surface top;  // at the block's nearest point
  int32_t bottom = 0;
};

class Terrain {
 public:
  Terrain() = default;
  Terrain(std::span<const MapGeometry> map_geometries, MapMask loaded, const Bounds& bounds)
      : map_geometries_(map_geometries), loaded_(loaded), bounds_(bounds) {}

  const Bounds& GetBounds() const { return bounds_; }
  bool IsPlain() const { return loaded_ == 0; }

  // Whether there is surely nothing but flat ground. It is far quicker than asking for a floor or contacts.
  bool IsBareAt(Vec3 point) const {
    for (size_t i = 0; i < map_geometries_.size(); ++i) {
      const MapGeometry& geometry = map_geometries_[i];
      if (IsLoaded(i) && IsBetween(point.x, geometry.low.x, geometry.high.x) &&
          IsBetween(point.y, geometry.low.y, geometry.high.y))
        return false;
    }
    return true;
  }
  Surface BareFloor() const { return {std::max(bounds_.min.z, 0)}; }

  // The highest heightfield there, if there is one. Elsewhere the ground is flat, at a height of zero.
  std::optional<Surface> FieldAt(Vec3 point) const;

  void ForEachContact(Vec3 centre, int32_t radius, const auto& visit) const {
    for (size_t i = 0; i < map_geometries_.size(); ++i) {
      if (!IsLoaded(i)) continue;
      for (const uint16_t block : BlocksNear(map_geometries_[i].index, centre)) {
        if (const std::optional<Contact> contact = Touch(map_geometries_[i].blocks[block], centre, radius))
          visit(*contact);
      }
    }
  }

  // The highest surface under a circle that is no higher than `limit`, or else the ground.
  Surface FloorAt(Vec3 centre, int32_t radius, int64_t limit) const {
    return IsBareAt(centre) ? BareFloor() : FindFloor(centre, radius, limit);
  }

 private:
  Surface FindFloor(Vec3 centre, int32_t radius, int64_t limit) const;
  bool IsLoaded(size_t geometry) const { return (loaded_ >> geometry & 1) != 0; }
  static std::span<const uint16_t> BlocksNear(const MapGeometry::Index& index, Vec3 point);
  static std::optional<Contact> Touch(const Block& block, Vec3 centre, int32_t radius);

  std::span<const MapGeometry> map_geometries_;
  MapMask loaded_ = 0;
  Bounds bounds_;
};

}  // namespace throng
