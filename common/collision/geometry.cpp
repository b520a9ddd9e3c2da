#include "common/collision/geometry.h"

#include "common/base/text.h"
#include "common/collision/geometry_index.h"
#include "common/values/value_type.h"

namespace throng {
namespace {

bool IsGeometryLength(int32_t length) { return IsBetween(length, kMinGeometryLength, kMaxGeometryLength); }

bool IsValidField(const Heightfield& field) {
  if (field.heights.empty()) return true;
  return IsInWorld(field.origin) && IsGeometryLength(field.cell) &&
         IsBetween(field.columns, 2, kMaxHeightfieldSide) && field.heights.size() % field.columns == 0 &&
         IsBetween(field.Rows(), 2, kMaxHeightfieldSide) &&
         std::ranges::all_of(field.heights, [](int32_t rise) {
           return IsBetween(rise, -kMaxGeometryLength, kMaxGeometryLength);
         });
}

bool IsValidBlock(const Block& block) {
  return IsInWorld(block.base) && IsGeometryLength(block.size.x) && IsGeometryLength(block.size.y) &&
         IsGeometryLength(block.size.z);
}

bool IsValidMesh(const Mesh& mesh) {
  return mesh.indices.size() % 3 == 0 &&
         std::ranges::all_of(mesh.vertices, [](Vec3 point) { return IsInWorld(point); }) &&
         std::ranges::all_of(mesh.indices, [&](uint32_t index) { return index < mesh.vertices.size(); });
}

struct GeometryTotals {
  size_t blocks = 0;
  size_t triangles = 0;
  size_t heights = 0;

  Result<> Add(const Geometry& geometry) {
    const auto over = [](size_t limit, const char* what) {
      return Error{"the maps and colliders have more than " + std::to_string(limit) + " " + what};
    };
    blocks += geometry.blocks.size();
    triangles += geometry.mesh.indices.size() / 3;
    heights += geometry.field.heights.size();
    if (blocks > kMaxBlocks) return over(kMaxBlocks, "boxes and ramps");
    if (triangles > kMaxTriangles) return over(kMaxTriangles, "triangles");
    if (heights > kMaxHeights) return over(kMaxHeights, "heights");
    return {};
  }
};

}  // namespace

Result<> LayOutGeometries(std::span<Geometry> maps, std::span<Geometry> colliders) {
  if (maps.size() > kMaxMapsWithGeometry)
    return Error{"more than " + std::to_string(kMaxMapsWithGeometry) + " maps have terrain"};
  GeometryTotals totals;
  for (const bool is_map : {true, false}) {
    for (Geometry& geometry : is_map ? maps : colliders) {
      if (Result<> fits = totals.Add(geometry); !fits) return fits;
      if (!IsName(geometry.name) || !IsValidField(geometry.field) ||
          (!is_map && !geometry.field.heights.empty()) ||
          !std::ranges::all_of(geometry.blocks, IsValidBlock) || !IsValidMesh(geometry.mesh))
        return Error{"the geometry of " + Quote(geometry.name) + " is invalid"};
      if (!geometry.index) geometry.index = std::make_shared<const GeometryIndex>(geometry);
      geometry.extent = geometry.index->triangle_tree.Extent();
      if (const Box field = geometry.index->patch_tree.Extent(); !field.IsEmpty())
        geometry.extent.Include(
            {{field.min.x, field.min.y, -kWorldExtent}, {field.max.x, field.max.y, kWorldExtent}});
    }
  }
  return {};
}

}  // namespace throng
