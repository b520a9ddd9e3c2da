// The pawn as its owner expects it: the server's last word, with the steps, montage orders and effects that
// it had not seen run again on top.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "client/events.h"
#include "client/interpolation/fading_error.h"
#include "common/game/game_definition.h"
#include "common/movement/body.h"
#include "common/movement/movement_cache.h"
#include "common/movement/movement_change.h"
#include "protocol/messages/unreliable_messages.h"

namespace throng {

class PredictedPawn {
 public:
  // A correction that is older than this many steps is taken as the present.
  static constexpr int64_t kHistorySteps = 128;

  PredictedPawn(const GameDefinition& game, const Colliders& colliders, std::vector<ClientEvent>& events)
      : game_(game), events_(events), body_{.colliders = &colliders} {}

  void NumberStepsFrom(int64_t step) { step_ = oldest_ = step; }
  // Begins anew, with another pawn or none. The input carries over.
  void Possess(const Possession& possession);
  const Possession& GetPossession() const { return possession_; }
  // It makes no step before the server's first word, nor after a Pause until the next.
  void Pause();
  bool CanStep() const { return IsPlaced() && !is_paused_; }
  bool IsPlaced() const { return serial_.has_value(); }

  // After the game may have forgotten some revisions.
  void FollowTunings();

  void SetInput(const MoveInput& input);
  const MoveInput& Input() const { return input_; }
  // Returns false unless the owner moves the pawn.
  bool SetPose(const Pose& pose);
  // For a pawn that has no movement, and so is wherever the replica says.
  void Follow(const Pose& pose);

  void Step();
  void Fill(message::Input& input) const;

  // Before the next step, because of this request. With an ability, the order is that ability's own montage.
  // Returns false if it does nothing.
  bool Order(uint32_t request, const MontageOrder& order, std::optional<AbilityId> ability = {});
  void Change(uint32_t request, const MovementChange& change);
  void Reject(uint32_t request);
  // Returns false if the correction is unsound.
  bool Take(const Correction& correction);
  // Whether a correction has brought a teleport since the last call.
  bool TakeTeleport() { return std::exchange(has_teleported_, false); }

  const Body& Get() const { return body_; }
  uint16_t NextStep() const { return Wrap(step_ + 1); }
  // At this position, and looking the way that the next step will.
  Pose Facing(Vec3 position) const;
  bool HasMovement() const { return possession_.pawn && Type().movement && !body_.is_attached; }
  // This far from the last step to the next.
  Pose Drawn(double fraction) const;
  uint64_t Corrections() const { return corrections_; }

  // After anything that may have changed the montage. A replay repeats firings.
  std::function<void(std::span<const Firing>)> on_playback;

 private:
  struct Made {
    MoveInput input;
    uint16_t checksum = 0;     // of the body after it
    std::optional<Pose> pose;  // that the game gave instead
    Body body;
  };

  struct Command {
    int64_t step = 0;  // that it comes just before
    uint32_t request = 0;
    std::variant<MontageOrder, MovementChange> action;
    std::optional<AbilityId> ability;
  };

  const ActorType& Type() const { return game_.Type(possession_.type); }
  Made& At(int64_t step) { return history_[static_cast<uint64_t>(step) % kHistorySteps]; }
  const Made& At(int64_t step) const { return history_[static_cast<uint64_t>(step) % kHistorySteps]; }
  Motion RestingAt(const Pose& pose) const;

  void Run(Made& made);
  void Turn(Angle yaw, int64_t after_step);
  void Redo(const Command& command);
  void Replay(int64_t from, const Body& body, bool placed);
  void ReportPlacement();
  void Report();

  const GameDefinition& game_;
  std::vector<ClientEvent>& events_;
  Possession possession_;
  bool is_paused_ = false;
  bool keeps_yaw_ = false;  // of its input, when the pawn is first placed
  MoveInput input_;
  std::optional<Pose> pose_;  // while the game moves the pawn itself

  Body body_;
  int64_t step_ = 0;    // the last that was made
  int64_t oldest_ = 0;  // that can be replayed from
  size_t repeatable_ = 0;
  std::vector<Made> history_ = std::vector<Made>(kHistorySteps);
  std::deque<Command> commands_;  // in order, and all after the oldest step
  std::vector<Firing> fired_;
  MovementCache cache_;

  std::optional<uint16_t> serial_;
  uint64_t corrections_ = 0;
  uint8_t teleports_ = 0;
  bool has_teleported_ = false;
  std::optional<Angle> turned_to_;  // by a teleport, until a step has told the server that it was heard of
  Pose previous_;                   // before the last step
  FadingError error_;
};

}  // namespace throng
