#include "protocol/snapshots/encoded_record.h"

namespace throng {

EncodedRecord EncodedRecord::Of(const BitWriter& written, bool wakes, std::vector<Piece>& pieces) {
  if (const auto count = static_cast<int>(written.BitCount()); count <= kMaxShortBits)
    return IfShort(BitReader(written.Written()).Get(count), count, wakes);
  const auto first_pair = static_cast<uint32_t>(pieces.size() / 2);
  written.ForEachPiece([&](uint64_t bits, int count) {
    pieces.push_back({static_cast<unsigned>(count) % 64, 1, bits & LowBits(kMaxBitsAtOnce)});
  });
  if (pieces.size() % 2 != 0) pieces.emplace_back();
  pieces.back().has_more = 0;
  return EncodedRecord(first_pair << kShift | kOdd | kLong | (wakes ? 1 : 0));
}

}  // namespace throng
