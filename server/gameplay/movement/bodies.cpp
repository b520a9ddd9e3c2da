#include "server/gameplay/movement/bodies.h"

#include <utility>

namespace throng {
namespace {

// Thousands of pawns fit no cache, so each is asked for this many ahead.
constexpr size_t kLookAhead = 12;

// Fewer are not worth waking a thread for.
constexpr size_t kMontagesPerPiece = 512;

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

void Bodies::Claim(ActorId pawn, uint16_t step, const PoseClaim& claim) {
  if (!IsPawn(pawn)) return;
  Entry& entry = entries_[pawn.slot];
  const std::unique_ptr<OwnerPoseTrack>& claims = entry.player.claims;
  if (!claims || claim.placement != entry.body.placement ||
      claims->Add(step, claim.pose, world_.GetTerrain()))
    return;
  ++refused_;
  Refuse(entry, world_.PoseOf(pawn));
}

// One that is left in the air is the server's until it lands.
void Bodies::Refuse(Entry& entry, const Pose& pose) {
  entry.body = BodyAt(entry.id, pose);
  if (!entry.body.motion.grounded) entry.body.carried = std::max<uint16_t>(entry.body.carried, 1);
  Place(entry);
}

bool Bodies::HasReached(ActorId pawn, uint16_t step) const {
  return !IsPawn(pawn) || entries_[pawn.slot].player.inputs.HasReached(step);
}

void Bodies::Answer(ActorId pawn, uint32_t request) {
  if (IsPawn(pawn)) entries_[pawn.slot].player.answered = request;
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

// With what the world has the say in.
void Bodies::Refresh(ActorId actor, Body& body) const {
  body.motion.pose = world_.PoseOf(actor);
  body.loaded_maps = world_.GetLoadedMaps();
  body.colliders = &world_.GetColliders();
}

// The words are worked out on any thread, and then written in order.
void Bodies::Publish() {
  std::vector<std::vector<NewWords>> by_piece(told_of_.size() / kMontagesPerPiece + 1);
  workers_.ForEach(by_piece.size(), [&](size_t piece) {
    const std::span rest = std::span(told_of_).subspan(piece * kMontagesPerPiece);
    by_piece[piece] = UpdateMontageWords(rest.first(std::min(rest.size(), kMontagesPerPiece)));
  });
  for (const std::vector<NewWords>& changes : by_piece) {
    for (const auto& [actor, layout, words] : changes) {
      for (size_t i = 0; i < words.size(); ++i) world_.PrefetchWord(actor, layout->MontageWord(i));
    }
    for (const auto& [actor, layout, words] : changes) {
      for (size_t i = 0; i < words.size(); ++i) world_.SetWord(actor, layout->MontageWord(i), words[i]);
    }
  }
  std::erase(told_of_, ActorId{});
}

// It blanks the actors whose words will not change again.
std::vector<Bodies::NewWords> Bodies::UpdateMontageWords(std::span<ActorId> actors) {
  std::vector<NewWords> changes;
  for (size_t i = 0; i < actors.size(); ++i) {
    if (i + kLookAhead < actors.size()) {
      const Entry& later = entries_[actors[i + kLookAhead].slot];
      Prefetch(&later.id);
      Prefetch(&later.body.playback);
      Prefetch(&later.publisher);
    }
    Entry* entry = Find(actors[i]);
    if (entry != nullptr) {
      const MontageWords before = entry->publisher.Words();
      const MontageWords& words = entry->publisher.Update(world_.Game(), entry->body.playback, world_.Now());
      if (words != before) changes.push_back({entry->id, &entry->type->layout, words.Pack()});
      entry->is_told_of = words.phase != MontagePhase::kNone;
    }
    if (entry == nullptr || !entry->is_told_of) actors[i] = {};
  }
  return changes;
}

Body Bodies::BodyAt(ActorId actor, const Pose& pose) const {
  const Entry* entry = Find(actor);
  Body body = entry != nullptr ? entry->body : Body{.revision = RevisionOf(actor)};
  const bool is_stepped = entry != nullptr && awake_[actor.slot] != 0 && IsMovedByServer(*entry->type, body);
  if (!is_stepped) body.motion = RestingMotion(actor, pose);
  Refresh(actor, body);
  body.motion.pose = pose;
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
    ids_.resize(entries_.size());
    awake_.resize(entries_.size());
    caches_.resize(entries_.size());
  }
  if (Find(actor) == nullptr) {
    Entry& fresh = entries_[actor.slot] = {.id = actor, .type = &world_.TypeOf(actor)};
    ids_[actor.slot] = actor;
    fresh.body.is_attached = static_cast<bool>(world_.ParentOf(actor));
    FollowTunings(fresh);
    StartMovementEffects(world_.Game(), *fresh.type, fresh.body);
    awake_[actor.slot] = 0;
  }
  Entry& entry = entries_[actor.slot];
  if (std::exchange(awake_[actor.slot], 1) == 0) entry.body.motion = RestingMotion(actor);
  return entry;
}

Motion Bodies::RestingMotion(ActorId actor, const Pose& pose) const {
  return MotionAt(world_.GetTerrain(), world_.TypeOf(actor).movement.value_or(MovementTuning{}), pose);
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
