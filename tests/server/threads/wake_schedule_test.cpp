#include "server/threads/wake_schedule.h"

#include "tests/support/catch.h"

namespace throng {

using namespace std::chrono_literals;

TEST_CASE("Wakes do not drift however long each one takes") {
  WakeSchedule schedule(Instant{});
  int overruns = 0;
  for (int wake = 0; wake < 3600 * kFramesPerSecond; ++wake)
    overruns += schedule.Advance(schedule.Due() + 16ms) ? 1 : 0;
  CHECK(schedule.Due() == Instant(1h));
  CHECK(overruns == 0);
}

TEST_CASE("A short stall is caught up and a long one is given up") {
  WakeSchedule schedule(Instant{});
  CHECK(schedule.Advance(Instant(60ms)));
  CHECK(schedule.Due() == Instant(DurationOfFrames(1)));

  CHECK(schedule.Advance(Instant(5s)));
  CHECK(schedule.Due() == Instant(5s));
  CHECK_FALSE(schedule.Advance(Instant(5s + 1ms)));
}

}  // namespace throng
