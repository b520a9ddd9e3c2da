// One slice of the background: a range of slots, coded once for all clients as a chain of deltas.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/base/time.h"
#include "protocol/background/motion_history.h"
#include "protocol/coding/range_coder.h"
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
  size_t stride;
  std::vector<Row> rows;
  std::vector<Word> words;
};

// The state that the server and every client advance in lockstep: the contents, a motion history for each
// actor, and probabilities learnt from this slice's own past. A keyframe states all of it.
class Slice {
 public:
  explicit Slice(const GameTypes& game) : game_(&game), contents_(game) {}

  const SliceContents& Contents() const { return contents_; }

  // Goes on to `next`, which is a whole number of rounds later, and returns the delta that does the same.
  std::vector<uint8_t> Advance(const SliceContents& next);
  std::vector<uint8_t> Keyframe() const;

  // Each returns false if the code is malformed, which leaves the slice unusable.
  bool ApplyDelta(Bytes delta);
  bool ApplyKeyframe(Bytes keyframe);

 private:
  struct Encoder;
  struct Decoder;

  // For one axis in one context: whether the guess missed, backwards, and by more than one cell.
  using MissOdds = std::array<Probability, 3>;

  struct Model {
    std::array<Probability, MotionHistory::kMoveContexts> moved;
    std::array<MissOdds, MotionHistory::kHorizontalContexts> x;
    std::array<MissOdds, 3 * MotionHistory::kHorizontalContexts>
        y;  // also by whether x hit, missed, or stayed when y was to stay
    std::array<MissOdds, 2 * MotionHistory::kVerticalContexts> z;  // also by whether both stayed

    static void ForEach(auto& model, const auto& visit);
  };

  void CodeMove(auto& coder, MotionHistory::Round& round, size_t row,
                const MotionHistory::Displacement& wanted);
  bool HasChanged(size_t row, const SliceContents& next) const;
  void WriteChange(BitWriter& out, size_t row, const SliceContents& next);
  void ReadChange(BitReader& in, size_t row);

  const GameTypes* game_;
  SliceContents contents_;
  MotionHistory history_;
  Model model_;
};

}  // namespace throng
