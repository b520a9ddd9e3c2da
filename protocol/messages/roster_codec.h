// The lists of actors inside Roster and Spawns messages.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "protocol/snapshots/actor_state.h"

namespace throng {

// An actor that existed before the client joined. Its state follows on the unreliable channels.
struct RosterEntry {
  ActorId id;
  TypeId type{};

  bool operator==(const RosterEntry&) const = default;
};

// A new actor with its background state, so that a client can show it at once.
struct SpawnEntry {
  ActorId id;
  ActorState state;
  std::vector<Word> words;

  bool operator==(const SpawnEntry&) const = default;
};

// The entries are in slot order.
void WriteRoster(BitWriter& out, const GameTypes& game, std::span<const RosterEntry> entries);
std::optional<std::vector<RosterEntry>> ReadRoster(Bytes bytes, const GameTypes& game);

void WriteSpawns(BitWriter& out, const GameTypes& game, std::span<const SpawnEntry> entries);
std::optional<std::vector<SpawnEntry>> ReadSpawns(Bytes bytes, const GameTypes& game);

}  // namespace throng
