// One slice of the background: a range of slots, which a client follows by a chain of deltas.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/base/time.h"
#include "protocol/background/motion_odds.h"
#include "protocol/coding/bit_counts.h"
#include "protocol/snapshots/actor_state.h"

namespace throng {

inline constexpr size_t kMaxSlices = (kMaxActors + kSliceSlots - 1) / kSliceSlots;

// The actors of a slice on one frame. Rows count from the slice's first slot.
struct SliceContents {
  struct Row {
    bool present = false;
    ActorState state;

    bool operator==(const Row&) const = default;
  };

  explicit SliceContents(const GameTypes& game)
      : stride(MaxWords(game, Level::kBackground)), rows(kSliceSlots), words(kSliceSlots * stride) {}

  std::span<Word> WordsOf(size_t row) { return std::span(words).subspan(row * stride, stride); }
  Words WordsOf(size_t row) const { return Words(words).subspan(row * stride, stride); }

  FrameNumber frame;
  bool is_at_rest = false;  // nothing has changed for a round, so no more comes until something does
  size_t stride;
  std::vector<Row> rows;
  std::vector<Word> words;
};

struct DeltaOptions {
  int slowness = 0;
  // A fresh delta needs no motion history and no odds, only the contents from which it starts.
  bool is_fresh = true;
  const MotionOdds* odds = nullptr;     // null for the default
  std::span<MotionOdds::Count> counts;  // if there are any, each decision is added to them
};

// The delta to contents that are a whole number of rounds later, or the first if `from` is null. It advances
// the history.
std::vector<uint8_t> EncodeDelta(const GameTypes& game, const SliceContents* from, const SliceContents& to,
                                 MotionHistory& history, const DeltaOptions& options);

// A slice as a client has it.
class Slice {
 public:
  explicit Slice(const GameTypes& game) : game_(game), contents_(game) {}

  const SliceContents& Contents() const { return contents_; }
  int Slowness() const { return slowness_; }  // of the last delta

  // Returns false if the delta is malformed, which leaves the slice unusable.
  bool Apply(Bytes delta, const MotionOdds& odds, BitCounts& counts);

 private:
  void ReadChange(BitReader& in, size_t row, BitCounts& counts);

  const GameTypes& game_;
  SliceContents contents_;
  MotionHistory history_;
  int slowness_ = 0;
  bool has_begun_ = false;
};

}  // namespace throng
