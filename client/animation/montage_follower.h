// Plays another actor's montages here, from the few words that the server says of them.
#pragma once

#include <optional>

#include "client/animation/montage_events.h"

namespace throng {

class MontageFollower {
 public:
  // Within this many frames of the server's position it eases there, at half or one and a half times its
  // rate. Further away it jumps.
  static constexpr int kMaxEasedFrames = 15;

  MontageFollower(const GameDefinition& game, ActorId actor, std::vector<ClientEvent>& events)
      : game_(game), montage_events_(actor, events) {}

  void PlayUntil(FrameNumber present);
  // `detailed` is whether they include the foreground's word. Unsound ones are ignored.
  void Receive(MontageWords words, bool detailed);
  void StartIfHeld();
  void WarnIfOverdue() { montage_events_.WarnIfOverdue(frame_); }
  // For an actor that is no longer near.
  void Close();

  void StopIfForgotten();
  bool IsIdle() const { return !words_.IsLive() && !playback_.IsLive() && !montage_events_.IsHolding(); }
  std::optional<MontageState> State() const { return montage_events_.State(); }
  // The server's playback on that frame, if its root motion is to say where the actor is.
  std::optional<Playback> LeadFrom(FrameNumber frame) const;

 private:
  const MontageDefinition& Montage() const { return game_.Montage(words_.montage, words_.revision); }
  void Announce(const std::optional<MontageWords>& before);
  void Reconcile(const MontageWords& before, bool was_sought);
  void AdoptLinks();
  void Seek();
  Playback Project(FrameNumber frame, std::vector<Firing>& fired) const;
  std::optional<int64_t> DistanceAlong(Playback from, const Playback& to) const;

  const GameDefinition& game_;
  MontageEvents montage_events_;
  FrameNumber frame_;
  MontageWords words_;
  bool has_heard_ = false;
  bool detailed_ = false;
  PlayKey key_{};  // of the play that the words are of
  Playback playback_;
  int64_t behind_ = 0;  // in positions
};

}  // namespace throng
