#include "server/gameplay/combat/history.h"

#include <algorithm>

#include "common/game/game_definition.h"

namespace throng {

History::History(const World& world, int max_rewind_frames)
    : world_(world), frames_kept_(std::max(max_rewind_frames, 1)) {
  for (const ActorType& type : world.Game().types) {
    if (!type.movement) continue;
    widest_ = std::max(widest_, type.movement->radius);
    tallest_ = std::max(tallest_, type.movement->height);
    if (const std::optional<AttributeId> height = type.movement_links.attributes.back())
      tallest_ = static_cast<int32_t>(
          std::clamp<Amount>(world.Game().Attribute(*height).max, tallest_, kMaxPawnLength + 1));
  }
}

void History::Remember(std::shared_ptr<const Frame> frame) {
  past_.push_back(std::move(frame));
  if (past_.size() > frames_kept_) past_.pop_front();
}

// A lag beyond the limit counts as the limit.
size_t History::PlaceOfFrame(int64_t lag) const {
  return past_.size() - static_cast<size_t>(std::clamp<int64_t>(lag, 1, std::ssize(past_)));
}

ColliderClock History::ClockOf(const ViewTime& view) const {
  return static_cast<ColliderClock>(past_[PlaceOfFrame(view.lag)]->number.value);
}

// Viewers draw such an actor where its root motion has taken it by the server's present.
bool History::IsSeenAhead(const Frame& frame, Slot slot) const {
  const GameDefinition& game = world_.Game();
  if (game.montages.empty()) return false;
  const Layout& layout = game.Type(frame.columns.occupants[slot].type).layout;
  const auto word = [&](size_t index) { return frame.columns.words[layout.MontageWord(index)][slot]; };
  const MontageWords words = MontageWords::Unpack({word(0), 0, word(2)});
  return words.IsLive() && game.Montage(words.montage, words.revision).IsDrawnAhead();
}

std::optional<Vec3> History::TeleportedTo(ActorId actor, size_t place) const {
  const Word teleports = world_.WordAt(actor, Layout::kTeleportWord);
  const bool teleported =
      std::any_of(past_.begin() + static_cast<ptrdiff_t>(place), past_.end(), [&](const auto& frame) {
        return frame->columns.words[Layout::kTeleportWord][actor.slot] != teleports;
      });
  return teleported ? std::optional(world_.PoseOf(actor).position) : std::nullopt;
}

int32_t History::FarthestCarry(const ViewTime& view, Vec3 centre, int64_t radius) const {
  const Colliders& colliders = world_.GetColliders();
  return colliders.All().empty()
             ? 0
             : static_cast<int32_t>(std::min<int64_t>(
                   colliders.FarthestCarryIn(Box::Around(centre, radius, kWorldExtent, kWorldExtent),
                                             ClockOf(view), view.colliders),
                   kMaxHitLength));
}

// A client draws a rider on its collider, wherever it draws that.
Vec3 History::Carried(const ViewTime& view, ActorId actor, Vec3 position) const {
  Terrain terrain = world_.GetTerrain();
  terrain.clock = ClockOf(view);
  const Collider* under = world_.TypeOf(actor).movement ? ColliderUnder(terrain, position) : nullptr;
  return under != nullptr
             ? CarriedBetween(under->PoseAt(terrain.clock), under->PoseAt(view.colliders), position)
             : position;
}

}  // namespace throng
