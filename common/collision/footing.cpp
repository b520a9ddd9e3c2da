#include "common/collision/footing.h"

#include <tuple>

#include "common/base/simd_dispatch.h"
#include "common/collision/disc_overlap.h"

namespace throng {
namespace {

// Less than this of a unit is rounding.
constexpr double kRounding = 1e-3;

// A slope that is written as exactly the limit may round to a little more.
int64_t SteepestRiseOf(const MovementTuning& tuning) {
  return tuning.walkable_rise + tuning.walkable_rise / 500 + 1;
}

int64_t RoundUp(double height) { return static_cast<int64_t>(std::ceil(height - kRounding)); }

// Visits each triangle that is over the cylinder's disc, by its lane and its place.
void ForEachOverlap(const Surroundings& surroundings, const QueryCylinder& query,
                    const MovementTuning& tuning, const auto& visit) {
  const Disc disc(static_cast<double>(query.radius), SteepestSlopeOf(tuning));
  surroundings.ForEachBatchIn(query, [&](const TriangleBatch& batch) {
    const DiscOverlaps overlaps = disc.OverlapsWith(batch);
    for (size_t lane = 0; lane < batch.count; ++lane) {
      if (!overlaps.IsEmpty(lane)) visit(overlaps, lane, batch.places[lane]);
    }
  });
}

Surface SurfaceOf(const DiscOverlaps& overlaps, size_t lane, const MovementTuning& tuning) {
  const double x = overlaps.slope_x[lane];
  const double y = overlaps.slope_y[lane];
  const double scale =
      std::min<double>(kUnitsPerMetre, Surface::kMaxRise / std::max({std::abs(x), std::abs(y), 1.0}));
  const double sink = std::clamp<double>(overlaps.lift[lane], 0, MaxSinkOf(tuning));
  return {static_cast<int32_t>(RoundUp(overlaps.height[lane] - sink)),
          static_cast<int32_t>(RoundToInteger(x * scale)), static_cast<int32_t>(RoundToInteger(y * scale))};
}

// The higher, and then the flatter. The order is total, so it does not matter which is found first.
bool Outranks(const Surface& a, const Surface& b) {
  const auto rank = [](const Surface& s) {
    return std::tuple(s.height, -(int64_t{s.rise_x} * s.rise_x + int64_t{s.rise_y} * s.rise_y), s.rise_x,
                      s.rise_y);
  };
  return a.height != b.height ? a.height > b.height : rank(a) > rank(b);
}

struct Support {
  Surface surface{INT32_MIN};
  ActorId collider;

  // Nothing outranks a level surface at its own height.
  bool MayYieldTo(int64_t top) const {
    return top > surface.height || (top == surface.height && surface != Surface{surface.height});
  }
  void Offer(const Surface& other, ActorId owner) {
    if (Outranks(other, surface)) *this = {other, owner};
  }
};

}  // namespace

bool IsSteep(const MovementTuning& tuning, const Surface& surface) {
  const int64_t limit = SteepestRiseOf(tuning);
  return int64_t{surface.rise_x} * surface.rise_x + int64_t{surface.rise_y} * surface.rise_y > limit * limit;
}

double SteepestSlopeOf(const MovementTuning& tuning) {
  return static_cast<double>(SteepestRiseOf(tuning)) / kUnitsPerMetre;
}

Footing FindFooting(const Surroundings& surroundings, const QueryCylinder& query, const Surface& ground,
                    const MovementTuning& tuning) {
  const int64_t head = int64_t{query.middle.z} + tuning.height;
  Footing footing;
  Support walkable{ground};
  Support steep;
  const auto add = [&](const DiscOverlaps& overlaps, size_t lane, uint32_t place) {
    if (const int64_t low = -RoundUp(-overlaps.low[lane]); low >= head) {
      footing.ceiling = std::min(footing.ceiling, low);
      return;
    }
    const int64_t top = RoundUp(overlaps.height[lane]);
    if (overlaps.IsWalkable(lane)) footing.rim = std::max(footing.rim, top);
    if (Support& support = overlaps.IsWalkable(lane) ? walkable : steep; support.MayYieldTo(top))
      support.Offer(SurfaceOf(overlaps, lane, tuning), surroundings.ColliderAt(place));
  };
  RunWide([&] { ForEachOverlap(surroundings, query, tuning, add); });

  // What is steep but no higher than the rim has sunk in with it.
  footing.rim = std::max<int64_t>(footing.rim, walkable.surface.height);
  const bool is_on_steep = steep.surface.height > footing.rim + 1;
  const Support& floor = is_on_steep ? steep : walkable;
  footing.floor = floor.surface;
  footing.collider = floor.collider;
  footing.is_ground = !is_on_steep && floor.surface == ground;
  footing.is_steep = is_on_steep || (footing.is_ground && IsSteep(tuning, ground));
  footing.rim = std::max<int64_t>(footing.rim, floor.surface.height);
  return footing;
}

std::vector<int32_t> WalkableHeightsIn(const Surroundings& surroundings, const QueryCylinder& query,
                                       const MovementTuning& tuning) {
  std::vector<int32_t> heights;
  ForEachOverlap(surroundings, query, tuning, [&](const DiscOverlaps& overlaps, size_t lane, uint32_t) {
    if (overlaps.IsWalkable(lane)) heights.push_back(SurfaceOf(overlaps, lane, tuning).height);
  });
  return heights;
}

bool HasLedge(const Surroundings& surroundings, const QueryCylinder& query, const MovementTuning& tuning) {
  return RunWide([&] {
    const double steepest = SteepestSlopeOf(tuning);
    bool has_ledge = false;
    surroundings.ForEachBatchIn(query, [&](const TriangleBatch& batch) {
      uint32_t mask = 0;
      for (size_t lane = 0; lane < batch.count; ++lane)
        mask |= uint32_t{!IsSteeper(batch.NormalAt(lane), steepest)} << lane;
      if (mask == 0 || has_ledge) return;
      const DiscOverlaps overlaps = Disc(static_cast<double>(query.radius), steepest).OverlapsWith(batch);
      for (; mask != 0; mask &= mask - 1) {
        const size_t lane = std::countr_zero(mask);
        has_ledge = has_ledge || (!overlaps.IsEmpty(lane) &&
                                  IsBetween(RoundUp(overlaps.height[lane]), query.low, query.high));
      }
    });
    return has_ledge;
  });
}

}  // namespace throng
