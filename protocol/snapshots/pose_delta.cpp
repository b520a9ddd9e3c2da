// A residual:
//   symbol         3 bits of class for each of its four axes, and a flag for extras; as a prefix code,
//                  or as the escape, the four classes in Exp-Golomb, and the flag
//   for each axis  class 0: nothing. Class 1-6: a sign and class - 1 bits. Class 7: a sign and the
//                  magnitude less 64, in Exp-Golomb of order 6
//   extras         the pitch in signed Exp-Golomb, and a flag that word changes follow, which a pitch of 0
//   implies
#include "protocol/snapshots/pose_delta.h"

namespace throng {
namespace {

constexpr int kOpenClass = kOpenOrder + 1;
constexpr int kAxes = 4;
constexpr unsigned kExtrasFlag = 1U << (kAxes * kClassBits);
constexpr size_t kMaxResidualBytes = 7 * kMaxNumberBytes;

uint32_t Magnitude(int32_t value) {
  return value < 0 ? 0U - static_cast<uint32_t>(value) : static_cast<uint32_t>(value);
}

int ClassOf(unsigned symbol, int axis) {
  return static_cast<int>(symbol >> (axis * kClassBits) & kOpenClass);
}

void PutResidual(BitCursor& out, const PrefixCode& code, const Residual& residual) {
  const PrefixCode::Symbol symbol = SymbolOf(residual);
  const bool extras = (symbol & kExtrasFlag) != 0;
  const PrefixCode::Entry entry = code.Find(symbol);
  out.Put(entry.Bits(), entry.Length());
  if (entry.IsEscape()) {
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
    if (residual.pitch != 0) out.PutFlag(residual.words_changed);
  }
}

}  // namespace

PrefixCode::Symbol SymbolOf(const Residual& residual) {
  unsigned symbol = residual.pitch != 0 || residual.words_changed ? kExtrasFlag : 0;
  for (int axis = 0; axis < kAxes; ++axis) {
    const int magnitude_class = std::min(BitWidth(Magnitude(residual.axes[axis])), kOpenClass);
    symbol |= static_cast<unsigned>(magnitude_class) << (axis * kClassBits);
  }
  return static_cast<PrefixCode::Symbol>(symbol);
}

int SymbolBits(const PrefixCode& code, PrefixCode::Symbol symbol) {
  const PrefixCode::Entry entry = code.Find(symbol);
  if (!entry.IsEscape()) return entry.Length();
  int bits = entry.Length() + 1;
  for (int axis = 0; axis < kAxes; ++axis) bits += 2 * BitWidth(ClassOf(symbol, axis) + 1) - 1;
  return bits;
}

void WriteResidual(BitWriter& writer, const PrefixCode& code, const Residual& residual) {
  writer.Write(kMaxResidualBytes, [&](BitCursor& out) { PutResidual(out, code, residual); });
}

Residual ReadUnusualResidual(BitReader& in, unsigned symbol) {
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
    residual.words_changed = residual.pitch == 0 || in.GetFlag();
  }
  return residual;
}

}  // namespace throng
