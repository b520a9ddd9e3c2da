// Frames, ticks and the clock. All are 64-bit integers, so nothing wraps except on the wire.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>

namespace throng {

inline constexpr int kFramesPerSecond = 60;
inline constexpr int kFramesPerTick = 2;
inline constexpr int kTicksPerSecond = kFramesPerSecond / kFramesPerTick;

using Duration = std::chrono::microseconds;
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;

template <class Unit>
struct TimeNumber {
  int64_t value = 0;

  constexpr TimeNumber operator+(int64_t count) const { return {value + count}; }
  constexpr TimeNumber operator-(int64_t count) const { return {value - count}; }
  constexpr int64_t operator-(TimeNumber earlier) const { return value - earlier.value; }
  auto operator<=>(const TimeNumber&) const = default;
};
using FrameNumber = TimeNumber<struct FrameUnit>;
using TickNumber = TimeNumber<struct TickUnit>;

// Five centuries. A frame from the wire is held below this, so that no arithmetic on it overflows.
inline constexpr FrameNumber kMaxFrame{int64_t{1} << 40};

constexpr bool RunsTick(FrameNumber frame) { return frame.value % kFramesPerTick == 0; }

// The tick on which something asked for at `frame` takes effect.
constexpr TickNumber TickAtOrAfter(FrameNumber frame) {
  return {(frame.value + kFramesPerTick - 1) / kFramesPerTick};
}

// The last tick that has run by the end of `frame`.
constexpr TickNumber TickAtOrBefore(FrameNumber frame) { return {frame.value / kFramesPerTick}; }

constexpr Duration DurationOfFrames(int64_t frames) {
  return Duration{frames * 1'000'000 / kFramesPerSecond};
}

// The server clock reads zero at frame 0.
constexpr FrameNumber FrameAt(Duration server_time) {
  return {((server_time.count() + 1) * kFramesPerSecond - 1) / 1'000'000};
}

// The time of effects and cooldowns. A frame and a microsecond are both whole numbers of it, so what lasts
// a part of a tick leaves no error to add up.
using ExactTime = std::chrono::duration<int64_t, std::ratio<1, 3'000'000>>;
inline constexpr ExactTime kTickLength = ExactTime{std::chrono::seconds(1)} / kTicksPerSecond;

constexpr ExactTime TimeOf(TickNumber tick) { return tick.value * kTickLength; }
constexpr TickNumber TickAtOrAfter(ExactTime time) {
  return {(time + kTickLength - ExactTime{1}) / kTickLength};
}

// It rounds down, so that seven periods of 2/7 s fit in 2 s, but not for a double's own error.
constexpr ExactTime ToExactTime(double seconds) {
  return ExactTime{static_cast<int64_t>(seconds * ExactTime::period::den + 1e-3)};
}

constexpr double ToSeconds(std::chrono::duration<double> duration) { return duration.count(); }

constexpr Duration FromSeconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

}  // namespace throng
