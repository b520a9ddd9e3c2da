// Turns the changes of one actor's playback into events, each once however often its steps are replayed.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "client/events.h"
#include "common/game/game_definition.h"
#include "common/montages/playback.h"

namespace throng {

class MontageEvents {
 public:
  static constexpr int kMaxHeldFrames = 5 * kFramesPerSecond;

  MontageEvents(ActorId actor, std::vector<ClientEvent>& events) : actor_(actor), events_(events) {}

  void Report(const Playback& playback, std::span<const Firing> fired);
  // Ends the play that it has told of, if that is still going.
  void Interrupt();
  std::optional<MontageState> State() const;

  // For a play that is not told of yet. One that it replaces is missed.
  void Hold(MontageId montage, uint8_t play);
  bool IsHolding() const { return held_.has_value(); }
  // On each Update for which it stays held.
  void WarnIfOverdue(FrameNumber now);
  void MissHeld();
  // Misses that one, which has ended as this playback.
  void PassOver(const Playback& playback) {
    MissHeld();
    told_ = playback;
  }
  void MissUnknown(uint8_t play) { events_.emplace_back(on::MontageMissed{actor_, std::nullopt, play}); }

 private:
  // More than any replay fires.
  static constexpr size_t kMaxRemembered = 2 * kMaxActions;

  struct Held {
    MontageId montage{};
    uint8_t play = 0;
    std::optional<FrameNumber> since;
    bool warned = false;
  };

  void Start(const Playback& playback);
  void Fire(const Firing& firing);
  void End(bool completed, uint8_t blend);

  ActorId actor_;
  std::vector<ClientEvent>& events_;
  Playback told_;
  std::vector<Firing> fired_;
  std::optional<Held> held_;
};

}  // namespace throng
