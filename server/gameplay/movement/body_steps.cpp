// Bodies are stepped in chunks of slots, on any thread. A step reads the world and changes only its own
// entry. What else it leads to is applied afterwards in the order of slots, so the result is the same with
// any number of threads.
#include <utility>

#include "server/gameplay/movement/bodies.h"

namespace throng {
namespace {

// Thousands of pawns fit no cache, so each is asked for this many ahead.
constexpr size_t kStepsAhead = 4;
constexpr size_t kMovesAhead = 16;

// Fewer than these are not worth waking a thread for.
constexpr size_t kSlotsPerChunk = 1024;
constexpr size_t kMovesPerThread = 1024;

bool IsNearMovingCollider(const World& world, const MovementTuning& tuning, Vec3 position) {
  const Colliders& colliders = world.GetColliders();
  return !colliders.All().empty() &&
         colliders.AreAnyMovingIn(Box::Around(position, tuning.radius + kUnitsPerMetre, kUnitsPerMetre,
                                              tuning.height + kUnitsPerMetre),
                                  static_cast<ColliderClock>(world.Now().value));
}

}  // namespace

// Each thread has a range of slots, so a pawn's moves keep their order.
void Bodies::Queue(std::span<const MoveCommand> moves) {
  const size_t ranges = std::min(workers_.Threads(), moves.size() / kMovesPerThread + 1);
  workers_.ForEach(ranges, [&](size_t range) {
    const size_t first = entries_.size() * range / ranges;
    const size_t end = entries_.size() * (range + 1) / ranges;
    std::vector<const MoveCommand*> own;
    own.reserve(moves.size());
    for (const MoveCommand& command : moves) {
      if (command.pawn.slot >= first && command.pawn.slot < end) own.push_back(&command);
    }
    for (size_t i = 0; i < own.size(); ++i) {
      if (i + kMovesAhead < own.size())
        Prefetch(&entries_[own[i + kMovesAhead]->pawn.slot], 2 * kCacheLineBytes);
      if (Entry* entry = Find(own[i]->pawn); entry != nullptr && entry->is_pawn)
        entry->player.inputs.Push(own[i]->move);
    }
  });
}

void Bodies::Step(std::vector<MontageStep>& montage_steps) {
  behind_.clear();
  results_.resize(entries_.size() / kSlotsPerChunk + 1);
  workers_.ForEach(results_.size(),
                   [this](size_t chunk) { StepChunk(chunk * kSlotsPerChunk, results_[chunk]); });
  for (StepResults& results : results_) Commit(results, montage_steps);
}

void Bodies::CatchUp(std::vector<MontageStep>& montage_steps) {
  StepResults& results = results_.front();
  for (const ActorId pawn : std::exchange(behind_, {})) {
    if (!IsPawn(pawn)) continue;
    entries_[pawn.slot].player.inputs.CatchUp();
    StepPawn(entries_[pawn.slot], true, results);
    AddOverdue(entries_[pawn.slot], -1, results.montage_steps);
  }
  Commit(results, montage_steps);
}

// An entry is asked for first, and what it points to once it has come.
void Bodies::PrefetchAfter(size_t slot, size_t end) const {
  if (slot + 2 * kStepsAhead < end && awake_[slot + 2 * kStepsAhead] != 0)
    Prefetch(&entries_[slot + 2 * kStepsAhead]);
  if (slot + kStepsAhead >= end || awake_[slot + kStepsAhead] == 0) return;
  if (const MovementEffects* effects = entries_[slot + kStepsAhead].body.effects.get()) Prefetch(effects);
  if (const MovementEffects* effects = entries_[slot + 1].body.effects.get())
    Prefetch(effects->list.data(), effects->list.empty() ? 0 : 1);
  if (world_.GetLoadedMaps() == 0) return;
  Prefetch(&caches_[slot + kStepsAhead]);
  if (awake_[slot + 1] == 0 || caches_[slot + 1].stay) return;
  const std::span packets = caches_[slot + 1].surroundings.Packets();
  Prefetch(packets.data(), packets.size_bytes());
}

void Bodies::StepChunk(size_t first, StepResults& results) {
  const size_t end = std::min(first + kSlotsPerChunk, entries_.size());
  for (size_t slot = first; slot < end; ++slot) {
    if (awake_[slot] == 0) continue;
    PrefetchAfter(slot, end);
    Entry& entry = entries_[slot];
    if (!world_.Contains(entry.id)) {
      awake_[slot] = 0;
      entry = {};
      ids_[slot] = {};
    } else if (!entry.is_pawn) {
      StepOther(entry, results);
    } else {
      InputBuffer& inputs = entry.player.inputs;
      const InputBuffer::Turn turn = inputs.TakeTurn();
      if (turn != InputBuffer::Turn::kHold) StepPawn(entry, turn == InputBuffer::Turn::kMove, results);
      AddOverdue(entry, turn == InputBuffer::Turn::kHold ? 1 : 0, results.montage_steps);
      if (inputs.IsBehind()) results.behind.push_back(entry.id);
      if (const std::optional<Pacing> pacing = inputs.TakePacing())
        results.pacings.emplace_back(entry.id, *pacing);
    }
  }
}

// It leaves the results empty.
void Bodies::Commit(StepResults& results, std::vector<MontageStep>& montage_steps) {
  const auto drain = [](auto& list, const auto& apply) {
    for (auto& item : list) apply(item);
    list.clear();
  };
  drain(results.poses, [this](const auto& moved) { world_.SetPose(moved.first, moved.second); });
  drain(results.montage_steps, [&](MontageStep& step) { montage_steps.push_back(std::move(step)); });
  drain(results.corrections,
        [this](const auto& wrong) { Correct(entries_[wrong.first.slot], wrong.second); });
  drain(results.pacings, [this](const auto& paced) {
    world_.Notify({Recipients::Only(world_.OwnerOf(paced.first)), paced.second, false});
  });
  drain(results.behind, [this](ActorId pawn) { behind_.push_back(pawn); });
  drain(results.fallen, [this](ActorId actor) { fallen_.insert(actor); });
  refused_ += std::exchange(results.refused, 0);
}

void Bodies::AddOverdue(Entry& entry, int frames, std::vector<MontageStep>& montage_steps) {
  const int before = OverdueOf(entry);
  if (before == 0 && frames <= 0) return;
  const Playback& playback = entry.body.playback;
  entry.player.overdue = std::min(before + frames, kMaxMontageSteps);
  entry.player.overdue_in = {playback.key, playback.visit};
  if (playback.IsLive())
    montage_steps.push_back({.actor = entry.id, .playback = playback, .windows_changed = true});
}

void Bodies::StepOther(Entry& entry, StepResults& results) {
  MoveInput& steering = entry.steering;
  steering.yaw = world_.PoseOf(entry.id).yaw;
  steering.pitch = world_.PoseOf(entry.id).pitch;
  if (!world_.Game().collider_geometries.empty())
    entry.body.clock = static_cast<ColliderClock>(world_.Now().value - 1);
  Advance(entry, steering, results);
  results.poses.emplace_back(entry.id, entry.body.motion.pose);
  steering.jump = false;
  const Motion& motion = entry.body.motion;
  const bool moves = entry.type->movement && !entry.body.is_attached &&
                     (steering.x != 0 || steering.y != 0 || motion.velocity != Vec3{} || !motion.grounded ||
                      IsNearMovingCollider(world_, *entry.type->movement, motion.pose.position));
  awake_[entry.id.slot] = moves || entry.body.playback.IsLive() || HasPassingEffects(entry.body) ? 1 : 0;
}

void Bodies::StepPawn(Entry& entry, bool by_move, StepResults& results) {
  std::vector<MontageStep>& montage_steps = results.montage_steps;
  Player& player = entry.player;
  const NumberedMove& move = player.inputs.Current();
  const bool is_claimed = by_move && !IsRestrained(entry.body) && !entry.body.is_attached;
  KeepClock(entry);
  const AdvanceResult advance = Advance(entry, TakeInput(player, by_move), results);
  if (!montage_steps.empty() && montage_steps.back().actor == entry.id)
    montage_steps.back().view = {static_cast<int16_t>(world_.Now().value - move.view_frame), move.view_lead,
                                 entry.body.clock};
  if (player.claims && is_claimed && !FollowClaims(entry, advance.shift)) {
    ++results.refused;
    Refuse(entry, entry.body.motion.pose);
  }
  results.poses.emplace_back(entry.id, entry.body.motion.pose);
  if (!by_move || move.checksum == NumberedMove::kUnchecked) return;
  if (move.checksum == Checksum(*entry.type, entry.body)) {
    player.correct_from = {};
  } else if (world_.Now() >= player.correct_from) {
    player.correct_from = world_.Now() + kFramesPerCorrection;
    results.corrections.emplace_back(entry.id, move.number);
  }
}

// Returns false if the claim is refused.
bool Bodies::FollowClaims(Entry& entry, Vec3 root_motion) {
  Player& player = entry.player;
  Pose& pose = entry.body.motion.pose;
  if (entry.body.effects || entry.body.revision != Revision{})
    player.claims->Tune(throng::TuningOf(TunedType(entry), entry.body));
  const Playback& playback = entry.body.playback;
  const RootMotionInput drive{root_motion, playback.IsLive() && MontageOf(world_.Game(), playback).lifts};
  const std::optional<Pose> claimed = player.claims->Follow(
      player.inputs.Current().number, pose, drive, TerrainOf(world_.Game(), entry.body), world_.Now());
  if (!claimed) return false;
  pose = MayTurn(entry.id) ? *claimed : Pose{claimed->position, pose.yaw, pose.pitch};
  return true;
}

void Bodies::KeepClock(Entry& entry) const {
  if (world_.Game().collider_geometries.empty()) return;
  const auto due = static_cast<ColliderClock>(world_.Now().value - 1);
  const int64_t drift = std::abs(int64_t{static_cast<int32_t>(due - entry.body.clock)});
  if (drift >= kMaxClockDrift ||
      (drift >= kClockDrift &&
       !IsNearMovingCollider(world_, TuningOf(entry.id), world_.PoseOf(entry.id).position)))
    entry.body.clock = due;
}

MoveInput Bodies::TakeInput(Player& player, bool by_move) {
  MoveInput input = player.inputs.Current().input;
  if (!player.turned_to) return input;
  const bool has_heard = std::exchange(input.yaw, *player.turned_to) == *player.turned_to;
  if (by_move && (has_heard || ++player.turned_moves == kMaxTurnedMoves)) player.turned_to.reset();
  return input;
}

AdvanceResult Bodies::Advance(Entry& entry, const MoveInput& input, StepResults& results) {
  const GameDefinition& game = world_.Game();
  Body& body = entry.body;
  Refresh(entry.id, body);
  const MontagePhase phase = body.playback.phase;
  const uint64_t open = OpenActions(game, body.playback, OverdueOf(entry));
  const bool moves = !entry.is_pawn || IsMovedByServer(*entry.type, body);

  const AdvanceResult advance =
      StepBody(game, *entry.type, input, moves, body, results.fired, &caches_[entry.id.slot]);
  if (body.motion.pose.position.z <= fall_height_ && entry.type->movement && !body.is_attached)
    results.fallen.push_back(entry.id);
  const bool windows_changed = OpenActions(game, body.playback, OverdueOf(entry)) != open;
  if (body.playback.phase != phase || windows_changed || advance.strikes || !results.fired.empty()) {
    results.montage_steps.push_back({entry.id,
                                     body.playback,
                                     body.playback.phase != phase,
                                     windows_changed,
                                     advance.strikes,
                                     std::exchange(results.fired, {}),
                                     {.colliders = body.clock}});
  }
  return advance;
}

}  // namespace throng
