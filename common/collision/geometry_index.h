// A geometry as triangles, arranged so that those near a place are quick to find.
#pragma once

#include <vector>

#include "common/collision/box_tree.h"
#include "common/collision/geometry.h"

namespace throng {

// The inside of a block. A mesh has none: it is only its surface.
struct Solid {
  Box box;
  std::vector<std::pair<Real3, double>>
      planes;  // each an outward normal, and the most that a point within has along it

  bool Contains(Real3 point) const {
    return std::ranges::all_of(planes,
                               [&](const auto& plane) { return Dot(plane.first, point) < plane.second; });
  }
};

// A square of a heightfield's cells, by its lowest corner.
struct Patch {
  static constexpr int64_t kSide = 4;

  uint16_t column = 0;
  uint16_t row = 0;

  void ForEachTriangle(const Heightfield& field, const auto& visit) const {
    for (int64_t y = row; y < std::min(row + kSide, field.Rows() - 1); ++y) {
      for (int64_t x = column; x < std::min<int64_t>(column + kSide, field.columns - 1); ++x) {
        visit(Triangle{field.Corner(x, y), field.Corner(x + 1, y), field.Corner(x + 1, y + 1)});
        visit(Triangle{field.Corner(x, y), field.Corner(x + 1, y + 1), field.Corner(x, y + 1)});
      }
    }
  }
};

// Each list is in the order of its tree.
struct GeometryIndex {
  explicit GeometryIndex(const Geometry& geometry);

  BoxTree triangle_tree;
  std::vector<Triangle> triangles;  // of the mesh and the blocks
  BoxTree solid_tree;
  std::vector<Solid> solids;
  BoxTree patch_tree;
  std::vector<Patch> patches;
};

// Of its mesh, its blocks and its heightfield.
void ForEachTriangleOf(const Geometry& geometry, const auto& visit) {
  for (const Triangle& triangle : geometry.index->triangles) visit(triangle);
  for (const Patch patch : geometry.index->patches) patch.ForEachTriangle(geometry.field, visit);
}

}  // namespace throng
