// A member's record as a server keeps it, ready to be gathered into any number of snapshots.
#pragma once

#include <cstdint>
#include <vector>

#include "protocol/coding/bits.h"

namespace throng {

// One word holds a short record with its length, or the place of a long one's pieces. Most records are plain:
// short, and of a member that does not wake. The low bits of four words add up to their length if all are
// plain, and to more than one Put takes if not.
class EncodedRecord {
 public:
  static constexpr int kShift = 9;
  static constexpr int kMaxShortBits = 32 - kShift;

  // A long record has an even number of these, since two are enough for most and need no test between them.
  struct Piece {
    uint64_t count : 7 = 0;
    uint64_t has_more : 1 = 0;
    uint64_t bits : kMaxBitsAtOnce = 0;
  };
  static constexpr size_t kMaxPieces = size_t{2} << kMaxShortBits;

  // One that is not coded yet.
  EncodedRecord() = default;

  // Not coded if it is too long. `wakes` is for a member that was resting, and has changed.
  static EncodedRecord IfShort(uint32_t bits, uint32_t count, bool wakes) {
    return EncodedRecord(bits << kShift | (wakes ? kOdd : 0) | count |
                         (count > kMaxShortBits ? kUncoded : 0));
  }

  // Of what is written. A long one is added to `pieces`, and refers to them.
  static EncodedRecord Of(const BitWriter& written, bool wakes, std::vector<Piece>& pieces);

  bool IsCoded() const { return word_ != kUncoded; }
  bool IsPlain() const { return (word_ & kOdd) == 0; }
  bool IsLong() const { return (word_ & kLong) != 0; }
  bool Wakes() const { return !IsPlain() && (!IsLong() || (word_ & 1) != 0); }

  uint64_t Bits() const { return word_ >> kShift; }
  unsigned Count() const { return word_ % 64; }
  size_t FirstPiece() const { return 2 * Bits(); }

  static unsigned CountOf(auto... records) { return (records.word_ + ...) % (1U << kShift); }

 private:
  static constexpr uint32_t kOdd = 0x40;
  static constexpr uint32_t kLong = 0x20;
  static constexpr uint32_t kUncoded = 0xffff'fe7f;

  explicit EncodedRecord(uint32_t word) : word_(word) {}

  uint32_t word_ = kUncoded;
};

}  // namespace throng
