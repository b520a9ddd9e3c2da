// Takes the poses that owners claim for their pawns, as far as the pawns could have moved.
#pragma once

#include <cstdint>
#include <vector>

#include "server/world/world.h"

namespace throng {

class OwnerMovers {
 public:
  // A pawn may save up this much of its speed, since claims are lost and bunched.
  static constexpr int kSavedFrames = kFramesPerSecond;
  static constexpr double kSpeedTolerance = 1.05;

  explicit OwnerMovers(World& world) : world_(world) {}

  // Does nothing for a pawn that the server moves.
  void Add(ActorId pawn);

  // Tells the owner where its pawn now is. Claims that it made before hearing so are ignored.
  void Place(ActorId pawn);

  // A claim outside the world or beyond the pawn's speed puts the pawn back.
  void Claim(ActorId pawn, const PoseClaim& claim);

  uint64_t Refused() const { return refused_; }

 private:
  struct Pawn {
    ActorId id;
    uint16_t placement = 0;
    FrameNumber claimed_on;
    double run_left = 0;  // in units
    double rise_left = 0;
  };

  Pawn* Find(ActorId pawn);

  World& world_;
  std::vector<Pawn> pawns_;  // by slot
  uint64_t refused_ = 0;
};

}  // namespace throng
