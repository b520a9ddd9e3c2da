#include "server/replication/encoding/sample.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "common/base/simd_dispatch.h"

namespace throng {
namespace {

// As Quantise does it. A pose is four numbers, so each is one vector: its angles are divided along with the
// rest, and then replaced. Half a unit more keeps the products clear of whole numbers, and so exact.
void QuantiseRun(std::span<const Pose> poses, PosePrecision precision, QuantisedPose* __restrict out) {
  const double reciprocal = 1.0 / precision.position_resolution;
  const double half = (precision.position_resolution >> 1) + 0.5;
  for (const Pose& pose : poses) {
    auto numbers = std::bit_cast<std::array<int32_t, 4>>(pose);
    for (int32_t& number : numbers)
      number = static_cast<int32_t>((number + std::copysign(half, number)) * reciprocal);
    std::memcpy(static_cast<void*>(out), &numbers, sizeof numbers);
    out->yaw = QuantiseAngle(pose.yaw, precision.yaw_bits);
    out->pitch = QuantiseAngle(pose.pitch, precision.pitch_bits);
    ++out;
  }
}

}  // namespace

Sample::Sample(const GameTypes& game, const Frame& source)
    : frame(source.number), columns(source.columns), words_age(source.SlotCount()) {
  const size_t slots = source.SlotCount();
  for (const Level level : kNearLevels) {
    poses[level].resize(slots);
    angle_bits[level].resize(slots);
  }
  RunWide([&] {
    for (size_t first = 0, count = 0; first < slots; first += count) {
      const std::span<const Occupant> occupants = columns.occupants.From(first);
      const std::span<const FrameNumber> changes = columns.words_changed.From(first);
      const TypeId type = occupants.front().type;
      const size_t most = std::min(occupants.size(), slots - first);
      const FrameNumber now = frame;
      uint8_t* const ages = &words_age[first];
      for (count = 0; count < most && occupants[count].type == type; ++count)
        ages[count] = static_cast<uint8_t>(std::min<int64_t>(now - changes[count], kHistoryFrames));
      for (const Level level : kNearLevels) {
        const PosePrecision& precision = game.Type(type).precision[level];
        QuantiseRun(std::span(source.poses).subspan(first, count), precision, &poses[level][first]);
        std::fill_n(&angle_bits[level][first], count, AngleBitsOf(precision));
      }
    }
  });
}

}  // namespace throng
