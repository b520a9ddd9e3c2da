#include <boost/crc.hpp>

#include "common/collision/geometry_index.h"
#include "tests/support/levels.h"

namespace throng {
namespace {

Result<GameContent> LoadMesh(const std::string& name, const std::string& bytes, const std::string& keys = "",
                             const GameFiles& others = {}) {
  GameFiles files = others;
  files[name] = bytes;
  return LoadGameOf(LevelGame("Meshes = [{ File = '" + name + "'" + keys + " }]", "", {}, files));
}

Geometry MapOf(const Result<GameContent>& game) {
  if (!game) FAIL(game.GetError().message);
  return game->definition.map_geometries.at(0);
}

double AreaOf(const Geometry& map) {
  double area = 0;
  for (const Triangle& triangle : map.index->triangles)
    area += Length(NormalOf(triangle)) / 2 / kUnitsPerMetre / kUnitsPerMetre;
  return area;
}

template <class Number>
std::string BytesOfNumbers(std::initializer_list<Number> numbers) {
  return {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(Number)};
}

// A square metre on the floor: accessor 0 has its corners, 1 lists two triangles, 2 is a strip, and 3 two
// places.
std::string SquareBuffer() {
  return BytesOfNumbers<float>({0, 0, 0, 1, 0, 0, 1, 0, -1, 0, 0, -1}) +
         BytesOfNumbers<uint16_t>({0, 1, 2, 0, 2, 3, 0, 1, 3, 2}) + BytesOfNumbers<float>({0, 0, 0, 0, 5, 0});
}

std::string GltfOf(const std::string& nodes,
                   const std::string& primitives = R"({"attributes": {"POSITION": 0}, "indices": 1})") {
  return R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [)" + nodes +
         R"(], "meshes": [{"primitives": [)" + primitives + R"(]}],
    "buffers": [{"uri": "m.bin", "byteLength": 92}], "bufferViews": [{"buffer": 0, "byteLength": 92}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4},
      {"bufferView": 0, "byteOffset": 48, "componentType": 5123, "type": "SCALAR", "count": 6},
      {"bufferView": 0, "byteOffset": 60, "componentType": 5123, "type": "SCALAR", "count": 4},
      {"bufferView": 0, "byteOffset": 68, "componentType": 5126, "type": "VEC3", "count": 2}]})";
}

Result<GameContent> LoadGltf(const std::string& json) {
  return LoadMesh("m.gltf", json, "", {{"m.bin", SquareBuffer()}});
}

// Of 16 bits, and not compressed.
std::string PngOf(uint32_t columns, const std::vector<uint16_t>& pixels) {
  const auto big = [](uint32_t number) { return BytesOfNumbers({__builtin_bswap32(number)}); };
  const auto chunk = [&](const std::string& bytes) {
    boost::crc_32_type crc;
    crc.process_bytes(bytes.data(), bytes.size());
    return big(static_cast<uint32_t>(bytes.size() - 4)) + bytes + big(crc.checksum());
  };
  std::string rows;
  for (size_t i = 0; i < pixels.size(); ++i)
    rows += std::string(i % columns == 0 ? 1 : 0, '\0') + big(pixels[i]).substr(2);
  uint32_t low = 1;
  uint32_t high = 0;
  for (const char byte : rows) high = (high + (low = (low + static_cast<uint8_t>(byte)) % 65521)) % 65521;
  const auto size = static_cast<uint16_t>(rows.size());
  return "\x89PNG\r\n\x1a\n" +
         chunk("IHDR" + big(columns) + big(static_cast<uint32_t>(pixels.size() / columns)) +
               BytesOfNumbers<uint8_t>({16, 0, 0, 0, 0})) +
         chunk("IDAT\x78\x01\x01" + BytesOfNumbers({size, static_cast<uint16_t>(~size)}) + rows +
               big(high << 16 | low)) +
         chunk("IEND");
}

Result<GameContent> LoadHeights(const std::string& bytes) {
  return LoadGameOf(LevelGame("Heightfield = { File = 'h.png', CellSize = 2, Height = 6.5535 }", "", {},
                              {{"h.png", bytes}}));
}

}  // namespace

