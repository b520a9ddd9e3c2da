#include "server/config/game_files/terrain_reader.h"

#include <algorithm>

#include "common/base/text.h"
#include "server/content/content.h"

namespace throng {
namespace {

Vec3 ReadPoint(TableReader& table, std::string_view key, Vec3 usual = {}) {
  const Node* written = table.Find(key);
  if (written == nullptr) return usual;
  const Result<Vec3> point = ToPosition(written->ToValue());
  if (!point) table.Report(*written, point.GetError().message);
  return point ? *point : usual;
}

Angle ReadAngle(TableReader& table, std::string_view key) {
  return FromDegrees(table.Number(key, -360, 360).value_or(0));
}

Block ReadBlock(TableReader& table, bool is_ramp) {
  const Pose pose = ReadPose(table);
  const Block block{pose.position, ReadSize(table),           pose.yaw,
                    is_ramp,       ReadAngle(table, "Pitch"), ReadAngle(table, "Roll")};
  table.RejectOthers();
  return block;
}

Result<> ReadHeights(const Node& rows, Heightfield& field) {
  const auto is_list = [](const Node& node) {
    return node.kind == Node::Kind::kArray && IsBetween(std::ssize(node.children), 2, kMaxHeightfieldSide);
  };
  if (!is_list(rows) || !std::ranges::all_of(rows.children, is_list)) {
    const std::string count = "2 to " + std::to_string(kMaxHeightfieldSide);
    return Error{"must be an array of " + count + " rows, each an array of " + count + " numbers"};
  }
  field.columns = static_cast<uint16_t>(rows.children.front().children.size());
  for (size_t y = 0; y < rows.children.size(); ++y) {
    const std::vector<Node>& row = rows.children[y].children;
    const std::string name = "row " + std::to_string(y + 1);
    if (row.size() != field.columns) {
      return Error{name + " has " + std::to_string(row.size()) + " heights, and the first has " +
                   std::to_string(field.columns)};
    }
    for (const Node& cell : row) {
      const Result<double> height =
          AsNumber(cell, -ToMetres(kMaxGeometryLength), ToMetres(kMaxGeometryLength), false);
      if (!height) return Error{"a height in " + name + " " + height.GetError().message};
      field.heights.push_back(FromMetres(*height));
    }
  }
  return {};
}

Heightfield ReadHeightfield(TableReader& table, GeometryFiles& files) {
  table.Require("CellSize");
  Heightfield field{
      ReadPoint(table, "Origin"),
      FromMetres(
          table.Number("CellSize", ToMetres(kMinGeometryLength), ToMetres(kMaxGeometryLength)).value_or(1))};
  if (table.Find("File") != nullptr) {
    if (const Node* rows = table.Find("Heights"))
      table.Report(*rows, "a heightfield has Heights or a File, but not both");
    files.ReadHeights(table, field);
  } else if (table.Require("Heights")) {
    const Node& rows = *table.Find("Heights");
    if (const Result<> read = ReadHeights(rows, field); !read) table.Report(rows, read.GetError().message);
  }
  table.RejectOthers();
  return field;
}

}  // namespace

Pose ReadPose(TableReader& table) { return {ReadPoint(table, "Position"), ReadAngle(table, "Yaw")}; }

Vec3 ReadSize(TableReader& table) {
  table.Require("Size");
  const Vec3 size = ReadPoint(table, "Size", {kUnitsPerMetre, kUnitsPerMetre, kUnitsPerMetre});
  if (std::min({size.x, size.y, size.z}) < kMinGeometryLength ||
      std::max({size.x, size.y, size.z}) > kMaxGeometryLength)
    table.Report(*table.Find("Size"), "each side must be from " + FormatNumber(ToMetres(kMinGeometryLength)) +
                                          " to " + FormatNumber(ToMetres(kMaxGeometryLength)));
  return size;
}

Bounds ReadBounds(TableReader& game) {
  Bounds bounds;
  if (std::optional<TableReader> table = game.Table("Bounds")) {
    bounds = {ReadPoint(*table, "Min", bounds.min), ReadPoint(*table, "Max", bounds.max)};
    if (!bounds.IsValid()) table->Report("Min is greater than Max on some axis");
    table->RejectOthers();
  }
  return bounds;
}

std::optional<Geometry> ReadGeometry(TableReader& table, const std::string& name, bool is_map,
                                     GeometryFiles& files) {
  Geometry geometry{name};
  std::optional<TableReader> field = is_map ? table.Table("Heightfield") : std::nullopt;
  if (field) geometry.field = ReadHeightfield(*field, files);
  for (TableReader& box : table.ListedTables("Boxes")) geometry.blocks.push_back(ReadBlock(box, false));
  for (TableReader& ramp : table.ListedTables("Ramps")) geometry.blocks.push_back(ReadBlock(ramp, true));
  std::vector<TableReader> meshes = table.ListedTables("Meshes");
  geometry.mesh = files.ReadMeshes(meshes);
  if (!field && geometry.blocks.empty() && meshes.empty()) return std::nullopt;
  return geometry;
}

}  // namespace throng
