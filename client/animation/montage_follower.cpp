#include "client/animation/montage_follower.h"

#include <algorithm>
#include <utility>

#include "protocol/coding/sequence.h"

namespace throng {
namespace {

bool AreValid(const MontageWords& words, const GameDefinition& game) {
  if (words.phase > MontagePhase::kStopped || IndexOf(words.montage) >= game.montages.size()) return false;
  const MontageDefinition& montage = game.Montage(words.montage, words.revision);
  if (words.section >= montage.sections.size()) return false;
  if (!words.IsLive()) return true;
  const MontageSection& section = montage.sections[words.section];
  return IsBetween(words.rate, kMinRate, kMaxScale) && words.root_motion_scale <= kMaxScale &&
         (words.next_section < montage.sections.size() || words.next_section == kNoSection) &&
         (!montage.time_sensitive || IsBetween(words.anchor_step, section.start, section.end - 1));
}

}  // namespace

void MontageFollower::PlayUntil(FrameNumber present) {
  const int64_t frames = std::min<int64_t>(present - frame_, kMaxMontageSteps);
  // The estimate of the server's clock wobbles, and seldom slips.
  if (frames >= 0 || frames < -kMaxEasedFrames) frame_ = present;
  std::vector<Firing> fired;
  for (int64_t i = 0; i < frames && playback_.IsLive(); ++i) {
    const int64_t eased = std::clamp<int64_t>(behind_, -playback_.rate / 2, playback_.rate / 2);
    behind_ -= eased;
    Advance(game_, playback_.rate + eased, playback_, fired);
    AdoptLinks();
    montage_events_.Report(playback_, std::exchange(fired, {}));
  }
}

void MontageFollower::Receive(MontageWords words, bool detailed) {
  if (!game_.tunings.Knows(words.revision)) words.revision = game_.tunings.current;
  if (!AreValid(words, game_)) return;
  const MontageDefinition& montage = game_.Montage(words.montage, words.revision);
  const bool is_same_play = has_heard_ && words.play == words_.play && words.montage == words_.montage;
  if (!detailed) {
    words.next_section = montage.sections[words.section].next;
    words.blend = montage.blend_out;
    words.released = false;
  }
  // A play whose revision is forgotten has stopped.
  if (is_same_play && words.revision != words_.revision) {
    if (words.IsLive()) return;
    words.revision = words_.revision;
    words.section = words_.section;
  }
  // The server says so only for a while.
  if (is_same_play && words_.phase == MontagePhase::kStopped && !words.IsLive()) return;
  if (!words.IsLive()) {
    words.rate = is_same_play && IsBetween(words_.rate, kMinRate, kMaxScale) ? words_.rate : kScaleOfOne;
    words.root_motion_scale = kScaleOfOne;
    words.next_section = kNoSection;
  }

  const bool was_sought = std::exchange(detailed_, detailed) && detailed && words.seeks != words_.seeks;
  const MontageWords before = std::exchange(words_, words);
  if (!is_same_play) {
    Announce(std::exchange(has_heard_, true) ? std::optional(before) : std::nullopt);
  } else if (words != before && !montage_events_.IsHolding()) {
    Reconcile(before, was_sought && words.IsLive());
  }
}

// The first words of an actor are of its distant past, unless they have a phase.
void MontageFollower::Announce(const std::optional<MontageWords>& before) {
  key_ = static_cast<PlayKey>(IndexOf(key_) + 1);
  if (!before && words_.phase == MontagePhase::kNone) return;
  playback_.phase = MontagePhase::kNone;
  montage_events_.Hold(words_.montage, words_.play);
  if (!before || before->play == words_.play) return;
  for (auto play = static_cast<uint8_t>(before->play + 1); play != words_.play; ++play)
    montage_events_.MissUnknown(play);
}

void MontageFollower::StartIfHeld() {
  if (!montage_events_.IsHolding()) return;
  const bool is_over =
      words_.phase == MontagePhase::kStopped || (Montage().time_sensitive && !words_.IsLive());
  if (!is_over) Seek();
  montage_events_.MissHeld();
}

void MontageFollower::Close() {
  montage_events_.MissHeld();
  montage_events_.Interrupt();
}

void MontageFollower::StopIfForgotten() {
  if (game_.tunings.Knows(words_.revision) && game_.tunings.Knows(playback_.revision)) return;
  Close();
  playback_ = {};
  words_ = {.phase = MontagePhase::kStopped, .play = words_.play, .montage = words_.montage};
}

void MontageFollower::Reconcile(const MontageWords& before, bool was_sought) {
  if (words_.phase == MontagePhase::kStopped) {
    if (Apply(game_, order::Stop{key_, words_.blend}, playback_)) montage_events_.Report(playback_, {});
    return;
  }
  const bool is_elsewhere = words_.section != before.section && words_.section != playback_.section;
  if (!playback_.IsLive()) {
    if (words_.IsLive() && (was_sought || is_elsewhere || !before.IsLive())) Seek();
    return;
  }

  AdoptLinks();
  const bool is_anchored = Montage().time_sensitive && words_.IsLive();
  if (was_sought || (words_.IsLive() && !before.IsLive())) return Seek();
  const bool has_strayed = !words_.IsLive() && words_.section != playback_.section;
  if (!is_anchored && !is_elsewhere && !has_strayed) return;

  std::vector<Firing> unheard;
  const Playback target = Project(frame_, unheard);
  const std::optional<int64_t> behind = DistanceAlong(playback_, target);
  const std::optional<int64_t> ahead = DistanceAlong(target, playback_);
  if (has_strayed && !behind && (ahead || !is_elsewhere)) {
    // It has followed a link that the server did not.
    playback_.phase = MontagePhase::kCompleted;
    return montage_events_.Report(playback_, {});
  }
  if (!behind && !ahead) return Seek();
  if (is_anchored) behind_ = behind && (!ahead || *behind <= *ahead) ? *behind : -ahead.value_or(0);
}

void MontageFollower::AdoptLinks() {
  if (playback_.phase != MontagePhase::kPlaying) return;
  playback_.released |= words_.released;
  if (playback_.section == words_.section) playback_.next_section = words_.next_section;
}

// To the server's present if the montage is time-sensitive, and else to the start of its section.
void MontageFollower::Seek() {
  std::vector<Firing> fired;
  const Playback target = Project(frame_, fired);
  if (!target.IsLive() && !playback_.IsLive()) return;
  playback_ = target;
  behind_ = 0;
  montage_events_.Report(playback_, fired);
}

Playback MontageFollower::Project(FrameNumber frame, std::vector<Firing>& fired) const {
  Playback playback{.key = key_,
                    .montage = words_.montage,
                    .phase = MontagePhase::kPlaying,
                    .play = words_.play,
                    .visit = playback_.visit,
                    .seeks = playback_.seeks,
                    .rate = words_.rate,
                    .root_motion_scale = words_.root_motion_scale,
                    .revision = words_.revision};
  int32_t from = Montage().sections[words_.section].StartPosition();
  int64_t distance = 0;
  if (Montage().time_sensitive && words_.IsLive()) {
    // The anchor is from the end of a frame, whose step may have fired an action.
    const int32_t anchor = words_.anchor_step * kPositionsPerStep;
    from = std::max(from, anchor - words_.rate / kPositionsPerStep * kPositionsPerStep);
    distance = anchor - from + std::max<int64_t>(frame - Unwrap(words_.anchor_frame, frame), 0) * words_.rate;
  }
  Apply(game_, order::Rewind{key_, from}, playback);
  playback.next_section = words_.next_section;
  playback.released = words_.released;
  Advance(game_, distance, playback, fired);
  return playback;
}

// Through links, and no further than it would ease.
std::optional<int64_t> MontageFollower::DistanceAlong(Playback from, const Playback& to) const {
  const std::vector<MontageSection>& sections = Montage().sections;
  const int64_t limit = int64_t{kMaxEasedFrames} * from.rate;
  int64_t distance = 0;
  while (from.section != to.section || from.position > to.position) {
    if (from.next_section == kNoSection || distance > limit) return std::nullopt;
    distance += sections[from.section].EndPosition() - from.position;
    from.section = from.next_section;
    from.position = sections[from.section].StartPosition();
    from.next_section = sections[from.section].next;
  }
  distance += to.position - from.position;
  return distance <= limit ? std::optional(distance) : std::nullopt;
}

std::optional<Playback> MontageFollower::LeadFrom(FrameNumber frame) const {
  if (!detailed_ || !words_.IsLive() || !Montage().IsDrawnAhead() || montage_events_.IsHolding())
    return std::nullopt;
  std::vector<Firing> unheard;
  const Playback playback = Project(frame, unheard);
  return playback.IsLive() ? std::optional(playback) : std::nullopt;
}

}  // namespace throng
