#include "common/movement/character.h"

#include <cstdlib>

#include "common/base/time.h"

namespace throng {
namespace {

// What is further than this many pieces is not travelled.
constexpr int64_t kMaxPieces = 256;
// It keeps the triangles along the next quarter second of its way, but no more of it than this.
constexpr int32_t kMaxLookAhead = 4 * kUnitsPerMetre;
// The least that it slides down a steep slope, which shows whether it is wedged.
constexpr int64_t kLeastSlide = kUnitsPerMetre / 500;

// Without the part that goes against `normal`, which is a metre long.
Planar Along(Planar vector, Planar normal) {
  const int64_t into = std::min<int64_t>(Dot(vector, normal) / kUnitsPerMetre, 0);
  return {vector.x - DivideRounded(normal.x * into, kUnitsPerMetre),
          vector.y - DivideRounded(normal.y * into, kUnitsPerMetre)};
}

Planar DownhillOf(const Surface& surface) {
  return WithLength({-surface.rise_x, -surface.rise_y}, kUnitsPerMetre);
}

}  // namespace

// With room for a step up or down.
QueryCylinder Character::Cover(Vec3 feet, int64_t radius, int64_t below, int64_t above) {
  const int64_t step = 2 * int64_t{tuning_.step_height} + 2;
  const QueryCylinder query{feet, radius, feet.z - below - step, feet.z + tuning_.height + above + step};

  const auto [x, y, z] = velocity_;
  const auto ahead = [](int32_t speed) { return std::clamp(speed / 4, -kMaxLookAhead, kMaxLookAhead); };
  surroundings_.Cover(terrain_, query.GetBox(), {ahead(x), ahead(y), ahead(z)});
  return query;
}

Footing Character::FootingAt(Vec3 feet, int64_t depth) {
  const QueryCylinder query = Cover(feet, tuning_.radius, depth, 0);
  if (depth == 0 && known_footing_ && known_footing_->first == feet && !surroundings_.HasColliders())
    return known_footing_->second;
  return FindFooting(surroundings_, query, terrain_.GroundAt(feet), tuning_);
}

// For where it is, with the footing that was found `rise` lower. A ceiling that far up may have been out of
// sight, and one that it has come down from may now be over its head.
void Character::Remember(int64_t rise) {
  if (!surroundings_.HasColliders() &&
      (rise == 0 ||
       (footing_.rim < Head() && std::abs(rise) <= tuning_.step_height / 2 && footing_.ceiling == INT32_MAX)))
    known_footing_ = {position_, footing_};
}

std::optional<Vec3> Character::FitAt(Vec3 feet) {
  const Footing footing = FootingAt(feet);
  const Vec3 lifted{feet.x, feet.y, std::max(feet.z, footing.floor.height)};
  const bool fits =
      lifted.z - int64_t{feet.z} <= tuning_.step_height && footing.rim < int64_t{feet.z} + tuning_.height &&
      int64_t{lifted.z} + tuning_.height <= footing.ceiling && terrain_.bounds->Contains(lifted) &&
      !surroundings_.IsInsideBlock(Shifted(lifted, 0, 0, tuning_.height / 2));
  return fits ? std::optional(lifted) : std::nullopt;
}

// A steep face gives a foothold if it is only the lip of a ledge.
bool Character::IsSlippery(const Footing& footing, Vec3 feet, int64_t knee) {
  if (!footing.is_steep || footing.is_ground) return footing.is_steep;
  Cover(feet, LedgeRadius(), std::max<int64_t>(int64_t{feet.z} - footing.floor.height, 0), 0);
  return !HasLedge(surroundings_, {feet, LedgeRadius(), footing.floor.height, knee}, tuning_);
}

// The pieces are short enough for the floor to be looked at only where each ends.
void Character::GoAcross(Planar way, bool follows_floor) {
  if (way == Planar{}) return;
  const int64_t longest = std::max<int64_t>(std::min<int64_t>(tuning_.radius / 2, StepRun()), 1);
  const int64_t pieces = (std::abs(way.x) + std::abs(way.y)) / longest + 1;
  for (int64_t i = 0; i < std::min(pieces, kMaxPieces); ++i) {
    const Vec3 before = position_;
    GoOnePiece({way.x * (i + 1) / pieces - way.x * i / pieces, way.y * (i + 1) / pieces - way.y * i / pieces},
               follows_floor);
    if (position_ == before) return;
  }
}

// What it cannot get onto after all is a wall at the next try.
void Character::GoOnePiece(Planar way, bool follows_floor) {
  Footing obstacle;
  if (TrySlide(way, Climb::kAnything, follows_floor, obstacle)) return;
  if (obstacle.is_ground && TryAlongGround(way, obstacle, follows_floor)) return;
  if (obstacle.is_steep && TrySlide(way, Climb::kNothingSteep, follows_floor, obstacle)) return;
  if (!TrySlide(way, Climb::kNothing, follows_floor, obstacle)) velocity_.x = velocity_.y = 0;
}

bool Character::TrySlide(Planar way, Climb climb, bool follows_floor, Footing& obstacle) {
  const int64_t reach = std::abs(way.x) + std::abs(way.y);
  const int64_t knee = Knee();
  const int64_t sole = std::max<int64_t>(position_.z, footing_.rim);
  Cover(position_, tuning_.radius + reach + Walls::kMargin, 0, 0);
  const Walls::Heights heights{climb == Climb::kNothing ? sole : knee, Head(),
                               climb == Climb::kAnything ? knee : std::min(sole, knee),
                               SteepestSlopeOf(tuning_)};
  const Walls::Slide slide = Walls(surroundings_, position_, tuning_.radius, reach, heights).Sweep(way);

  Vec3 point = Moved(position_, slide.way);
  const Footing footing = point == position_ ? footing_ : FootingAt(point);
  const int64_t rise = int64_t{footing.floor.height} - point.z;
  const bool is_near =
      -rise <= tuning_.step_height +
                   std::min<int64_t>(reach * tuning_.walkable_rise / kUnitsPerMetre, tuning_.step_height);
  const bool is_slippery = is_near && IsSlippery(footing, point, knee);
  if (rise > 0 && (is_slippery || footing.rim > knee ||
                   int64_t{footing.floor.height} + tuning_.height > footing.ceiling ||
                   footing.floor.height > terrain_.bounds->max.z)) {
    obstacle = footing;
    return false;
  }
  const bool meets_floor = rise > 0 || (follows_floor && is_near && !is_slippery);
  if (meets_floor) point.z = footing.floor.height;
  position_ = point;
  footing_ = footing;
  Remember(meets_floor ? rise : 0);
  for (const Planar normal : std::span(slide.normals).first(slide.count)) LoseSpeedAgainst(normal);
  return true;
}

// Blocked by a heightfield's slope it goes along the contour, and by its side along an axis.
bool Character::TryAlongGround(Planar way, const Footing& obstacle, bool follows_floor) {
  const Planar back_x{way.x > 0 ? -kUnitsPerMetre : kUnitsPerMetre, 0};
  const Planar back_y{0, way.y > 0 ? -kUnitsPerMetre : kUnitsPerMetre};
  for (const Planar normal : {obstacle.is_steep ? DownhillOf(obstacle.floor) : back_x, back_x, back_y}) {
    // A little way off it, so that rounding does not count as climbing.
    const Planar along = Along(way, normal);
    const Planar off = WithLength(normal, 2);
    if (Footing next;
        along == way || !TrySlide({along.x + off.x, along.y + off.y}, Climb::kAnything, follows_floor, next))
      continue;
    LoseSpeedAgainst(normal);
    return true;
  }
  return false;
}

void Character::LoseSpeedAgainst(Planar normal) {
  const Planar left = Limit(Along({velocity_.x, velocity_.y}, normal), 2 * int64_t{kMaxMovementRate});
  velocity_.x = static_cast<int32_t>(left.x);
  velocity_.y = static_cast<int32_t>(left.y);
}

void Character::GoUpOrDown(int32_t rise) {
  if (rise != 0) {
    const QueryCylinder query = Cover(position_, tuning_.radius, std::max(-rise, 0), std::max(rise, 0));
    footing_ = FindFooting(surroundings_, query, terrain_.GroundAt(position_), tuning_);
  }
  const int64_t wanted = int64_t{position_.z} + rise;
  const int64_t highest = std::min<int64_t>(footing_.ceiling - tuning_.height, terrain_.bounds->max.z);
  const int64_t reached = rise > 0 ? std::min(wanted, highest) : wanted;
  if (reached < wanted) velocity_.z = 0;

  grounded_ = reached <= footing_.floor.height;
  if (grounded_) position_.z = footing_.floor.height;
  if (grounded_ && IsSlippery(footing_, position_, Knee())) SlideDown(position_.z - reached);
  position_.z = ClampToWorld(std::max<int64_t>(reached, footing_.floor.height));
}

// Wedged between slopes it counts as grounded, so that it can jump out.
void Character::SlideDown(int64_t fall) {
  const Surface slope = footing_.floor;
  const int64_t run = fall * kUnitsPerMetre / std::max<int64_t>(LengthOf({slope.rise_x, slope.rise_y}), 1);
  const Vec3 before = position_;
  const Footing footing = footing_;
  GoAcross(WithLength(DownhillOf(slope), std::max(std::min(run, 2 * fall), kLeastSlide)), false);
  footing_ = FootingAt(position_, fall);
  grounded_ = footing_.floor.height >= slope.height - 1;
  if (!grounded_) return;
  position_ = before;
  footing_ = footing;
}

void Character::Shift(Vec3 way) {
  const Vec3 velocity = velocity_;
  const bool grounded = grounded_;
  if (way.z > 0) GoUpOrDown(way.z);
  GoAcross({way.x, way.y}, grounded && way.z == 0 && terrain_.ignored.empty());
  if (way.z < 0) GoUpOrDown(way.z);
  velocity_ = velocity;
  grounded_ = grounded;
}

}  // namespace throng
