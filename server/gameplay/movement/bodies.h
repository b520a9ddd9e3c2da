// Steps the actors that move or play a montage: a pawn by its owner's moves, and any other once a frame until
// it comes to rest. It corrects an owner whose prediction was wrong.
#pragma once

#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "common/base/prefetch.h"
#include "common/collision/casts.h"
#include "common/movement/movement_cache.h"
#include "common/movement/movement_change.h"
#include "server/base/worker_pool.h"
#include "server/content/content.h"
#include "server/gameplay/combat/montage_publisher.h"
#include "server/gameplay/movement/input_buffer.h"
#include "server/gameplay/movement/owner_pose_track.h"
#include "server/world/world.h"

namespace throng {

// What a player saw: the world this many frames ago, time-sensitive montages less than that, and the
// colliders by its pawn's clock.
struct ViewTime {
  int64_t lag = 0;
  int64_t lead = 0;
  ColliderClock colliders = 0;
};

// One step in which something happened in a montage.
struct MontageStep {
  ActorId actor;
  Playback playback;  // after it
  bool phase_changed = false;
  bool windows_changed = false;
  bool strikes = false;
  std::vector<Firing> fired;
  ViewTime view;  // of the actor's player
};

class Bodies {
 public:
  // While its owner's checksums stay wrong, a pawn's state is sent again this often.
  static constexpr int kFramesPerCorrection = 3;
  // The moves that were on their way do not undo a teleport's turn. It holds until a move has its yaw, or for
  // this many.
  static constexpr uint8_t kMaxTurnedMoves = kFramesPerSecond;

  // A pawn's clock for the colliders falls behind the frames while its moves are late. Setting it is a
  // correction, so that waits until it is this far out and no collider moves near the pawn, or else until it
  // is that far out.
  static constexpr int kClockDrift = 4;
  static constexpr int kMaxClockDrift = 30;

  Bodies(World& world, const GameContent& content, WorkerPool& workers)
      : world_(world),
        content_(content),
        workers_(workers),
        fall_height_(content.fall_height.value_or(INT32_MIN)) {}

  // For a new actor, which may have to fall.
  void Add(ActorId actor);

  // A player begins to steer the actor, or ceases to.
  void AddPawn(ActorId pawn, uint16_t possession);
  void RemovePawn(ActorId pawn);
  // Stops the pawn until its owner, who has lost its connection, has had another Introduce.
  void ForgetMoves(ActorId pawn);
  // Tells the owner where the pawn's first move starts from.
  void Introduce(ActorId pawn);
  bool IsPawn(ActorId actor) const;
  void PrefetchBody(ActorId actor) const {
    if (actor.slot < entries_.size()) Prefetch(&entries_[actor.slot]);
  }
  void PrefetchStepsOf(ActorId actor) const {
    if (actor.slot >= entries_.size()) return;
    Prefetch(&entries_[actor.slot].is_pawn);
    Prefetch(&entries_[actor.slot].body.steps);
  }

  void Queue(std::span<const MoveCommand> moves);
  void Claim(ActorId pawn, uint16_t step, const PoseClaim& claim);
  bool HasReached(ActorId pawn, uint16_t step) const;
  // Has corrections say that they include this request of the owner's.
  void Answer(ActorId pawn, uint32_t request);

  // Each adds the steps that it made to `montage_steps`. The second makes one more for the pawns that the
  // first found to be behind.
  void Step(std::vector<MontageStep>& montage_steps);
  bool AreAnyBehind() const { return !behind_.empty(); }
  void CatchUp(std::vector<MontageStep>& montage_steps);
  // At the end of the frame.
  void Publish();

  Body Of(ActorId actor) const { return BodyAt(actor, world_.PoseOf(actor)); }
  Playback PlaybackOf(ActorId actor) const {
    const Entry* entry = Find(actor);
    return entry != nullptr ? entry->body.playback : Playback{};
  }
  Revision RevisionOf(ActorId actor) const {
    const Entry* entry = Find(actor);
    return entry != nullptr ? entry->body.revision : world_.Game().tunings.current;
  }
  // How many frames its montage has waited for its owner's moves, in this section. A window lasts no longer
  // for that.
  int OverdueOf(ActorId actor) const;

  // Before a frame's moves are queued: its owner has made a call.
  void NoteCall(ActorId pawn);
  // As its owner made a call that runs on this tick, or else its last step. Nothing for an actor that is no
  // pawn.
  std::optional<ViewTime> ViewOf(ActorId pawn) const;
  // As its effects have it. An actor without a movement has the usual size.
  MovementTuning TuningOf(ActorId actor) const;
  Cylinder CylinderOf(ActorId actor) const;
  bool MayTurn(ActorId actor) const;

  // Returns false if the order did nothing.
  bool Order(ActorId actor, const MontageOrder& order);
  // These three do nothing to an actor without a movement. Only a pawn's owner steers it.
  void Push(ActorId actor, Vec3 velocity);
  void Steer(ActorId actor, int16_t x, int16_t y);
  void Jump(ActorId actor);
  // For an actor whose type has movement links.
  void Change(ActorId actor, const MovementChange& change);
  bool HasEffectsOf(ActorId actor, PlayKey run) const;
  // As far as the walls let it.
  void Shove(ActorId actor, Vec3 way);
  // A count that a pawn's steps advance, and for any other actor the frames. It wraps.
  uint32_t StepsOf(ActorId actor) const;
  // As World::Attach. An attached actor does not move by itself.
  Result<> Attach(ActorId actor, const Attachment& attachment);

