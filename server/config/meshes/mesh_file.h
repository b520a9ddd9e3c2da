// Reads the triangles of a mesh file. An error is only the cause, and does not name the file.
#pragma once

#include <array>
#include <filesystem>
#include <vector>

#include "common/base/result.h"
#include "common/collision/geometry.h"

namespace throng {

// In the file's own units and axes.
using FileTriangle = std::array<Real3, 3>;
using FileTriangles = std::vector<FileTriangle>;

// A .gltf or a .glb: all that its scene has, where the nodes put it.
Result<FileTriangles> ReadGltfMesh(const std::filesystem::path& file);
Result<FileTriangles> ReadObjMesh(const std::filesystem::path& file);

}  // namespace throng
