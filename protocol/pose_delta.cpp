// A residual:
//   symbol         3 bits of class for each of x, y, z and yaw, and a flag for extras; as a prefix code,
//                  or as the escape, the four classes in Exp-Golomb, and the flag
//   for each axis  class 0: nothing. Class 1-6: a sign and class - 1 bits. Class 7: a sign and the
//                  magnitude less 64, in Exp-Golomb of order 6
//   extras         the pitch in signed Exp-Golomb, and a flag that word changes follow
#include "protocol/pose_delta.h"

namespace throng {
namespace {

constexpr int kRatioBits = 16;
constexpr int kClassBits = 3;
constexpr int kOpenClass = 7;
constexpr int kOpenOrder = kOpenClass - 1;
constexpr int kAxes = 4;
constexpr unsigned kExtrasFlag = 1U << (kAxes * kClassBits);

uint32_t Magnitude(int32_t value) {
  return value < 0 ? 0U - static_cast<uint32_t>(value) : static_cast<uint32_t>(value);
}

int ClassOf(unsigned symbol, int axis) {
  return static_cast<int>(symbol >> (axis * kClassBits) & kOpenClass);
}

// The short way round from one angle to another.
int32_t Turn(uint16_t from, uint16_t to, int bits) {
  return bits == 0 ? 0 : static_cast<int32_t>(static_cast<uint32_t>(to - from) << (32 - bits)) >> (32 - bits);
}

uint16_t Turned(uint16_t angle, int64_t turn, int bits) {
  return static_cast<uint16_t>(static_cast<uint64_t>(angle + turn) & LowBits(bits));
}

}  // namespace

Predictor::Predictor(Baseline baseline)
    : ratio_(baseline.span == 0 ? 0 : (int64_t{baseline.lead} << kRatioBits) / baseline.span) {}

Prediction Predictor::Predict(const QuantisedPose& base, const QuantisedPose* older,
                              const PosePrecision& precision) const {
  if (older == nullptr) return {base, MotionContext::kUnknown};
  if (*older == base) return {base, MotionContext::kResting};

  // Halves round towards zero: a mover is likelier to fall short of a straight line than to outrun it.
  const auto ahead = [this](int64_t moved) {
    return (moved * ratio_ + (1 << (kRatioBits - 1)) - (moved > 0 ? 1 : 0)) >> kRatioBits;
  };
  const auto along = [&](int32_t from, int32_t to) { return WrappingAdd(to, ahead(int64_t{to} - from)); };
  const auto around = [&](uint16_t from, uint16_t to, int bits) {
    return Turned(to, ahead(Turn(from, to, bits)), bits);
  };
  const int context = static_cast<int>(MotionContext::kStraight) + (base.yaw != older->yaw ? 1 : 0) +
                      (base.cell.z != older->cell.z ? 2 : 0);
  return {{{along(older->cell.x, base.cell.x), along(older->cell.y, base.cell.y),
            along(older->cell.z, base.cell.z)},
           around(older->yaw, base.yaw, precision.yaw_bits),
           around(older->pitch, base.pitch, precision.pitch_bits)},
          static_cast<MotionContext>(context)};
}

Residual Subtract(const QuantisedPose& actual, const QuantisedPose& predicted,
                  const PosePrecision& precision) {
  return {.axes = {WrappingAdd(actual.cell.x, -int64_t{predicted.cell.x}),
                   WrappingAdd(actual.cell.y, -int64_t{predicted.cell.y}),
                   WrappingAdd(actual.cell.z, -int64_t{predicted.cell.z}),
                   Turn(predicted.yaw, actual.yaw, precision.yaw_bits)},
          .pitch = Turn(predicted.pitch, actual.pitch, precision.pitch_bits)};
}

QuantisedPose Add(const QuantisedPose& predicted, const Residual& residual, const PosePrecision& precision) {
  return {{WrappingAdd(predicted.cell.x, residual.axes[0]), WrappingAdd(predicted.cell.y, residual.axes[1]),
           WrappingAdd(predicted.cell.z, residual.axes[2])},
          Turned(predicted.yaw, residual.axes[3], precision.yaw_bits),
          Turned(predicted.pitch, residual.pitch, precision.pitch_bits)};
}

PrefixCode::Symbol SymbolOf(const Residual& residual) {
  unsigned symbol = residual.pitch != 0 || residual.words_changed ? kExtrasFlag : 0;
  for (int axis = 0; axis < kAxes; ++axis) {
    const int magnitude_class = std::min(BitWidth(Magnitude(residual.axes[axis])), kOpenClass);
    symbol |= static_cast<unsigned>(magnitude_class) << (axis * kClassBits);
  }
  return static_cast<PrefixCode::Symbol>(symbol);
}

int SymbolBits(const PrefixCode& code, PrefixCode::Symbol symbol) {
  const PrefixCode::Entry& entry = code.Find(symbol);
  if (entry.symbol == symbol) return entry.length;
  int bits = entry.length + 1;
  for (int axis = 0; axis < kAxes; ++axis) bits += 2 * BitWidth(ClassOf(symbol, axis) + 1) - 1;
  return bits;
}

void WriteResidual(BitWriter& out, const PrefixCode& code, const Residual& residual) {
  const PrefixCode::Symbol symbol = SymbolOf(residual);
  const bool extras = (symbol & kExtrasFlag) != 0;
  const PrefixCode::Entry& entry = code.Find(symbol);
  out.Put(entry.bits, entry.length);
  if (entry.symbol != symbol) {
    for (int axis = 0; axis < kAxes; ++axis) out.PutUnsigned(static_cast<uint32_t>(ClassOf(symbol, axis)));
    out.PutFlag(extras);
  }
  for (int axis = 0; axis < kAxes; ++axis) {
    const int magnitude_class = ClassOf(symbol, axis);
    const uint32_t magnitude = Magnitude(residual.axes[axis]);
    const uint64_t sign = residual.axes[axis] < 0 ? 1 : 0;
    if (magnitude_class == kOpenClass) [[unlikely]] {
      out.Put(sign, 1);
      out.PutUnsigned(magnitude - (1U << kOpenOrder), kOpenOrder);
    } else {
      out.Put((magnitude << 1 | sign) & LowBits(magnitude_class), magnitude_class);
    }
  }
  if (extras) {
    out.PutSigned(residual.pitch);
    out.PutFlag(residual.words_changed);
  }
}

Residual ReadResidual(BitReader& in, const PrefixCode& code) {
  unsigned symbol = code.Decode(in);
  if (symbol == PrefixCode::kEscape) {
    symbol = 0;
    for (int axis = 0; axis < kAxes; ++axis) symbol |= (in.GetUnsigned() & kOpenClass) << (axis * kClassBits);
    if (in.GetFlag()) symbol |= kExtrasFlag;
  }
  Residual residual;
  for (int axis = 0; axis < kAxes; ++axis) {
    const int magnitude_class = ClassOf(symbol, axis);
    const bool open = magnitude_class == kOpenClass;
    const uint32_t bits = in.Get(open ? 1 : magnitude_class);
    const uint32_t magnitude =
        open ? in.GetUnsigned(kOpenOrder) + (1U << kOpenOrder) : (bits | 1U << magnitude_class) >> 1;
    residual.axes[axis] = static_cast<int32_t>((bits & 1) != 0 ? 0U - magnitude : magnitude);
  }
  if ((symbol & kExtrasFlag) != 0) {
    residual.pitch = in.GetSigned();
    residual.words_changed = in.GetFlag();
  }
  return residual;
}

}  // namespace throng
