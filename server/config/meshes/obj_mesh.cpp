// The OBJ half of mesh_file.h.
#include <tiny_obj_loader.h>

#include <algorithm>
#include <sstream>

#include "common/base/text.h"
#include "server/base/text_file.h"
#include "server/config/meshes/mesh_file.h"

namespace throng {
namespace {

constexpr size_t kMaxObjBytes = size_t{512} << 20;
constexpr size_t kMaxObjVertices = 3 * kMaxTriangles;
constexpr size_t kMaxCornersOfFace = 1024;

std::string_view TakeWord(std::string_view& line) {
  line = Trim(line);
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line.remove_prefix(word.size());
  return word;
}

// Both take a line without its keyword. What follows a vertex's position is its weight or its colour.
Result<> CheckVertex(std::string_view rest, size_t& vertices) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::string_view word = TakeWord(rest);
    if (word.empty()) return Error{"must have three numbers"};
    if (!std::isfinite(ParseNumber(word).value_or(NAN))) return Error{"has " + Quote(word) + " for a number"};
  }
  if (++vertices > kMaxObjVertices)
    return Error{"is beyond the limit of " + std::to_string(kMaxObjVertices) + " vertices"};
  return {};
}

Result<> CheckFace(std::string_view rest, size_t& triangles) {
  size_t count = 0;
  for (std::string_view word = TakeWord(rest); !word.empty(); word = TakeWord(rest), ++count) {
    const double vertex = ParseNumber(word.substr(0, word.find('/'))).value_or(0);
    if (vertex == 0 || std::abs(vertex) > INT32_MAX ||
        word.find_first_not_of("+-0123456789/") != std::string_view::npos)
      return Error{"has " + Quote(word) + " for the number of a vertex"};
  }
  if (count < 3 || count > kMaxCornersOfFace)
    return Error{"must have 3 to " + std::to_string(kMaxCornersOfFace) + " vertices"};
  triangles += count - 2;
  if (triangles > kMaxTriangles)
    return Error{"is beyond the limit of " + std::to_string(kMaxTriangles) + " triangles"};
  return {};
}

// The library takes what is no number for zero, and does not know lines that go on after a backslash. So it
// gets only the vertices and the faces, once they are checked.
Result<std::string> VerticesAndFacesOf(std::string text) {
  std::string kept;
  std::istringstream lines(std::move(text));
  std::string line;
  size_t vertices = 0;
  size_t triangles = 0;
  for (size_t number = 1; std::getline(lines, line); ++number) {
    std::string_view rest = line;
    const std::string keyword(TakeWord(rest));
    if (keyword != "v" && keyword != "f") continue;
    for (std::string more; line.ends_with('\\') && std::getline(lines, more); ++number)
      line.replace(line.size() - 1, 1, " " + more);
    line.resize(std::min(line.find('#'), line.size()));
    rest = Trim(line).substr(1);
    if (const Result<> sound = keyword == "f" ? CheckFace(rest, triangles) : CheckVertex(rest, vertices);
        !sound)
      return Error{"line " + std::to_string(number) + " " + sound.GetError().message};
    kept.append(Trim(line)).push_back('\n');
  }
  return kept;
}

// It cuts off one ear at a time, so a face need not be convex.
void Triangulate(std::vector<Real3>& face, FileTriangles& triangles) {
  Real3 normal;
  for (size_t i = 2; i < face.size(); ++i) normal = normal + Cross(face[i - 1] - face[0], face[i] - face[0]);
  const auto turn = [&](Real3 a, Real3 b, Real3 c) { return Dot(Cross(b - a, c - a), normal); };
  for (size_t tip = 1, misses = 0; face.size() >= 3; tip %= face.size()) {
    const FileTriangle ear{face[(tip + face.size() - 1) % face.size()], face[tip],
                           face[(tip + 1) % face.size()]};
    const auto is_within = [&](Real3 point) {
      return turn(ear[0], ear[1], point) >= 0 && turn(ear[1], ear[2], point) >= 0 &&
             turn(ear[2], ear[0], point) >= 0 && std::ranges::count(ear, point) == 0;
    };
    // A face that crosses itself may have no ear.
    if (misses < face.size() && (turn(ear[0], ear[1], ear[2]) < 0 || std::ranges::any_of(face, is_within))) {
      ++misses;
      ++tip;
      continue;
    }
    triangles.push_back(ear);
    face.erase(face.begin() + static_cast<ptrdiff_t>(tip));
    if (misses < face.size()) misses = 0;
  }
}

struct ObjContents {
  std::vector<Real3> vertices;
  std::vector<int64_t> corners;  // counted from 1
  std::vector<int> face_sizes;
};

ObjContents ParseObj(std::string text) {
  tinyobj::callback_t callbacks;
  callbacks.vertex_cb = [](void* contents, double x, double y, double z, double /*weight*/) {
    static_cast<ObjContents*>(contents)->vertices.push_back({x, y, z});
  };
  callbacks.index_cb = [](void* untyped, tinyobj::index_t* indices, int count) {
    ObjContents& contents = *static_cast<ObjContents*>(untyped);
    for (const tinyobj::index_t& index : std::span(indices, count))
      contents.corners.push_back(index.vertex_index +
                                 (index.vertex_index < 0 ? std::ssize(contents.vertices) + 1 : 0));
    contents.face_sizes.push_back(count);
  };
  ObjContents contents;
  std::istringstream stream(std::move(text));
  tinyobj::LoadObjWithCallback(stream, callbacks, &contents);
  return contents;
}

}  // namespace

Result<FileTriangles> ReadObjMesh(const std::filesystem::path& file) {
  Result<std::string> text = ReadFileBytes(file, kMaxObjBytes);
  if (!text) return text.GetError();
  // Tools write names and comments in any code page, and none of those is needed.
  if (text->find('\0') == std::string::npos)
    std::ranges::replace_if(*text, [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; }, ' ');
  text = DecodeText(std::move(*text));
  if (!text) return Error{"line " + text.GetError().message};
  text = VerticesAndFacesOf(std::move(*text));
  if (!text) return text.GetError();

  const ObjContents contents = ParseObj(std::move(*text));

  FileTriangles triangles;
  std::vector<Real3> face;
  auto corner = contents.corners.begin();
  for (size_t i = 0; i < contents.face_sizes.size(); ++i) {
    for (face.clear(); std::ssize(face) < contents.face_sizes[i]; ++corner) {
      if (!IsBetween(*corner, 1, std::ssize(contents.vertices)))
        return Error{"face " + std::to_string(i + 1) + " names vertex " + std::to_string(*corner) +
                     ", and the file has " + std::to_string(contents.vertices.size())};
      face.push_back(contents.vertices[*corner - 1]);
    }
    Triangulate(face, triangles);
  }
  return triangles;
}

}  // namespace throng
