#include "server/cluster/wire/pose_coder.h"

#include <algorithm>

#include "common/base/ids.h"

namespace throng {
namespace {

// A pose as four numbers: its position, and both its angles. All that is done to them wraps, so it can be
// undone.
using Numbers = std::array<uint32_t, 4>;

// A run of this many that all hit takes one bit.
constexpr size_t kRunLength = 16;

// Each pose of another run has the widths of its misses, and then the misses. So neither end branches on
// them.
constexpr int kWidthBits = 3;
constexpr std::array<int, 1 << kWidthBits> kPositionWidths{0, 2, 3, 5, 7, 10, 14, 32};
constexpr std::array<int, 1 << kWidthBits> kAngleWidths{0, 1, 2, 4, 7, 10, 13, 16};
constexpr size_t kMaxPoseBytes = 17;

constexpr auto ClassesOf(const std::array<int, 1 << kWidthBits>& widths) {
  std::array<uint8_t, 33> classes{};
  for (size_t width = 0; width < classes.size(); ++width)
    classes[width] =
        static_cast<uint8_t>(std::ranges::lower_bound(widths, static_cast<int>(width)) - widths.begin());
  return classes;
}
constexpr auto kPositionClasses = ClassesOf(kPositionWidths);
constexpr auto kAngleClasses = ClassesOf(kAngleWidths);

Numbers Predict(const Pose& last, const Pose& before_last) {
  auto guess = std::bit_cast<Numbers>(last);
  const auto earlier = std::bit_cast<Numbers>(before_last);
  for (size_t i = 0; i < guess.size(); ++i) guess[i] += guess[i] - earlier[i];
  return guess;
}

// The angles' miss is split where each half is small, whatever the other's sign.
void PutMiss(BitCursor& out, const Numbers& miss) {
  const auto [x, y, z] =
      std::array{ZigZag(static_cast<int32_t>(miss[0])), ZigZag(static_cast<int32_t>(miss[1])),
                 ZigZag(static_cast<int32_t>(miss[2]))};
  const auto low = static_cast<int16_t>(miss[3]);
  const uint64_t yaw = ZigZag(low);
  const uint64_t pitch = ZigZag(static_cast<int16_t>((miss[3] - static_cast<uint32_t>(low)) >> 16));
  const uint64_t position_class = kPositionClasses[BitWidth(x | y | z)];
  const uint64_t angle_class = kAngleClasses[BitWidth(yaw | pitch)];
  const int width = kPositionWidths[position_class];
  const int angle_width = kAngleWidths[angle_class];
  out.Put(position_class | (angle_class | (yaw | pitch << angle_width) << kWidthBits) << kWidthBits,
          2 * (kWidthBits + angle_width));
  if (3 * width <= kMaxBitsAtOnce) [[likely]]
    return out.Put(x | (y | uint64_t{z} << width) << width, 3 * width);
  for (const uint32_t axis : {x, y, z}) out.Put(axis, width);
}

Numbers GetMiss(BitReader& in) {
  const uint64_t head = in.Peek(kMaxBitsAtOnce);
  const int width = kPositionWidths[head & LowBits(kWidthBits)];
  const int angle_width = kAngleWidths[head >> kWidthBits & LowBits(kWidthBits)];
  const auto field = [](uint64_t bits, int index, int of_width) {
    return static_cast<uint32_t>(
        UnZigZag(static_cast<uint32_t>(bits >> index * of_width & LowBits(of_width))));
  };
  const uint64_t angles = head >> 2 * kWidthBits;
  Numbers miss{0, 0, 0, field(angles, 0, angle_width) + (field(angles, 1, angle_width) << 16)};
  in.Skip(2 * (kWidthBits + angle_width));
  if (3 * width <= kMaxBitsAtOnce) [[likely]] {
    const uint64_t axes = in.Peek(kMaxBitsAtOnce);
    in.Skip(3 * width);
    return {field(axes, 0, width), field(axes, 1, width), field(axes, 2, width), miss[3]};
  }
  for (size_t axis = 0; axis < 3; ++axis) miss[axis] = field(in.Get(width), 0, width);
  return miss;
}

}  // namespace

void PoseCoder::Grow(size_t count) {
  last_.resize(count);
  before_last_.resize(count);
}

std::string PoseCoder::Encode(std::span<const Pose> poses) {
  Grow(poses.size());
  bits_.Clear();
  bits_.PutUnsigned(static_cast<uint32_t>(poses.size()));
  bits_.Write(poses.size() * kMaxPoseBytes, [&](BitCursor& out) {
    for (size_t first = 0; first < poses.size(); first += kRunLength) {
      const size_t count = std::min(kRunLength, poses.size() - first);
      std::array<Numbers, kRunLength> misses;
      Numbers any{};
      for (size_t i = 0; i < count; ++i) {
        const Numbers guess = Predict(last_[first + i], before_last_[first + i]);
        const auto numbers = std::bit_cast<Numbers>(poses[first + i]);
        for (size_t k = 0; k < any.size(); ++k) any[k] |= misses[i][k] = numbers[k] - guess[k];
      }
      const bool has_misses = any != Numbers{};
      out.PutFlag(has_misses);
      for (size_t i = 0; has_misses && i < count; ++i) PutMiss(out, misses[i]);
    }
  });
  last_.swap(before_last_);
  std::ranges::copy(poses, last_.begin());
  return {reinterpret_cast<const char*>(bits_.Written().data()), bits_.ByteCount()};
}

bool PoseCoder::Decode(std::string_view step) {
  BitReader in({reinterpret_cast<const uint8_t*>(step.data()), step.size()});
  const size_t count = in.GetUnsigned();
  if (count < last_.size() || count > kMaxActors) return false;
  Grow(count);
  bool has_misses = false;
  for (size_t slot = 0; slot < count; ++slot) {
    if (slot % kRunLength == 0) has_misses = in.GetFlag();
    Numbers numbers = Predict(last_[slot], before_last_[slot]);
    const Numbers miss = has_misses ? GetMiss(in) : Numbers{};
    for (size_t k = 0; k < numbers.size(); ++k) numbers[k] += miss[k];
    before_last_[slot] = std::bit_cast<Pose>(numbers);
  }
  last_.swap(before_last_);
  return in.Ok();
}

std::vector<std::string> PoseCoder::Keyframe() const {
  PoseCoder fresh;
  return {fresh.Encode(before_last_), fresh.Encode(last_)};
}

}  // namespace throng
