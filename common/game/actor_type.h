// One kind of actor, as a game declares it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/abilities/kit.h"
#include "common/combat/projectile_tuning.h"
#include "common/game/pose_precision.h"
#include "common/game/relevancy.h"
#include "common/game/state_layout.h"
#include "common/movement/tuning.h"
#include "common/values/property.h"
#include "common/values/rpc.h"

namespace throng {

// Of one type, with its components.
inline constexpr size_t kMaxComponents = 32;
inline constexpr size_t kMaxRpcs = 128;
inline constexpr size_t kMaxProperties = 64;
inline constexpr size_t kMaxStreamedBytes = size_t{1} << 20;

template <class Id, class Definition>
std::optional<Id> FindByName(const std::vector<Definition>& definitions, std::string_view name) {
  for (size_t i = 0; i < definitions.size(); ++i) {
    if (definitions[i].name == name) return static_cast<Id>(i);
  }
  return std::nullopt;
}

// A component of an actor. Its properties and RPCs are the actor's, under names such as "Weapon.Ammo".
struct Component {
  std::string name;
  std::string type;

  bool operator==(const Component&) const = default;
};

// A type that leaves a choice of components is a run of these with one name, the default first.
struct ActorType {
  std::string name;
  PerLevel<PosePrecision> precision = kDefaultPrecision;
  std::optional<MovementTuning> movement;  // without it, inputs do not move the actor
  std::vector<PropertyDefinition> properties;
  std::vector<RpcDefinition> rpcs;
  std::vector<Component> components;
  AbilityKit kit;
  GroupId group = kProximityBased;  // at spawn
  Level minimum_level = Level::kBackground;
  Layout layout;
  MovementLinks movement_links;
  std::optional<ProjectileTuning> projectile;
  TypeId type_id{};  // set by LayOut

  const PropertyDefinition& Property(PropertyId id) const { return properties[IndexOf(id)]; }
  std::optional<PropertyId> FindProperty(std::string_view wanted) const {
    return FindByName<PropertyId>(properties, wanted);
  }
  const RpcDefinition& Rpc(RpcId id) const { return rpcs[IndexOf(id)]; }
  std::optional<RpcId> FindRpc(std::string_view wanted) const { return FindByName<RpcId>(rpcs, wanted); }
  bool IsOwnerMoved() const { return movement && movement->mover == Mover::kOwner; }
  bool operator==(const ActorType&) const = default;
};

}  // namespace throng
