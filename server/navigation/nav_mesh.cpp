#include "server/navigation/nav_mesh.h"

#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/DetourNode.h>

#include <bit>
#include <cstring>

#include "common/movement/geometry.h"

namespace throng {
namespace {

// Detour names a polygon by its tile and its place there, in this many bits together.
constexpr int kReferenceBits = 22;
constexpr int kMaxCorners = 1024;
constexpr int kCostOfSearch = 16;

std::array<float, 3> ToDetour(Vec3 point) {
  return {static_cast<float>(ToMetres(point.x)), static_cast<float>(ToMetres(point.z)),
          static_cast<float>(ToMetres(point.y))};
}
Vec3 FromDetour(const std::array<float, 3>& point) {
  return {FromMetres(point[0]), FromMetres(point[2]), FromMetres(point[1])};
}

// The shares of the way between which it is over the box.
std::optional<std::pair<double, double>> SpanOver(const Box& box, Vec3 from, Vec3 to) {
  std::pair span{0.0, 1.0};
  for (const auto axis : {&Vec3::x, &Vec3::y}) {
    const double way = from.*axis != to.*axis ? 1.0 * to.*axis - from.*axis : 1e-9;
    const auto [first, second] =
        std::minmax({(1.0 * box.min.*axis - from.*axis) / way, (1.0 * box.max.*axis - from.*axis) / way});
    span = {std::max(span.first, first), std::min(span.second, second)};
  }
  return span.first <= span.second ? std::optional(span) : std::nullopt;
}

}  // namespace

Result<std::unique_ptr<NavMesh>> NavMesh::Make(const WalkerSize& size, const Terrain& maps,
                                               std::vector<Box> islands,
                                               std::vector<std::vector<uint8_t>> tiles) {
  std::unique_ptr<NavMesh> made(new NavMesh(size, maps));
  made->islands_ = std::move(islands);
  made->tiles_ = std::move(tiles);
  const int tile_bits = std::max(std::countr_zero(std::bit_ceil(made->tiles_.size())), 1);
  const auto side = static_cast<float>(static_cast<double>(TileGrid(size).side) / kUnitsPerMetre);
  const dtNavMeshParams layout{{0, 0, 0}, side, side, 1 << tile_bits, 1 << (kReferenceBits - tile_bits)};
  made->mesh_ = {dtAllocNavMesh(), dtFreeNavMesh};
  made->query_ = {dtAllocNavMeshQuery(), dtFreeNavMeshQuery};
  const Error no_memory{"there is no memory for the navmesh"};
  if (dtStatusFailed(made->mesh_->init(&layout))) return no_memory;
  for (std::vector<uint8_t>& tile : made->tiles_) {
    dtMeshHeader header{};
    std::memcpy(&header, tile.data(), sizeof header);
    if (header.polyCount > layout.maxPolys)
      return Error{"the level is too large and too detailed for paths: with " +
                   std::to_string(made->tiles_.size()) + " tiles, each may have " +
                   std::to_string(layout.maxPolys) + " polygons, and one has " +
                   std::to_string(header.polyCount)};
    if (dtStatusFailed(made->mesh_->addTile(tile.data(), static_cast<int>(tile.size()), 0, 0, nullptr)))
      return no_memory;
  }
  if (dtStatusFailed(made->query_->init(made->mesh_.get(), kMaxPolygonsOfSearch))) return no_memory;
  made->corridor_.resize(kMaxPolygonsOfSearch);
  return made;
}

// The outer tiles of a rectangle are bare, so a path can enter and leave it anywhere.
PathSearch NavMesh::Find(Vec3 from, Vec3 to) {
  PathSearch search{
      PathSearch::Outcome::kFound, {}, kCostOfSearch + static_cast<int>(islands_.size() / kCostOfSearch)};
  if (!maps_.bounds->Contains(to)) return {};
  if (!maps_.has_flat_ground) {
    FindWithin(from, to, search);
    return search;
  }
  std::vector<std::pair<double, double>> spans;
  for (const Box& island : islands_) {
    if (const auto span = SpanOver(island.Grown(-size_.radius), from, to)) spans.push_back(*span);
  }
  std::ranges::sort(spans);
  const int32_t ground = maps_.BareGround().height;
  const auto on_ground_at = [&](double share) {
    const Vec3 point = Rounded(ToReal(from) + (ToReal(to) - ToReal(from)) * share);
    return Vec3{point.x, point.y, ground};
  };
  for (const auto& [entry, exit] : spans) {
    if (entry > 0) search.points.push_back(on_ground_at(entry));
    FindWithin(entry > 0 ? on_ground_at(entry) : from, exit < 1 ? on_ground_at(exit) : to, search);
    if (search.outcome != PathSearch::Outcome::kFound || exit == 1) return search;
  }
  search.points.push_back(on_ground_at(1));
  if (std::abs(int64_t{to.z} - ground) > 2 * int64_t{size_.height})
    search.outcome = PathSearch::Outcome::kUnreachable;
  return search;
}

// It looks further down than up, for one who is in the air.
std::optional<NavMesh::Spot> NavMesh::SpotAt(Vec3 point) const {
  const dtQueryFilter filter;
  const int32_t across = 2 * size_.radius + size_.Cell();
  for (const int32_t depth : {size_.step_height, 2 * size_.height}) {
    Spot spot;
    const int32_t above = size_.height / 2;
    const std::array<float, 3> extent = ToDetour({across, across, (depth + above) / 2});
    query_->findNearestPoly(ToDetour(Shifted(point, 0, 0, (above - depth) / 2)).data(), extent.data(),
                            &filter, &spot.polygon, spot.at.data());
    if (spot.polygon != 0) return spot;
  }
  return std::nullopt;
}

bool NavMesh::IsStraight(const Spot& from, const Spot& to, PathSearch& search) {
  const dtQueryFilter filter;
  dtRaycastHit hit{.path = corridor_.data(), .maxPath = kMaxPolygonsOfSearch};
  query_->raycast(from.polygon, from.at.data(), to.at.data(), &filter, 0, &hit);
  search.cost += hit.pathCount / 4;
  if (hit.t < 1 || hit.pathCount == 0) return false;
  // The ray has no height, and may have ended on another storey.
  std::array<float, 3> end{};
  query_->closestPointOnPoly(corridor_[hit.pathCount - 1], to.at.data(), end.data(), nullptr);
  return std::abs(end[1] - to.at[1]) <= ToMetres(size_.step_height);
}

void NavMesh::FindWithin(Vec3 from, Vec3 to, PathSearch& search) {
  const std::optional<Spot> start = SpotAt(from);
  const std::optional<Spot> goal = SpotAt(to);
  search.outcome = start && goal ? PathSearch::Outcome::kFound : PathSearch::Outcome::kUnreachable;
  if (!start || !goal) return;
  if (IsStraight(*start, *goal, search)) return search.points.push_back(FromDetour(goal->at));

  const dtQueryFilter filter;
  int length = 0;
  const dtStatus status = query_->findPath(start->polygon, goal->polygon, start->at.data(), goal->at.data(),
                                           &filter, corridor_.data(), &length, kMaxPolygonsOfSearch);
  search.cost += query_->getNodePool()->getNodeCount();
  if (length == 0 || corridor_[length - 1] != goal->polygon)
    search.outcome = length > 0 && dtStatusDetail(status, DT_OUT_OF_NODES)
                         ? PathSearch::Outcome::kTooFar
                         : PathSearch::Outcome::kUnreachable;
  if (search.outcome == PathSearch::Outcome::kUnreachable) return;

  std::array<std::array<float, 3>, kMaxCorners> corners;
  std::array<dtPolyRef, kMaxCorners> polygons;
  int count = 0;
  query_->findStraightPath(start->at.data(), goal->at.data(), corridor_.data(), length,
                           corners.front().data(), nullptr, polygons.data(), &count, kMaxCorners);
  if (count == kMaxCorners) search.outcome = PathSearch::Outcome::kTooFar;
  // The corridor follows the middles of edges, so it may have corners that no wall makes.
  Spot last = *start;
  for (int i = 1; i < count; ++i) {
    if (i + 1 < count && IsStraight(last, {0, corners[i + 1]}, search)) continue;
    last = {polygons[i], corners[i]};
    search.points.push_back(FromDetour(corners[i]));
  }
  if (count < 2) search.points.push_back(FromDetour(goal->at));
}

}  // namespace throng
