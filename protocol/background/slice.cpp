// A delta has a head, and two sections: plain bits for what is rare, and range-coded decisions for the rest.
//
//   head      flags that it is fresh and that the slice is at rest; the slowness; the rounds since the last
//             delta, or in the first its frame; the length of the plain section; padding to a byte
//   plain     the number of changes; each change; then the low bits of the far misses, in order
//   change    the rows since the last, and a flag for a new occupant. For one, a flag that there is an actor,
//             and its absolute record. Otherwise the angles and the word changes.
//   decided   for each actor: did it move, and if so how each axis missed its motion history's guess.
#include "protocol/background/slice.h"

#include <algorithm>
#include <utility>

#include "common/base/simd_dispatch.h"
#include "common/game/game_types.h"

namespace throng {
namespace {

constexpr Level kLevel = Level::kBackground;

constexpr int kLengthOrder = 2;
constexpr int kRowGapOrder = 1;
constexpr int kHalfFrameBits = 24;
constexpr int kFarOrder = MotionOdds::kFarWidths - 1;

static_assert(kMaxFrame.value <= int64_t{1} << 2 * kHalfFrameBits);

// The two directions of CodeMove. Each takes the value that the encoder wants and returns the one coded.
struct MoveEncoder {
  Probability* odds;
  MotionOdds::Count* counts;
  RangeEncoder decisions;
  BitWriter plain;

  bool Decide(size_t index, bool wanted) {
    if (counts != nullptr) ++counts[index][wanted ? 1 : 0];
    return decisions.Put(odds[index], wanted);
  }
  uint32_t Bits(uint32_t wanted, int count) {
    plain.Put(wanted, count);
    return wanted;
  }
  uint32_t Number(uint32_t wanted, int order) {
    plain.PutUnsigned(wanted, order);
    return wanted;
  }
};

struct MoveDecoder {
  Probability* odds;
  RangeDecoder decisions;
  BitReader plain;

