// An adaptive binary range coder. It spends a small fraction of a bit on an outcome that was expected.
#pragma once

#include <cstdint>
#include <vector>

#include "protocol/coding/bits.h"

namespace throng {

// The chance of a zero, learnt from the bits coded with it. It never reaches 0 or 1.
struct Probability {
  static constexpr int kBits = 15;
  static constexpr int kSeenBits = 7;
  static constexpr uint16_t kSettled = (1 << kSeenBits) - 2;

  uint16_t of_zero = 1 << (kBits - 1);
  uint16_t seen = 0;  // up to kSettled

  uint32_t Split(uint32_t range) const { return (range >> kBits) * of_zero; }

  // The first bit moves it half the way, and each later one less, down to 1/128.
  void Learn(bool bit) {
    const int shift = BitWidth(seen + 2U) - 1;
    of_zero =
        static_cast<uint16_t>(of_zero + (bit ? -(of_zero >> shift) : ((1 << kBits) - of_zero) >> shift));
    seen = static_cast<uint16_t>(seen + (seen < kSettled ? 1 : 0));
  }
  bool operator==(const Probability&) const = default;
};

inline constexpr uint32_t kMinCoderRange = 1 << 24;

class RangeEncoder {
 public:
  bool Put(Probability& probability, bool bit) {
    const uint32_t split = probability.Split(range_);
    if (bit) Raise(split);
    range_ = bit ? range_ - split : split;
    probability.Learn(bit);
    for (; range_ < kMinCoderRange; range_ <<= 8) Shift();
    return bit;
  }

  // The decoder reads zeros past the end, so one byte names a point inside the last range.
  Bytes Finish() {
    Raise(kMinCoderRange - 1);
    Shift();
    while (!bytes_.empty() && bytes_.back() == 0) bytes_.pop_back();
    return bytes_;
  }

 private:
  void Raise(uint32_t amount) {
    low_ += amount;
    if (low_ >= amount) return;
    for (size_t i = bytes_.size(); i > 0; --i) {
      if (++bytes_[i - 1] != 0) break;
    }
  }
  void Shift() {
    bytes_.push_back(static_cast<uint8_t>(low_ >> 24));
    low_ <<= 8;
  }

  uint32_t low_ = 0;
  uint32_t range_ = UINT32_MAX;
  std::vector<uint8_t> bytes_;
};

class RangeDecoder {
 public:
  explicit RangeDecoder(Bytes bytes) : bytes_(bytes) {
    for (int i = 0; i < 4; ++i) Shift();
  }

  bool Get(Probability& probability) {
    const uint32_t split = probability.Split(range_);
    const bool bit = offset_ >= split;
    offset_ -= bit ? split : 0;
    range_ = bit ? range_ - split : split;
    probability.Learn(bit);
    for (; range_ < kMinCoderRange; range_ <<= 8) Shift();
    return bit;
  }

 private:
  void Shift() { offset_ = offset_ << 8 | (next_ < bytes_.size() ? bytes_[next_++] : 0U); }

  Bytes bytes_;
  size_t next_ = 0;
  uint32_t offset_ = 0;
  uint32_t range_ = UINT32_MAX;
};

}  // namespace throng
