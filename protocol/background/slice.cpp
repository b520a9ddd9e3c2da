// A delta has two sections: plain bits for what is rare, and range-coded decisions for the rest.
//
//   length    of the plain section in bytes, Exp-Golomb of order 3; padding to a byte
//   plain     the rounds since the last delta, less one; the number of changes; each change; then the
//             misses of more than one cell, less two, in order. All is 0 if the section is empty.
//   change    the rows since the last (order 3), and a flag for a new occupant. For one, a flag that there
//             is an actor, and its absolute record. Otherwise the angles and the word changes.
//   decided   for each actor: did it move, and if so how each axis missed its motion history's guess.
//
// A keyframe is all plain: the frame in 64 bits; for each probability a flag that it has been used, its
// value, a flag that it is not settled, and how many bits it has seen; and for each actor the gap from the
// last, an absolute record and its motion history.
#include "protocol/background/slice.h"

#include <algorithm>
#include <utility>

#include "common/base/simd_dispatch.h"
#include "common/game/game_types.h"

namespace throng {
namespace {

constexpr Level kLevel = Level::kBackground;
constexpr int kLengthOrder = 3;
constexpr int kRowGapOrder = 3;

bool SameActor(const SliceContents::Row& a, const SliceContents::Row& b) {
  return a.present == b.present &&
         (!a.present || (a.state.incarnation == b.state.incarnation && a.state.type == b.state.type));
}

std::vector<uint8_t> Copy(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

}  // namespace

// The two directions of CodeMove. Each takes the value that the encoder wants and returns the one coded.
struct Slice::Encoder {
  RangeEncoder decisions;
  BitWriter plain;

  bool Decide(Probability& probability, bool wanted) { return decisions.Put(probability, wanted); }
  uint32_t Number(uint32_t wanted) {
    plain.PutUnsigned(wanted);
    return wanted;
  }
};

struct Slice::Decoder {
  RangeDecoder decisions;
  BitReader plain;

