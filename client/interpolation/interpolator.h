// Where to draw each actor: between the poses that have arrived, a little behind the newest. Whatever would
// make that jump is hidden, unless it is a teleport.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "client/interpolation/cell_smoother.h"
#include "client/interpolation/fading_error.h"
#include "client/interpolation/view_clock.h"
#include "client/replica/actor.h"
#include "common/base/inline_vector.h"
#include "common/base/prefetch.h"
#include "common/game/pose_precision.h"

namespace throng {

class Interpolator {
 public:
  // Past its newest pose an actor keeps its course for this many frames, which for the background is about
  // as long as a repair takes. It waits there, and if nothing comes goes back to what is known.
  static constexpr PerLevel<double> kMaxExtrapolation{.background = 30, .midground = 8, .foreground = 6};
  static constexpr double kTurnsBackAt = 60;
  static constexpr double kIsBackAt = 90;
  // After a change of level its time runs faster or slower by this share, until it has that level's delay.
  static constexpr double kCatchUpRate = 0.25;

  enum class Way : uint8_t {
    kUsual,
    kSnaps,  // after a teleport, or for a new actor, there is no way there to draw
    kRests,  // nothing more will come until it moves again
  };

  // With the actor's newest pose, and its level.
  void Add(const Actor& actor, Level level, const PosePrecision& precision, Way way) {
    if (way != Way::kUsual || !Extend(actor, level, precision)) AddAnyhow(actor, precision, way);
  }

  // Once all of an Update's poses are in. `newest` is what each level has reached, and `far_interval` the
  // frames between two of the background's updates.
  void Advance(Instant now, Duration server_time, const PerLevel<FrameNumber>& newest, int far_interval);

  // Draws the actor at the server's present, on a path with a pose for each frame from that of its newest.
  // An empty path ends that.
  void Lead(const Actor& actor, std::vector<Pose> path);

  // The actor must have been added.
  Pose PoseOf(const Actor& actor) const;

  // For an Add that is to come: first the one, and a little later the other.
  void PrefetchTrack(Slot slot) const {
    if (slot < tracks_.size()) Prefetch(&tracks_[slot]);
  }
  void PrefetchSamples(Slot slot) const {
    if (slot < tracks_.size() && !tracks_[slot].samples.empty())
      Prefetch(&tracks_[slot].samples.back(), 3 * sizeof(Sample));
  }

  // Of the foreground.
  double ViewFrame() const { return TimeOf(Level::kForeground); }
  double PresentFrame() const { return present_; }

 private:
  static constexpr size_t kFarSamples = 4;  // enough for the background
  static constexpr size_t kMaxSamples = 64;

  struct Sample {
    double frame = 0;
    Pose pose;
  };

  struct Track {
    Level level{};           // of the newest sample
    bool has_course = true;  // the last two say how fast it goes
    bool is_led = false;
    // How far it was from its level's time, and when.
    float shift = 0;
    double shifted_at = 0;
    CellSmoother smoother;
    double path_frame = 0;  // it is never drawn at an earlier one, even once the path is gone
    InlineVector<Sample, kFarSamples> samples;  // oldest first
  };

  static Pose WithAngles(Pose pose, const PosePrecision& precision, const Pose& last) {
    return {pose.position, precision.yaw_bits > 0 ? pose.yaw : last.yaw,
            precision.pitch_bits > 0 ? pose.pitch : last.pitch};
  }

  // The usual case: the same level as before, in time, and with room at hand. Returns false for any other.
  bool Extend(const Actor& actor, Level level, const PosePrecision& precision) {
    if (actor.id.slot >= tracks_.size()) return false;
    Track& track = tracks_[actor.id.slot];
    const size_t count = track.samples.size();
    if (count == 0 || track.level != level) return false;
    Sample* const samples = track.samples.data();
    const Sample& newest = samples[count - 1];
    Sample sample{static_cast<double>(actor.pose_frame.value),
                  WithAngles(actor.pose, precision, newest.pose)};
    const double time = TimeOf(track);
    if (time > newest.frame || sample.frame <= newest.frame || sample.frame > newest.frame + kTurnsBackAt)
      return false;
    if (level == Level::kBackground) {
      if (count != kFarSamples || track.samples.capacity() != kFarSamples || samples[1].frame > time)
        return false;
      sample.pose.position = track.smoother.Next(newest.pose.position, sample.pose.position,
                                                 precision.position_resolution, sample.frame - newest.frame);
      static_assert(kFarSamples == 4);
      samples[0] = samples[1];
      samples[1] = samples[2];
      samples[2] = samples[3];
    } else {
      if (count >= std::min(track.samples.capacity(), kMaxSamples)) return false;
      track.samples.emplace_back();
    }
    Sample& added = track.samples.back();
    added.frame = sample.frame;
    CopyByMember(sample.pose, added.pose);
    track.has_course = true;
    return true;
  }

  void AddAnyhow(const Actor& actor, const PosePrecision& precision, Way way);
  void Smooth(Track& track, Sample& sample, const PosePrecision& precision, Way way) const;
  // By how much the background's updates are further apart than usual.
  double SlackOf(Level level) const {
    return level == Level::kBackground ? far_interval_ - kFramesPerUpdate.background : 0;
  }
  double TimeOf(Level level) const { return times_[level]; }
  double TimeOf(const Track& track) const {
    return std::max(track.shift == 0 ? TimeOf(track.level) : ShiftedTimeOf(track), track.path_frame);
  }
  double ShiftedTimeOf(const Track& track) const;
  Pose Evaluate(Slot slot) const;
  void Append(Track& track, const Sample& sample, Level level) const;

  PerLevel<ViewClock> clocks_{ViewClock(Level::kBackground), ViewClock(Level::kMidground),
                              ViewClock(Level::kForeground)};
  double now_ = 0;
  double present_ = 0;
  int far_interval_ = kFramesPerUpdate.background;
  PerLevel<double> times_{-kFramesPerUpdate.background, -kFramesPerUpdate.midground,
                          -kFramesPerUpdate.foreground};

  // By slot. What most states do not touch is kept apart.
  std::vector<Track> tracks_;
  std::vector<FadingError> errors_;
  std::map<Slot, std::vector<Pose>> paths_;
};

}  // namespace throng
