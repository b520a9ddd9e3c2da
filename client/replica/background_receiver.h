// Follows each background slice's chain, holding back what arrives ahead of a gap until it is repaired.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "protocol/background/slice_piece.h"

namespace throng {

class BackgroundReceiver {
 public:
  // Called with a slice's index each time it advances.
  using Listener = std::function<void(size_t slice, const SliceContents& contents)>;

  BackgroundReceiver(const GameTypes& game, bool decode, Listener listener)
      : game_(game), decode_(decode), listener_(std::move(listener)) {}

  // Returns false if the message is malformed.
  bool Receive(const message::Background& message);

  // Null before the slice's first keyframe.
  const SliceContents* ContentsOf(size_t slice) const;
  size_t CountAmongFirst(size_t slices) const;

  Acks GetAcks() const { return acks_; }
  double RoundsPerSlice() const { return rounds_per_slice_; }

 private:
  struct HeldCode {
    std::vector<std::optional<std::vector<uint8_t>>> parts;
    size_t missing = 0;
  };

  struct Chain {
    std::unique_ptr<Slice> slice;
    std::optional<int64_t> link;  // reached
    std::optional<int64_t> newest_seen;
    std::map<std::pair<int64_t, bool>, HeldCode> held;  // by link, and whether it is a keyframe
  };

  bool Take(const SlicePiece& piece);
  static void Hold(Chain& chain, int64_t link, const SlicePiece& piece);
  bool Release(size_t slice);
  bool Apply(size_t slice, int64_t link, bool keyframe, Bytes code);

  const GameTypes& game_;
  bool decode_;
  Listener listener_;
  std::vector<Chain> chains_;
  Acks acks_;
  double rounds_per_slice_ = 0;
};

}  // namespace throng
