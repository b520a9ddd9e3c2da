// Gives a running game new numbers. Clients hear of them first, so that both sides take them on the same
// frame.
#pragma once

#include <memory>

#include "server/gameplay/simulation.h"

namespace throng {

class Tuner {
 public:
  // Long enough for the news to be sent again on a slow link.
  static constexpr int kNoticeFrames = kFramesPerSecond;

  // The tunings are those of the world's game.
  Tuner(Tunings& tunings, World& world, Simulation& simulation)
      : tunings_(tunings), world_(world), simulation_(simulation) {}

  bool IsBusy() const { return tunings_.current != tunings_.next; }

  // The numbers have the game's shape. At most `room` tunings are kept with them, and at least the current
  // one.
  void Announce(std::shared_ptr<const GameDefinition> numbers, size_t room);
  // At the start of each frame. Returns whether the numbers have changed.
  bool Step();

 private:
  void Forget(size_t room);

  Tunings& tunings_;
  World& world_;
  Simulation& simulation_;
};

}  // namespace throng
