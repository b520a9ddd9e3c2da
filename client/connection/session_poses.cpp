// The Session's part that says where things are to be drawn.
#include "client/connection/session.h"

namespace throng {
namespace {

Pose PoseOnFrame(const Collider& collider, double frame) {
  const auto clock = static_cast<ColliderClock>(static_cast<int64_t>(std::floor(frame)));
  return Blend(collider.PoseAt(clock), collider.PoseAt(clock + 1), frame - std::floor(frame));
}

}  // namespace

// An attached actor is drawn from where its parent is drawn, so the two cannot drift apart.
std::optional<Pose> Session::DrawnPose(ActorId id, int depth) const {
  const Actor* actor = replica_.Find(id);
  const bool is_steered = id == pawn_ && body_.IsPlaced();
  if (actor == nullptr && (!is_steered || !body_.HasMovement() || options_.decode)) return std::nullopt;
  Pose pose = is_steered && body_.HasMovement() ? body_.Drawn(steps_.Fraction()) : InterpolatedPose(*actor);
  const auto attached = replica_.Attachments().find(id);
  if (attached == replica_.Attachments().end() || depth == kMaxAttachmentDepth) return pose;
  if (is_steered) pose = body_.Facing(pose.position);
  const std::optional<Pose> parent = DrawnPose(attached->second.parent, depth + 1);
  return parent ? attached->second.Place(*parent, pose) : pose;
}

// Colliders are drawn as the pawn meets them, which is ahead of the other actors.
double Session::ColliderFrame() const {
  return body_.HasMovement() && body_.CanStep() ? body_.Get().clock + steps_.Fraction() - 1
                                                : interpolator_.ViewFrame();
}

// So those that ride one are taken along to where it is drawn.
Pose Session::InterpolatedPose(const Actor& actor) const {
  const ActorType& type = game_.Type(actor.type);
  if (const std::optional<Pose> flying =
          type.projectile ? projectiles_.PoseOf(actor.id, steps_.Fraction()) : std::nullopt)
    return *flying;
  if (const Colliders::Entry* entry = type.movement ? nullptr : colliders_.Find(actor.id))
    return PoseOnFrame(entry->collider, ColliderFrame());
  Pose pose = interpolator_.PoseOf(actor);
  if (!type.movement || actor.level != Level::kForeground) return pose;
  const double seen = interpolator_.ViewFrame();
  const Terrain terrain =
      game_.TerrainOf(loaded_maps_, &colliders_, static_cast<ColliderClock>(RoundToInteger(seen)));
  if (const Collider* under = ColliderUnder(terrain, pose.position))
    pose.position =
        CarriedBetween(PoseOnFrame(*under, seen), PoseOnFrame(*under, ColliderFrame()), pose.position);
  return pose;
}

std::vector<PredictedProjectile> Session::DrawnProjectiles() const {
  return projectiles_.Unconfirmed(steps_.Fraction());
}

Terrain Session::DrawnTerrain() const {
  return game_.TerrainOf(loaded_maps_, &colliders_,
                         static_cast<ColliderClock>(RoundToInteger(ColliderFrame())));
}

}  // namespace throng
