#include "client/interpolator.h"

#include <algorithm>

namespace throng {

// Jumps are measured at the time of the last Update, which is what the player has seen.
void Interpolator::Add(const Actor& actor, const PosePrecision& precision, bool snaps) {
  if (actor.id.slot >= tracks_.size()) tracks_.resize(actor.id.slot + 1U);
  Track& track = tracks_[actor.id.slot];
  Sample sample{static_cast<double>(actor.pose_frame.value), actor.pose};
  if (snaps || track.samples.empty()) {
    track = {{sample}, actor.pose_level};
    return;
  }

  const Sample& newest = track.samples.back();
  if (sample.frame < newest.frame) return;
  if (precision.yaw_bits == 0) sample.pose.yaw = newest.pose.yaw;
  if (precision.pitch_bits == 0) sample.pose.pitch = newest.pose.pitch;
  if (actor.pose_level == track.level && TimeOf(track) <= newest.frame && track.samples.size() < kMaxSamples)
    return Append(track, sample, actor.pose_level);

  const Pose before = Evaluate(track);
  const double half_life = std::max<double>(kFramesPerUpdate[std::min(actor.pose_level, track.level)],
                                            FadingError::kUsualHalfLife);
  Append(track, sample, actor.pose_level);
  track.error.Hide(before, Evaluate(track), now_, half_life);
}

void Interpolator::Append(Track& track, const Sample& sample, Level level) const {
  std::vector<Sample>& samples = track.samples;
  const double time = TimeOf(track);
  // Two levels round differently, and that difference is spread over the coarser one's interval.
  const double interval = kFramesPerUpdate[std::min(level, track.level)];
  if (level != track.level) {
    while (samples.size() > 1 && samples.back().frame > sample.frame - interval) samples.pop_back();
    track.level = level;
    track.shift = time - TimeOf(level);
    track.shifted_at = now_;
  }
  track.has_course = true;
  if (samples.back().frame == sample.frame) {
    samples.pop_back();
  } else if (level == Level::kBackground && sample.frame - samples.back().frame > kTurnsBackAt) {
    // Its slice was at rest, or the link is slow.
    track.has_course = false;
    samples.push_back({sample.frame - interval, samples.back().pose});
  }
  samples.push_back(sample);

  // Enough of the past is kept for that spreading.
  auto kept = samples.begin();
  while (samples.end() - kept > 2 && (std::next(kept)->frame <= time - kFramesPerUpdate.background ||
                                      samples.end() - kept > static_cast<ptrdiff_t>(kMaxSamples)))
    ++kept;
  samples.erase(samples.begin(), kept);
}

void Interpolator::Advance(Instant now, Duration server_time, const PerLevel<FrameNumber>& newest) {
  now_ = ToSeconds(now.time_since_epoch()) * kFramesPerSecond;
  present_ = ToSeconds(server_time) * kFramesPerSecond;
  for (const Level level : kLevels) clocks_[level].Advance(now_, newest[level]);
}

void Interpolator::Lead(const Actor& actor, std::vector<Pose> path) {
  Track& track = tracks_[actor.id.slot];
  if (path.empty() && track.path.empty()) return;
  const Pose before = Evaluate(track);
  track.path = std::move(path);
  track.path_frame = static_cast<double>(actor.pose_frame.value);
  track.error.Hide(before, Evaluate(track), now_);
}

Pose Interpolator::PoseOf(const Actor& actor) const {
  const Track& track = tracks_[actor.id.slot];
  return track.error.AddTo(Evaluate(track), now_);
}

double Interpolator::TimeOf(Level level) const {
  return clocks_[level].IsSet() ? clocks_[level].Now() : present_ - kFramesPerUpdate[level];
}

double Interpolator::TimeOf(const Track& track) const {
  const double made_up = (now_ - track.shifted_at) * kCatchUpRate;
  const double shift = std::copysign(std::max(std::abs(track.shift) - std::abs(made_up), 0.0), track.shift);
  return std::max(TimeOf(track.level) + shift, track.path_frame);
}

Pose Interpolator::Evaluate(const Track& track) const {
  if (!track.path.empty()) {
    const double along =
        std::clamp(present_ - track.path_frame, 0.0, static_cast<double>(track.path.size() - 1));
    const auto step = static_cast<size_t>(along);
    return Blend(track.path[step], track.path[std::min(step + 1, track.path.size() - 1)],
                 along - std::floor(along));
  }

  const std::vector<Sample>& samples = track.samples;
  const double time = TimeOf(track);
  if (samples.size() == 1 || time <= samples.front().frame) return samples.front().pose;
  const auto to = std::ranges::lower_bound(samples.begin(), samples.end() - 1, time, {}, &Sample::frame);
  const Sample& from = *std::prev(to);
  const double span = to->frame - from.frame;
  const double beyond = time - to->frame;
  if (beyond <= 0) return Blend(from.pose, to->pose, 1 + beyond / span);

  const double limit = track.has_course ? kMaxExtrapolation[track.level] : 0;
  const double reach = std::min({beyond, limit, limit * (kIsBackAt - beyond) / (kIsBackAt - kTurnsBackAt)});
  return {Blend(from.pose, to->pose, 1 + std::max(reach, 0.0) / span).position, to->pose.yaw, to->pose.pitch};
}

}  // namespace throng
