#include "server/config/game_files/geometry_files.h"

#include <algorithm>

#include "common/base/text.h"
#include "server/config/game_files/terrain_reader.h"
#include "server/config/meshes/height_image.h"
#include "server/config/meshes/mesh_builder.h"

namespace throng {
namespace {

constexpr double kMaxMeshScale = 10'000;

void ReportFile(TableReader& table, const std::filesystem::path& path, const Error& error) {
  table.Report(*table.Find("File"), "cannot use " + Quote(path.string()) + ": " + error.message);
}

Result<FileTriangles> ReadMeshFile(const std::filesystem::path& path) {
  const std::string extension = Fold(path.extension().string());
  if (extension != ".obj" && extension != ".glb" && extension != ".gltf")
    return Error{"a mesh is a .glb, a .gltf or an .obj"};
  Result<FileTriangles> triangles = extension == ".obj" ? ReadObjMesh(path) : ReadGltfMesh(path);
  if (triangles && triangles->empty()) return Error{"it has no triangles"};
  return triangles;
}

}  // namespace

// From the folder of the file that names it.
std::optional<std::filesystem::path> GeometryFiles::PathOf(TableReader& table) const {
  table.Require("File");
  std::optional<std::string> written = table.String("File");
  if (!written || !reads_) return std::nullopt;
  std::ranges::replace(*written, '\\', '/');
  return std::filesystem::path(table.File()).parent_path() / *written;
}

const Result<FileTriangles>& GeometryFiles::TrianglesOf(const std::filesystem::path& path) {
  const auto [known, is_new] = meshes_.try_emplace(path);
  if (is_new) known->second = ReadMeshFile(path);
  return known->second;
}

Mesh GeometryFiles::ReadMeshes(std::span<TableReader> tables) {
  MeshBuilder builder;
  for (TableReader& table : tables) {
    const std::optional<std::filesystem::path> path = PathOf(table);
    const Pose pose = ReadPose(table);
    const double scale = table.Number("Scale", -kMaxMeshScale, kMaxMeshScale).value_or(1);
    if (scale == 0) table.Report(*table.Find("Scale"), "must not be 0");
    table.RejectOthers();
    if (!path || triangles_ > kMaxTriangles) continue;

    const Result<FileTriangles>& triangles = TrianglesOf(*path);
    triangles_ += triangles ? triangles->size() : 0;
    Result<> added =
        Error{"with it the game has more than the limit of " + std::to_string(kMaxTriangles) + " triangles"};
    if (triangles_ <= kMaxTriangles)
      added = triangles ? builder.Add(*triangles, pose, scale) : triangles.GetError();
    if (!added) ReportFile(table, *path, added.GetError());
  }
  return builder.Take();
}

void GeometryFiles::ReadHeights(TableReader& table, Heightfield& field) {
  const std::optional<std::filesystem::path> path = PathOf(table);
  table.Require("Height");
  const int32_t height = FromMetres(
      table.Number("Height", ToMetres(kMinGeometryLength), ToMetres(kMaxGeometryLength)).value_or(1));
  if (!path || heights_ > kMaxHeights) return;
  if (const Result<> read = ReadHeightImage(*path, height, field); !read)
    ReportFile(table, *path, read.GetError());
  heights_ += field.heights.size();
}

}  // namespace throng
