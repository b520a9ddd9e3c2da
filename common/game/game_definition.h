// A game's actor types and abilities. The server reads them from files and sends them to each client.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/abilities/definitions.h"
#include "common/base/ids.h"
#include "common/base/result.h"
#include "common/collision/terrain.h"
#include "common/combat/attack.h"
#include "common/game/level.h"
#include "common/game/relevancy.h"
#include "common/montages/words.h"
#include "common/movement/movement.h"
#include "common/values/property.h"
#include "common/values/rpc.h"

namespace throng {

inline constexpr size_t kMaxTypes = 1024;  // with one for each choice of components
inline constexpr size_t kMaxGroups = 32;   // with the two built-in ones

// Of one type, with its components.
inline constexpr size_t kMaxComponents = 32;
inline constexpr size_t kMaxRpcs = 128;
inline constexpr size_t kMaxProperties = 64;
inline constexpr size_t kMaxPropertyWords = 64;  // a vector or a rotation has three
inline constexpr size_t kTagsPerWord = 32;
inline constexpr size_t kMaxWords =
    1 + MontageWords::kCount + kMaxPropertyWords + kMaxAttributesOfType + kMaxTags / kTagsPerWord;
inline constexpr size_t kMaxStreamedBytes = size_t{1} << 20;

inline constexpr int32_t kCoarsestResolution = 100 * kUnitsPerMetre;

// How finely a level carries a pose.
struct PosePrecision {
  int32_t position_resolution = 1;  // in units
  uint8_t yaw_bits = 0;
  uint8_t pitch_bits = 0;

  bool operator==(const PosePrecision&) const = default;
};

inline constexpr PerLevel<PosePrecision> kDefaultPrecision{
    .background = {.position_resolution = FromMetres(0.5)},
    .midground = {.position_resolution = FromMetres(0.05), .yaw_bits = 6},
    .foreground = {.position_resolution = FromMetres(0.01), .yaw_bits = 10},
};

template <class Id, class Definition>
std::optional<Id> FindByName(const std::vector<Definition>& definitions, std::string_view name) {
  for (size_t i = 0; i < definitions.size(); ++i) {
    if (definitions[i].name == name) return static_cast<Id>(i);
  }
  return std::nullopt;
}

// Where a type's properties are kept. Words are ordered from background to foreground, so the words
// that a level sees are a prefix of them.
struct Layout {
  // The first word is no property. It counts the actor's teleports, so that every level shows them.
  static constexpr size_t kTeleportWord = 0;
  static constexpr int kTeleportBits = 3;

  struct WordColumn {
    std::variant<std::monostate, PropertyId, AttributeId> subject;
    int bits = 0;
    Word initial = 0;

    bool operator==(const WordColumn&) const = default;
  };

  std::vector<WordColumn> words;
  PerLevel<uint16_t> word_count;
  // In a game with montages, each near level's words begin with its share of the MontageWords.
  bool has_montage_words = false;
  uint16_t first_tag_word = 0;  // those are the last
  std::vector<PropertyId> streamed;
  bool has_arrays = false;

  size_t MontageWord(size_t index) const {
    return index < MontageWords::kMidgroundCount ? word_count.background + index : word_count.midground;
  }

  std::optional<size_t> WordOf(AttributeId attribute) const {
    const auto found =
        std::ranges::find(words, decltype(WordColumn::subject)(attribute), &WordColumn::subject);
    return found == words.end() ? std::nullopt : std::optional<size_t>(found - words.begin());
  }
  bool operator==(const Layout&) const = default;
};

inline Word TagWord(const TagSet& tags, size_t index) {
  return static_cast<Word>((tags >> index * kTagsPerWord & TagSet(UINT32_MAX)).to_ulong());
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

  const PropertyDefinition& Property(PropertyId id) const { return properties[IndexOf(id)]; }
  std::optional<PropertyId> FindProperty(std::string_view wanted) const {
    return FindByName<PropertyId>(properties, wanted);
  }
  const RpcDefinition& Rpc(RpcId id) const { return rpcs[IndexOf(id)]; }
  std::optional<RpcId> FindRpc(std::string_view wanted) const { return FindByName<RpcId>(rpcs, wanted); }
  bool IsOwnerMoved() const { return movement && movement->mover == Mover::kOwner; }
  bool operator==(const ActorType&) const = default;
};

struct GroupDefinition {
  std::string name;
  Caps caps;  // unused by the built-in groups

  bool operator==(const GroupDefinition&) const = default;
};

struct GameDefinition {
  std::string name;
  std::vector<ActorType> types;
  std::vector<AbilityDefinition> abilities;
  std::vector<GroupDefinition> groups{{"ProximityBased"}, {"AlwaysForeground"}};
  std::vector<AttributeDefinition> attributes;
  std::vector<TagDefinition> tags;
  std::vector<EffectDefinition> effects;
  std::vector<ItemDefinition> items;
  std::vector<MontageDefinition> montages;
  std::vector<AttackDefinition> attacks;
  std::vector<MapGeometry> map_geometries;  // of the maps that have any
  Bounds bounds;                            // that pawns move within
  TypeId pawn_type{};
  int32_t spawn_radius = 0;  // in units, around the origin

  const ActorType& Type(TypeId id) const { return types[IndexOf(id)]; }
  const AbilityDefinition& Ability(AbilityId id) const { return abilities[IndexOf(id)]; }
  const AttributeDefinition& Attribute(AttributeId id) const { return attributes[IndexOf(id)]; }
  const EffectDefinition& Effect(EffectId id) const { return effects[IndexOf(id)]; }
  const ItemDefinition& Item(ItemId id) const { return items[IndexOf(id)]; }

  const MontageDefinition& Montage(MontageId id) const { return montages[IndexOf(id)]; }
  const AttackDefinition& Attack(AttackId id) const { return attacks[IndexOf(id)]; }
  Terrain TerrainOf(MapMask loaded) const { return {map_geometries, loaded, bounds}; }

  // With all the tags above them.
  TagSet Expand(const Tags& listed) const {
    TagSet all;
    for (const TagId tag : listed) all |= tags[IndexOf(tag)].lineage;
    return all;
  }

  std::optional<AttributeId> FindAttribute(std::string_view wanted) const {
    return FindByName<AttributeId>(attributes, wanted);
  }
  std::optional<TagId> FindTag(std::string_view wanted) const { return FindByName<TagId>(tags, wanted); }
  std::optional<TypeId> FindType(std::string_view wanted) const { return FindByName<TypeId>(types, wanted); }
  std::optional<AbilityId> FindAbility(std::string_view wanted) const {
    return FindByName<AbilityId>(abilities, wanted);
  }
  std::optional<MontageId> FindMontage(std::string_view wanted) const {
    return FindByName<MontageId>(montages, wanted);
  }
  std::optional<GroupId> FindGroup(std::string_view wanted) const {
    return FindByName<GroupId>(groups, wanted);
  }
  bool operator==(const GameDefinition&) const = default;
};

// Checks a definition against every limit and fills in the layouts. Nothing uses one that has not passed.
Result<GameDefinition> LayOut(GameDefinition game);

}  // namespace throng
