// Steps the actors that move or play a montage: a pawn by its owner's moves, and any other once a frame until
// it comes to rest. It corrects an owner whose prediction was wrong.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "common/base/prefetch.h"
#include "common/movement/movement_change.h"
#include "server/gameplay/combat/montage_publisher.h"
#include "server/gameplay/movement/input_buffer.h"
#include "server/gameplay/movement/owner_pose_track.h"
#include "server/world/world.h"

namespace throng {

// One step in which something happened in a montage.
struct MontageStep {
  ActorId actor;
  Playback playback;  // after it
  bool phase_changed = false;
  bool windows_changed = false;
  bool strikes = false;
  std::vector<Firing> fired;
  // What the actor's player saw: the world this many frames ago, and time-sensitive montages less than that.
  int64_t view_lag = 0;
  int64_t view_lead = 0;
};

class Bodies {
 public:
  // While its owner's checksums stay wrong, a pawn's state is sent again this often.
  static constexpr int kFramesPerCorrection = 3;
  // The moves that were on their way do not undo a teleport's turn. It holds until a move has its yaw, or for
  // this many.
  static constexpr uint8_t kMaxTurnedMoves = kFramesPerSecond;

  explicit Bodies(World& world) : world_(world) {}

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

  Body Of(ActorId actor) const;
  Playback PlaybackOf(ActorId actor) const {
    const Entry* entry = Find(actor);
    return entry != nullptr ? entry->body.playback : Playback{};
  }
  // How many frames its montage has waited for its owner's moves, in this section. A window lasts no longer
  // for that.
  int OverdueOf(ActorId actor) const;

  // Returns false if the order did nothing.
  bool Order(ActorId actor, const MontageOrder& order);
  // These three do nothing to an actor without a movement. Only a pawn's owner steers it.
  void Push(ActorId actor, Vec3 velocity);
  void Steer(ActorId actor, int16_t x, int16_t y);
  void Jump(ActorId actor);
  // For an actor whose type has movement links.
  void Change(ActorId actor, const MovementChange& change);
  bool HasEffectsOf(ActorId actor, PlayKey run) const;
  int32_t HeightOf(ActorId actor) const;
  // A count that a pawn's steps advance, and for any other actor the frames. It wraps.
  uint32_t StepsOf(ActorId actor) const;
  // As World::Attach. An attached actor does not move by itself.
  Result<> Attach(ActorId actor, const Attachment& attachment);

  // After the world has been given the actor's new pose.
  void NoteMove(ActorId actor);
  void NoteTeleport(ActorId actor, bool turned);

  void SetLoaded(size_t geometry, bool loaded);
  Terrain GetTerrain() const { return world_.Game().TerrainOf(loaded_maps_); }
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
    int overdue = 0;
    std::pair<PlayKey, uint8_t> overdue_in;  // this visit of this play
  };

  // What a move that arrives needs is at the front.
  struct alignas(kCacheLineBytes) Entry {  // NOLINT(bugprone-exception-escape): likewise
    ActorId id;
    bool is_pawn = false;
    bool is_told_of = false;  // it is among told_of_
    Player player;
    const ActorType* type = nullptr;
    Body body;  // whose pose the world's overrules
    MoveInput steering;
    MontagePublisher publisher;
  };

  const Entry* Find(ActorId actor) const {
    const bool found =
        actor.slot < entries_.size() && entries_[actor.slot].id == actor && world_.Contains(actor);
    return found ? &entries_[actor.slot] : nullptr;
  }
  Entry* Find(ActorId actor) {
    return std::as_const(*this).Find(actor) != nullptr ? &entries_[actor.slot] : nullptr;
  }
  static int OverdueOf(const Entry& entry);
  Entry& Wake(ActorId actor);
  Motion RestingMotion(ActorId actor) const;
  static void AddOverdue(Entry& entry, int frames, std::vector<MontageStep>& montage_steps);
  void StepOther(Entry& entry, std::vector<MontageStep>& montage_steps);
  void StepPawn(Entry& entry, bool by_move, std::vector<MontageStep>& montage_steps);
  static MoveInput TakeInput(Player& player, bool by_move);
  AdvanceResult Advance(Entry& entry, const MoveInput& input, std::vector<MontageStep>& montage_steps);
  bool Publish(Entry& entry);
  static void Place(Entry& entry);
  void Correct(Entry& entry, std::optional<uint16_t> step);

  World& world_;
  // Both by slot. Nothing that holds an entry wakes a new one.
  std::vector<Entry> entries_;
  std::vector<uint8_t> awake_;
  std::vector<ActorId> behind_;
  std::vector<ActorId> told_of_;  // those whose montage words may yet change
  std::vector<Firing> fired_;
  MapMask loaded_maps_ = 0;
  uint64_t refused_ = 0;
};

}  // namespace throng
