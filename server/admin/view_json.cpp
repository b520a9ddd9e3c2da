#include "server/admin/view_json.h"

#include <cmath>

#include "server/net/shard_reports.h"

namespace throng {
namespace {

double RoundedMetres(float units) { return std::round(units / 100.0) / 100; }

// There is none while a place is free, or if there are no places.
Json RadiusJson(float units) {
  return std::isfinite(units) ? Json(RoundedMetres(std::max(units, 0.0F))) : Json();
}

Json CapsJson(const GameTypes& game, const ViewReport& view, GroupId group) {
  if (group == kAlwaysForeground) return {};
  const Caps caps = view.rules.CapsOf(group, game, view.coded->settings);
  return {{"foreground", caps.foreground}, {"midground", caps.midground}};
}

Json MomentJson(std::optional<FrameNumber> frame, FrameNumber now) {
  if (!frame) return {};
  return {{"frame", frame->value}, {"ms_ago", DurationOfFrames(now - *frame).count() / 1000}};
}

// The order in which a view fills its places, but for the head start of those that hold one.
class RankOrder {
 public:
  RankOrder(const GameTypes& game, const ViewReport& view)
      : game_(game), view_(view), frame_(*view.coded->frame) {
    std::vector<PriorityActor> priority_actors;
    ViewRules(view.rules).ListPriorities(frame_, view.coded->settings, priority_actors);
    for (const auto [slot, priority] : priority_actors) priorities_.emplace(slot, priority);
  }

  float DistanceTo(Slot slot) const { return Distance(frame_.poses[slot].position, view_.origin); }

  // From 1, in its group. Nothing if it needs no place.
  std::optional<size_t> RankOf(Slot slot) const {
    if (!Contends(slot)) return std::nullopt;
    const auto own_key = KeyOf(slot);
    size_t rank = 1;
    for (size_t place = 0; place < frame_.SlotCount(); ++place) {
      const auto other = static_cast<Slot>(place);
      if (Contends(other) && OccupantOf(other).group == OccupantOf(slot).group && KeyOf(other) < own_key)
        ++rank;
    }
    return rank;
  }

  // What comes before distance, or null.
  Json OverrideOf(Slot slot) const {
    const Occupant& occupant = OccupantOf(slot);
    const Level floor = FloorOf(game_, occupant);
    if (occupant.owner == view_.player) return {{"kind", "owned"}};
    if (occupant.group == kAlwaysForeground) return {{"kind", "always_foreground"}};
    if (const auto priority = priorities_.find(slot);
        priority != priorities_.end() && floor != Level::kForeground) {
      const std::optional<Author> author = view_.rules.AuthorOfPriority(frame_.IdAt(slot));
      const char* in_view = author == Author::kClient ? "client" : "server";
      return {
          {"kind", "priority"}, {"priority", priority->second}, {"by", author ? in_view : "server_for_all"}};
    }
    if (floor == Level::kBackground) return {};
    return {{"kind", "minimum_level"}, {"level", NameOf(floor)}};
  }

 private:
  const Occupant& OccupantOf(Slot slot) const { return frame_.columns.occupants[slot]; }

  bool Contends(Slot slot) const {
    const Occupant& occupant = OccupantOf(slot);
    return occupant.generation != 0 && occupant.owner != view_.player &&
           FloorOf(game_, occupant) != Level::kForeground;
  }

  std::tuple<int, float, Slot> KeyOf(Slot slot) const {
    const auto priority = priorities_.find(slot);
    return {priority != priorities_.end() ? priority->second : INT_MAX, DistanceTo(slot), slot};
  }

  const GameTypes& game_;
  const ViewReport& view_;
  const Frame& frame_;
  std::map<Slot, Priority> priorities_;
};

// An actor that has only just joined a near level is in no acknowledged snapshot of it.
LevelProgress ProgressOf(const ViewReport& view, Slot slot, Level level) {
  if (level == Level::kBackground)
    return slot / kSliceSlots < view.slices.size() ? view.slices[slot / kSliceSlots] : LevelProgress{};
  const auto& [members, acknowledged_members, progress] = view.near[level];
  const bool is_known =
      static_cast<size_t>(std::ranges::find(members, slot) - members.begin()) < acknowledged_members;
  return {progress.sent, is_known ? progress.acknowledged : std::nullopt};
}

}  // namespace

std::vector<Level> LevelsIn(const ViewReport& view) {
  std::vector<Level> levels(view.coded->frame->SlotCount(), Level::kBackground);
  for (const Level level : {Level::kMidground, Level::kForeground}) {
    for (const Slot slot : view.near[level].members) levels[slot] = level;
  }
  return levels;
}

Json ViewJson(const GameTypes& game, const ViewReport& view) {
  const std::vector<Level> levels = LevelsIn(view);
  Json counts = Json::object();
  PerLevel<size_t> actors;
  for (size_t slot = 0; slot < levels.size(); ++slot)
    actors[levels[slot]] += view.coded->frame->IdAt(slot) ? 1 : 0;
  for (const Level level : kLevels) counts[NameOf(level)] = actors[level];
  return {{"origin", ToJson(view.origin)},
          {"actors", counts},
          {"cap", CapsJson(game, view, kProximityBased)},
          {"radius",
           {{"foreground", RadiusJson(view.radii.foreground)}, {"midground", RadiusJson(view.radii.near)}}}};
}

Json WhyJson(const GameTypes& game, const ViewReport& view, ActorId actor) {
  const Frame& frame = *view.coded->frame;
  const RankOrder contest(game, view);
  const GroupId group = frame.columns.occupants[actor.slot].group;
  const std::optional<size_t> rank = contest.RankOf(actor.slot);
  const Level level = LevelsIn(view)[actor.slot];
  const LevelProgress progress = ProgressOf(view, actor.slot, level);
  return {{"client", NameOf(view.player)},
          {"actor", actor.Packed()},
          {"frame", frame.number.value},
          {"group", game.groups[IndexOf(group)].name},
          {"rank", rank ? Json(*rank) : Json()},
          {"distance", RoundedMetres(contest.DistanceTo(actor.slot))},
          {"override", contest.OverrideOf(actor.slot)},
          {"cap", CapsJson(game, view, group)},
          {"level", NameOf(level)},
          {"last_sent", MomentJson(progress.sent, frame.number)},
          {"last_acknowledged", MomentJson(progress.acknowledged, frame.number)}};
}

}  // namespace throng
