#include "server/config/meshes/mesh_builder.h"

#include <boost/container_hash/hash.hpp>

#include "common/collision/colliders.h"

namespace throng {

size_t MeshBuilder::VertexHash::operator()(Vec3 vertex) const {
  return boost::hash_value(std::array{vertex.x, vertex.y, vertex.z});
}

// A triangle that rounds to a line is left out. Its neighbours round to the same corners, so that opens no
// crack.
Result<> MeshBuilder::Add(const FileTriangles& triangles, const Pose& pose, double scale) {
  const Placement placement(pose);
  for (const FileTriangle& written : triangles) {
    Triangle triangle;
    for (size_t i = 0; i < triangle.size(); ++i) {
      const Real3 at =
          ToReal(pose.position) +
          placement.TurnToWorld(Real3{written[i].x, -written[i].z, written[i].y} * (scale * kUnitsPerMetre));
      if (!std::isfinite(at.x + at.y + at.z)) return Error{"it has a vertex that is not a finite number"};
      if (std::max({std::abs(at.x), std::abs(at.y), std::abs(at.z)}) > kWorldExtent)
        return Error{"it has a vertex more than " + std::to_string(kWorldExtentMetres) +
                     " m from the origin; if its units are not metres, give it a Scale"};
      triangle[i] = Rounded(at);
    }
    if (NormalOf(triangle) == Real3{}) continue;
    if (scale < 0) std::swap(triangle[1], triangle[2]);
    for (const Vec3 corner : triangle) {
      const auto [place, is_new] = places_.try_emplace(corner, static_cast<uint32_t>(mesh_.vertices.size()));
      if (is_new) mesh_.vertices.push_back(corner);
      mesh_.indices.push_back(place->second);
    }
  }
  return {};
}

}  // namespace throng