TEST_CASE("A mesh has Y up, and is scaled, turned and placed") {
  const std::string triangle = "v 1 2 3\nv 2 2 3\nv 1 2 4\nf 1 2 3\n";
  CHECK(MapOf(LoadMesh("m.obj", triangle)).mesh.vertices.at(0) == At(1, -3, 2).position);
  CHECK(MapOf(LoadMesh("m.OBJ", triangle, ", Position = [10, 0, 1], Yaw = 90, Scale = 2"))
            .mesh.vertices.at(0) == At(16, 2, 5).position);
}

TEST_CASE("An OBJ file reads the same however its tool wrote it") {
  const std::string plain = "v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nf 1 2 3 4\n";
  const std::string written =
      GENERATE_COPY(ReplaceAll(plain, "\n", "\r\n"), "\xef\xbb\xbf" + plain, ToUtf16(plain),
                    "# caf\xe9 C:\\levels\\\nmtllib none.mtl\no W\xfcrfel\n" + plain + "l 1 2\n",
                    ReplaceAll(plain, "f 1 2 3 4", "vt 0 0\nvn 0 1 0\nf 1/1/1 2//1 3/1 \\\n 4 # a floor"),
                    ReplaceAll(plain, "f 1 2 3 4\n", "\tf\t-4 -3  -2 -1"),
                    ReplaceAll(plain, "v 1 0 1", "v 1.0e+00 -0.0 +1 0.5 0.5 0.5"),
                    plain + "f 1 1 2\nv 0.00001 0 0\nf 1 5 4\n");
  CHECK(MapOf(LoadMesh("m.obj", written)).mesh == MapOf(LoadMesh("m.obj", plain)).mesh);
}

TEST_CASE("A face that is not convex keeps its notch") {
  CHECK(AreaOf(MapOf(LoadMesh(
            "m.obj", "v 2 0 0\nv 2 0 1\nv 1 0 1\nv 1 0 2\nv 0 0 2\nv 0 0 0\nf 1 2 3 4 5 6\n"))) == 3);
  CHECK(AreaOf(MapOf(LoadMesh("m.obj", "v -1 0 0\nv 0 0 1\nv 1 0 0\nv 0 0 9\nf 1 2 3 4\n"))) == 8);
}

