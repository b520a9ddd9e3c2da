// Where to draw each actor: between the poses that have arrived, a little behind the newest. Whatever would
// make that jump is hidden, unless it is a teleport.
#pragma once

#include <vector>

#include "client/actor.h"
#include "client/fading_error.h"
#include "client/view_clock.h"
#include "common/game.h"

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

  // With the actor's newest pose. After a teleport, or for a new actor, there is no way there to draw.
  void Add(const Actor& actor, const PosePrecision& precision, bool snaps);

  // Once all of an Update's poses are in. `newest` is what each level has reached.
  void Advance(Instant now, Duration server_time, const PerLevel<FrameNumber>& newest);

  // Draws the actor at the server's present, on a path with a pose for each frame from that of its newest.
  // An empty path ends that.
  void Lead(const Actor& actor, std::vector<Pose> path);

  // The actor must have been added.
  Pose PoseOf(const Actor& actor) const;

  // Of the foreground.
  double ViewFrame() const { return TimeOf(Level::kForeground); }
  double PresentFrame() const { return present_; }

 private:
  static constexpr size_t kMaxSamples = 64;

  struct Sample {
    double frame = 0;
    Pose pose;
  };

  struct Track {
    std::vector<Sample> samples;  // oldest first
    Level level{};                // of the newest
    bool has_course = true;       // the last two say how fast it goes
    // How far it was from its level's time, and when.
    double shift = 0;
    double shifted_at = 0;
    FadingError error;
    std::vector<Pose> path;
    double path_frame = 0;  // it is never drawn at an earlier one, even once the path is gone
  };

  double TimeOf(Level level) const;
  double TimeOf(const Track& track) const;
  Pose Evaluate(const Track& track) const;
  void Append(Track& track, const Sample& sample, Level level) const;

  PerLevel<ViewClock> clocks_{ViewClock(Level::kBackground), ViewClock(Level::kMidground),
                              ViewClock(Level::kForeground)};
  double now_ = 0;
  double present_ = 0;
  std::vector<Track> tracks_;  // by slot
};

}  // namespace throng
