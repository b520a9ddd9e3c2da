// Fills each group's places in the foreground and the midground, by priority and then by distance, without
// ranking the world.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "server/frame/frame.h"

namespace throng {

// A member keeps its place until an outsider is nearer by more than this, so that levels do not flap.
inline constexpr int32_t kHysteresis = FromMetres(0.5);

inline float Distance(Vec3 a, Vec3 b) {
  const auto x = static_cast<float>(a.x - b.x);
  const auto y = static_cast<float>(a.y - b.y);
  const auto z = static_cast<float>(a.z - b.z);
  return std::sqrt(x * x + y * y + z * z);
}

struct Favourite {
  Slot slot = 0;
  Priority priority = 0;
};

// An outsider within such a radius, in units, would have won a place. It is infinite if one is free.
struct Radii {
  float foreground = 0;
  float near = 0;
};

struct RankQuery {
  Vec3 origin;
  std::span<const Caps> caps;             // by group
  std::span<const Slot> owned;            // in the foreground without taking a place
  std::span<const Favourite> favourites;  // of several for one slot, the first counts
  std::span<const Slot> foreground;       // the members so far
  std::span<const Slot> near;
  std::span<const Radii> hints;  // the last ranking's; any values give the same result
};

// Slots are in ascending order. `near` is the foreground and the midground together.
struct Ranking {
  std::vector<Slot> foreground;
  std::vector<Slot> near;
  std::vector<Radii> radii;  // by group
};

class Ranker {
 public:
  // The result lasts until the next call.
  const Ranking& Rank(const Frame& frame, const RankQuery& query);

 private:
  struct Candidate {
    float key = 0;
    uint32_t index = 0;
  };

  struct Contender {
    Priority priority = 0;
    float key = 0;
    Slot slot = 0;

    auto operator<=>(const Contender&) const = default;
  };

  void Mark(const Frame& frame, const RankQuery& query, bool set);
  void SeatFavourites(const Frame& frame, const RankQuery& query);
  Radii SeatNearest(const Grid& grid, Vec3 origin, Caps caps, float hint, bool any_floors);
  bool Collect(const Grid& grid, Vec3 origin, float radius);
  float Select(uint8_t incumbent_mark, uint8_t barred_mark, size_t places, float radius);

  using Bitmap = std::array<uint64_t, kMaxActors / 64 + 1>;

  // By slot, and all zero between calls.
  std::vector<uint8_t> marks_ = std::vector<uint8_t>(kMaxActors);
  Bitmap foreground_{};
  Bitmap near_{};

  std::vector<Caps> places_left_;  // by group
  std::vector<Contender> contenders_;

  // The candidates are the first count_ of each column. chosen_ lists those that have won a place.
  size_t count_ = 0;
  std::vector<float> distances_;
  std::vector<Slot> slots_;
  std::vector<uint8_t> bins_;
  std::vector<uint32_t> chosen_;
  size_t chosen_count_ = 0;
  std::vector<Candidate> boundary_;
  Ranking ranking_;
};

}  // namespace throng
