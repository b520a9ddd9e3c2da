// An absolute record:
//   type           a flag that it is not the game's pawn type, and then as many bits as the last TypeId needs
//   incarnation    4 bits
//   width          5 bits; x and y follow, zigzagged, in width + 1 bits each
//   z              signed Exp-Golomb
//   yaw, pitch     the level's bits for each; the pitch after a flag that it is not 0, if it has any bits
//   words          their changes from the defaults
#include "protocol/snapshots/actor_state.h"

#include <algorithm>

#include "common/game/game_types.h"

namespace throng {
namespace {

constexpr int kWidthBits = 5;

// Three 65-bit coordinates, two 33-bit angles, and a header of at most 64 bits.
constexpr size_t kMaxPoseBytes = 41;

int TypeBits(const GameTypes& game) { return BitWidth(game.types.size() - 1); }

std::span<Word> FillWithDefaults(const ActorType& type, std::span<Word> words) {
  for (size_t i = 0; i < words.size(); ++i) words[i] = type.layout.words[i].initial;
  return words;
}

}  // namespace

size_t MaxRecordBytes(const GameTypes& game) {
  size_t most = 0;
  for (const ActorType& type : game.types) most = std::max(most, MaxWordChangeBytes(type));
  return kMaxPoseBytes + most;
}

size_t MaxWords(const GameTypes& game, Level level) {
  size_t most = 0;
  for (const ActorType& type : game.types) most = std::max<size_t>(most, type.layout.word_count[level]);
  return most;
}

void WriteType(BitWriter& out, const GameTypes& game, TypeId type) { out.Put(IndexOf(type), TypeBits(game)); }

TypeId ReadType(BitReader& in, const GameTypes& game) {
  const uint32_t index = in.Get(TypeBits(game));
  if (index < game.types.size()) return static_cast<TypeId>(index);
  in.Fail();
  return {};
}

void WriteAbsolute(BitWriter& out, const GameTypes& game, Level level, const ActorState& state, Words words) {
  const ActorType& type = game.Type(state.type);
  WriteAbsoluteState(out, game, level, state);
  WriteAbsoluteWords(out, type, words.first(type.layout.word_count[level]));
}

void WriteAbsoluteState(BitWriter& writer, const GameTypes& game, Level level, const ActorState& state) {
  const PosePrecision& precision = game.Type(state.type).precision[level];
  const uint32_t x = ZigZag(state.pose.cell.x);
  const uint32_t y = ZigZag(state.pose.cell.y);
  const int width = BitWidth(x | y | 1);
  const int type_bits = TypeBits(game);
  writer.Write(kMaxPoseBytes, [&](BitCursor& out) {
    const bool is_pawn = state.type == game.pawn_type;
    out.Put(is_pawn ? 0 : IndexOf(state.type) << 1 | 1, is_pawn ? 1 : 1 + type_bits);
    out.Put(state.incarnation | (width - 1U) << kIncarnationBits, kIncarnationBits + kWidthBits);
    out.Put(x, width);
    out.Put(y, width);
    out.PutSigned(state.pose.cell.z);
    out.Put(state.pose.yaw, precision.yaw_bits);
    if (precision.pitch_bits > 0) out.PutFlag(state.pose.pitch != 0);
    if (state.pose.pitch != 0) out.Put(state.pose.pitch, precision.pitch_bits);
  });
}

void WriteAbsoluteWords(BitWriter& out, const ActorType& type, Words words) {
  std::array<Word, kMaxWords> defaults;
  WriteWordChanges(out, type, FillWithDefaults(type, std::span(defaults).first(words.size())), words);
}

ActorState ReadAbsolute(BitReader& in, const GameTypes& game, Level level, std::span<Word> words) {
  ActorState state;
  state.type = in.GetFlag() ? ReadType(in, game) : game.pawn_type;
  state.incarnation = static_cast<uint8_t>(in.Get(kIncarnationBits));
  const ActorType& type = game.Type(state.type);

  const int width = static_cast<int>(in.Get(kWidthBits)) + 1;
  state.pose.cell.x = UnZigZag(in.Get(width));
  state.pose.cell.y = UnZigZag(in.Get(width));
  state.pose.cell.z = in.GetSigned();
  state.pose.yaw = static_cast<uint16_t>(in.Get(type.precision[level].yaw_bits));
  if (const int bits = type.precision[level].pitch_bits; bits > 0 && in.GetFlag())
    state.pose.pitch = static_cast<uint16_t>(in.Get(bits));
  ReadWordChanges(in, type, FillWithDefaults(type, words.first(type.layout.word_count[level])));
  return state;
}

}  // namespace throng
