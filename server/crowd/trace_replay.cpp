#include "server/crowd/trace_replay.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/base/random.h"
#include "common/base/time.h"

namespace throng {
namespace {

// A heading is taken over this much of a track, if it covers this much ground: less is tracking noise.
constexpr double kHeadingSeconds = 0.5;
constexpr double kHeadingMetres = 0.1;

TracePoint Interpolate(const Track& track, double time) {
  const auto after = std::ranges::upper_bound(track, time, {}, &TracePoint::time);
  if (after == track.begin()) return track.front();
  if (after == track.end()) return track.back();
  const TracePoint& from = after[-1];
  const double share = (time - from.time) / (after->time - from.time);
  TracePoint point{time, std::lerp(from.x, after->x, share), std::lerp(from.y, after->y, share),
                   std::lerp(from.z, after->z, share), from.yaw};
  const TracePoint& to = *after;
  if (from.yaw && to.yaw) point.yaw = *from.yaw + share * std::remainder(*to.yaw - *from.yaw, 360);
  return point;
}

void FillHeadings(Track& track) {
  double heading = 0;
  for (TracePoint& point : track) {
    const TracePoint from = Interpolate(track, point.time - kHeadingSeconds / 2);
    const TracePoint to = Interpolate(track, point.time + kHeadingSeconds / 2);
    if (std::hypot(to.x - from.x, to.y - from.y) >= kHeadingMetres) {
      heading = std::atan2(to.y - from.y, to.x - from.x) * 180 / std::numbers::pi;
    }
    heading = point.yaw.value_or(heading);
    point.yaw = heading;
  }
}

// 0, 1, -1, 2, -2, ...: tiles grow outwards from the first.
double Outwards(size_t place) {
  const size_t distance = (place + 1) / 2;
  return static_cast<double>(distance) * (place % 2 == 1 ? 1 : -1);
}

}  // namespace

TraceReplay::TraceReplay(Trace trace, size_t actors, uint64_t seed)
    : trace_(std::move(trace)), poses_(actors) {
  const double start = trace_.front().front().time;
  double end = start;
  for (Track& track : trace_) {
    FillHeadings(track);
    end = std::max(end, track.back().time);
  }

  const size_t tiles = (actors + trace_.size() - 1) / trace_.size();
  const auto columns = static_cast<size_t>(std::ceil(std::sqrt(static_cast<double>(tiles))));
  const double pitch = std::sqrt(kSquareMetresPerActor * static_cast<double>(trace_.size()));
  Random random(seed);
  for (size_t tile = 0; tile < tiles; ++tile) {
    const double time = tile == 0 ? start : random.Between(start, end);
    for (size_t i = 0; i < trace_.size() && followers_.size() < actors; ++i) {
      followers_.push_back({&trace_[i], pitch * Outwards(tile % columns), pitch * Outwards(tile / columns),
                            time - trace_[i].front().time});
    }
  }
  Place();
}

void TraceReplay::Step() {
  ++frames_;
  Place();
}

void TraceReplay::Place() {
  for (size_t i = 0; i < followers_.size(); ++i) {
    const Follower& follower = followers_[i];
    const Track& track = *follower.track;
    const double length = std::max(track.back().time - track.front().time, 1.0 / kFramesPerSecond);
    const double elapsed = follower.lead_seconds + static_cast<double>(frames_) / kFramesPerSecond;
    const TracePoint point =
        Interpolate(track, track.front().time + elapsed - length * std::floor(elapsed / length));
    poses_[i] = {
        {FromMetres(point.x + follower.x_shift), FromMetres(point.y + follower.y_shift), FromMetres(point.z)},
        FromDegrees(point.yaw.value_or(0))};
  }
}

}  // namespace throng