  // After the world has been given the actor's new pose.
  void NoteMove(ActorId actor);
  void NoteTeleport(ActorId actor, bool turned);

  // After a change to the game's tunings.
  void FollowTunings();
  void ListRevisions(RevisionSet& used) const;
  // Those that play a montage by a revision that is not among these.
  std::vector<ActorId> PlayingByOthers(const RevisionSet& kept) const;

  // For a change to what is solid there.
  void WakeWithin(const Box& box);

  bool HasFallen(ActorId actor) const { return world_.PoseOf(actor).position.z <= fall_height_; }
  // Those that a step has left below the game's fall height.
  std::set<ActorId>& Fallen() { return fallen_; }
  uint64_t RefusedPoses() const { return refused_; }

 private:
  struct Player {  // NOLINT(bugprone-exception-escape): moving an InlineVector may allocate
    InputBuffer inputs{Pose{}};
    std::unique_ptr<OwnerPoseTrack> claims;
    uint32_t answered = 0;
    uint16_t corrections = 0;
    uint16_t possession = 0;
    uint8_t teleports = 0;
    uint8_t turned_moves = 0;
    std::optional<Angle> turned_to;
    FrameNumber correct_from;
    NumberedMove before_call;
    std::optional<TickNumber> called_for;
    int overdue = 0;
    std::pair<PlayKey, uint8_t> overdue_in;  // this visit of this play
  };

  // What a move that arrives needs is at the front.
  struct alignas(kCacheLineBytes) Entry {  // NOLINT(bugprone-exception-escape): likewise
    ActorId id;
    bool is_pawn = false;
    bool is_told_of = false;  // it is among told_of_
    MoveInput steering;
    Player player;
    const ActorType* type = nullptr;
    Body body;  // whose pose the world's overrules
    MontagePublisher publisher;
  };

  // What the steps of one chunk lead to beyond their own entries.
  struct alignas(kCacheLineBytes) StepResults {
    std::vector<std::pair<ActorId, Pose>> poses;
    std::vector<MontageStep> montage_steps;
    std::vector<std::pair<ActorId, uint16_t>> corrections;  // and the step that was wrong
    std::vector<std::pair<ActorId, Pacing>> pacings;
    std::vector<ActorId> behind;
    std::vector<ActorId> fallen;
    std::vector<Firing> fired;  // by the step under way
    uint64_t refused = 0;
  };

  struct NewWords {
    ActorId actor;
    const Layout* layout = nullptr;
    std::array<Word, MontageWords::kCount> words{};
  };

  const Entry* Find(ActorId actor) const {
    const bool found = actor.slot < entries_.size() && ids_[actor.slot] == actor && world_.Contains(actor);
    return found ? &entries_[actor.slot] : nullptr;
  }
  Entry* Find(ActorId actor) {
    return std::as_const(*this).Find(actor) != nullptr ? &entries_[actor.slot] : nullptr;
  }
  static int OverdueOf(const Entry& entry);
  Entry& Wake(ActorId actor);
  Body BodyAt(ActorId actor, const Pose& pose) const;
  Motion RestingMotion(ActorId actor, const Pose& pose) const;
  Motion RestingMotion(ActorId actor) const { return RestingMotion(actor, world_.PoseOf(actor)); }
  void PrefetchAfter(size_t slot, size_t end) const;
  void StepChunk(size_t first, StepResults& results);
  void Commit(StepResults& results, std::vector<MontageStep>& montage_steps);
  static void AddOverdue(Entry& entry, int frames, std::vector<MontageStep>& montage_steps);
  void StepOther(Entry& entry, StepResults& results);
  void StepPawn(Entry& entry, bool by_move, StepResults& results);
  bool FollowClaims(Entry& entry, Vec3 root_motion);
  void Refuse(Entry& entry, const Pose& pose);
  void KeepClock(Entry& entry) const;
  void FollowTunings(Entry& entry) const;
  const ActorType& TunedType(const Entry& entry) const {
    return world_.Game().Tuned(*entry.type, entry.body.revision);
  }
  void Refresh(ActorId actor, Body& body) const;
  static MoveInput TakeInput(Player& player, bool by_move);
  AdvanceResult Advance(Entry& entry, const MoveInput& input, StepResults& results);
  std::vector<NewWords> UpdateMontageWords(std::span<ActorId> actors);
  static void Place(Entry& entry);
  void Correct(Entry& entry, std::optional<uint16_t> step);

  World& world_;
  const GameContent& content_;
  WorkerPool& workers_;
  // All by slot. Nothing that holds an entry wakes a new one.
  std::vector<Entry> entries_;
  std::vector<ActorId> ids_;  // of the entries, which are far too large to look through
  std::vector<uint8_t> awake_;
  std::vector<MovementCache> caches_;
  std::vector<ActorId> behind_;
  std::vector<ActorId> told_of_;      // those whose montage words may yet change
  std::vector<StepResults> results_;  // by chunk
  int32_t fall_height_;
  std::set<ActorId> fallen_;
  uint64_t refused_ = 0;
};

}  // namespace throng
