// How the deltas of slices are packed into background messages.
//
//   slice 6 bits, codebook 2, number 12, split 1, length 11;
//   if split, the index of this part and of the last, 12 bits each; then `length` bytes
#pragma once

#include <cstdint>

#include "protocol/background/slice.h"
#include "protocol/coding/bits.h"
#include "protocol/messages/unreliable_messages.h"

namespace throng {

// The server never runs further ahead of a delta that the client lacks, so a client need hold no more.
inline constexpr int kMaxDeltasAhead = 64;

// A delta of one slice, or a part of one that is too long for a message.
struct SlicePiece {
  static constexpr size_t kMaxHeaderBytes = 7;
  static constexpr size_t kMaxParts = 1024;
  static constexpr size_t kMaxBytes = kMaxStateBodyBytes - kMaxHeaderBytes;
  static constexpr int kNumberBits = 12;

  uint8_t slice = 0;
  uint8_t codebook = 0;
  uint16_t number = 0;  // among the slice's deltas to this client, from 0. Only its low bits travel.
  uint16_t part = 0;
  uint16_t last_part = 0;
  Bytes bytes;

  static constexpr uint16_t LastPartOf(size_t delta_bytes) {
    return static_cast<uint16_t>((delta_bytes - 1) / kMaxBytes);
  }

  void Write(BitWriter& writer) const {
    writer.Write(kMaxHeaderBytes + bytes.size(), [this](BitCursor& out) {
      out.Put(slice | static_cast<uint64_t>(codebook % kCodebookNumbers) << 6 |
                  (number & LowBits(kNumberBits)) << 8 | uint64_t{last_part > 0} << 20 |
                  uint64_t{bytes.size()} << 21,
              32);
      if (last_part > 0) out.Put(part | unsigned{last_part} << 12, 24);
      out.AppendAligned(bytes);
    });
  }

  static SlicePiece Read(BitReader& in) {
    SlicePiece piece;
    piece.slice = static_cast<uint8_t>(in.Get(6));
    piece.codebook = static_cast<uint8_t>(in.Get(2));
    piece.number = static_cast<uint16_t>(in.Get(kNumberBits));
    const bool split = in.GetFlag();
    const size_t length = in.Get(11);
    piece.part = static_cast<uint16_t>(split ? in.Get(12) : 0);
    piece.last_part = static_cast<uint16_t>(split ? in.Get(12) : 0);
    piece.bytes = in.GetAligned(length);
    if (piece.part > piece.last_part || piece.last_part >= kMaxParts || length > kMaxBytes) in.Fail();
    return piece;
  }
};

static_assert(kMaxSlices == 1 << 6);

}  // namespace throng
