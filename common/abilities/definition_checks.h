// Checks the ability system's part of a game definition, which a client has only the server's word for.
#pragma once

#include <algorithm>
#include <string>

#include "common/base/text.h"
#include "common/game/game_definition.h"

namespace throng {

// Also fills in the tags' lineages.
Result<> CheckAbilitySystem(GameDefinition& game);
bool IsValid(const AbilityKit& kit, const GameDefinition& game);

// Whether each id names one of the definitions.
bool AllIn(const auto& ids, const auto& definitions) {
  return ids.size() <= definitions.size() &&
         std::ranges::all_of(ids, [&](auto id) { return IndexOf(id) < definitions.size(); });
}

bool AreAmounts(const std::vector<AttributeAmount>& amounts, const GameDefinition& game);

Result<> CheckEach(const auto& definitions, size_t limit, const std::string& kind, const GameDefinition& game,
                   const auto& is_sound) {
  if (definitions.size() > limit) return Error{"more than " + std::to_string(limit) + " " + kind};
  for (const auto& definition : definitions) {
    if (!IsName(definition.name) || !is_sound(definition, game))
      return Error{Quote(definition.name) + " among the " + kind + " is invalid"};
  }
  return {};
}

}  // namespace throng
