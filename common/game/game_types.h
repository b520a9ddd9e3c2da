// A game's actor types and relevancy groups. They are all that the world and replication know of a game.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/ids.h"
#include "common/game/actor_type.h"

namespace throng {

inline constexpr size_t kMaxTypes = 1024;  // with one for each choice of components
inline constexpr size_t kMaxGroups = 32;   // with the two built-in ones

struct GroupDefinition {
  std::string name;
  Caps caps;  // unused by the built-in groups

  bool operator==(const GroupDefinition&) const = default;
};

struct GameTypes {
  std::vector<ActorType> types;
  std::vector<GroupDefinition> groups{{"ProximityBased"}, {"AlwaysForeground"}};
  TypeId pawn_type{};

  const ActorType& Type(TypeId id) const { return types[IndexOf(id)]; }
  std::optional<TypeId> FindType(std::string_view wanted) const { return FindByName<TypeId>(types, wanted); }
  std::optional<GroupId> FindGroup(std::string_view wanted) const {
    return FindByName<GroupId>(groups, wanted);
  }
  bool operator==(const GameTypes&) const = default;
};

}  // namespace throng
