#include "server/gameplay/level/triggers.h"

#include <algorithm>

#include "common/collision/casts.h"

namespace throng {
namespace {

bool CrossesBox(Real3 from, Real3 to, Real3 min, Real3 max) {
  double entry = 0;
  double exit = 1;
  for (const auto axis : {&Real3::x, &Real3::y, &Real3::z}) {
    const double way = to.*axis - from.*axis;
    if (way == 0 && (from.*axis < min.*axis || from.*axis > max.*axis)) return false;
    if (way == 0) continue;
    const auto [first, second] =
        std::minmax({(min.*axis - from.*axis) / way, (max.*axis - from.*axis) / way});
    entry = std::max(entry, first);
    exit = std::min(exit, second);
  }
  return entry <= exit;
}

// An upright line of that height goes from the one place to the other.
bool CrossesSphere(Real3 from, Real3 to, double height, double radius) {
  for (Real3* end : {&from, &to}) end->z = std::clamp(0.0, end->z, end->z + height);
  const Real3 way = to - from;
  return Length(from + way * (way == Real3{} ? 0 : std::clamp(-Dot(from, way) / Dot(way, way), 0.0, 1.0))) <=
         radius;
}

}  // namespace

bool Triggers::Pairs::Set(ActorId trigger, ActorId actor, bool is_in) {
  if (is_in) return by_trigger.emplace(trigger, actor).second && by_actor.emplace(actor, trigger).second;
  return by_trigger.erase({trigger, actor}) > 0 && by_actor.erase({actor, trigger}) > 0;
}

std::vector<ActorId> Triggers::Pairs::Of(const std::set<Pair>& pairs, ActorId first) {
  std::vector<ActorId> seconds;
  for (auto pair = pairs.lower_bound({first, {}}); pair != pairs.end() && pair->first == first; ++pair)
    seconds.push_back(pair->second);
  return seconds;
}

Triggers::Triggers(World& world, const GameContent& content, const Hooks& hooks, WorkerPool& workers)
    : world_(world), traits_(content.type_traits), hooks_(hooks), workers_(workers) {
  for (const ActorType& type : world.Game().types) {
    if (!type.movement) continue;
    widest_ = std::max(widest_, type.movement->radius);
    tallest_ = std::max(tallest_, type.movement->height);
  }
}

void Triggers::Add(ActorId actor) {
  if (traits_.empty()) return;
  const std::optional<TriggerShape>& shape = traits_[IndexOf(world_.TypeIdOf(actor))].trigger;
  if (!shape) return;
  volumes_[actor] = {&*shape, world_.PoseOf(actor), world_.Now() - kFramesToRest};
  restless_.insert(actor);
}

void Triggers::Remove(ActorId gone) {
  if (volumes_.empty()) return;
  volumes_.erase(gone);
  restless_.erase(gone);
  for (const ActorId trigger : Pairs::Of(found_.by_actor, gone)) SetFound(trigger, gone, false);
  for (const ActorId actor : Pairs::Of(found_.by_trigger, gone)) SetFound(gone, actor, false);
  for (const ActorId trigger : Pairs::Of(told_.by_actor, gone)) Report({trigger, gone, false});
  for (const ActorId actor : Pairs::Of(told_.by_trigger, gone)) Report({gone, actor, false});
}

std::vector<ActorId> Triggers::ActorsIn(ActorId trigger) const {
  return Pairs::Of(told_.by_trigger, trigger);
}

// It looks again only once the hooks have heard all, which bounds what waits for them.
void Triggers::Step() {
  if (untold_.empty() && !volumes_.empty()) Search();
  if (untold_.empty()) return;
  for (const ScriptBudget budget(hooks_.scheduler, Work::kTriggers); !untold_.empty() && budget.IsLeft();
       untold_.pop_front())
    Report(untold_.front());
}

void Triggers::Report(const Crossing& crossing) {
  const auto [trigger, actor, enters] = crossing;
  if (world_.Contains(trigger) && world_.Contains(actor) && told_.Set(trigger, actor, enters))
    hooks_.trigger(trigger, actor, enters);
}

bool Triggers::SetFound(ActorId trigger, ActorId actor, bool is_in) {
  const bool is_news = found_.Set(trigger, actor, is_in);
  if (is_news) seen_[actor.slot].triggers += is_in ? 1 : -1;
  return is_news;
}

void Triggers::Note(ActorId trigger, ActorId actor, bool is_in) {
  if (SetFound(trigger, actor, is_in)) untold_.push_back({trigger, actor, is_in});
}

// On any thread. It changes only what has been seen of these slots.
Triggers::Moves Triggers::FindMoves(size_t first, size_t end) {
  Moves moves;
  const std::span<const Pose> poses = world_.Poses();
  const Box extent = tree_.Extent();
  for (size_t slot = first; slot < end; ++slot) {
    const ActorId actor = world_.IdAt(slot);
    if (!actor) continue;
    if (traits_[IndexOf(world_.TypeIdOf(actor))].trigger) moves.triggers.push_back(actor);
    Seen& seen = seen_[slot];
    if (seen.actor == actor && seen.position == poses[slot].position) continue;
    const Seen before = std::exchange(
        seen, {actor, poses[slot].position, world_.WordAt(actor, Layout::kTeleportWord), seen.triggers});
    Box way{before.position, before.position};
    way.Include(seen.position);
    if (seen.triggers > 0 || extent.Overlaps(way)) moves.near_triggers.emplace_back(before, seen);
  }
  return moves;
}

void Triggers::Search() {
  seen_.resize(world_.Poses().size());
  std::vector<Moves> by_piece(seen_.size() / kSlotsPerPiece + 1);
  workers_.ForEach(by_piece.size(), [&](size_t piece) {
    by_piece[piece] = FindMoves(piece * kSlotsPerPiece, std::min((piece + 1) * kSlotsPerPiece, seen_.size()));
  });
  for (const Moves& moves : by_piece) {
    for (const ActorId trigger : moves.triggers) {
      const auto own = volumes_.find(trigger);
      const Pose& pose = world_.PoseOf(trigger);
      if (own == volumes_.end() || std::exchange(own->second.pose, pose) == pose) continue;
      own->second.moved_on = world_.Now();
      restless_.insert(trigger);
    }
  }
  for (const Moves& moves : by_piece) {
    for (const auto& [before, now] : moves.near_triggers) SearchFromActor(before, now);
  }
  for (const ActorId trigger : restless_) SearchFromTrigger(trigger, volumes_.at(trigger));
  if (world_.Now().value % kFramesToRest == 0 || volumes_.size() <= kFewTriggers) RebuildTree();
}

// One that passes through within a frame enters and leaves. A teleport passes through nothing.
void Triggers::SearchFromActor(const Seen& before, const Seen& now) {
  const Vec3 from =
      before.actor == now.actor && before.teleports == now.teleports ? before.position : now.position;
  Box way{from, from};
  way.Include(now.position);
  std::vector<ActorId> near =
      now.triggers > 0 ? Pairs::Of(found_.by_actor, now.actor) : std::vector<ActorId>();
  const auto was_in = std::ssize(near);
  tree_.ForEachIn(way, [&](uint32_t place) {
    if (in_tree_[place].second.Overlaps(way)) near.push_back(in_tree_[place].first);
  });
  std::sort(near.begin() + was_in, near.end());
  for (auto trigger = near.begin(); trigger != near.end(); ++trigger) {
    const bool is_first_look =
        trigger < near.begin() + was_in || !std::binary_search(near.begin(), near.begin() + was_in, *trigger);
    if (!is_first_look || !volumes_.contains(*trigger) || restless_.contains(*trigger)) continue;
    if (Touches(*trigger, now.actor, from, now.position)) Note(*trigger, now.actor, true);
    if (!Touches(*trigger, now.actor, now.position, now.position)) Note(*trigger, now.actor, false);
  }
}

void Triggers::SearchFromTrigger(ActorId trigger, const Volume& volume) {
  const auto is_in = [&](ActorId actor) {
    return Touches(trigger, actor, world_.PoseOf(actor).position, world_.PoseOf(actor).position);
  };
  for (const ActorId actor : Pairs::Of(found_.by_trigger, trigger)) Note(trigger, actor, is_in(actor));
  const Box box = BoxAround(volume);
  std::vector<Slot> near =
      world_.Near(volume.pose.position, (int64_t{box.max.x} - box.min.x) / 2, std::nullopt).slots;
  std::erase_if(near, [&](Slot slot) { return !is_in(world_.IdAt(slot)); });
  std::ranges::sort(near);
  for (const Slot slot : near) Note(trigger, world_.IdAt(slot), true);
}

void Triggers::RebuildTree() {
  if (std::erase_if(restless_, [this](ActorId trigger) {
        return world_.Now() - volumes_.at(trigger).moved_on >= kFramesToRest;
      }) == 0)
    return;
  in_tree_.clear();
  std::vector<Box> boxes;
  for (const auto& [trigger, volume] : volumes_) {
    if (!restless_.contains(trigger))
      boxes.push_back(in_tree_.emplace_back(trigger, BoxAround(volume)).second);
  }
  tree_ = BoxTree(boxes);
  in_tree_ = tree_.InOrder(in_tree_);
}

// It holds the feet of all who touch it.
Box Triggers::BoxAround(const Volume& volume) const {
  const auto& [size, radius, types] = *volume.shape;
  return Box::Around(volume.pose.position, (int64_t{size.x} + size.y) / 2 + radius + 2 * int64_t{widest_} + 1,
                     radius + tallest_ + widest_, size.z + radius + widest_);
}

bool Triggers::Touches(ActorId trigger, ActorId actor, Vec3 from, Vec3 to) const {
  const Volume& volume = volumes_.at(trigger);
  const auto& [size, radius, types] = *volume.shape;
  const ActorType& type = world_.TypeOf(actor);
  if (actor == trigger || (types.empty() ? !type.movement : std::ranges::count(types, type.name) == 0))
    return false;
  const double width = type.movement ? type.movement->radius : 0;
  const double height = type.movement ? type.movement->height : 0;
  const Placement placement(volume.pose);
  const Real3 start = placement.ToLocal(ToReal(from));
  const Real3 end = placement.ToLocal(ToReal(to));
  if (radius > 0) return CrossesSphere(start, end, height, radius + width);
  const Real3 half{size.x / 2.0 + width, size.y / 2.0 + width};
  return CrossesBox(start, end, {-half.x, -half.y, -height}, {half.x, half.y, static_cast<double>(size.z)});
}

}  // namespace throng
