#include "common/collision/terrain.h"

#include <cstdlib>

#include "common/base/text.h"
#include "common/movement/geometry.h"
#include "common/values/value_type.h"

namespace throng {
namespace {

// Steeper than this is a wall for any pawn, and products of it stay small.
constexpr int64_t kMaxRise = 100 * int64_t{kUnitsPerMetre};

int32_t RisePerMetre(int64_t rise, int64_t run) {
  return static_cast<int32_t>(std::clamp(DivideRounded(rise * kUnitsPerMetre, run), -kMaxRise, kMaxRise));
}

bool IsGeometryLength(int32_t length) { return IsBetween(length, kMinGeometryLength, kMaxGeometryLength); }

bool IsValidField(const Heightfield& field) {
  if (field.heights.empty()) return true;
  return IsInWorld(field.origin) && IsGeometryLength(field.cell) &&
         IsBetween(field.columns, 2, kMaxHeightfieldSide) && field.heights.size() % field.columns == 0 &&
         IsBetween(std::ssize(field.heights) / field.columns, 2, kMaxHeightfieldSide) &&
         std::ranges::all_of(field.heights, [](int32_t rise) {
           return IsBetween(rise, -kMaxGeometryLength, kMaxGeometryLength);
         });
}

bool IsValidBlock(const Block& block) {
  return IsInWorld(block.base) && IsGeometryLength(block.size.x) && IsGeometryLength(block.size.y) &&
         IsGeometryLength(block.size.z);
}

// How far from its base a block reaches on each axis. The margin covers the rounding of its direction.
Planar ReachOf(const Block& block, int32_t radius) {
  const int64_t cosine = std::abs(block.along.x);
  const int64_t sine = std::abs(block.along.y);
  const int64_t margin = radius + 2 + (block.size.x + block.size.y) / 1000;
  return {(cosine * block.size.x + sine * block.size.y) / kUnitsPerMetre / 2 + margin,
          (sine * block.size.x + cosine * block.size.y) / kUnitsPerMetre / 2 + margin};
}

MapGeometry::Index IndexBlocks(std::span<const Block> blocks, int32_t radius, Planar low, Planar high) {
  if (blocks.empty()) return {};
  constexpr int64_t kSide = MapGeometry::Index::kSide;
  MapGeometry::Index index{low.x, low.y, std::max(high.x - low.x, high.y - low.y) / kSide + 1};
  index.blocks.resize(kSide * kSide);
  for (size_t i = 0; i < blocks.size(); ++i) {
    const Planar reach = ReachOf(blocks[i], radius);
    const Planar middle{blocks[i].base.x - low.x, blocks[i].base.y - low.y};
    for (int64_t y = (middle.y - reach.y) / index.square; y <= (middle.y + reach.y) / index.square; ++y) {
      for (int64_t x = (middle.x - reach.x) / index.square; x <= (middle.x + reach.x) / index.square; ++x)
        index.blocks[y * kSide + x].push_back(static_cast<uint16_t>(i));
    }
  }
  return index;
}

// Finds its extent, and indexes its blocks within theirs.
void IndexGeometry(MapGeometry& geometry, int32_t radius) {
  geometry.low = {INT64_MAX, INT64_MAX};
  geometry.high = {INT64_MIN, INT64_MIN};
  const auto include = [&](Vec3 from, Planar back, Planar forth) {
    geometry.low = {std::min(geometry.low.x, from.x - back.x), std::min(geometry.low.y, from.y - back.y)};
    geometry.high = {std::max(geometry.high.x, from.x + forth.x),
                     std::max(geometry.high.y, from.y + forth.y)};
  };
  for (const Block& block : geometry.blocks)
    include(block.base, ReachOf(block, radius), ReachOf(block, radius));
  geometry.index = IndexBlocks(geometry.blocks, radius, geometry.low, geometry.high);
  if (const Heightfield& field = geometry.field; !field.heights.empty()) {
    const int64_t rows = std::ssize(field.heights) / field.columns;
    include(field.origin, {}, {(field.columns - int64_t{1}) * field.cell, (rows - 1) * field.cell});
  }
}

std::optional<Surface> SurfaceOf(const Heightfield& field, Vec3 point) {
  if (field.heights.empty()) return std::nullopt;
  const int64_t columns = field.columns;
  const int64_t rows = std::ssize(field.heights) / columns;
  const int64_t x = int64_t{point.x} - field.origin.x;
  const int64_t y = int64_t{point.y} - field.origin.y;
  if (!IsBetween(x, 0, (columns - 1) * field.cell) || !IsBetween(y, 0, (rows - 1) * field.cell))
    return std::nullopt;

  const int64_t column = std::min(x / field.cell, columns - 2);
  const int64_t row = std::min(y / field.cell, rows - 2);
  const int64_t u = x - column * field.cell;
  const int64_t v = y - row * field.cell;
  const auto corner = [&](int64_t right, int64_t up) -> int64_t {
    return field.heights[(row + up) * columns + column + right];
  };
  const int64_t along_x = u >= v ? corner(1, 0) - corner(0, 0) : corner(1, 1) - corner(0, 1);
  const int64_t along_y = u >= v ? corner(1, 1) - corner(1, 0) : corner(0, 1) - corner(0, 0);
  return Surface{
      ClampToWorld(field.origin.z + corner(0, 0) + DivideRounded(along_x * u + along_y * v, field.cell)),
      RisePerMetre(along_x, field.cell), RisePerMetre(along_y, field.cell)};
}

}  // namespace

Result<> LayOutMapGeometries(std::span<MapGeometry> map_geometries, int32_t radius) {
  if (map_geometries.size() > kMaxMapsWithGeometry)
    return Error{"more than " + std::to_string(kMaxMapsWithGeometry) + " maps have terrain"};
  size_t blocks = 0;
  for (MapGeometry& geometry : map_geometries) {
    blocks += geometry.blocks.size();
    if (blocks > kMaxBlocks)
      return Error{"the maps have more than " + std::to_string(kMaxBlocks) + " boxes and ramps"};
    if (!IsName(geometry.name) || !IsValidField(geometry.field) ||
        !std::ranges::all_of(geometry.blocks, IsValidBlock))
      return Error{"the terrain of the map " + Quote(geometry.name) + " is invalid"};
    for (Block& block : geometry.blocks) block.along = DirectionOfYaw(block.yaw);
    IndexGeometry(geometry, radius);
  }
  return {};
}

std::optional<Surface> Terrain::FieldAt(Vec3 point) const {
  std::optional<Surface> highest;
  for (size_t i = 0; i < map_geometries_.size(); ++i) {
    const std::optional<Surface> surface =
        IsLoaded(i) ? SurfaceOf(map_geometries_[i].field, point) : std::nullopt;
    if (surface && (!highest || surface->height > highest->height)) highest = surface;
  }
  return highest;
}

Surface Terrain::FindFloor(Vec3 centre, int32_t radius, int64_t limit) const {
  Surface floor = FieldAt(centre).value_or(Surface{});
  ForEachContact(centre, radius, [&](const Contact& contact) {
    if (contact.top.height <= limit && contact.top.height > floor.height) floor = contact.top;
  });
  return floor.height < bounds_.min.z ? Surface{bounds_.min.z} : floor;
}

std::span<const uint16_t> Terrain::BlocksNear(const MapGeometry::Index& index, Vec3 point) {
  constexpr int64_t kSide = MapGeometry::Index::kSide;
  const int64_t x = point.x - index.x;
  const int64_t y = point.y - index.y;
  if (index.blocks.empty() || std::min(x, y) < 0 || std::max(x, y) >= kSide * index.square) return {};
  return index.blocks[y / index.square * kSide + x / index.square];
}

// In the block's own frame the nearest point is a clamp on each axis.
std::optional<Contact> Terrain::Touch(const Block& block, Vec3 centre, int32_t radius) {
  const Planar local =
      Unrotate({int64_t{centre.x} - block.base.x, int64_t{centre.y} - block.base.y}, block.along);
  const Planar half{block.size.x / 2, block.size.y / 2};
  const Planar nearest{std::clamp(local.x, -half.x, half.x), std::clamp(local.y, -half.y, half.y)};
  Planar out{local.x - nearest.x, local.y - nearest.y};
  if (std::max(std::abs(out.x), std::abs(out.y)) >= radius) return std::nullopt;

  int64_t depth = radius - LengthOf(out);
  if (depth <= 0) return std::nullopt;
  if (depth == radius) {
    const Planar room{half.x - std::abs(local.x), half.y - std::abs(local.y)};
    out = room.x < room.y ? Planar{local.x < 0 ? -1 : 1, 0} : Planar{0, local.y < 0 ? -1 : 1};
    depth += std::min(room.x, room.y);
  }
  const Planar normal = Rotate(WithLength(out, kUnitsPerMetre), block.along);

  Surface top{ClampToWorld(int64_t{block.base.z} + block.size.z)};
  if (block.is_ramp) {
    top.height = ClampToWorld(block.base.z + DivideRounded(block.size.z * (nearest.x + half.x), 2 * half.x));
    const Planar rise =
        Rotate({local.x == nearest.x ? RisePerMetre(block.size.z, block.size.x) : 0, 0}, block.along);
    top.rise_x = static_cast<int32_t>(rise.x);
    top.rise_y = static_cast<int32_t>(rise.y);
  }
  return Contact{static_cast<int32_t>(depth),
                 {static_cast<int32_t>(normal.x), static_cast<int32_t>(normal.y), 0},
                 top,
                 block.base.z};
}

}  // namespace throng
