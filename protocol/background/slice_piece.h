// How slice codes are packed into background messages.
//
//   slice 6 bits, keyframe 1, split 1, link 16, length 16;
//   if split, the index of this part and of the last, 12 bits each; then `length` bytes
#pragma once

#include <cstdint>

#include "protocol/background/slice.h"
#include "protocol/coding/bits.h"
#include "protocol/messages/unreliable_messages.h"

namespace throng {

// The server keeps this many links of each slice's chain, so a client need never hold more.
inline constexpr int kSliceRingLinks = 16;

// A delta or keyframe of one slice, or a part of one that is too long for a message.
struct SlicePiece {
  static constexpr size_t kMaxHeaderBytes = 8;
  static constexpr size_t kMaxParts = 512;
  static constexpr size_t kMaxBytes = kMaxStateBodyBytes - kMaxHeaderBytes;

  uint8_t slice = 0;
  bool keyframe = false;
  uint16_t link = 0;  // the place in the slice's chain that the code leads to
  uint16_t part = 0;
  uint16_t last_part = 0;
  Bytes bytes;

  static constexpr uint16_t LastPartOf(size_t code_bytes) {
    return static_cast<uint16_t>(code_bytes == 0 ? 0 : (code_bytes - 1) / kMaxBytes);
  }

  void Write(BitWriter& writer) const {
    writer.Write(kMaxHeaderBytes + bytes.size(), [this](BitCursor& out) {
      out.Put(slice | uint64_t{keyframe} << 6 | uint64_t{last_part > 0} << 7 | uint64_t{link} << 8 |
                  bytes.size() << 24,
              40);
      if (last_part > 0) out.Put(part | unsigned{last_part} << 12, 24);
      out.AppendAligned(bytes);
    });
  }

  static SlicePiece Read(BitReader& in) {
    SlicePiece piece;
    piece.slice = static_cast<uint8_t>(in.Get(6));
    piece.keyframe = in.GetFlag();
    const bool split = in.GetFlag();
    piece.link = static_cast<uint16_t>(in.Get(16));
    const size_t length = in.Get(16);
    piece.part = static_cast<uint16_t>(split ? in.Get(12) : 0);
    piece.last_part = static_cast<uint16_t>(split ? in.Get(12) : 0);
    piece.bytes = in.GetAligned(length);
    if (piece.part > piece.last_part || piece.last_part >= kMaxParts || length > kMaxBytes) in.Fail();
    return piece;
  }
};

static_assert(kMaxSlices == 1 << 6);

}  // namespace throng
