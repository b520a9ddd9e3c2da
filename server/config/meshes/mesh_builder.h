// Puts mesh files into one of the game's meshes: in its axes and units, and with equal vertices joined.
#pragma once

#include <unordered_map>

#include "server/config/meshes/mesh_file.h"

namespace throng {

class MeshBuilder {
 public:
  // An error does not name the file.
  Result<> Add(const FileTriangles& triangles, const Pose& pose, double scale);
  Mesh Take() { return std::move(mesh_); }

 private:
  struct VertexHash {
    size_t operator()(Vec3 vertex) const;
  };

  Mesh mesh_;
  std::unordered_map<Vec3, uint32_t, VertexHash> places_;
};

}  // namespace throng
