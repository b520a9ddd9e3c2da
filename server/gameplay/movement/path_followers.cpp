#include "server/gameplay/movement/path_followers.h"

#include "common/movement/geometry.h"

namespace throng {
namespace {

constexpr int32_t kUsualWithin = FromMetres(0.2);
constexpr int kMinFramesPerSearch = kFramesPerSecond / 5;
// One that has got nowhere in this many checks, with a new search after each, gives up.
constexpr int kFramesPerCheck = kFramesPerSecond;
constexpr int kMaxStalls = 3;

Real3 Across(Vec3 from, Vec3 to) { return {1.0 * to.x - from.x, 1.0 * to.y - from.y}; }

}  // namespace

// A script may give the same order on every tick, so what has been found for it is kept.
void PathFollowers::Start(ActorId actor, const MoveOrder& order) {
  navigation_.Enable();
  const auto [entry, is_new] = trips_.try_emplace(actor);
  Trip& trip = entry->second;
  const bool is_other = is_new || trip.ending || trip.order.target != order.target;
  if (is_other) trip = {.is_queued = trip.is_queued, .checked_at = world_.PoseOf(actor).position};
  trip.order = order;
  if (is_other) Queue(actor, trip);
}

void PathFollowers::Stop(ActorId actor) {
  if (trips_.erase(actor) > 0) bodies_.Steer(actor, 0, 0);
}

void PathFollowers::NoteTeleport(ActorId actor) {
  const auto trip = trips_.find(actor);
  if (trip == trips_.end()) return;
  trip->second.path.clear();
  Queue(actor, trip->second);
}

void PathFollowers::Queue(ActorId actor, Trip& trip) {
  if (!std::exchange(trip.is_queued, true)) searches_.push_back(actor);
}

void PathFollowers::Step() {
  if (trips_.empty()) return searches_.clear();
  for (auto entry = trips_.begin(); entry != trips_.end();) {
    auto& [actor, trip] = *entry;
    if (world_.Contains(actor) &&
        (bodies_.IsPawn(actor) || (trip.order.target && !world_.Contains(trip.order.target))))
      End(actor, trip, false);
    entry = world_.Contains(actor) ? std::next(entry) : trips_.erase(entry);
  }
  for (budget_ = std::min(budget_, 0) + kSearchBudget;
       budget_ > 0 && !searches_.empty() && navigation_.Current() > 0; searches_.pop_front()) {
    const auto trip = trips_.find(searches_.front());
    if (trip != trips_.end() && std::exchange(trip->second.is_queued, false) && !trip->second.ending)
      Plan(trip->first, trip->second);
  }
  for (auto& [actor, trip] : trips_) {
    if (!trip.ending) Follow(actor, trip);
  }
}

// One that is in the air may have no path until it lands.
void PathFollowers::Plan(ActorId actor, Trip& trip) {
  const Vec3 position = world_.PoseOf(actor).position;
  trip.planned_to = GoalOf(trip);
  trip.planned_on = world_.Now();
  trip.planned_in = navigation_.Current();
  const Result<PathSearch> search = navigation_.Find(world_.TypeIdOf(actor), position, trip.planned_to);
  budget_ -= search ? search->cost : 1;
  if (search && search->outcome != PathSearch::Outcome::kUnreachable) {
    trip.path.assign(search->points.rbegin(), search->points.rend());
    trip.is_whole = search->outcome == PathSearch::Outcome::kFound;
    trip.needs = 0;
    return;
  }
  trip.is_whole = false;
  const auto is_in_air = [&](ActorId other) {
    return other && world_.TypeOf(other).movement && !bodies_.Of(other).motion.grounded;
  };
  if (is_in_air(actor) || is_in_air(trip.order.target)) return;
  trip.path.clear();
  if (trip.needs == 0) trip.needs = navigation_.Latest();
  if (trip.planned_in >= trip.needs && !HasArrived(actor, trip, bodies_.TuningOf(actor)))
    End(actor, trip, false);
}

void PathFollowers::Follow(ActorId actor, Trip& trip) {
  const MovementTuning tuning = bodies_.TuningOf(actor);
  if (HasArrived(actor, trip, tuning)) return End(actor, trip, true);
  if (NeedsPlan(trip, world_.PoseOf(actor).position)) Queue(actor, trip);
  Steer(actor, trip, tuning);
  if (trip.needs == 0 && trip.planned_in > 0 && ++trip.frames_unchecked == kFramesPerCheck)
    CheckProgress(actor, trip, tuning);
}

// A point counts as reached where its path ends, which may be a little way off a wall.
bool PathFollowers::HasArrived(ActorId actor, const Trip& trip, const MovementTuning& tuning) const {
  const Vec3 position = world_.PoseOf(actor).position;
  const ActorId target = trip.order.target;
  const int32_t within = trip.order.within.value_or(
      kUsualWithin +
      (target ? tuning.radius + world_.TypeOf(target).movement.value_or(MovementTuning{}).radius : 0));
  const auto is_at = [&](Vec3 point, int32_t distance) {
    return Length(Across(position, point)) <= distance &&
           std::abs(int64_t{point.z} - position.z) <= std::max(tuning.height / 2, distance);
  };
  const Vec3 goal = GoalOf(trip);
  if (trip.is_whole && trip.path.size() == 1 && goal == trip.planned_to &&
      is_at(trip.path.front(), std::min(within, kUsualWithin)))
    return true;
  return is_at(goal, within) &&
         CanSee(world_.GetTerrain().Without(target), {position, 0, tuning.height}, {goal, 0, tuning.height});
}

// The further the goal, the further it may have moved.
bool PathFollowers::NeedsPlan(const Trip& trip, Vec3 position) const {
  if (trip.is_queued || world_.Now() - trip.planned_on < kMinFramesPerSearch) return false;
  const Vec3 goal = GoalOf(trip);
  const bool is_at_end = trip.path.empty() || (trip.path.size() == 1 &&
                                               Length(Across(position, trip.path.front())) <= kUsualWithin);
  return is_at_end || trip.planned_in != navigation_.Current() ||
         ExactDistance(goal, trip.planned_to) > ExactDistance(goal, position) / 4;
}

// It brakes for the end and for sharp corners, so that it does not swing wide over an edge.
void PathFollowers::Steer(ActorId actor, Trip& trip, const MovementTuning& tuning) {
  Pose pose = world_.PoseOf(actor);
  std::vector<Vec3>& path = trip.path;
  const double near =
      std::max(tuning.radius / 3.0, 1.0 * tuning.run_speed * trip.order.speed / kFramesPerSecond);
  while (path.size() > 1 && Length(Across(pose.position, path.back())) <= near) path.pop_back();
  if (path.empty() || tuning.run_speed == 0) return bodies_.Steer(actor, 0, 0);

  const Real3 way = Across(pose.position, path.back());
  const Real3 direction = Normalised(way);
  const double top = tuning.run_speed * trip.order.speed;
  const double straightness =
      path.size() > 1 ? std::max(Dot(direction, Normalised(Across(path.back(), path[path.size() - 2]))), 0.0)
                      : 0;
  const double there =
      path.size() == 1 && trip.order.target
          ? top
          : std::max(top * straightness * straightness, std::sqrt(near * tuning.acceleration));
  const Vec3 tilt =
      Rounded(direction * (std::min(std::sqrt(there * there + tuning.acceleration * Length(way)), top) /
                           tuning.run_speed * MoveInput::kFullTilt));
  bodies_.Steer(actor, static_cast<int16_t>(tilt.x), static_cast<int16_t>(tilt.y));
  pose.yaw = YawOf(Rounded(direction * kUnitsPerMetre)).value_or(pose.yaw);
  if (bodies_.MayTurn(actor)) world_.SetPose(actor, pose);
}

// One that a montage or an effect holds is not stuck.
void PathFollowers::CheckProgress(ActorId actor, Trip& trip, const MovementTuning& tuning) {
  trip.frames_unchecked = 0;
  const Body body = bodies_.Of(actor);
  const double gone =
      ExactDistance(std::exchange(trip.checked_at, body.motion.pose.position), body.motion.pose.position);
  const bool is_held = IsRestrained(body) || body.is_attached || body.playback.IsLive() ||
                       (trip.path.empty() && trip.is_queued);
  trip.stalls = is_held || gone >= std::min<double>(tuning.run_speed * trip.order.speed / 10, tuning.radius)
                    ? 0
                    : trip.stalls + 1;
  if (trip.stalls > 0) Queue(actor, trip);
  if (trip.stalls == kMaxStalls) End(actor, trip, false);
}

void PathFollowers::End(ActorId actor, Trip& trip, bool has_arrived) {
  if (trip.ending) return;
  trip.ending = has_arrived;
  bodies_.Steer(actor, 0, 0);
  ended_.push_back(actor);
}

void PathFollowers::ReportEnds() {
  if (ended_.empty()) return;
  for (const ScriptBudget budget(hooks_.scheduler, Work::kMoveEnds); !ended_.empty() && budget.IsLeft();
       ended_.pop_front()) {
    const auto trip = trips_.find(ended_.front());
    const std::optional<bool> ending = trip != trips_.end() ? trip->second.ending : std::nullopt;
    if (!ending) continue;
    trips_.erase(trip);
    if (world_.Contains(ended_.front())) hooks_.move_end(ended_.front(), *ending);
  }
}

}  // namespace throng
