#include "common/collision/geometry_index.h"

#include "common/movement/geometry.h"

namespace throng {
namespace {

// From +X towards +Y.
void Turn(double& x, double& y, Angle angle) {
  const Real3 direction = Normalised(ToReal(DirectionOfYaw(angle)));
  const double turned = x * direction.x - y * direction.y;
  y = x * direction.y + y * direction.x;
  x = turned;
}

// By their bits: 1 is to the front, 2 to the left and 4 at the top.
std::array<Vec3, 8> CornersOf(const Block& block) {
  std::array<Vec3, 8> corners;
  for (size_t i = 0; i < corners.size(); ++i) {
    const bool is_front = (i & 1) != 0;
    Real3 at{block.size.x * (is_front ? 0.5 : -0.5), block.size.y * ((i & 2) != 0 ? 0.5 : -0.5),
             (i & 4) != 0 && (is_front || !block.is_ramp) ? block.size.z : 0.0};
    Turn(at.y, at.z, block.roll);
    Turn(at.x, at.z, block.pitch);
    Turn(at.x, at.y, block.yaw);
    corners[i] = Rounded(ToReal(block.base) + at);
  }
  return corners;
}

Solid AddBlock(const Block& block, std::vector<Triangle>& triangles) {
  constexpr std::array<std::array<size_t, 4>, 6> kFaces{
      {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}}};
  const std::array<Vec3, 8> corners = CornersOf(block);
  Solid solid;
  for (const auto& [a, b, c, d] : kFaces) {
    const std::array<Triangle, 2> halves{
        {{corners[a], corners[b], corners[c]}, {corners[a], corners[c], corners[d]}}};
    const Real3 normal = NormalOf(halves[0]) + NormalOf(halves[1]);
    if (normal != Real3{}) solid.planes.emplace_back(normal, Dot(normal, ToReal(corners[a])));
    for (const Triangle& half : halves) {
      solid.box.Include(BoxOf(half));
      if (NormalOf(half) != Real3{}) triangles.push_back(half);
    }
  }
  return solid;
}

template <class Item>
BoxTree Arrange(std::vector<Item>& items, const auto& box_of) {
  std::vector<Box> boxes(items.size());
  std::ranges::transform(items, boxes.begin(), box_of);
  BoxTree tree(boxes);
  items = tree.InOrder(items);
  return tree;
}

}  // namespace

GeometryIndex::GeometryIndex(const Geometry& geometry) {
  const auto& [vertices, indices] = geometry.mesh;
  triangles.reserve(indices.size() / 3);
  for (size_t i = 0; i < indices.size(); i += 3) {
    const Triangle triangle{vertices[indices[i]], vertices[indices[i + 1]], vertices[indices[i + 2]]};
    if (NormalOf(triangle) != Real3{}) triangles.push_back(triangle);
  }
  for (const Block& block : geometry.blocks) solids.push_back(AddBlock(block, triangles));
  const Heightfield& field = geometry.field;
  for (int64_t row = 0; !field.heights.empty() && row < field.Rows() - 1; row += Patch::kSide) {
    for (int64_t column = 0; column < field.columns - 1; column += Patch::kSide)
      patches.push_back({static_cast<uint16_t>(column), static_cast<uint16_t>(row)});
  }

  triangle_tree = Arrange(triangles, BoxOf);
  solid_tree = Arrange(solids, &Solid::box);
  patch_tree = Arrange(patches, [&](Patch patch) {
    Box box;
    patch.ForEachTriangle(field, [&](const Triangle& triangle) { box.Include(BoxOf(triangle)); });
    return box;
  });
}

}  // namespace throng
