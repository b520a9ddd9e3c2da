#include <cmath>
#include <limits>

#include "common/base/text.h"
#include "common/base/time.h"
#include "common/movement/movement.h"
#include "common/values/scalar.h"
#include "tests/support/catch.h"

namespace throng {

TEST_CASE("A quantised float comes back within half its resolution and inside its range") {
  const ValueType property{.kind = ValueKind::kFloat, .min = -1, .max = 1, .resolution = 0.3};
  for (int hundredths = -100; hundredths <= 100; ++hundredths) {
    const Packed stored = *Store(property, hundredths / 100.0);
    REQUIRE(IsValid(property, stored));
    REQUIRE(static_cast<uint8_t>(stored.at(0)) < 1U << WordBits(property));
    const double loaded = std::get<double>(Load(property, stored));
    REQUIRE(std::abs(loaded - hundredths / 100.0) <= 0.15 + 1e-9);
    REQUIRE(std::abs(loaded) <= 1);
  }
}

TEST_CASE("A value of the wrong type or outside the range is refused") {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const ValueType integer{.kind = ValueKind::kInt, .min = INT32_MIN, .max = INT32_MAX};
  const ValueType real{.kind = ValueKind::kFloat, .min = -1e30, .max = 1e30};
  for (const Value& value : std::vector<Value>{true, "1", std::nan(""), kInfinity, -kInfinity, 1e31}) {
    CHECK_FALSE(Store(integer, value));
    CHECK_FALSE(Store(real, value));
  }
  CHECK_FALSE(Store(integer, 1.5));
  CHECK_FALSE(IsValidWord(real, 0x7fc00000));
  for (const int64_t edge : {INT32_MIN, INT32_MAX})
    CHECK(Load(integer, *Store(integer, edge)) == Value{edge});
}

TEST_CASE("Only well-formed UTF-8 is text") {
  CHECK(IsUtf8("aé€😀"));
  for (const char* bad :
       {"\x80", "\xc3", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80"}) {
    CHECK_FALSE(IsUtf8(bad));
  }
}

TEST_CASE("Quoted text is one short line with no control characters") {
  CHECK(Quote("a\nb\x1b[0m\xc2\x9bé\xff") == "\"a?b?[0m?é?\"");
  CHECK(Quote("a\xe2\x80\xa8 \xe2\x80\xa9 \xe2\x81\xa9 \xe2\x80\xa6") == "\"a? ? ? \xe2\x80\xa6\"");
  CHECK(Quote(std::string(5000, 'x')).size() < 90);
}

TEST_CASE("A frame's time maps back to that frame") {
  for (int64_t frame = 1; frame < 200; ++frame) {
    REQUIRE(FrameAt(DurationOfFrames(frame)).value == frame);
    REQUIRE(FrameAt(DurationOfFrames(frame) - Duration{1}).value == frame - 1);
  }
}

TEST_CASE("A jump rises about a metre and lands") {
  const MovementTuning tuning{FromMetres(5), FromMetres(20), FromMetres(4.5), FromMetres(9.81)};
  Motion motion = StepMovement({}, tuning, {}, {.jump = true});
  int32_t peak = 0;
  int frames = 1;
  for (; !motion.grounded; ++frames) {
    peak = std::max(peak, motion.pose.position.z);
    motion = StepMovement({}, tuning, motion, {.jump = true});
  }
  CHECK(ToMetres(peak) == Approx(1.03).margin(0.05));
  CHECK(frames == Approx(55).margin(2));
  CHECK(motion == Motion{});
}

TEST_CASE("The fastest pawn stops at the edge of the world") {
  const MovementTuning tuning{kMaxMovementRate, kMaxMovementRate, 0, 0};
  Motion motion;
  for (int frame = 0; frame < 150 * kFramesPerSecond; ++frame)
    motion = StepMovement({}, tuning, motion, {INT16_MIN, INT16_MAX});
  CHECK(motion.pose.position == Vec3{-kWorldExtent, kWorldExtent, 0});
}

}  // namespace throng
