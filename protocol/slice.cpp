// A delta has two sections: plain bits for what is rare, and range-coded decisions for the rest.
//
//   length    of the plain section in bytes, Exp-Golomb of order 3; padding to a byte
//   plain     the rounds since the last delta, less one; then whatever the decisions call for, in order
//   decided   for each row: did its occupant change? If so, plain holds a flag and an absolute record.
//             Otherwise, for an actor: did its angles or words change (plain holds them), did it move,
//             and if so how far each axis missed the filter's guess.
//
// A keyframe is all plain: the frame in 64 bits; each probability, unless it is still even; and for each
// actor the gap from the last, an absolute record and its filter.
#include "protocol/slice.h"

#include <algorithm>

namespace throng {
namespace {

constexpr Level kLevel = Level::kBackground;
constexpr int kLengthOrder = 3;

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

  bool Decide(Probability& probability, bool /*wanted*/ = false) { return decisions.Get(probability); }
  uint32_t Number(uint32_t /*wanted*/) { return plain.GetUnsigned(); }
};

void Slice::Model::ForEach(auto& model, const auto& visit) {
  std::ranges::for_each(model.occupant_changed, visit);
  visit(model.details_changed);
  std::ranges::for_each(model.moved, visit);
  for (auto& odds : model.x) std::ranges::for_each(odds, visit);
  for (auto& odds : model.y) std::ranges::for_each(odds, visit);
  for (auto& odds : model.z) std::ranges::for_each(odds, visit);
}

void Slice::CodeMove(auto& coder, size_t row, const MotionFilter::Steps& wanted) {
  const auto code_axis = [&](const MotionFilter::Guess& guess, MissOdds& odds, int32_t wanted_step) {
    const int64_t miss = int64_t{WrappingAdd(wanted_step, -guess.step)} * guess.lean;
    if (!coder.Decide(odds[0], miss != 0)) return guess.step;
    const int64_t sign = coder.Decide(odds[1], miss < 0) ? -guess.lean : guess.lean;
    if (!coder.Decide(odds[2], std::abs(miss) > 1)) return WrappingAdd(guess.step, sign);
    return WrappingAdd(guess.step,
                       sign * (int64_t{2} + coder.Number(static_cast<uint32_t>(std::abs(miss) - 2))));
  };

  MotionFilter& filter = filters_[row];
  MotionFilter::Steps steps{};
  if (coder.Decide(model_.moved[filter.MoveContext()], wanted != MotionFilter::Steps{})) {
    const MotionFilter::Guess x = filter.Horizontal(0);
    const MotionFilter::Guess y = filter.Horizontal(1);
    const MotionFilter::Guess z = filter.Vertical();
    steps[0] = code_axis(x, model_.x[x.context], wanted[0]);
    steps[1] = code_axis(y, model_.y[2 * y.context + (steps[0] == 0 && y.step == 0 ? 1 : 0)], wanted[1]);
    steps[2] = code_axis(z, model_.z[2 * z.context + (steps[0] == 0 && steps[1] == 0 ? 1 : 0)], wanted[2]);
    Vec3& cell = contents_.rows[row].state.pose.cell;
    cell = {WrappingAdd(cell.x, steps[0]), WrappingAdd(cell.y, steps[1]), WrappingAdd(cell.z, steps[2])};
  }
  filter.Observe(steps);
}

void Slice::EncodeRow(Encoder& encoder, size_t row, const SliceContents& next) {
  const SliceContents::Row& from = contents_.rows[row];
  const SliceContents::Row& to = next.rows[row];
  if (encoder.Decide(model_.occupant_changed[from.present ? 1 : 0], !SameActor(from, to))) {
    encoder.plain.PutFlag(to.present);
    if (to.present) WriteAbsolute(encoder.plain, *game_, kLevel, to.state, next.WordsOf(row));
    filters_[row] = {};
    return;
  }
  if (!to.present) return;

  const ActorType& type = game_->Type(to.state.type);
  const QuantisedPose& old_pose = from.state.pose;
  const QuantisedPose& pose = to.state.pose;
  const Words old_words = contents_.WordsOf(row).first(type.layout.word_count[kLevel]);
  const Words words = next.WordsOf(row).first(old_words.size());
  const bool turned = pose.yaw != old_pose.yaw || pose.pitch != old_pose.pitch;
  if (encoder.Decide(model_.details_changed, turned || !std::ranges::equal(words, old_words))) {
    encoder.plain.Put(pose.yaw, type.precision[kLevel].yaw_bits);
    encoder.plain.Put(pose.pitch, type.precision[kLevel].pitch_bits);
    WriteWordChanges(encoder.plain, type, old_words, words);
  }
  CodeMove(encoder, row,
           {WrappingAdd(pose.cell.x, -int64_t{old_pose.cell.x}),
            WrappingAdd(pose.cell.y, -int64_t{old_pose.cell.y}),
            WrappingAdd(pose.cell.z, -int64_t{old_pose.cell.z})});
}

void Slice::DecodeRow(Decoder& decoder, size_t row) {
  auto& [present, state] = contents_.rows[row];
  if (decoder.Decide(model_.occupant_changed[present ? 1 : 0])) {
    present = decoder.plain.GetFlag();
    state = present ? ReadAbsolute(decoder.plain, *game_, kLevel, contents_.WordsOf(row)) : ActorState{};
    filters_[row] = {};
    return;
  }
  if (!present) return;

  if (decoder.Decide(model_.details_changed)) {
    const ActorType& type = game_->Type(state.type);
    state.pose.yaw = static_cast<uint16_t>(decoder.plain.Get(type.precision[kLevel].yaw_bits));
    state.pose.pitch = static_cast<uint16_t>(decoder.plain.Get(type.precision[kLevel].pitch_bits));
    ReadWordChanges(decoder.plain, type, contents_.WordsOf(row).first(type.layout.word_count[kLevel]));
  }
  CodeMove(decoder, row, {});
}

std::vector<uint8_t> Slice::Advance(const SliceContents& next) {
  Encoder encoder;
  encoder.plain.PutUnsigned(
      static_cast<uint32_t>((next.frame - contents_.frame) / kFramesPerUpdate[kLevel] - 1));
  for (size_t row = 0; row < kSliceSlots; ++row) EncodeRow(encoder, row, next);
  contents_ = next;

  // One round later with nothing rare to tell is the usual case, and needs no plain section.
  const Bytes plain = encoder.plain.BitCount() == 1 ? Bytes{} : encoder.plain.Written();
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
  for (size_t row = 0; row < kSliceSlots; ++row) DecodeRow(decoder, row);
  return in.Ok() && decoder.plain.Ok() && contents_.frame < kMaxFrame;
}

std::vector<uint8_t> Slice::Keyframe() const {
  BitWriter out;
  out.Put(static_cast<uint32_t>(contents_.frame.value), 32);
  out.Put(static_cast<uint32_t>(contents_.frame.value >> 32), 32);
  Model::ForEach(model_, [&](Probability probability) {
    out.PutFlag(probability != Probability{});
    if (probability != Probability{}) out.Put(probability.of_zero, Probability::kBits);
  });

  size_t next_row = 0;
  for (size_t row = 0; row < kSliceSlots; ++row) {
    if (!contents_.rows[row].present) continue;
    out.PutUnsigned(static_cast<uint32_t>(row - next_row));
    WriteAbsolute(out, *game_, kLevel, contents_.rows[row].state, contents_.WordsOf(row));
    filters_[row].Write(out);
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
    if (in.GetFlag()) probability.of_zero = static_cast<uint16_t>(in.Get(Probability::kBits));
    if (probability.of_zero == 0) in.Fail();
  });

  uint64_t row = in.GetUnsigned();
  for (; row < kSliceSlots && in.Ok(); row += uint64_t{1} + in.GetUnsigned()) {
    contents_.rows[row] = {true, ReadAbsolute(in, *game_, kLevel, contents_.WordsOf(row))};
    filters_[row] = MotionFilter::Read(in);
  }
  return in.Ok() && row == kSliceSlots;
}

}  // namespace throng
