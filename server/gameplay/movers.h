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

  // Does nothing for a pawn whose type has no movement. A destroyed pawn drops out by itself.
  void Add(ActorId pawn);

  void Queue(const MoveCommand& command);
  void Step();

 private:
  struct Mover {
    ActorId pawn;
    const MovementTuning* tuning = nullptr;
    Vec3 velocity;
    MoveInput current;
    int frames_without_input = 0;
    size_t waiting_count = 0;
    std::array<MoveInput, kMaxWaitingInputs> waiting{};

    MoveInput TakeOldest();
    void ChooseInput();
  };

  World& world_;
  std::vector<Mover> movers_;  // by slot
};

}  // namespace throng
