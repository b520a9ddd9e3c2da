// The C API's geometry and casts.
#include "client/api/handle.h"
#include "common/collision/geometry_index.h"

namespace throng::api {
namespace {

size_t ReadTriangles(const throng_client* client, std::vector<Geometry> GameDefinition::* kind,
                     const char* name, throng_vector* corners, size_t capacity) {
  size_t count = 0;
  Guarded([&] {
    const std::vector<Geometry>& geometries = ClientOf(client).Game().*kind;
    ForEachTriangleOf(geometries[Named<size_t>(geometries, name, "geometry of")],
                      [&](const Triangle& triangle) {
                        for (const Vec3 corner : triangle) {
                          if (corners != nullptr && count < capacity) corners[count] = Export(corner);
                          ++count;
                        }
                      });
  });
  return count;
}

throng_vector ExportReal(Real3 vector) { return {vector.x, vector.y, vector.z}; }

}  // namespace

extern "C" {

THRONG_API throng_status throng_client_get_geometry(throng_client* client, const throng_geometry** geometry) {
  return Guarded([&] {
    *Given(geometry, "the place for the geometry") = nullptr;
    const PackedGeometry packed = WelcomedClientOf(client).GetGeometry();
    client->geometry = {packed.hash.c_str(), packed.bytes.data(), packed.bytes.size()};
    *geometry = &client->geometry;
  });
}

THRONG_API throng_status throng_client_offer_geometry(throng_client* client, const void* bytes, size_t size) {
  return Guarded([&] {
    Must(ClientOf(client).OfferGeometry({static_cast<const char*>(Given(bytes, "the geometry")), size}),
         THRONG_ERROR_STATE);
  });
}

THRONG_API size_t throng_map_read_triangles(const throng_client* client, const char* map,
                                            throng_vector* corners, size_t capacity) {
  return ReadTriangles(client, &GameDefinition::map_geometries, map, corners, capacity);
}

THRONG_API size_t throng_collider_read_triangles(const throng_client* client, const char* type,
                                                 throng_vector* corners, size_t capacity) {
  return ReadTriangles(client, &GameDefinition::collider_geometries, type, corners, capacity);
}

THRONG_API throng_status throng_client_raycast(throng_client* client, const throng_vector* from,
                                               const throng_vector* to, double radius,
                                               const throng_hit** hit) {
  return Guarded([&] {
    *Given(hit, "the place for the hit") = nullptr;
    if (std::isnan(radius) || radius < 0 || radius > ToMetres(kMaxPawnLength))
      throw Failure(THRONG_ERROR_INVALID, "a radius is from 0 to " + FormatNumber(ToMetres(kMaxPawnLength)));
    const std::optional<RayHit> first = PlayingClientOf(client).Raycast(
        ImportPoint(*Given(from, "the start")), ImportPoint(*Given(to, "the end")), FromMetres(radius));
    if (!first) return;
    client->hit = {ExportReal(first->position * ToMetres(1)), ExportReal(first->normal),
                   first->distance * ToMetres(1), first->actor.Packed()};
    *hit = &client->hit;
  });
}

}  // extern "C"

}  // namespace throng::api
