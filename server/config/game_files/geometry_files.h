// Reads the mesh files and height images that the tables of a game file name.
#pragma once

#include <map>
#include <span>

#include "server/config/meshes/mesh_file.h"
#include "server/config/toml/table_reader.h"

namespace throng {

class GeometryFiles {
 public:
  // A recording has its geometry, so there the tables are checked and no file is read.
  explicit GeometryFiles(bool reads) : reads_(reads) {}

  Mesh ReadMeshes(std::span<TableReader> tables);
  // From File and Height.
  void ReadHeights(TableReader& table, Heightfield& field);

 private:
  std::optional<std::filesystem::path> PathOf(TableReader& table) const;
  const Result<FileTriangles>& TrianglesOf(const std::filesystem::path& path);

  bool reads_;
  std::map<std::filesystem::path, Result<FileTriangles>> meshes_;
  size_t triangles_ = 0;
  size_t heights_ = 0;
};

}  // namespace throng
