// Decides what viewers are told of one actor's montage. They play it for themselves, so most frames say
// nothing new.
#pragma once

#include <cstdlib>

#include "common/game/game_definition.h"
#include "common/montages/playback.h"

namespace throng {

class MontagePublisher {
 public:
  // For this long a viewer that arrives is told of a play that it has just missed.
  static constexpr int kLingerFrames = 2 * kFramesPerSecond;
  // The position is corrected once it is this many frames from where viewers must think it is.
  static constexpr int kMaxDriftFrames = 2;

  const MontageWords& Words() const { return words_; }

  // At the end of each frame, until the words have no phase.
  const MontageWords& Update(const GameDefinition& game, const Playback& playback, FrameNumber now) {
    if (playback.phase == MontagePhase::kNone) return words_;
    const bool time_sensitive = MontageOf(game, playback).time_sensitive;
    const MontageWords before = words_;
    words_ = {.play = playback.play,
              .section = playback.section,
              .montage = playback.montage,
              .revision = playback.revision};

    if (playback.IsLive() || playback.play != before.play) live_on_ = now;
    const bool lingers = time_sensitive || playback.phase == MontagePhase::kStopped;
    if (!playback.IsLive() && (!lingers || now - live_on_ > kLingerFrames)) return words_;

    // Viewers know for themselves when it blends out.
    words_.phase = playback.IsLive() ? MontagePhase::kPlaying : playback.phase;
    words_.rate = playback.rate;
    words_.root_motion_scale = playback.root_motion_scale;
    words_.next_section = playback.next_section;
    words_.blend =
        playback.phase == MontagePhase::kStopped ? playback.blend : MontageOf(game, playback).blend_in;
    words_.released = playback.released;
    words_.seeks = playback.seeks % MontageWords::kSeekCounts;
    if (time_sensitive) Anchor(game, playback, before, now);
    return words_;
  }

 private:
  // Well within what 16 bits of a frame can name.
  static constexpr int kMaxAnchorAge = 1 << 13;

  void Anchor(const GameDefinition& game, const Playback& playback, const MontageWords& before,
              FrameNumber now) {
    const int64_t age = now - anchored_on_;
    const int64_t drift =
        playback.position - (int64_t{before.anchor_step} * kPositionsPerStep + age * playback.rate);
    const bool holds = playback.play == before.play && playback.visit == anchored_visit_ &&
                       age < kMaxAnchorAge &&
                       std::abs(drift) < kPositionsPerStep + (kMaxDriftFrames - 1) * playback.rate;
    words_.anchor_step = before.anchor_step;
    if (playback.IsLive() && !(holds && before.IsLive())) {
      anchored_on_ = now;
      anchored_visit_ = playback.visit;
      words_.anchor_step = static_cast<uint16_t>(StepOf(game, playback));
    }
    words_.anchor_frame = static_cast<uint16_t>(anchored_on_.value);
  }

  MontageWords words_;
  FrameNumber live_on_;
  FrameNumber anchored_on_;
  uint8_t anchored_visit_ = 0;
};

}  // namespace throng
