#include "server/gameplay/movement/solid_bodies.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "common/movement/geometry.h"

namespace throng {
namespace {

constexpr double kShareOfOverlap = 0.5;
constexpr uint32_t kMaxLooksInCell = 6;
constexpr size_t kSlotsPerPiece = 2048;
// An actor does not notice one that is this many times narrower.
constexpr int32_t kNegligible = 4;
// Less than this is left, so that all come to rest.
constexpr double kLeastPush = 0.002 * kUnitsPerMetre;

}  // namespace

SolidBodies::SolidBodies(World& world, Bodies& bodies, const GameContent& content, WorkerPool& workers)
    : world_(world), bodies_(bodies), workers_(workers), layer_of_type_(world.Game().types.size()) {
  for (size_t i = 0; i < content.type_traits.size(); ++i) {
    if (!content.type_traits[i].is_solid) continue;
    const int32_t radius = world.Game().types[i].movement.value_or(MovementTuning{}).radius;
    const auto place =
        static_cast<size_t>(std::ranges::find(layers_, radius, &Layer::radius) - layers_.begin());
    if (place == layers_.size()) layers_.push_back({radius});
    layer_of_type_[i] = place;
  }
}

void SolidBodies::Layer::Arrange() {
  starts.assign(std::bit_ceil(2 * members.size()) + 1, 0);
  extent = {};
  const auto bucket_of = [this](const Member& member) {
    return BucketOf(CellOf(member.position.x), CellOf(member.position.y));
  };
  for (const Member& member : members) {
    ++starts[bucket_of(member)];
    extent.Include(member.position);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Member> sorted(members.size());
  for (const Member& member : members) sorted[--starts[bucket_of(member)]] = member;
  members = std::move(sorted);
}

// All pushes are found before any is made.
void SolidBodies::Step() {
  if (layers_.empty()) return;
  const std::span<const Pose> poses = world_.Poses();
  for (Layer& layer : layers_) layer.members.clear();
  for (size_t slot = 0; slot < poses.size(); ++slot) {
    const ActorId actor = world_.IdAt(slot);
    if (const std::optional<size_t> layer = layer_of_type_[IndexOf(world_.TypeIdOf(actor))];
        actor && layer && !world_.ParentOf(actor))
      layers_[*layer].members.push_back({poses[slot].position, actor.slot, bodies_.TuningOf(actor).height});
  }
  for (Layer& layer : layers_) layer.Arrange();

  std::vector<Pushes> by_piece(poses.size() / kSlotsPerPiece + 1);
  workers_.ForEach(by_piece.size(), [&](size_t piece) {
    by_piece[piece] =
        FindPushes(piece * kSlotsPerPiece, std::min((piece + 1) * kSlotsPerPiece, poses.size()));
  });
  for (const Pushes& pushes : by_piece) {
    for (const auto& [actor, way] : pushes) bodies_.Shove(actor, way);
  }
}

SolidBodies::Pushes SolidBodies::FindPushes(size_t first, size_t end) const {
  Pushes pushes;
  for (size_t slot = first; slot < end; ++slot) {
    const ActorId actor = world_.IdAt(slot);
    const std::optional<MovementTuning>& tuning = world_.TypeOf(actor).movement;
    if (!actor || !tuning || world_.ParentOf(actor)) continue;
    Real3 push;
    for (const Layer& layer : layers_)
      push =
          push + PushFrom(layer, actor, *tuning, layer_of_type_[IndexOf(world_.TypeIdOf(actor))].has_value());
    if (Dot(push, push) >= kLeastPush * kLeastPush)
      pushes.emplace_back(actor, Rounded(push * std::min(2 * tuning->radius / Length(push), 1.0)));
  }
  return pushes;
}

// A solid actor gives way to a wider one, and half way to one of its own width.
Real3 SolidBodies::PushFrom(const Layer& layer, ActorId actor, const MovementTuning& tuning,
                            bool is_solid) const {
  const Vec3 at = world_.PoseOf(actor).position;
  const int32_t reach = layer.radius + tuning.radius;
  if (tuning.radius > layer.radius * (is_solid ? 1 : kNegligible) ||
      !layer.extent.Overlaps(Box::Around(at, reach, kMaxPawnLength, tuning.height)))
    return {};
  const auto turn = static_cast<uint32_t>(world_.Now().value) * kMaxLooksInCell + actor.slot;
  Real3 push;
  for (int64_t row = layer.CellOf(at.y - reach); row <= layer.CellOf(at.y + reach); ++row) {
    for (int64_t column = layer.CellOf(at.x - reach); column <= layer.CellOf(at.x + reach); ++column) {
      const size_t bucket = layer.BucketOf(column, row);
      const uint32_t count = layer.starts[bucket + 1] - layer.starts[bucket];
      for (uint32_t look = 0; look < std::min(count, kMaxLooksInCell); ++look) {
        const Member& other =
            layer.members[layer.starts[bucket] + (count > kMaxLooksInCell ? (turn + look) % count : look)];
        const Real3 apart{static_cast<double>(at.x - other.position.x),
                          static_cast<double>(at.y - other.position.y)};
        if (Dot(apart, apart) >= 1.0 * reach * reach || other.slot == actor.slot ||
            !IsBetween(int64_t{at.z} - other.position.z, 1 - tuning.height, other.height - 1) ||
            layer.CellOf(other.position.x) != column || layer.CellOf(other.position.y) != row)
          continue;
        // Two in one place part by their slots, each its own way.
        const Real3 away =
            apart != Real3{} ? apart : ToReal(DirectionOfYaw(static_cast<Angle>(actor.slot * 40'503)));
        push = push + Normalised(away) * (reach - Length(apart));
      }
    }
  }
  return push * (is_solid && tuning.radius == layer.radius ? kShareOfOverlap / 2 : kShareOfOverlap);
}

}  // namespace throng
