#include "server/gameplay/movement/bodies.h"

#include <utility>

namespace throng {
namespace {

// Thousands of pawns fit no cache, so each is asked for this many ahead.
constexpr size_t kLookAhead = 3;

bool IsNearMovingCollider(const World& world, const MovementTuning& tuning, Vec3 position) {
  const Colliders& colliders = world.GetColliders();
  return !colliders.All().empty() &&
         colliders.AreAnyMovingIn(Box::Around(position, tuning.radius + kUnitsPerMetre, kUnitsPerMetre,
                                              tuning.height + kUnitsPerMetre),
                                  static_cast<ColliderClock>(world.Now().value));
}

}  // namespace

void Bodies::Add(ActorId actor) {
  if (world_.TypeOf(actor).movement) Wake(actor);
}

void Bodies::AddPawn(ActorId pawn, uint16_t possession) {
  Entry& entry = Wake(pawn);
  entry.is_pawn = true;
  FollowTunings(entry);
  entry.steering = {};
  if (!world_.Game().collider_geometries.empty())
    entry.body.clock = static_cast<ColliderClock>(world_.Now().value);
  entry.player = {.inputs = InputBuffer(world_.PoseOf(pawn)), .possession = possession};
  if (const auto& tuning = TunedType(entry).movement; tuning && tuning->mover == Mover::kOwner)
    entry.player.claims = std::make_unique<OwnerPoseTrack>(
        *tuning, content_.TraitsOf(world_.TypeIdOf(pawn)).can_fly, world_.Now());
  Place(entry);
}

void Bodies::RemovePawn(ActorId pawn) {
  if (!IsPawn(pawn)) return;
  Entry& entry = entries_[pawn.slot];
  entry.body = Of(pawn);
  entry.is_pawn = false;
  entry.player = {};
  FollowTunings(entry);
}

void Bodies::ForgetMoves(ActorId pawn) {
  if (!IsPawn(pawn)) return;
  Entry& entry = entries_[pawn.slot];
  entry.player.inputs = InputBuffer(world_.PoseOf(pawn));
  Place(entry);
}

void Bodies::Introduce(ActorId pawn) {
  if (!IsPawn(pawn)) return;
  Entry& entry = entries_[pawn.slot];
  entry.body = Of(pawn);
  Correct(entry, std::nullopt);
}

bool Bodies::IsPawn(ActorId actor) const {
  const Entry* entry = Find(actor);
  return entry != nullptr && entry->is_pawn;
}

void Bodies::Queue(std::span<const MoveCommand> moves) {
  for (size_t i = 0; i < moves.size(); ++i) {
    if (i + 4 * kLookAhead < moves.size() && moves[i + 4 * kLookAhead].pawn.slot < entries_.size())
      Prefetch(&entries_[moves[i + 4 * kLookAhead].pawn.slot], 2 * kCacheLineBytes);
    if (Entry* entry = Find(moves[i].pawn); entry != nullptr && entry->is_pawn)
      entry->player.inputs.Push(moves[i].move);
  }
}

void Bodies::Claim(ActorId pawn, uint16_t step, const PoseClaim& claim) {
  if (!IsPawn(pawn)) return;
  Entry& entry = entries_[pawn.slot];
  const std::unique_ptr<OwnerPoseTrack>& claims = entry.player.claims;
  if (claims && claim.placement == entry.body.placement &&
      !claims->Add(step, claim.pose, world_.GetTerrain()))
    Refuse(entry);
}

// One that is left in the air is the server's until it lands.
void Bodies::Refuse(Entry& entry) {
  ++refused_;
  entry.body = Of(entry.id);
  if (!entry.body.motion.grounded) entry.body.carried = std::max<uint16_t>(entry.body.carried, 1);
  Place(entry);
}

bool Bodies::HasReached(ActorId pawn, uint16_t step) const {
  return !IsPawn(pawn) || entries_[pawn.slot].player.inputs.HasReached(step);
}

void Bodies::Answer(ActorId pawn, uint32_t request) {
  if (IsPawn(pawn)) entries_[pawn.slot].player.answered = request;
}

void Bodies::Step(std::vector<MontageStep>& montage_steps) {
  behind_.clear();
  for (size_t slot = 0; slot < entries_.size(); ++slot) {
    if (awake_[slot] == 0) continue;
    if (slot + kLookAhead < entries_.size()) Prefetch(&entries_[slot + kLookAhead]);
    if (world_.GetLoadedMaps() != 0 && slot + kLookAhead < entries_.size()) {
      Prefetch(&caches_[slot + kLookAhead]);
      const std::span next = caches_[slot + 1].surroundings.Packets();
      if (awake_[slot + 1] != 0 && !caches_[slot + 1].stay) Prefetch(next.data(), next.size_bytes());
    }
    Entry& entry = entries_[slot];
    if (!world_.Contains(entry.id)) {
      awake_[slot] = 0;
      entry = {};
    } else if (!entry.is_pawn) {
      StepOther(entry, montage_steps);
    } else {
      InputBuffer& inputs = entry.player.inputs;
      const InputBuffer::Turn turn = inputs.TakeTurn();
      if (turn != InputBuffer::Turn::kHold) StepPawn(entry, turn == InputBuffer::Turn::kMove, montage_steps);
      AddOverdue(entry, turn == InputBuffer::Turn::kHold ? 1 : 0, montage_steps);
      if (inputs.IsBehind()) behind_.push_back(entry.id);
      if (const std::optional<Pacing> pacing = inputs.TakePacing())
        world_.Notify({Recipients::Only(world_.OwnerOf(entry.id)), *pacing, false});
    }
  }
}

void Bodies::CatchUp(std::vector<MontageStep>& montage_steps) {
  for (const ActorId pawn : std::exchange(behind_, {})) {
    if (!IsPawn(pawn)) continue;
    entries_[pawn.slot].player.inputs.CatchUp();
    StepPawn(entries_[pawn.slot], true, montage_steps);
    AddOverdue(entries_[pawn.slot], -1, montage_steps);
  }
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

int Bodies::OverdueOf(ActorId actor) const {
  const Entry* entry = Find(actor);
  return entry != nullptr ? OverdueOf(*entry) : 0;
}

int Bodies::OverdueOf(const Entry& entry) {
  const Playback& playback = entry.body.playback;
  return entry.is_pawn && playback.IsLive() &&
                 entry.player.overdue_in == std::pair(playback.key, playback.visit)
             ? entry.player.overdue
             : 0;
}

void Bodies::StepOther(Entry& entry, std::vector<MontageStep>& montage_steps) {
  MoveInput& steering = entry.steering;
  steering.yaw = world_.PoseOf(entry.id).yaw;
  steering.pitch = world_.PoseOf(entry.id).pitch;
  if (!world_.Game().collider_geometries.empty())
    entry.body.clock = static_cast<ColliderClock>(world_.Now().value - 1);
  Advance(entry, steering, montage_steps);
  steering.jump = false;
  const Motion& motion = entry.body.motion;
  const bool moves = entry.type->movement && !entry.body.is_attached &&
                     (steering.x != 0 || steering.y != 0 || motion.velocity != Vec3{} || !motion.grounded ||
                      IsNearMovingCollider(world_, *entry.type->movement, motion.pose.position));
  awake_[entry.id.slot] = moves || entry.body.playback.IsLive() || HasPassingEffects(entry.body) ? 1 : 0;
}

void Bodies::StepPawn(Entry& entry, bool by_move, std::vector<MontageStep>& montage_steps) {
  Player& player = entry.player;
  const NumberedMove& move = player.inputs.Current();
  const bool is_claimed = by_move && !IsRestrained(entry.body) && !entry.body.is_attached;
  KeepClock(entry);
  const AdvanceResult advance = Advance(entry, TakeInput(player, by_move), montage_steps);
  if (!montage_steps.empty() && montage_steps.back().actor == entry.id)
    montage_steps.back().view = {static_cast<int16_t>(world_.Now().value - move.view_frame), move.view_lead,
                                 entry.body.clock};
  if (player.claims && is_claimed) FollowClaims(entry, advance.shift);
  if (!by_move || move.checksum == NumberedMove::kUnchecked) return;
  if (move.checksum == Checksum(*entry.type, entry.body)) {
    player.correct_from = {};
  } else if (world_.Now() >= player.correct_from) {
    player.correct_from = world_.Now() + kFramesPerCorrection;
    Correct(entry, move.number);
  }
}

void Bodies::FollowClaims(Entry& entry, Vec3 root_motion) {
  Player& player = entry.player;
  Pose& pose = entry.body.motion.pose;
  if (entry.body.effects || entry.body.revision != Revision{})
    player.claims->Tune(throng::TuningOf(TunedType(entry), entry.body));
  const Playback& playback = entry.body.playback;
  const RootMotionInput drive{root_motion, playback.IsLive() && MontageOf(world_.Game(), playback).lifts};
  const std::optional<Pose> claimed = player.claims->Follow(
      player.inputs.Current().number, pose, drive, TerrainOf(world_.Game(), entry.body), world_.Now());
  if (!claimed) return Refuse(entry);
  pose = MayTurn(entry.id) ? *claimed : Pose{claimed->position, pose.yaw, pose.pitch};
  world_.SetPose(entry.id, pose);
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

// With what the world has the say in.
void Bodies::Refresh(ActorId actor, Body& body) const {
  body.motion.pose = world_.PoseOf(actor);
  body.loaded_maps = world_.GetLoadedMaps();
  body.colliders = &world_.GetColliders();
}

MoveInput Bodies::TakeInput(Player& player, bool by_move) {
  MoveInput input = player.inputs.Current().input;
  if (!player.turned_to) return input;
  const bool has_heard = std::exchange(input.yaw, *player.turned_to) == *player.turned_to;
  if (by_move && (has_heard || ++player.turned_moves == kMaxTurnedMoves)) player.turned_to.reset();
  return input;
}

AdvanceResult Bodies::Advance(Entry& entry, const MoveInput& input, std::vector<MontageStep>& montage_steps) {
  const GameDefinition& game = world_.Game();
  Body& body = entry.body;
  Refresh(entry.id, body);
  const MontagePhase phase = body.playback.phase;
  const uint64_t open = OpenActions(game, body.playback, OverdueOf(entry));
  const bool moves = !entry.is_pawn || IsMovedByServer(*entry.type, body);

  const AdvanceResult advance =
      StepBody(game, *entry.type, input, moves, body, fired_, &caches_[entry.id.slot]);
  world_.SetPose(entry.id, body.motion.pose);
  if (body.motion.pose.position.z <= fall_height_ && entry.type->movement && !body.is_attached)
    fallen_.insert(entry.id);
  const bool windows_changed = OpenActions(game, body.playback, OverdueOf(entry)) != open;
  if (body.playback.phase != phase || windows_changed || advance.strikes || !fired_.empty()) {
    montage_steps.push_back({entry.id,
                             body.playback,
                             body.playback.phase != phase,
                             windows_changed,
                             advance.strikes,
                             std::exchange(fired_, {}),
                             {.colliders = body.clock}});
  }
  return advance;
}

void Bodies::Publish() {
  for (size_t i = 0; i < told_of_.size(); ++i) {
    if (i + kLookAhead < told_of_.size()) {
      const Entry& later = entries_[told_of_[i + kLookAhead].slot];
      Prefetch(&later.id);
      Prefetch(&later.body.playback);
      Prefetch(&later.publisher);
    }
    if (Entry* entry = Find(told_of_[i]); entry == nullptr || !Publish(*entry)) told_of_[i] = {};
  }
  std::erase(told_of_, ActorId{});
}

// Returns whether its montage words may yet change.
bool Bodies::Publish(Entry& entry) {
  const MontageWords before = entry.publisher.Words();
  const MontageWords& words = entry.publisher.Update(world_.Game(), entry.body.playback, world_.Now());
  if (words != before) {
    const std::array packed = words.Pack();
    for (size_t i = 0; i < packed.size(); ++i)
      world_.SetWord(entry.id, entry.type->layout.MontageWord(i), packed[i]);
  }
  entry.is_told_of = words.phase != MontagePhase::kNone;
  return entry.is_told_of;
}

Body Bodies::Of(ActorId actor) const {
  const Entry* entry = Find(actor);
  Body body = entry != nullptr ? entry->body : Body{.revision = RevisionOf(actor)};
  const bool is_stepped = entry != nullptr && awake_[actor.slot] != 0 && IsMovedByServer(*entry->type, body);
  if (!is_stepped) body.motion = RestingMotion(actor);
  Refresh(actor, body);
  return body;
}

bool Bodies::Order(ActorId actor, const MontageOrder& order) {
  if (Find(actor) == nullptr && !std::holds_alternative<order::Play>(order)) return false;
  Entry& entry = Wake(actor);
  if (!Apply(world_.Game(), order, entry.body.playback, entry.body.revision)) return false;
  if (!std::exchange(entry.is_told_of, true)) told_of_.push_back(actor);
  return true;
}

void Bodies::Push(ActorId actor, Vec3 velocity) {
  if (!world_.TypeOf(actor).movement || world_.ParentOf(actor)) return;
  Entry& entry = Wake(actor);
  entry.body = Of(actor);
  AddImpulse(TunedType(entry), velocity, entry.body);
  if (entry.is_pawn && entry.player.claims) Place(entry);
}

void Bodies::Steer(ActorId actor, int16_t x, int16_t y) {
  if (!world_.TypeOf(actor).movement) return;
  MoveInput& steering = Wake(actor).steering;
  steering.x = x;
  steering.y = y;
}

void Bodies::Jump(ActorId actor) {
  if (world_.TypeOf(actor).movement) Wake(actor).steering.jump = true;
}

void Bodies::Change(ActorId actor, const MovementChange& change) {
  Body& body = Wake(actor).body;
  Refresh(actor, body);
  Apply(world_.Game(), world_.TypeOf(actor), change, body);
}

bool Bodies::HasEffectsOf(ActorId actor, PlayKey run) const {
  const Entry* entry = Find(actor);
  return entry != nullptr && throng::HasEffectsOf(entry->body, run);
}

MovementTuning Bodies::TuningOf(ActorId actor) const {
  const Entry* entry = Find(actor);
  return entry != nullptr ? throng::TuningOf(TunedType(*entry), entry->body)
                          : world_.Game().Tuned(world_.TypeOf(actor)).movement.value_or(MovementTuning{});
}

bool Bodies::MayTurn(ActorId actor) const {
  const Entry* entry = Find(actor);
  return entry == nullptr || throng::MayTurn(world_.Game(), *entry->type, entry->body);
}

Cylinder Bodies::CylinderOf(ActorId actor) const {
  const MovementTuning tuning = TuningOf(actor);
  return {world_.PoseOf(actor).position, tuning.radius, tuning.height};
}

void Bodies::NoteCall(ActorId pawn) {
  if (!IsPawn(pawn)) return;
  Player& player = entries_[pawn.slot].player;
  player.before_call = player.inputs.Newest();
  player.called_for = TickAtOrAfter(world_.Now());
}

std::optional<ViewTime> Bodies::ViewOf(ActorId pawn) const {
  if (!IsPawn(pawn)) return std::nullopt;
  const Entry& entry = entries_[pawn.slot];
  const NumberedMove& move = entry.player.called_for == TickAtOrAfter(world_.Now())
                                 ? entry.player.before_call
                                 : entry.player.inputs.Current();
  return ViewTime{static_cast<int16_t>(world_.Now().value - move.view_frame), move.view_lead,
                  entry.body.clock};
}

void Bodies::Shove(ActorId actor, Vec3 way) {
  Entry& entry = Wake(actor);
  Refresh(actor, entry.body);
  entry.body.motion =
      throng::Shove(entry.is_pawn ? TerrainOf(world_.Game(), entry.body) : world_.GetTerrain(),
                    TuningOf(actor), entry.body.motion, way);
  world_.SetPose(actor, entry.body.motion.pose);
  if (entry.is_pawn && entry.player.claims) Place(entry);
}

uint32_t Bodies::StepsOf(ActorId actor) const {
  return IsPawn(actor) ? entries_[actor.slot].body.steps : static_cast<uint32_t>(world_.Now().value);
}

Result<> Bodies::Attach(ActorId actor, const Attachment& attachment) {
  if (!attachment.parent && !world_.ParentOf(actor)) return {};
  if (world_.GetColliders().Find(actor) != nullptr)
    return Error{"an actor with a Collider cannot be attached; move it with MoveAlong"};
  if (Result<> attached = world_.Attach(actor, attachment); !attached) return attached;
  if (Find(actor) == nullptr && !world_.TypeOf(actor).movement) return {};
  Entry& entry = Wake(actor);
  entry.body.motion = RestingMotion(actor);
  entry.body.carried = 0;
  entry.body.is_attached = static_cast<bool>(attachment.parent);
  if (entry.is_pawn) Place(entry);
  return {};
}

void Bodies::NoteMove(ActorId actor) {
  Entry* entry = Find(actor);
  if (entry == nullptr) return;
  Add(actor);
  if (entry->is_pawn && entry->player.claims) Place(*entry);
}

void Bodies::NoteTeleport(ActorId actor, bool turned) {
  Entry* entry = Find(actor);
  if (entry == nullptr) return;
  Add(actor);
  Body& body = entry->body;
  body.motion = RestingMotion(actor);
  body.carried = 0;
  if (turned && body.playback.IsLive()) body.playback.heading = body.motion.pose.yaw;
  if (!entry->is_pawn) return;

  Place(*entry);
  Player& player = entry->player;
  ++player.teleports;
  if (!turned || !entry->type->movement) return;
  player.turned_to = body.motion.pose.yaw;
  player.turned_moves = 0;
}

void Bodies::WakeWithin(const Box& box) {
  if (box.IsEmpty()) return;
  const Box near = box.Grown(kMaxPawnLength);
  const Vec3 middle = Rounded((ToReal(near.min) + ToReal(near.max)) * 0.5);
  const int64_t radius = std::max(int64_t{near.max.x} - near.min.x, int64_t{near.max.y} - near.min.y) / 2 + 1;
  for (const Slot slot : world_.Near(middle, radius, std::nullopt).slots) Add(world_.IdAt(slot));
}

Bodies::Entry& Bodies::Wake(ActorId actor) {
  if (actor.slot >= entries_.size()) {
    entries_.resize(actor.slot + 1U);
    awake_.resize(entries_.size());
    caches_.resize(entries_.size());
  }
  if (Find(actor) == nullptr) {
    Entry& fresh = entries_[actor.slot] = {.id = actor, .type = &world_.TypeOf(actor)};
    fresh.body.is_attached = static_cast<bool>(world_.ParentOf(actor));
    FollowTunings(fresh);
    StartMovementEffects(world_.Game(), *fresh.type, fresh.body);
    awake_[actor.slot] = 0;
  }
  Entry& entry = entries_[actor.slot];
  if (std::exchange(awake_[actor.slot], 1) == 0) entry.body.motion = RestingMotion(actor);
  return entry;
}

Motion Bodies::RestingMotion(ActorId actor) const {
  return MotionAt(world_.GetTerrain(), world_.TypeOf(actor).movement.value_or(MovementTuning{}),
                  world_.PoseOf(actor));
}

// Claims that the owner made before it hears of this are ignored.
void Bodies::Place(Entry& entry) {
  ++entry.body.placement;
  if (entry.player.claims) entry.player.claims->Clear();
}

// Only the first is reliable. A later one would be out of date before it could be sent again.
void Bodies::Correct(Entry& entry, std::optional<uint16_t> step) {
  Player& player = entry.player;
  world_.Notify({Recipients::Only(world_.OwnerOf(entry.id)),
                 Correction{++player.corrections, step, player.answered, Of(entry.id), player.teleports,
                            player.turned_to, player.possession},
                 !step});
}

}  // namespace throng
