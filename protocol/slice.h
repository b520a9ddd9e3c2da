// One slice of the background: a range of slots, coded once for all clients as a chain of deltas.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/time.h"
#include "protocol/actor_state.h"
#include "protocol/motion_filter.h"
#include "protocol/range_coder.h"

namespace throng {

inline constexpr size_t kSliceSlots = 512;
inline constexpr size_t kMaxSlices = (kMaxActors + kSliceSlots - 1) / kSliceSlots;

// The actors of a slice on one frame. Rows count from the slice's first slot.
struct SliceContents {
  struct Row {
    bool present = false;
    ActorState state;

    bool operator==(const Row&) const = default;
  };

  explicit SliceContents(const GameDefinition& game)
      : stride(MaxWords(game, Level::kBackground)), rows(kSliceSlots), words(kSliceSlots * stride) {}

  std::span<Word> WordsOf(size_t row) { return std::span(words).subspan(row * stride, stride); }
  Words WordsOf(size_t row) const { return Words(words).subspan(row * stride, stride); }

  FrameNumber frame;
  size_t stride;
  std::vector<Row> rows;
  std::vector<Word> words;
};

// The state that the server and every client step in lockstep: the contents, a filter for each actor, and
// probabilities learnt from this slice's own past. A keyframe states all of it.
class Slice {
 public:
  explicit Slice(const GameDefinition& game) : game_(&game), contents_(game), filters_(kSliceSlots) {}

  const SliceContents& Contents() const { return contents_; }

  // Steps to `next`, which is a whole number of rounds later, and returns the delta that does the same.
  std::vector<uint8_t> Advance(const SliceContents& next);
  std::vector<uint8_t> Keyframe() const;

  // Each returns false if the code is malformed, which leaves the slice unusable.
  bool ApplyDelta(Bytes delta);
  bool ApplyKeyframe(Bytes keyframe);

 private:
  struct Encoder;
  struct Decoder;

  // For one axis in one context: whether the guess missed, against its lean, and by more than one cell.
  using MissOdds = std::array<Probability, 3>;

  struct Model {
    std::array<Probability, 2> occupant_changed;  // by whether the row was occupied
    Probability details_changed;
    std::array<Probability, MotionFilter::kMoveContexts> moved;
    std::array<MissOdds, MotionFilter::kHorizontalContexts> x;
    std::array<MissOdds, 2 * MotionFilter::kHorizontalContexts> y;  // also by whether x stayed
    std::array<MissOdds, 2 * MotionFilter::kVerticalContexts> z;    // also by whether both stayed

    static void ForEach(auto& model, const auto& visit);
  };

  void CodeMove(auto& coder, size_t row, const MotionFilter::Steps& wanted);
  void EncodeRow(Encoder& encoder, size_t row, const SliceContents& next);
  void DecodeRow(Decoder& decoder, size_t row);

  const GameDefinition* game_;
  SliceContents contents_;
  std::vector<MotionFilter> filters_;
  Model model_;
};

}  // namespace throng
