// Follows each background slice's chain, holding back what arrives ahead of a gap until it is repaired.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "client/replica/received_books.h"
#include "protocol/background/slice_piece.h"

namespace throng {

class BackgroundReceiver {
 public:
  // Called with a slice's index each time it advances.
  using Listener = std::function<void(size_t slice, const Slice& state)>;

  BackgroundReceiver(const GameTypes& game, bool decode, BitCounts& counts, Listener listener)
      : game_(game), decode_(decode), counts_(counts), listener_(std::move(listener)), odds_(decode) {}

  // Each returns false if what it was given is malformed.
  bool AddOdds(Bytes odds) { return odds_.Add(odds); }
  bool Receive(const message::Background& message);

  // Null before the slice's first delta.
  const SliceContents* ContentsOf(size_t slice) const;
  size_t CountAmongFirst(size_t slices) const;

  Acks GetAcks() const { return acks_; }
  double RoundsPerSlice() const { return rounds_per_slice_; }

 private:
  struct HeldDelta {
    std::vector<std::optional<std::vector<uint8_t>>> parts;
    size_t missing = 0;
    uint8_t codebook = 0;
  };

  struct Chain {
    std::unique_ptr<Slice> slice;
    int64_t next = 0;                   // the number of the delta that it waits for
    std::map<int64_t, HeldDelta> held;  // by number
  };

  bool Take(const SlicePiece& piece);
  static void Hold(HeldDelta& delta, const SlicePiece& piece);
  bool Release(size_t slice);
  bool Apply(size_t slice, uint8_t codebook, Bytes delta);

  const GameTypes& game_;
  bool decode_;
  BitCounts& counts_;
  Listener listener_;
  ReceivedBooks<MotionOdds> odds_;
  std::vector<Chain> chains_;
  Acks acks_;
  double rounds_per_slice_ = 0;
};

}  // namespace throng
