#include "client/interpolation/interpolator.h"

#include <algorithm>
#include <memory>

namespace throng {
namespace {

constexpr size_t kNearSamples = 24;

}  // namespace

// Jumps are measured at the time of the last Update, which is what the player has seen.
[[gnu::flatten, gnu::noinline]] void Interpolator::AddAnyhow(const Actor& actor,
                                                             const PosePrecision& precision, Way way) {
  const Slot slot = actor.id.slot;
  if (slot >= tracks_.size()) {
    tracks_.resize(slot + 1U);
    errors_.resize(tracks_.size());
  }
  Track& track = tracks_[slot];
  Sample sample{static_cast<double>(actor.pose_frame.value), actor.pose};
  if (way == Way::kSnaps || track.samples.empty()) {
    track = {.level = actor.pose_level, .samples = {sample}};
    track.smoother.Stop(sample.pose.position);
    errors_[slot] = {};
    paths_.erase(slot);
    return;
  }

  const Sample& newest = track.samples.back();
  if (sample.frame < newest.frame) return;
  sample.pose = WithAngles(sample.pose, precision, newest.pose);
  if (actor.pose_level == Level::kBackground) Smooth(track, sample, precision, way);
  const auto append = [&] {
    Append(track, sample, actor.pose_level);
    track.has_course &= way != Way::kRests;
  };
  if (actor.pose_level == track.level && TimeOf(track) <= newest.frame && track.samples.size() < kMaxSamples)
    return append();

  const Pose before = Evaluate(slot);
  const double half_life = std::max<double>(kFramesPerUpdate[std::min(actor.pose_level, track.level)],
                                            FadingError::kUsualHalfLife);
  append();
  errors_[slot].Hide(before, Evaluate(slot), now_, half_life);
}

void Interpolator::Smooth(Track& track, Sample& sample, const PosePrecision& precision, Way way) const {
  const Sample& newest = track.samples.back();
  const double frames = sample.frame - newest.frame;
  if (way == Way::kRests || frames > kTurnsBackAt + SlackOf(Level::kBackground))
    return track.smoother.Stop(sample.pose.position);
  if (const Sample& oldest = track.samples.front(); track.level != Level::kBackground)
    track.smoother.Follow(oldest.pose.position, newest.pose.position,
                          std::max(newest.frame - oldest.frame, 1.0));
  if (frames > 0)
    sample.pose.position = track.smoother.Next(newest.pose.position, sample.pose.position,
                                               precision.position_resolution, frames);
}

void Interpolator::Append(Track& track, const Sample& sample, Level level) const {
  auto& samples = track.samples;
  const double time = TimeOf(track);
  // Two levels round differently, and that difference is spread over the coarser one's interval.
  const double interval = kFramesPerUpdate[std::min(level, track.level)];
  if (level != track.level) {
    while (samples.size() > 1 && samples.back().frame > sample.frame - interval) samples.pop_back();
    track.level = level;
    // A new actor waits at its first pose, and can skip that wait unseen.
    const double drawn_at = std::max(time, std::min(samples.front().frame, TimeOf(level)));
    track.shift = static_cast<float>(drawn_at - TimeOf(level));
    track.shifted_at = now_;
  }
  track.has_course = true;
  if (samples.back().frame == sample.frame) {
    samples.pop_back();
  } else if (level == Level::kBackground &&
             sample.frame - samples.back().frame > kTurnsBackAt + SlackOf(level)) {
    // Its slice was at rest, or the link is slow.
    track.has_course = false;
    samples.push_back({sample.frame - far_interval_, samples.back().pose});
  }

  // Old ones go only when their room is needed. A near level keeps enough of the past for that spreading.
  if (samples.size() >=
      (level == Level::kBackground ? kFarSamples : std::min(samples.capacity(), kMaxSamples))) {
    const double needed_from = level == Level::kBackground ? time : time - kFramesPerUpdate.background;
    const ptrdiff_t least = level == Level::kBackground ? kFarSamples - 1 : 1;
    auto kept = samples.begin();
    while (samples.end() - kept > least && (std::next(kept)->frame <= needed_from ||
                                            samples.end() - kept >= static_cast<ptrdiff_t>(kMaxSamples)))
      ++kept;
    if (level == Level::kBackground && samples.capacity() > kFarSamples &&
        samples.end() - kept < static_cast<ptrdiff_t>(kFarSamples)) {
      // Back into the track itself.
      const decltype(track.samples) few(kept, samples.end());
      std::destroy_at(&samples);
      std::construct_at(&samples, few);
    } else {
      samples.erase(samples.begin(), kept);
    }
    if (level != Level::kBackground) samples.reserve(kNearSamples);
  }
  samples.push_back(sample);
}

void Interpolator::Advance(Instant now, Duration server_time, const PerLevel<FrameNumber>& newest,
                           int far_interval) {
  far_interval_ = far_interval;
  now_ = ToSeconds(now.time_since_epoch()) * kFramesPerSecond;
  present_ = ToSeconds(server_time) * kFramesPerSecond;
  for (const Level level : kLevels) {
    clocks_[level].Advance(now_, newest[level],
                           level == Level::kBackground ? far_interval : kFramesPerUpdate[level]);
    times_[level] = clocks_[level].IsSet() ? clocks_[level].Now() : present_ - kFramesPerUpdate[level];
  }
}

void Interpolator::Lead(const Actor& actor, std::vector<Pose> path) {
  const Slot slot = actor.id.slot;
  Track& track = tracks_[slot];
  if (path.empty() && !track.is_led) return;
  const Pose before = Evaluate(slot);
  track.is_led = !path.empty();
  track.path_frame = static_cast<double>(actor.pose_frame.value);
  paths_[slot] = std::move(path);
  if (!track.is_led) paths_.erase(slot);
  errors_[slot].Hide(before, Evaluate(slot), now_);
}

Pose Interpolator::PoseOf(const Actor& actor) const {
  return errors_[actor.id.slot].AddTo(Evaluate(actor.id.slot), now_);
}

double Interpolator::ShiftedTimeOf(const Track& track) const {
  const double made_up = std::abs(now_ - track.shifted_at) * kCatchUpRate;
  const double shift = std::copysign(std::max(std::abs(track.shift) - made_up, 0.0), track.shift);
  return TimeOf(track.level) + shift;
}

[[gnu::noinline]] Pose Interpolator::Evaluate(Slot slot) const {
  const Track& track = tracks_[slot];
  if (track.is_led) {
    const std::vector<Pose>& path = paths_.at(slot);
    const double along = std::clamp(present_ - track.path_frame, 0.0, static_cast<double>(path.size() - 1));
    const auto step = static_cast<size_t>(along);
    return Blend(path[step], path[std::min(step + 1, path.size() - 1)], along - std::floor(along));
  }

  const std::span<const Sample> samples = SpanOf(track.samples);
  const double time = TimeOf(track);
  if (samples.size() == 1 || time <= samples.front().frame) return samples.front().pose;
  const auto to = std::ranges::lower_bound(samples.begin(), samples.end() - 1, time, {}, &Sample::frame);
  const Sample& from = *std::prev(to);
  const double span = to->frame - from.frame;
  const double beyond = time - to->frame;
  if (beyond <= 0) return Blend(from.pose, to->pose, 1 + beyond / span);

  const double limit = track.has_course ? kMaxExtrapolation[track.level] : 0;
  const double reach = std::min(
      {beyond, limit, limit * (kIsBackAt + SlackOf(track.level) - beyond) / (kIsBackAt - kTurnsBackAt)});
  return {Blend(from.pose, to->pose, 1 + std::max(reach, 0.0) / span).position, to->pose.yaw, to->pose.pitch};
}

}  // namespace throng
