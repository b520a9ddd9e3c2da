#include "common/collision/terrain.h"

#include "common/collision/colliders.h"

namespace throng {
namespace {

int32_t RisePerMetre(int64_t rise, int64_t run) {
  return static_cast<int32_t>(
      std::clamp<int64_t>(DivideRounded(rise * kUnitsPerMetre, run), -Surface::kMaxRise, Surface::kMaxRise));
}

std::optional<Surface> SurfaceOf(const Heightfield& field, Vec3 point) {
  if (field.heights.empty()) return std::nullopt;
  const int64_t columns = field.columns;
  const int64_t rows = field.Rows();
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

bool Terrain::IsBareIn(const Box& box) const {
  bool is_bare = true;
  ForEachMap([&](const Geometry& map) { is_bare &= !map.extent.Overlaps(box); });
  return is_bare && (colliders == nullptr || !colliders->MayReach(box));
}

std::optional<Surface> Terrain::FieldAt(Vec3 point) const {
  std::optional<Surface> highest;
  ForEachMap([&](const Geometry& map) {
    const std::optional<Surface> surface = SurfaceOf(map.field, point);
    if (surface && (!highest || surface->height > highest->height)) highest = surface;
  });
  return highest;
}

Surface Terrain::GroundAt(Vec3 point) const {
  const Surface ground = FieldAt(point).value_or(BareGround());
  return ground.height < bounds->min.z ? Surface{bounds->min.z} : ground;
}

}  // namespace throng