  bool Decide(Probability& probability, bool /*wanted*/) { return decisions.Get(probability); }
  uint32_t Number(uint32_t /*wanted*/) { return plain.GetUnsigned(); }
};

void Slice::Model::ForEach(auto& model, const auto& visit) {
  std::ranges::for_each(model.moved, visit);
  for (auto& odds : model.x) std::ranges::for_each(odds, visit);
  for (auto& odds : model.y) std::ranges::for_each(odds, visit);
  for (auto& odds : model.z) std::ranges::for_each(odds, visit);
}

void Slice::CodeMove(auto& coder, MotionHistory::Round& round, size_t row,
                     const MotionHistory::Displacement& wanted) {
  const auto code_axis = [&](const MotionHistory::Guess& guess, MissOdds& odds, int32_t wanted_cells) {
    const int64_t miss = int64_t{WrappingSubtract(wanted_cells, guess.cells)} * guess.forward;
    if (!coder.Decide(odds[0], miss != 0)) return guess.cells;
    const int64_t sign = coder.Decide(odds[1], miss < 0) ? -guess.forward : guess.forward;
    if (!coder.Decide(odds[2], std::abs(miss) > 1)) return WrappingAdd(guess.cells, sign);
    return WrappingAdd(guess.cells,
                       sign * (int64_t{2} + coder.Number(static_cast<uint32_t>(std::abs(miss) - 2))));
  };

  if (!coder.Decide(model_.moved[round.MoveContext(row)], (wanted[0] | wanted[1] | wanted[2]) != 0)) return;
  const MotionHistory::Guess x = round.Horizontal(row, 0);
  const int32_t moved_x = code_axis(x, model_.x[x.context], wanted[0]);
  const MotionHistory::Guess y = round.Horizontal(row, 1);
  const size_t after_x = (moved_x | y.cells) == 0 ? 2 : static_cast<size_t>(moved_x != x.cells);
  const int32_t moved_y = code_axis(y, model_.y[3 * y.context + after_x], wanted[1]);
  const MotionHistory::Guess z = round.Vertical(row);
  const int32_t moved_z =
      code_axis(z, model_.z[2 * z.context + ((moved_x | moved_y) == 0 ? 1 : 0)], wanted[2]);
  Vec3& cell = contents_.rows[row].state.pose.cell;
  cell = {WrappingAdd(cell.x, moved_x), WrappingAdd(cell.y, moved_y), WrappingAdd(cell.z, moved_z)};
  round.Take(row, {moved_x, moved_y, moved_z});
}

// In anything but its position.
bool Slice::HasChanged(size_t row, const SliceContents& next) const {
  const SliceContents::Row& from = contents_.rows[row];
  const SliceContents::Row& to = next.rows[row];
  return !SameActor(from, to) ||
         (to.present &&
          (to.state.pose.yaw != from.state.pose.yaw || to.state.pose.pitch != from.state.pose.pitch ||
           std::ranges::mismatch(next.WordsOf(row), contents_.WordsOf(row)).in1 != next.WordsOf(row).end()));
}

void Slice::WriteChange(BitWriter& out, size_t row, const SliceContents& next) {
  const SliceContents::Row& to = next.rows[row];
  const bool is_new = !SameActor(contents_.rows[row], to);
  out.PutFlag(is_new);
  if (is_new) {
    out.PutFlag(to.present);
    if (to.present) WriteAbsolute(out, *game_, kLevel, to.state, next.WordsOf(row));
    contents_.rows[row] = to;
    history_.Reset(row);
    return;
  }
  const ActorType& type = game_->Type(to.state.type);
  out.Put(to.state.pose.yaw, type.precision[kLevel].yaw_bits);
  out.Put(to.state.pose.pitch, type.precision[kLevel].pitch_bits);
  WriteWordChanges(out, type, contents_.WordsOf(row),
                   next.WordsOf(row).first(type.layout.word_count[kLevel]));
}

void Slice::ReadChange(BitReader& in, size_t row) {
  auto& [present, state] = contents_.rows[row];
  if (in.GetFlag()) {
    present = in.GetFlag();
    state = present ? ReadAbsolute(in, *game_, kLevel, contents_.WordsOf(row)) : ActorState{};
    history_.Reset(row);
    return;
  }
  const ActorType& type = game_->Type(state.type);
  state.pose.yaw = static_cast<uint16_t>(in.Get(type.precision[kLevel].yaw_bits));
  state.pose.pitch = static_cast<uint16_t>(in.Get(type.precision[kLevel].pitch_bits));
  ReadWordChanges(in, type, contents_.WordsOf(row).first(type.layout.word_count[kLevel]));
}

[[gnu::flatten]] std::vector<uint8_t> Slice::Advance(const SliceContents& next) {
  std::vector<size_t> changed;
  for (size_t row = 0; row < kSliceSlots; ++row) {
    if (HasChanged(row, next)) changed.push_back(row);
  }
  Encoder encoder;
  encoder.plain.PutUnsigned(
      static_cast<uint32_t>((next.frame - contents_.frame) / kFramesPerUpdate[kLevel] - 1));
  encoder.plain.PutUnsigned(static_cast<uint32_t>(changed.size()));
  for (size_t after = 0; const size_t row : changed) {
    encoder.plain.PutUnsigned(static_cast<uint32_t>(row - std::exchange(after, row + 1)), kRowGapOrder);
    WriteChange(encoder.plain, row, next);
  }
  MotionHistory::Round round(history_);
  for (size_t row = 0; row < kSliceSlots; ++row) {
    if (!next.rows[row].present) continue;
    const Vec3& from = contents_.rows[row].state.pose.cell;
    const Vec3& to = next.rows[row].state.pose.cell;
    CodeMove(
        encoder, round, row,
        {WrappingSubtract(to.x, from.x), WrappingSubtract(to.y, from.y), WrappingSubtract(to.z, from.z)});
  }
  round.Finish();
  contents_ = next;

  const Bytes plain = encoder.plain.BitCount() == 2 ? Bytes{} : encoder.plain.Written();
  BitWriter out;
  out.PutUnsigned(static_cast<uint32_t>(plain.size()), kLengthOrder);
  out.AppendAligned(plain);
  out.AppendAligned(encoder.decisions.Finish());
  return Copy(out.Written());
}

bool Slice::ApplyDelta(Bytes delta) {
  BitReader in(delta);
  const Bytes plain = in.GetAligned(in.GetUnsigned(kLengthOrder));
  Decoder decoder{RangeDecoder(in.GetAligned(in.BytesLeft())), BitReader(plain)};
  const int64_t rounds = int64_t{1} + (plain.empty() ? 0 : decoder.plain.GetUnsigned());
  contents_.frame = contents_.frame + rounds * kFramesPerUpdate[kLevel];
  for (size_t row = 0, changes = plain.empty() ? 0 : decoder.plain.GetUnsigned(); changes > 0;
       --changes, ++row) {
    row += decoder.plain.GetUnsigned(kRowGapOrder);
    if (row >= kSliceSlots) return false;
    ReadChange(decoder.plain, row);
  }
  MotionHistory::Round round(history_);
  RunWide<Vectors::kAvx2>([&] {
    Decoder own = decoder;  // which can then stay in registers
    for (size_t row = 0; row < kSliceSlots; ++row) {
      if (contents_.rows[row].present) CodeMove(own, round, row, {});
    }
    decoder = own;
  });
  round.Finish();
  return in.Ok() && decoder.plain.Ok() && contents_.frame < kMaxFrame;
}

std::vector<uint8_t> Slice::Keyframe() const {
  BitWriter out;
  out.Put(static_cast<uint32_t>(contents_.frame.value), 32);
  out.Put(static_cast<uint32_t>(contents_.frame.value >> 32), 32);
  Model::ForEach(model_, [&](Probability probability) {
    out.PutFlag(probability != Probability{});
    if (probability == Probability{}) return;
    out.Put(probability.of_zero, Probability::kBits);
    out.PutFlag(probability.seen < Probability::kSettled);
    if (probability.seen < Probability::kSettled) out.Put(probability.seen, Probability::kSeenBits);
  });

  size_t next_row = 0;
  for (size_t row = 0; row < kSliceSlots; ++row) {
    if (!contents_.rows[row].present) continue;
    out.PutUnsigned(static_cast<uint32_t>(row - next_row));
    WriteAbsolute(out, *game_, kLevel, contents_.rows[row].state, contents_.WordsOf(row));
    history_.Write(out, row);
    next_row = row + 1;
  }
  out.PutUnsigned(static_cast<uint32_t>(kSliceSlots - next_row));
  return Copy(out.Written());
}

bool Slice::ApplyKeyframe(Bytes keyframe) {
  *this = Slice(*game_);
  BitReader in(keyframe);
  const uint64_t frame_low = in.Get(32);
  const uint64_t frame = uint64_t{in.Get(32)} << 32 | frame_low;
  if (frame >= kMaxFrame.value) return false;
  contents_.frame = {static_cast<int64_t>(frame)};
  Model::ForEach(model_, [&](Probability& probability) {
    if (!in.GetFlag()) return;
    probability.of_zero = static_cast<uint16_t>(in.Get(Probability::kBits));
    probability.seen =
        static_cast<uint16_t>(in.GetFlag() ? in.Get(Probability::kSeenBits) : Probability::kSettled);
    if (probability.of_zero == 0) in.Fail();
  });

  uint64_t row = in.GetUnsigned();
  for (; row < kSliceSlots && in.Ok(); row += uint64_t{1} + in.GetUnsigned()) {
    contents_.rows[row] = {true, ReadAbsolute(in, *game_, kLevel, contents_.WordsOf(row))};
    history_.Read(in, row);
  }
  return in.Ok() && row == kSliceSlots;
}

}  // namespace throng
