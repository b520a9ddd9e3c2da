#include "common/game/game_definition.h"

#include <algorithm>
#include <bit>

#include "common/abilities/definition_checks.h"
#include "common/base/text.h"
#include "common/combat/projectile.h"
#include "common/montages/definition_checks.h"
#include "common/values/scalar.h"

namespace throng {
namespace {

using throng::IsValid;

bool IsRate(double per_second) { return per_second >= kMinRatePerSecond && per_second <= kMaxRatePerSecond; }

// Whether there are at most `limit` of them, and each is valid.
template <class T>
bool AreValid(const std::vector<T>& items, size_t limit);

bool IsValid(const PosePrecision& precision) {
  return IsBetween(precision.position_resolution, 1, kCoarsestResolution) && precision.yaw_bits <= 16 &&
         precision.pitch_bits <= 16;
}

bool IsValid(const MovementTuning& tuning) {
  return tuning.mover <= Mover::kOwner &&
         IsBetween(tuning.walkable_rise, kMinWalkableRise, kMaxWalkableRise) &&
         std::ranges::all_of(
             std::array{tuning.radius, tuning.height, tuning.step_height},
             [](int32_t length) { return IsBetween(length, kMinPawnLength, kMaxPawnLength); }) &&
         std::ranges::all_of(
             std::array{tuning.run_speed, tuning.acceleration, tuning.jump_speed, tuning.gravity},
             [](int32_t rate) { return IsBetween(rate, 0, kMaxMovementRate); });
}

bool IsValid(const PropertyDefinition& property) {
  return IsName(property.name) && property.level <= Level::kForeground && property.writer <= Writer::kOwner &&
         property.visible_to <= VisibleTo::kAudience && IsRate(property.writes_per_second) &&
         IsValid(static_cast<const ValueType&>(property)) && CheckLevel(property);
}

bool IsValid(const RpcDefinition& rpc) {
  return IsName(rpc.name) && rpc.kind <= RpcKind::kMulticast && IsRate(rpc.calls_per_second) &&
         rpc.reach <= Reach::kAudience && IsBetween(rpc.range, 0, kWorldExtent) &&
         rpc.max_bytes <= (rpc.reliable ? kMaxReliableRpcBytes : kMaxUnreliableRpcBytes) &&
         AreValid(rpc.arguments, kMaxArguments);
}

bool IsValid(const Component& component) { return IsName(component.name) && IsName(component.type); }

bool IsValid(const GroupDefinition& group) {
  return IsName(group.name) && group.caps.foreground <= kMaxForegroundCap &&
         group.caps.midground <= kMaxMidgroundCap;
}

template <class T>
bool AreValid(const std::vector<T>& items, size_t limit) {
  return items.size() <= limit && std::ranges::all_of(items, [](const T& item) { return IsValid(item); });
}

bool HasValidLinks(const ActorType& type, const GameDefinition& game) {
  const MovementLinks& links = type.movement_links;
  const auto is_own = [&](std::optional<AttributeId> attribute) {
    return !attribute || type.kit.PlaceOf(*attribute);
  };
  return (type.movement || links.IsEmpty()) && std::ranges::all_of(links.attributes, is_own) &&
         AllIn(links.no_move_tags, game.tags) && AllIn(links.no_turn_tags, game.tags);
}

bool IsValid(const ActorType& type, const GameDefinition& game) {
  return IsName(type.name) && AreValid(type.properties, kMaxProperties) && AreValid(type.rpcs, kMaxRpcs) &&
         AreValid(type.components, kMaxComponents) && IndexOf(type.group) < game.groups.size() &&
         type.minimum_level <= Level::kForeground && (!type.movement || IsValid(*type.movement)) &&
         IsValid(type.kit, game) && HasValidLinks(type, game) &&
         (!type.projectile || IsValid(*type.projectile, game)) &&
         std::ranges::all_of(kLevels, [&](Level level) { return IsValid(type.precision[level]); });
}

void AddAttributeWords(const GameDefinition& game, const AbilityKit& kit, Level level, Layout& layout) {
  for (const auto& [id, amount] : kit.attributes) {
    const AttributeDefinition& attribute = game.Attribute(id);
    if (attribute.level != level) continue;
    layout.words.push_back({id, static_cast<int>(std::bit_width(attribute.GetQuantiser().LargestWord())),
                            attribute.Quantise(amount)});
  }
}

// Any actor can be given an effect, so every type has these.
void AddTagWords(const GameDefinition& game, const AbilityKit& kit, Layout& layout) {
  layout.first_tag_word = static_cast<uint16_t>(layout.words.size());
  for (size_t first = 0; first < game.tags.size(); first += kTagsPerWord) {
    layout.words.push_back({{},
                            static_cast<int>(std::min(game.tags.size() - first, kTagsPerWord)),
                            TagWord(game.Expand(kit.tags), first / kTagsPerWord)});
  }
}

// Likewise, any actor can play a montage.
void AddMontageWords(const GameDefinition& game, Level level, Layout& layout) {
  layout.has_montage_words = !game.montages.empty();
  for (size_t i = 0; layout.has_montage_words && i < MontageWords::kCount; ++i) {
    if (level == (i < MontageWords::kMidgroundCount ? Level::kMidground : Level::kForeground))
      layout.words.push_back({{}, MontageWords::Bits(game.montages.size())[i], MontageWords{}.Pack()[i]});
  }
}

Layout AssignColumns(const GameDefinition& game, ActorType& type) {
  std::vector<PropertyDefinition>& properties = type.properties;
  Layout layout{.words = {{.bits = Layout::kTeleportBits}}};
  for (const Level level : {Level::kBackground, Level::kMidground, Level::kForeground}) {
    AddMontageWords(game, level, layout);
    for (size_t i = 0; i < properties.size(); ++i) {
      PropertyDefinition& property = properties[i];
      if (property.level != level) continue;
      const auto id = static_cast<PropertyId>(i);
      layout.has_arrays |= property.IsArray();
      layout.has_audience_properties |= property.visible_to == VisibleTo::kAudience;
      if (property.IsStreamed()) {
        property.column = static_cast<uint16_t>(layout.streamed.size());
        layout.streamed.push_back(id);
        continue;
      }
      property.column = static_cast<uint16_t>(layout.words.size());
      ScalarWords initial{};
      ToWords(property, property.initial, initial);
      for (size_t w = 0; w < property.WordCount(); ++w)
        layout.words.push_back({id, WordBits(property), initial[w]});
    }
    AddAttributeWords(game, type.kit, level, layout);
    if (level == Level::kForeground) AddTagWords(game, type.kit, layout);
    layout.word_count[level] = static_cast<uint16_t>(layout.words.size());
  }
  return layout;
}

Result<> CheckSize(const ActorType& type) {
  const auto is_property = [](const Layout::WordColumn& column) {
    return std::holds_alternative<PropertyId>(column.subject);
  };
  if (static_cast<size_t>(std::ranges::count_if(type.layout.words, is_property)) > kMaxPropertyWords) {
    return Error{"the type " + type.name + " has more than " + std::to_string(kMaxPropertyWords) +
                 " values, counting a vector or a rotation as three"};
  }
  uint64_t bytes = 0;
  for (const PropertyId id : type.layout.streamed) bytes += MaxPackedBytes(type.Property(id));
  if (bytes > kMaxStreamedBytes) {
    return Error{"the strings, structs and arrays of the type " + type.name + " could take more than " +
                 std::to_string(kMaxStreamedBytes) + " bytes; lower a MaxLength or a MaxBytes"};
  }
  return {};
}

}  // namespace

Result<GameDefinition> LayOut(GameDefinition game) {
  if (game.types.size() > kMaxTypes) return Error{"more than " + std::to_string(kMaxTypes) + " actor types"};
  if (const Result<> valid = CheckAbilitySystem(game); !valid) return valid.GetError();
  if (const Result<> valid = CheckMontages(game); !valid) return valid.GetError();
  if (!game.bounds.IsValid()) return Error{"the bounds are invalid"};
  if (!IsName(game.name)) return Error{"the game's name is invalid"};
  if (IndexOf(game.pawn_type) >= game.types.size()) return Error{"the pawn's type does not exist"};
  if (!IsBetween(game.spawn_radius, 0, kWorldExtent)) return Error{"the spawn radius is out of range"};
  if (game.groups.size() <= IndexOf(kAlwaysForeground) || !AreValid(game.groups, kMaxGroups)) {
    return Error{"the relevancy groups are invalid"};
  }

  for (ActorType& type : game.types) {
    if (!IsValid(type, game)) return Error{"the actor type " + Quote(type.name) + " is invalid"};
    type.type_id = static_cast<TypeId>(&type - game.types.data());
    type.layout = AssignColumns(game, type);
    if (const Result<> fits = CheckSize(type); !fits) return fits.GetError();
  }
  if (const Result<> valid = LayOutGeometries(game.map_geometries, game.collider_geometries); !valid)
    return valid.GetError();
  return game;
}

}  // namespace throng