  bool Decide(size_t index, bool /*wanted*/) { return decisions.Get(odds[index]); }
  uint32_t Bits(uint32_t /*wanted*/, int count) { return plain.Get(count); }
  uint32_t Number(uint32_t /*wanted*/, int order) { return plain.GetUnsigned(order); }
};

// By how much a miss exceeds two cells: its width, and then its lower bits.
uint32_t CodeExcess(auto& coder, size_t odds, uint32_t wanted) {
  for (int width = 0; width < int{MotionOdds::kFarWidths}; ++width) {
    if (coder.Decide(odds + width, BitWidth(wanted) > width)) continue;
    const uint32_t top = 1U << width >> 1;
    return top + (width > 1 ? coder.Bits(wanted - top, width - 1) : 0);
  }
  return (1U << kFarOrder) + coder.Number(wanted - (1U << kFarOrder), kFarOrder);
}

int32_t CodeAxis(auto& coder, const MotionHistory::Guess& guess, size_t odds, size_t far_context,
                 int32_t wanted) {
  const int64_t miss = int64_t{WrappingSubtract(wanted, guess.cells)} * guess.forward;
  if (!coder.Decide(odds, miss != 0)) return guess.cells;
  const size_t back = coder.Decide(odds + 1, miss < 0) ? 1 : 0;
  int64_t size = 1;
  if (coder.Decide(odds + 2 + back, std::abs(miss) > 1))
    size +=
        int64_t{1} + CodeExcess(coder, MotionOdds::kFar + (2 * far_context + back) * MotionOdds::kFarWidths,
                                static_cast<uint32_t>(std::abs(miss) - 2));
  return WrappingAdd(guess.cells, size * (back != 0 ? -guess.forward : guess.forward));
}

MotionHistory::Displacement CodeMove(auto& coder, MotionHistory::Round& round, size_t row, int slowness,
                                     const MotionHistory::Displacement& wanted) {
  constexpr size_t kPaces = MotionHistory::kFastestPace + 1;
  constexpr size_t kOrders = MotionHistory::kOrders;
  const auto pace = [slowness](int cells, int most) {
    return static_cast<size_t>(PaceOf(cells, slowness, most));
  };
  const auto code_axis = [&](size_t axis, const MotionHistory::Guess& guess, size_t first, size_t context,
                             size_t far_context) {
    return CodeAxis(coder, guess, first + MotionOdds::kOfMiss * context, far_context, wanted[axis]);
  };
  if (!coder.Decide(round.MoveContext(row), (wanted[0] | wanted[1] | wanted[2]) != 0)) return {};

  const MotionHistory::Guess x = round.Horizontal(row, 0);
  const MotionHistory::Guess y = round.Horizontal(row, 1);
  const int32_t moved_x = code_axis(
      0, x, MotionOdds::kX, x.context * 9 + std::min<size_t>(y.context / kOrders, 2) * 3 + y.context / 9 % 3,
      x.context / kOrders);
  const int taken_x = MotionHistory::Clamp(moved_x);
  const int miss_x = (taken_x - x.cells) * x.forward;
  const size_t after_x = miss_x < 0 ? 2 - pace(miss_x, 2) : 2 + pace(miss_x, 2);
  const int32_t moved_y = code_axis(1, y, MotionOdds::kY, y.context * 20 + pace(taken_x, 3) * 5 + after_x,
                                    kPaces + y.context / kOrders);
  const int taken_y = MotionHistory::Clamp(moved_y);

  // A leap on the ground often comes with one upwards.
  const size_t fastest = pace(std::max(std::abs(taken_x), std::abs(taken_y)), 3);
  const size_t surprise = pace(std::abs(miss_x) + std::abs(taken_y - y.cells), 3) / 3;
  const MotionHistory::Guess z = round.Vertical(row);
  const int32_t moved_z = code_axis(
      2, z, MotionOdds::kZ, z.context * 6 + (fastest == 0 ? 0 : 2 + 2 * surprise + fastest / 3), 2 * kPaces);
  round.Take(row, {moved_x, moved_y, moved_z});
  return {moved_x, moved_y, moved_z};
}

bool SameActor(const SliceContents::Row& a, const SliceContents::Row& b) {
  return a.present == b.present &&
         (!a.present || (a.state.incarnation == b.state.incarnation && a.state.type == b.state.type));
}

// In anything but its position.
bool HasChanged(const SliceContents& from, const SliceContents& to, size_t row) {
  const QuantisedPose& before = from.rows[row].state.pose;
  const QuantisedPose& after = to.rows[row].state.pose;
  return !SameActor(from.rows[row], to.rows[row]) ||
         (to.rows[row].present &&
          (after.yaw != before.yaw || after.pitch != before.pitch ||
           std::ranges::mismatch(to.WordsOf(row), from.WordsOf(row)).in1 != to.WordsOf(row).end()));
}

void WriteChanges(BitWriter& out, const GameTypes& game, const SliceContents& from, const SliceContents& to,
                  MotionHistory& history) {
  std::vector<size_t> changed;
  for (size_t row = 0; row < kSliceSlots; ++row) {
    if (HasChanged(from, to, row)) changed.push_back(row);
  }
  out.PutUnsigned(static_cast<uint32_t>(changed.size()));
  for (size_t after = 0; const size_t row : changed) {
    const auto& [present, state] = to.rows[row];
    const bool is_new = !SameActor(from.rows[row], to.rows[row]);
    out.PutUnsigned(static_cast<uint32_t>(row - std::exchange(after, row + 1)), kRowGapOrder);
    out.PutFlag(is_new);
    if (is_new) {
      out.PutFlag(present);
      if (present) WriteAbsolute(out, game, kLevel, state, to.WordsOf(row));
      history.Reset(row);
      continue;
    }
    const ActorType& type = game.Type(state.type);
    const size_t words = type.layout.word_count[kLevel];
    out.Put(state.pose.yaw, type.precision[kLevel].yaw_bits);
    out.Put(state.pose.pitch, type.precision[kLevel].pitch_bits);
    WriteWordChanges(out, type, from.WordsOf(row).first(words), to.WordsOf(row).first(words));
  }
}

[[gnu::flatten]] void WriteMoves(MoveEncoder& encoder, const SliceContents& from, const SliceContents& to,
                                 MotionHistory::Round& round, int slowness) {
  for (size_t row = 0; row < kSliceSlots; ++row) {
    if (!to.rows[row].present) continue;
    const Vec3& end = to.rows[row].state.pose.cell;
    const Vec3& start = SameActor(from.rows[row], to.rows[row]) ? from.rows[row].state.pose.cell : end;
    CodeMove(encoder, round, row, slowness,
             {WrappingSubtract(end.x, start.x), WrappingSubtract(end.y, start.y),
              WrappingSubtract(end.z, start.z)});
  }
}

}  // namespace

std::vector<uint8_t> EncodeDelta(const GameTypes& game, const SliceContents* from, const SliceContents& to,
                                 MotionHistory& history, const DeltaOptions& options) {
  BitWriter out;
  out.PutFlag(options.is_fresh);
  out.PutFlag(to.is_at_rest);
  out.Put(static_cast<uint64_t>(options.slowness), kSlownessBits);
  std::optional<SliceContents> nothing;
  if (from == nullptr) {
    out.Put(static_cast<uint64_t>(to.frame.value), 2 * kHalfFrameBits);
    from = &nothing.emplace(game);
  } else {
    out.PutSigned(
        static_cast<int32_t>((to.frame - from->frame) / kFramesPerUpdate[kLevel] - (1 << options.slowness)));
  }

  if (options.is_fresh) history = {};
  const bool has_odds = options.odds != nullptr && !options.is_fresh && options.odds->Suit(options.slowness);
  MotionOdds odds = has_odds ? *options.odds : MotionOdds();
  MoveEncoder encoder{odds.all.data(), options.counts.data()};
  WriteChanges(encoder.plain, game, *from, to, history);
  MotionHistory::Round round(history, options.slowness);
  WriteMoves(encoder, *from, to, round, options.slowness);
  round.Finish(options.is_fresh);

  const Bytes plain = encoder.plain.BitCount() == 1 ? Bytes{} : encoder.plain.Written();
  out.PutUnsigned(static_cast<uint32_t>(plain.size()), kLengthOrder);
  out.AppendAligned(plain);
  out.AppendAligned(encoder.decisions.Finish());
  return {out.Written().begin(), out.Written().end()};
}

void Slice::ReadChange(BitReader& in, size_t row, BitCounts& counts) {
  auto& [present, state] = contents_.rows[row];
  const size_t start = in.Position();
  if (in.GetFlag()) {
    present = in.GetFlag();
    state = present ? ReadAbsolute(in, game_, kLevel, contents_.WordsOf(row)) : ActorState{};
    history_.Reset(row);
    counts.membership += in.Position() - start;
    return;
  }
  const ActorType& type = game_.Type(state.type);
  state.pose.yaw = static_cast<uint16_t>(in.Get(type.precision[kLevel].yaw_bits));
  state.pose.pitch = static_cast<uint16_t>(in.Get(type.precision[kLevel].pitch_bits));
  const size_t first_word = in.Position();
  ReadWordChanges(in, type, contents_.WordsOf(row).first(type.layout.word_count[kLevel]));
  counts.properties += in.Position() - first_word;
}

bool Slice::Apply(Bytes delta, const MotionOdds& odds, BitCounts& counts) {
  counts.bodies += 8 * delta.size();
  BitReader in(delta);
  const bool is_fresh = in.GetFlag();
  contents_.is_at_rest = in.GetFlag();
  slowness_ = static_cast<int>(in.Get(kSlownessBits));
  if (std::exchange(has_begun_, true)) {
    const int64_t rounds = int64_t{in.GetSigned()} + (1 << slowness_);
    if (rounds <= 0) return false;
    contents_.frame = contents_.frame + rounds * kFramesPerUpdate[kLevel];
  } else {
    const int64_t low = in.Get(kHalfFrameBits);
    contents_.frame = {int64_t{in.Get(kHalfFrameBits)} << kHalfFrameBits | low};
  }

  if (is_fresh) history_ = {};
  MotionOdds learning = !is_fresh && odds.Suit(slowness_) ? odds : MotionOdds();
  const Bytes plain = in.GetAligned(in.GetUnsigned(kLengthOrder));
  MoveDecoder decoder{learning.all.data(), RangeDecoder(in.GetAligned(in.BytesLeft())), BitReader(plain)};
  for (uint64_t row = 0, changes = plain.empty() ? 0 : decoder.plain.GetUnsigned(); changes > 0;
       --changes, ++row) {
    row += decoder.plain.GetUnsigned(kRowGapOrder);
    if (row >= kSliceSlots) return false;
    ReadChange(decoder.plain, row, counts);
  }
  MotionHistory::Round round(history_, slowness_);
  RunWide<Vectors::kAvx2>([&, slowness = slowness_, rows = contents_.rows.data()] {
    MoveDecoder own = decoder;  // which can then stay in registers
    for (size_t row = 0; row < kSliceSlots; ++row) {
      if (!rows[row].present) continue;
      const auto [x, y, z] = CodeMove(own, round, row, slowness, {});
      Vec3& cell = rows[row].state.pose.cell;
      cell = {WrappingAdd(cell.x, x), WrappingAdd(cell.y, y), WrappingAdd(cell.z, z)};
    }
    decoder = own;
  });
  round.Finish(is_fresh);
  return in.Ok() && decoder.plain.Ok() && contents_.frame < kMaxFrame;
}

}  // namespace throng
