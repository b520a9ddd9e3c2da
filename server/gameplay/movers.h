// Moves pawns by their players' inputs, one input a frame.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/movement.h"
#include "server/frame/commands.h"
#include "server/world/world.h"

namespace throng {

class Movers {
 public:
  // Inputs beyond this many push out the oldest, so sending faster buys a client nothing.
  static constexpr size_t kMaxWaitingInputs = 6;

  // With no input a pawn keeps its course for this long, and then stops.
  static constexpr int kMaxCoastFrames = 30;

  explicit Movers(World& world) : world_(world) {}

  // Does nothing for a pawn that inputs do not move. A destroyed pawn drops out by itself.
  void Add(ActorId pawn);
  void Halt(ActorId pawn);

  // An actor without a player is moved too from its first push on, until it has come to rest.
  void Push(ActorId actor, Vec3 velocity);

  void Queue(const MoveCommand& command);
  void Step();

 private:
  struct Pawn {
    ActorId id;
    const MovementTuning* tuning = nullptr;
    bool has_player = true;
    Vec3 velocity;
    MoveInput current;
    int frames_without_input = 0;
    size_t waiting_count = 0;
    std::array<MoveInput, kMaxWaitingInputs> waiting{};

    MoveInput TakeOldest();
    void ChooseInput();
  };

  Pawn* Find(ActorId pawn) {
    return pawn.slot < pawns_.size() && pawns_[pawn.slot].id == pawn ? &pawns_[pawn.slot] : nullptr;
  }

  World& world_;
  std::vector<Pawn> pawns_;  // by slot
};

}  // namespace throng