TEST_CASE("A glTF scene has its meshes where its nodes and instances put them") {
  const Geometry nested = MapOf(
      LoadGltf(GltfOf(R"({"translation": [10, 1, 0], "children": [1, 2]}, {"mesh": 0, "scale": [-2, 1, 1]},
      {"mesh": 0, "rotation": [0.7071068, 0, 0, 0.7071068]}, {"mesh": 0, "name": "in no scene"})")));
  CHECK(nested.extent == Box{At(8, 0, 1).position, At(11, 1, 2).position});
  CHECK(AreaOf(nested) == Approx(3));
  CHECK(std::ranges::none_of(nested.index->triangles,
                             [](const Triangle& triangle) { return NormalOf(triangle).z < 0; }));

  const Geometry instanced = MapOf(LoadGltf(GltfOf(
      R"({"mesh": 0, "matrix": [2,0,0,0, 0,2,0,0, 0,0,2,0, 1,0,0,1], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 3}}}})")));
  CHECK(instanced.extent == Box{At(1).position, At(3, 2, 10).position});
  CHECK(AreaOf(instanced) == 8);
}

TEST_CASE("A glTF mesh has its lists, strips and fans, and not its lines") {
  CHECK(
      AreaOf(MapOf(LoadGltf(GltfOf(
          R"({"mesh": 0})",
          R"({"attributes": {"POSITION": 0}, "indices": 1}, {"attributes": {"POSITION": 0}, "indices": 2, "mode": 5},
      {"attributes": {"POSITION": 0}, "mode": 6}, {"attributes": {"POSITION": 0}, "mode": 1})")))) == 3);
}

TEST_CASE("A mesh that cannot be used is refused with its cause") {
  const std::string square = GltfOf(R"({"mesh": 0})");
  const auto [name, bytes, cause] = GENERATE_COPY(table<std::string, std::string, std::string>(
      {{"m.obj", "", "it has no triangles"},
       {"m.obj", "v 0 0 0\nv 1,5 0 0\n", "line 2 has \"1,5\" for a number"},
       {"m.obj", "v 0 0 nan\n", "line 1 has \"nan\" for a number"},
       {"m.obj", "v 0 0 0\nv 1 0", "line 2 must have three numbers"},
       {"m.obj", "v 0 0 0\nf 1 1\n", "line 2 must have 3 to 1024 vertices"},
       {"m.obj", "v 0 0 0\nf 0 1 1\n", "line 2 has \"0\" for the number of a vertex"},
       {"m.obj", "v 0 0 0\nf 1 2 3\n", "face 1 names vertex 2, and the file has 1"},
       {"m.obj", "v 0 0 0\nv 1e9 0 0\nv 0 1 0\nf 1 2 3\n", "give it a Scale"},
       {"m.fbx", "", "a mesh is a .glb, a .gltf or an .obj"},
       {"m.glb", "glTF", "it is not a whole glTF 2 file"},
       {"m.gltf", ReplaceAll(square, "m.bin", "lost.bin"), "lost.bin"},
       {"m.gltf", ReplaceAll(square, "\"VEC3\", \"count\": 4", "\"VEC3\", \"count\": 3"),
        "accessor 1 names a vertex that does not exist"},
       {"m.gltf", ReplaceAll(square, "\"count\": 6", "\"count\": 60"),
        "accessor 1 runs past the end of its buffer"},
       {"m.gltf",
        ReplaceAll(square, "\"scenes\"",
                   "\"extensionsRequired\": [\"KHR_draco_mesh_compression\"], \"scenes\""),
        "without KHR_draco_mesh_compression"},
       {"m.gltf", GltfOf(R"({"mesh": 0, "children": [0]})"), "node 0 is its own ancestor"},
       {"m.gltf", GltfOf(R"({"mesh": 7})"), "mesh 7 does not exist"}}));
  CHECK_THAT(ErrorOf(LoadMesh(name, bytes, "", {{"m.bin", SquareBuffer()}})),
             Mentions("game.toml:") && Mentions(name) && Mentions(cause));
}

TEST_CASE("A game with more than two million triangles is refused") {
  std::string faces = "v 0 0 0\nv 0 0 0\nv 0 0 0\n";
  for (int i = 0; i < 10'001; ++i) faces += "f 1 2 3\n";
  std::string meshes;
  for (int i = 0; i < 200; ++i) meshes += "{ File = 'm.obj' },";
  CHECK_THAT(ErrorOf(LoadGameOf(LevelGame("Meshes = [" + meshes + "]", "", {}, {{"m.obj", faces}}))),
             Mentions("more than the limit of 2000000 triangles"));
}

TEST_CASE("A heightfield has all 16 bits of a PNG, whose top is to the north") {
  const std::string png = PngOf(3, {1, 2, 65535, 0, 257, 300});
  CHECK(MapOf(LoadHeights(png)).field == Heightfield{{}, FromMetres(2), 3, {0, 257, 300, 1, 2, 65535}});
  CHECK_THAT(ErrorOf(LoadHeights(png.substr(0, 50))), Mentions("h.png") && Mentions("damaged, or cut short"));
  CHECK_THAT(ErrorOf(LoadHeights("GIF89a")), Mentions("it is not a PNG"));
  CHECK_THAT(ErrorOf(LoadHeights(PngOf(3, {1, 2, 3}))), Mentions("it is 3 by 1 pixels"));
}

TEST_CASE("The keys of a level that contradict each other are refused") {
  const auto [map, toml, cause] = GENERATE(table<std::string, std::string, std::string>(
      {{"Meshes = [{ File = 'lost.glb' }]", "", "No such file"},
       {"Meshes = [{ File = 'lost.glb', Scale = 0 }]", "", "must not be 0"},
       {"Actors = [{ Type = 'Player', Path = [{ Seconds = 1 }] }]", "",
        "a Path needs a type with a Collider"},
       {"Actors = [{ Type = 'Player', Path = [{ Yaw = 9, Seconds = 1 }], Loop = true }]",
        "Collider.Boxes = [{ Size = [1, 1, 1] }]", "must end where it begins"},
       {"", "Movement = {}\nCollider.Boxes = [{ Size = [1, 1, 1] }]",
        "only one of Movement, Collider and Projectile"},
       {"", "Collider = {}", "needs Boxes, Ramps or Meshes"},
       {"", "Trigger = {}", "a Size, for a box, or a Radius"},
       {"", "[Abilities.A]\nProjectile = 'Player'", "the type Player has no Projectile"},
       {"", "[Abilities.A]\nLineOfSight = true", "needs the Targeting Actor or Point"}}));
  CHECK_THAT(ErrorOf(LoadGameOf(LevelGame(map, toml))), Mentions(cause));
}

}  // namespace throng
