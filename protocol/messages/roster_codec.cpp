// Both lists start with their length in Exp-Golomb.
//   roster entry  the gap from the last slot and the signed change of generation, in Exp-Golomb; the type
//   spawn entry   the actor's id in 32 bits; an absolute record at the background level
#include "protocol/messages/roster_codec.h"

#include "common/game/game_types.h"

namespace throng {

void WriteRoster(BitWriter& out, const GameTypes& game, std::span<const RosterEntry> entries) {
  out.PutUnsigned(static_cast<uint32_t>(entries.size()));
  uint32_t next_slot = 0;
  uint16_t generation = 0;
  for (const auto& [id, type] : entries) {
    out.PutUnsigned(id.slot - next_slot);
    out.PutSigned(static_cast<int16_t>(id.generation - generation));
    WriteType(out, game, type);
    next_slot = id.slot + 1U;
    generation = id.generation;
  }
}

std::optional<std::vector<RosterEntry>> ReadRoster(Bytes bytes, const GameTypes& game) {
  BitReader in(bytes);
  std::vector<RosterEntry> entries;
  uint64_t slot = 0;
  uint16_t generation = 0;
  for (uint32_t left = in.GetUnsigned(); left > 0 && in.Ok(); --left, ++slot) {
    slot += in.GetUnsigned();
    generation = static_cast<uint16_t>(WrappingAdd(generation, in.GetSigned()));
    if (slot >= kMaxActors || generation == 0) return std::nullopt;
    entries.push_back({{static_cast<Slot>(slot), generation}, ReadType(in, game)});
  }
  if (!in.Ok()) return std::nullopt;
  return entries;
}

void WriteSpawns(BitWriter& out, const GameTypes& game, std::span<const SpawnEntry> entries) {
  out.PutUnsigned(static_cast<uint32_t>(entries.size()));
  for (const SpawnEntry& entry : entries) {
    out.Put(entry.id.Packed(), 32);
    WriteAbsolute(out, game, Level::kBackground, entry.state, entry.words);
  }
}

std::optional<std::vector<SpawnEntry>> ReadSpawns(Bytes bytes, const GameTypes& game) {
  BitReader in(bytes);
  std::vector<SpawnEntry> entries;
  for (uint32_t left = in.GetUnsigned(); left > 0 && in.Ok(); --left) {
    SpawnEntry& entry = entries.emplace_back();
    entry.id = ActorId::Unpack(in.Get(32));
    if (!entry.id || entry.id.slot >= kMaxActors) return std::nullopt;
    entry.words.resize(MaxWords(game, Level::kBackground));
    entry.state = ReadAbsolute(in, game, Level::kBackground, entry.words);
    entry.words.resize(game.Type(entry.state.type).layout.word_count.background);
  }
  if (!in.Ok()) return std::nullopt;
  return entries;
}

}  // namespace throng
