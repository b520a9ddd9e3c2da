#include "client/animation/montage_events.h"

#include <algorithm>
#include <utility>

namespace throng {
namespace {

MontageState StateOf(const Playback& p) {
  const auto next = p.next_section == kNoSection ? std::nullopt : std::optional(p.next_section);
  return {p.montage, p.play, p.phase, p.section, next, SecondsAt(p.position), FromScale(p.rate), p.revision};
}

double SecondsOfBlend(uint8_t steps) { return 1.0 * steps / kFramesPerSecond; }

}  // namespace

void MontageEvents::Report(const Playback& playback, std::span<const Firing> fired) {
  const bool exists = playback.phase != MontagePhase::kNone;
  const bool is_same = exists && told_.phase != MontagePhase::kNone && playback.key == told_.key &&
                       playback.montage == told_.montage;
  const auto is_of_new_play = [&](const Firing& firing) {
    return !is_same && firing.key == playback.key && std::ranges::count(fired_, firing) == 0;
  };
  for (const Firing& firing : fired) {
    if (firing.key != playback.key) Fire(firing);
  }

  // A correction may put the end of a completed play a little later, which does not bring it back.
  const bool was_rewound = playback.seeks != told_.seeks;
  const bool resumes = playback.IsLive() && (told_.phase == MontagePhase::kStopped ||
                                             (told_.phase != MontagePhase::kPlaying && was_rewound));
  if (!is_same || resumes) {
    // Counters only rise, so a lower one is a rollback to a play that was told of long ago.
    const bool is_news = static_cast<int8_t>(playback.play - told_.play) > 0;
    Interrupt();
    if (playback.IsLive() || (exists && (is_news || std::ranges::any_of(fired, is_of_new_play))))
      Start(playback);
  }
  if (!told_.IsLive()) {
    told_.play = playback.play;
    if (!playback.IsLive()) told_ = playback;
    return;
  }

  // Visits wrap, so those of long ago are forgotten before they come round.
  std::erase_if(fired_, [&](const Firing& old) {
    return old.key == playback.key && IsBetween(static_cast<uint8_t>(playback.visit - old.visit), 128, 192);
  });
  if (playback.visit != told_.visit || playback.section != told_.section)
    events_.emplace_back(on::MontageSectionChanged{actor_, StateOf(playback)});
  for (const Firing& firing : fired) Fire(firing);
  const bool was_playing = std::exchange(told_, playback).phase == MontagePhase::kPlaying;
  if (was_playing &&
      (playback.phase == MontagePhase::kBlendingOut || playback.phase == MontagePhase::kCompleted))
    events_.emplace_back(on::MontageBlendingOut{actor_, playback.montage, SecondsOfBlend(playback.blend)});
  if (!was_playing && playback.IsLive()) told_.phase = MontagePhase::kBlendingOut;
  if (!playback.IsLive()) End(playback.phase == MontagePhase::kCompleted, playback.blend);
}

void MontageEvents::Start(const Playback& playback) {
  held_.reset();
  told_ = playback;
  told_.phase = MontagePhase::kPlaying;
  events_.emplace_back(on::MontageStarted{actor_, StateOf(told_), SecondsOfBlend(playback.blend)});
}

void MontageEvents::Fire(const Firing& firing) {
  if (std::ranges::count(fired_, firing) > 0) return;
  if (fired_.size() == kMaxRemembered) fired_.erase(fired_.begin());
  fired_.push_back(firing);
  events_.emplace_back(on::MontageActionFired{actor_, firing.montage, firing.action, firing.revision});
}

void MontageEvents::Interrupt() {
  if (told_.IsLive()) End(false, told_.blend);
}

void MontageEvents::End(bool completed, uint8_t blend) {
  told_.phase = completed ? MontagePhase::kCompleted : MontagePhase::kStopped;
  events_.emplace_back(
      on::MontageEnded{actor_, told_.montage, told_.play, completed, completed ? 0 : SecondsOfBlend(blend)});
}

std::optional<MontageState> MontageEvents::State() const {
  return told_.IsLive() ? std::optional(StateOf(told_)) : std::nullopt;
}

void MontageEvents::Hold(MontageId montage, uint8_t play) {
  const std::optional<Held> earlier = held_;
  MissHeld();
  Interrupt();
  // The actor has been waiting since the first.
  held_ = {montage, play, earlier ? earlier->since : std::nullopt, earlier && earlier->warned};
}

void MontageEvents::WarnIfOverdue(FrameNumber now) {
  if (!held_) return;
  const FrameNumber since = held_->since.value_or(now);
  held_->since = since;
  if (now - since >= kMaxHeldFrames && !std::exchange(held_->warned, true))
    events_.emplace_back(on::MontageHeldTooLong{actor_, held_->montage});
}

void MontageEvents::MissHeld() {
  if (const std::optional<Held> held = std::exchange(held_, std::nullopt))
    events_.emplace_back(on::MontageMissed{actor_, held->montage, held->play});
}

}  // namespace throng
