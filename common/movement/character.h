// An upright cylinder that moves through a terrain. Every move is a sweep, and is taken only if the cylinder
// fits where it ends, so a character that starts outside all that is solid stays outside.
#pragma once

#include <optional>

#include "common/collision/footing.h"
#include "common/collision/walls.h"
#include "common/movement/movement.h"
#include "common/movement/movement_cache.h"

namespace throng {

class Character {
 public:
  // The cache may be from an earlier step.
  Character(const Terrain& terrain, const MovementTuning& tuning, Motion& motion, MovementCache& cache)
      : terrain_(terrain),
        tuning_(tuning),
        position_(motion.pose.position),
        velocity_(motion.velocity),
        grounded_(motion.grounded),
        surroundings_(cache.surroundings),
        known_footing_(cache.footing) {
    if (cache.loaded == terrain.loaded && cache.tuning == tuning) return;
    cache.loaded = terrain.loaded;
    cache.tuning = tuning;
    cache.footing.reset();
    cache.stay.reset();
  }

  // Gets it out of whatever it has been put into. This comes before any move. It is in character_escape.cpp.
  void Settle();
  // With `follows_floor` it goes down slopes and steps, instead of running off them.
  void GoAcross(Planar way, bool follows_floor);
  void GoUpOrDown(int32_t rise);
  // With no regard for its speed.
  void Shift(Vec3 way);

  const Footing& GetFooting() const { return footing_; }
  // For any place. It is sure to see only the floors that are within two steps and `depth` below.
  Footing FootingAt(Vec3 feet, int64_t depth = 0);
  // The place, or a little above it, if it fits there.
  std::optional<Vec3> FitAt(Vec3 feet);

 private:
  enum class Climb : uint8_t { kAnything, kNothingSteep, kNothing };

  int64_t Head() const { return int64_t{position_.z} + tuning_.height; }
  int64_t Knee() const {
    return std::min(std::max<int64_t>(position_.z, footing_.rim) + tuning_.step_height, Head() - 1);
  }
  int64_t LedgeRadius() const {
    return tuning_.radius + std::min<int64_t>(StepRun(), 2 * int64_t{tuning_.radius});
  }
  // In which the steepest slope rises by a step.
  int64_t StepRun() const { return int64_t{tuning_.step_height} * kUnitsPerMetre / tuning_.walkable_rise; }
  Vec3 Moved(Vec3 from, Planar way) const {
    return terrain_.bounds->Clamp(from.x + way.x, from.y + way.y, from.z);
  }
  QueryCylinder Cover(Vec3 feet, int64_t radius, int64_t below, int64_t above);
  bool IsSlippery(const Footing& footing, Vec3 feet, int64_t knee);

  void Remember(int64_t rise);
  void GoOnePiece(Planar way, bool follows_floor);
  bool TrySlide(Planar way, Climb climb, bool follows_floor, Footing& obstacle);
  bool TryAlongGround(Planar way, const Footing& obstacle, bool follows_floor);
  void LoseSpeedAgainst(Planar normal);
  void SlideDown(int64_t fall);

  std::optional<Vec3> WayOffWalls();
  std::optional<Vec3> NearestRoom(int64_t farthest, bool stays_in_sight);
  bool IsInSight(Vec3 feet) const;

  Terrain terrain_;
  const MovementTuning& tuning_;
  Vec3& position_;
  Vec3& velocity_;
  bool& grounded_;
  Surroundings& surroundings_;
  std::optional<std::pair<Vec3, Footing>>& known_footing_;
  Footing footing_;  // at its position
};

}  // namespace throng
