#include "protocol/messages/geometry_codec.h"

#include <sodium.h>
#include <zstd.h>

#include <stdexcept>

#include "common/game/game_definition.h"
#include "protocol/messages/flatbuffer_lists.h"
#include "protocol/messages/game_schema.h"

namespace throng {
namespace {

constexpr int kCompressionLevel = 5;
// The most triangles, with no vertex shared, and the most heights.
constexpr size_t kMaxGeometryBytes = size_t{160} << 20;

class Differences {
 public:
  void Add(int64_t number) {
    numbers_.push_back(static_cast<int32_t>(static_cast<uint32_t>(number) -
                                            std::exchange(last_, static_cast<uint32_t>(number))));
  }
  auto Pack(flatbuffers::FlatBufferBuilder& out) const { return out.CreateVector(numbers_); }

 private:
  std::vector<int32_t> numbers_;
  uint32_t last_ = 0;
};

template <class Number>
std::vector<Number> SumsOf(const flatbuffers::Vector<int32_t>* differences) {
  uint32_t sum = 0;
  return UnpackList(differences, [&](int32_t difference) {
    return static_cast<Number>(sum += static_cast<uint32_t>(difference));
  });
}

flatbuffers::Offset<wire::Geometry> PackOne(flatbuffers::FlatBufferBuilder& out, const Geometry& geometry) {
  Differences heights;
  Differences vertices;
  Differences indices;
  for (const int32_t height : geometry.field.heights) heights.Add(height);
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    for (const Vec3& vertex : geometry.mesh.vertices) vertices.Add(vertex.*axis);
  }
  for (const uint32_t index : geometry.mesh.indices) indices.Add(index);

  // In a fixed order, so that the same geometry has the same hash whichever compiler built the server.
  const auto name = out.CreateString(geometry.name);
  const auto blocks = PackList(out, geometry.blocks, [](const Block& b) {
    return wire::Block(PackPoint(b.base), PackPoint(b.size), b.yaw, b.pitch, b.roll, b.is_ramp);
  });
  const std::array lists{heights.Pack(out), vertices.Pack(out), indices.Pack(out)};
  const wire::Point origin = PackPoint(geometry.field.origin);
  return wire::CreateGeometry(out, name, &origin, geometry.field.cell, geometry.field.columns, lists[0],
                              blocks, lists[1], lists[2]);
}

Geometry UnpackOne(const wire::Geometry& packed) {
  Geometry geometry{
      packed.name()->str(),
      {UnpackPoint(*packed.origin()), packed.cell(), packed.columns(), SumsOf<int32_t>(packed.heights())},
      UnpackList(packed.blocks(), [](const wire::Block& b) {
        return Block{UnpackPoint(b.base()), UnpackPoint(b.size()), b.yaw(), b.is_ramp(), b.pitch(), b.roll()};
      })};
  const std::vector<int32_t> axes = SumsOf<int32_t>(packed.vertices());
  const size_t count = axes.size() / 3;
  for (size_t i = 0; i < count; ++i)
    geometry.mesh.vertices.push_back({axes[i], axes[count + i], axes[2 * count + i]});
  geometry.mesh.indices = SumsOf<uint32_t>(packed.indices());
  return geometry;
}

// Tables may share their lists, so a small buffer could unpack to any size.
bool UnpackAll(const flatbuffers::Vector<flatbuffers::Offset<wire::Geometry>>* tables, size_t& bytes_left,
               std::vector<Geometry>& geometries) {
  geometries.clear();
  for (flatbuffers::uoffset_t i = 0; i < flatbuffers::VectorLength(tables); ++i) {
    const wire::Geometry& packed = *tables->Get(i);
    const size_t numbers = flatbuffers::VectorLength(packed.heights()) +
                           flatbuffers::VectorLength(packed.vertices()) +
                           flatbuffers::VectorLength(packed.indices());
    const size_t bytes = packed.name()->size() + numbers * sizeof(int32_t) +
                         flatbuffers::VectorLength(packed.blocks()) * sizeof(wire::Block);
    if (bytes > bytes_left) return false;
    bytes_left -= bytes;
    geometries.push_back(UnpackOne(packed));
  }
  return true;
}

}  // namespace

std::string PackGeometry(const GameDefinition& game) {
  if (game.map_geometries.empty() && game.collider_geometries.empty()) return {};
  flatbuffers::FlatBufferBuilder out;
  const auto pack_all = [&](const std::vector<Geometry>& geometries) {
    std::vector<flatbuffers::Offset<wire::Geometry>> tables;
    tables.reserve(geometries.size());
    for (const Geometry& geometry : geometries) tables.push_back(PackOne(out, geometry));
    return out.CreateVector(tables);
  };
  const std::array lists{pack_all(game.map_geometries), pack_all(game.collider_geometries)};
  out.Finish(wire::CreateGeometries(out, lists[0], lists[1]));

  std::string bytes(ZSTD_compressBound(out.GetSize()), '\0');
  const size_t size =
      ZSTD_compress(bytes.data(), bytes.size(), out.GetBufferPointer(), out.GetSize(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  bytes.resize(size);
  bytes.shrink_to_fit();
  return bytes;
}

Result<> UnpackGeometry(std::string_view bytes, GameDefinition& game) {
  const Error damaged{"the geometry is damaged"};
  size_t size =
      std::min<uint64_t>(ZSTD_getFrameContentSize(bytes.data(), bytes.size()), kMaxGeometryBytes + 1);
  if (size > kMaxGeometryBytes) return damaged;
  std::vector<uint8_t> plain(size);
  if (ZSTD_decompress(plain.data(), size, bytes.data(), bytes.size()) != size) return damaged;
  constexpr flatbuffers::uoffset_t kMaxDepth = 4;
  flatbuffers::Verifier verifier(plain.data(), size, kMaxDepth, 1 + kMaxMapsWithGeometry + kMaxTypes);
  if (!verifier.VerifyBuffer<wire::Geometries>(nullptr)) return damaged;
  const auto* root = flatbuffers::GetRoot<wire::Geometries>(plain.data());
  if (!UnpackAll(root->maps(), size, game.map_geometries) ||
      !UnpackAll(root->colliders(), size, game.collider_geometries))
    return damaged;
  return LayOutGeometries(game.map_geometries, game.collider_geometries);
}

Key HashOfGeometry(std::string_view bytes) {
  Key hash;
  crypto_hash_sha256(hash.data(), reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  return hash;
}

}  // namespace throng
