// Picks the actors nearest to a point for the foreground and the midground, without ranking the world.
#pragma once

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

struct RankQuery {
  Vec3 origin;
  size_t foreground_cap = 0;
  size_t midground_cap = 0;
  std::span<const Slot> exempt;      // in the foreground without taking a place
  std::span<const Slot> foreground;  // the members so far
  std::span<const Slot> near;
  float radius_hint = 0;  // the last ranking's near radius; any value gives the same result
};

// Slots are in ascending order. `near` is the foreground and the midground together.
struct Ranking {
  std::vector<Slot> foreground;
  std::vector<Slot> near;

  // An outsider within such a radius, in units, would have won a place. It is infinite if one is free.
  float foreground_radius = 0;
  float near_radius = 0;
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

  void Mark(const RankQuery& query, bool set);
  void Collect(const Grid& grid, Vec3 origin, float radius);
  float Select(uint8_t incumbent_mark, size_t places, float radius);
  void List(const RankQuery& query, size_t slot_count, std::vector<Slot>& out);

  std::vector<uint8_t> marks_ = std::vector<uint8_t>(kMaxActors);  // by slot; all zero between calls
  std::vector<uint64_t> bitmap_ = std::vector<uint64_t>(kMaxActors / 64 + 1);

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
