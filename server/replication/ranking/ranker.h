// Fills each group's places in the foreground and the midground, by priority and then by distance, without
// ranking the world.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/frame/frame.h"
#include "server/replication/ranking/membership.h"

namespace throng {

// A member keeps its place until an outsider is nearer by more than this, so that levels do not flap.
inline constexpr int32_t kHysteresis = FromMetres(0.5);

inline float Distance(Vec3 a, Vec3 b) {
  const auto x = static_cast<float>(a.x - b.x);
  const auto y = static_cast<float>(a.y - b.y);
  const auto z = static_cast<float>(a.z - b.z);
  return std::sqrt(x * x + y * y + z * z);
}

// Actors are ranked by this and then by slot. It counts in pairs of units, to fit any distance in the world.
inline int32_t KeyOf(float distance) { return static_cast<int32_t>(distance / 2); }
inline constexpr int32_t kHeadStart = kHysteresis / 2;

struct PriorityActor {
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
  std::span<const Caps> caps;                      // by group
  std::span<const Slot> owned;                     // in the foreground without taking a place
  std::span<const PriorityActor> priority_actors;  // of several for one slot, the first counts
  PerLevel<std::span<const Slot>> members;         // so far; the midground's include the foreground's
  std::span<const Radii> hints;                    // the last ranking's; any values give the same result
};

struct Ranking {
  PerLevel<MemberChange> changes;
  std::vector<Radii> radii;  // by group
};

class Ranker {
 public:
  // The result lasts until the next call.
  const Ranking& Rank(const Frame& frame, const RankQuery& query);

 private:
  struct Contender {
    Priority priority = 0;
    int32_t key = 0;
    Slot slot = 0;

    auto operator<=>(const Contender&) const = default;
  };

  // One level's places in one group.
  struct RankOrder {
    const Grid& grid;
    size_t first_place = 0;
    Vec3 origin;
    Level level{};
    size_t places = 0;
  };

  void SeatAll(const Frame& frame, const RankQuery& query);
  void Seat(size_t place, uint64_t marks);
  void PlacePrioritised(const Frame& frame, const RankQuery& query);
  float SeatNearest(const RankOrder& contest, float hint);
  bool Collect(const RankOrder& contest, float radius);
  std::optional<int32_t> FindCut(const RankOrder& contest, int32_t guess, int32_t limit);
  int32_t SeatUpTo(const RankOrder& contest, int32_t cut);
  void FindLeavers(Level level, std::span<const Slot> members);

  const RankingIndex* index_ = nullptr;
  std::vector<uint8_t> marks_;  // by place

  std::vector<Caps> places_left_;  // by group
  std::vector<Contender> contenders_;

  // The blocks of the grid that are near enough. For each of their lanes, and up to whole vectors of bytes,
  // there is a key and a byte of marks.
  std::vector<uint32_t> blocks_;
  size_t candidates_ = 0;
  std::vector<int32_t> keys_;
  std::vector<uint8_t> near_marks_;
  std::vector<std::pair<int64_t, int32_t*>> undecided_;
  Ranking ranking_;
};

}  // namespace throng
