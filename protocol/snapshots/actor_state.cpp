// An absolute record:
//   type           as many bits as the game's last TypeId needs
//   incarnation    4 bits
//   width          5 bits; x and y follow, zigzagged, in width + 1 bits each
//   z              signed Exp-Golomb
//   yaw, pitch     the level's bits for each
//   words          for each, a flag and, if it differs from its default, its bits
#include "protocol/snapshots/actor_state.h"

#include <algorithm>

#include "common/game/game_types.h"
#include "common/values/scalar.h"

namespace throng {
namespace {

constexpr int kWidthBits = 5;

// Three 65-bit coordinates, two 33-bit angles, and a header of at most 64 bits.
constexpr size_t kMaxPoseBytes = 41;

int TypeBits(const GameTypes& game) { return BitWidth(game.types.size() - 1); }

void WriteWords(BitWriter& writer, const ActorType& type, Words words, const auto& before) {
  writer.Write(words.size() * (sizeof(Word) + 1), [&](BitCursor& out) {
    for (size_t i = 0; i < words.size(); ++i) {
      const bool differs = words[i] != before(i);
      out.Put(differs ? uint64_t{words[i]} << 1 | 1 : 0, differs ? 1 + type.layout.words[i].bits : 1);
    }
  });
}

Word ReadWord(BitReader& in, const ActorType& type, const Layout::WordColumn& column, Word before) {
  if (!in.GetFlag()) return before;
  const Word word = in.Get(column.bits);
  const auto* property = std::get_if<PropertyId>(&column.subject);
  if (property != nullptr && !IsValidWord(type.Property(*property), word)) in.Fail();
  return word;
}

}  // namespace

size_t MaxRecordBytes(const GameTypes& game) {
  size_t most_bits = 0;
  for (const ActorType& type : game.types) {
    size_t bits = 0;
    for (const Layout::WordColumn& column : type.layout.words) bits += 1 + static_cast<size_t>(column.bits);
    most_bits = std::max(most_bits, bits);
  }
  return kMaxPoseBytes + (most_bits + 7) / 8;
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
    out.Put(IndexOf(state.type) | (state.incarnation | (width - 1U) << kIncarnationBits) << type_bits,
            type_bits + kIncarnationBits + kWidthBits);
    out.Put(x, width);
    out.Put(y, width);
    out.PutSigned(state.pose.cell.z);
    out.Put(state.pose.yaw | uint64_t{state.pose.pitch} << precision.yaw_bits,
            precision.yaw_bits + precision.pitch_bits);
  });
}

void WriteAbsoluteWords(BitWriter& out, const ActorType& type, Words words) {
  WriteWords(out, type, words, [&](size_t i) { return type.layout.words[i].initial; });
}

ActorState ReadAbsolute(BitReader& in, const GameTypes& game, Level level, std::span<Word> words) {
  ActorState state;
  state.type = ReadType(in, game);
  state.incarnation = static_cast<uint8_t>(in.Get(kIncarnationBits));
  const ActorType& type = game.Type(state.type);

  const int width = static_cast<int>(in.Get(kWidthBits)) + 1;
  state.pose.cell.x = UnZigZag(in.Get(width));
  state.pose.cell.y = UnZigZag(in.Get(width));
  state.pose.cell.z = in.GetSigned();
  state.pose.yaw = static_cast<uint16_t>(in.Get(type.precision[level].yaw_bits));
  state.pose.pitch = static_cast<uint16_t>(in.Get(type.precision[level].pitch_bits));

  for (size_t i = 0; i < type.layout.word_count[level]; ++i) {
    words[i] = ReadWord(in, type, type.layout.words[i], type.layout.words[i].initial);
  }
  return state;
}

void WriteWordChanges(BitWriter& out, const ActorType& type, Words before, Words after) {
  WriteWords(out, type, after, [&](size_t i) { return before[i]; });
}

void ReadWordChanges(BitReader& in, const ActorType& type, std::span<Word> words) {
  for (size_t i = 0; i < words.size(); ++i) words[i] = ReadWord(in, type, type.layout.words[i], words[i]);
}

}  // namespace throng
