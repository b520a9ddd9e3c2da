// A game's types, abilities, montages and terrain. The server reads them from files and sends them to each
// client.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/abilities/definitions.h"
#include "common/base/ids.h"
#include "common/base/result.h"
#include "common/collision/terrain.h"
#include "common/combat/attack.h"
#include "common/game/game_types.h"
#include "common/game/tunings.h"
#include "common/montages/definitions.h"
#include "common/movement/movement.h"

namespace throng {

struct GameDefinition : GameTypes {
  std::string name;
  std::vector<AbilityDefinition> abilities;
  std::vector<AttributeDefinition> attributes;
  std::vector<TagDefinition> tags;
  std::vector<EffectDefinition> effects;
  std::vector<ItemDefinition> items;
  std::vector<MontageDefinition> montages;
  std::vector<AttackDefinition> attacks;
  std::vector<Geometry> map_geometries;  // of the maps that have any
  Bounds bounds;                         // that pawns move within
  int32_t spawn_radius = 0;              // in units, around the origin
  std::vector<Geometry> collider_geometries;
  bool has_flat_ground = true;

  // The members above never change, so any thread may read them. This belongs to the one that simulates.
  Tunings tunings;

  // Each by the numbers of a revision, or else by the current ones.
  const AbilityDefinition& Ability(AbilityId id, std::optional<Revision> by = {}) const {
    return NumbersOf(by).abilities[IndexOf(id)];
  }
  const EffectDefinition& Effect(EffectId id, std::optional<Revision> by = {}) const {
    return NumbersOf(by).effects[IndexOf(id)];
  }
  const MontageDefinition& Montage(MontageId id, std::optional<Revision> by = {}) const {
    return NumbersOf(by).montages[IndexOf(id)];
  }
  const AttackDefinition& Attack(AttackId id, std::optional<Revision> by = {}) const {
    return NumbersOf(by).attacks[IndexOf(id)];
  }
  const ActorType& Tuned(const ActorType& type, std::optional<Revision> by = {}) const {
    return tunings.known.empty() ? type : NumbersOf(by).Type(type.type_id);
  }
  const ActorType& Tuned(ActorType&& type, std::optional<Revision> by = {}) const = delete;

  // A revision that is forgotten stands for the current one.
  const GameDefinition& NumbersOf(std::optional<Revision> by = {}) const {
    if (tunings.known.empty() || by == Revision{}) return *this;
    const Tuning* tuning = by ? tunings.Find(*by) : nullptr;
    if (tuning == nullptr) tuning = tunings.Find(tunings.current);
    return tuning != nullptr ? *tuning->numbers : *this;
  }

  const AttributeDefinition& Attribute(AttributeId id) const { return attributes[IndexOf(id)]; }
  const ItemDefinition& Item(ItemId id) const { return items[IndexOf(id)]; }

  // The place of the type's among the colliders' geometries.
  std::optional<uint16_t> ColliderOf(TypeId type) const {
    return FindByName<uint16_t>(collider_geometries, Type(type).name);
  }
  Terrain TerrainOf(MapMask loaded, const Colliders* colliders = nullptr, uint32_t clock = 0) const {
    return {
        map_geometries, loaded, &bounds, has_flat_ground, collider_geometries.empty() ? nullptr : colliders,
        clock};
  }

  // With all the tags above them.
  TagSet Expand(const Tags& listed) const {
    TagSet all;
    for (const TagId tag : listed) all |= tags[IndexOf(tag)].lineage;
    return all;
  }

  std::optional<AbilityId> FindAbility(std::string_view wanted) const {
    return FindByName<AbilityId>(abilities, wanted);
  }
  std::optional<MontageId> FindMontage(std::string_view wanted) const {
    return FindByName<MontageId>(montages, wanted);
  }
  bool operator==(const GameDefinition&) const = default;
};

// Checks a definition against every limit and fills in the layouts. Nothing uses one that has not passed.
Result<GameDefinition> LayOut(GameDefinition game);

}  // namespace throng
