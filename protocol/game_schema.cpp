#include "protocol/game_schema.h"

#include <vector>

namespace throng {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

wire::Precision Pack(const PosePrecision& precision) {
  return {precision.position_step, precision.yaw_bits, precision.pitch_bits};
}

PosePrecision Unpack(const wire::Precision& precision) {
  return {precision.position_step(), precision.yaw_bits(), precision.pitch_bits()};
}

Offset<wire::Property> Pack(FlatBufferBuilder& builder, const PropertyDefinition& property) {
  const auto name = builder.CreateString(property.name);
  const auto choices = property.choices.empty() ? 0 : builder.CreateVectorOfStrings(property.choices);
  const PackedValue initial = PackValue(builder, property.initial);
  return wire::CreateProperty(
      builder, name, static_cast<wire::PropertyKind>(property.kind), static_cast<wire::Level>(property.level),
      static_cast<wire::Writer>(property.writer), property.min, property.max, property.step,
      property.max_bytes, property.angle_bits, choices, initial.words, initial.text);
}

std::optional<PropertyDefinition> Unpack(const wire::Property& property) {
  std::optional<StoredValue> initial = UnpackValue(property.initial_words(), property.initial_text());
  if (!initial) return std::nullopt;
  std::vector<std::string> choices;
  if (const auto* names = property.choices()) {
    if (names->size() > kMaxChoices) return std::nullopt;
    for (const flatbuffers::String* choice : *names) choices.push_back(choice->str());
  }
  return PropertyDefinition{.name = property.name()->str(),
                            .kind = static_cast<PropertyKind>(property.kind()),
                            .level = static_cast<Level>(property.level()),
                            .writer = static_cast<Writer>(property.writer()),
                            .min = property.min(),
                            .max = property.max(),
                            .step = property.step(),
                            .max_bytes = property.max_bytes(),
                            .angle_bits = property.angle_bits(),
                            .choices = std::move(choices),
                            .initial = std::move(*initial)};
}

Offset<wire::ActorType> Pack(FlatBufferBuilder& builder, const ActorType& type) {
  std::vector<Offset<wire::Property>> properties;
  properties.reserve(type.properties.size());
  for (const PropertyDefinition& property : type.properties) properties.push_back(Pack(builder, property));
  std::vector<uint16_t> abilities;
  abilities.reserve(type.abilities.size());
  for (const AbilityId ability : type.abilities) abilities.push_back(static_cast<uint16_t>(ability));

  Offset<wire::Movement> movement;
  if (const auto& tuning = type.movement) {
    movement = wire::CreateMovement(builder, tuning->run_speed, tuning->acceleration, tuning->jump_speed,
                                    tuning->gravity);
  }
  const wire::Precision background = Pack(type.precision.background);
  const wire::Precision midground = Pack(type.precision.midground);
  const wire::Precision foreground = Pack(type.precision.foreground);
  return wire::CreateActorTypeDirect(builder, type.name.c_str(), &background, &midground, &foreground,
                                     movement, &properties, &abilities, type.global_cooldown_ticks,
                                     static_cast<uint16_t>(type.group),
                                     static_cast<wire::Level>(type.minimum_level));
}

std::optional<ActorType> Unpack(const wire::ActorType& packed) {
  ActorType type{
      .name = packed.name()->str(),
      .precision = {Unpack(*packed.background()), Unpack(*packed.midground()), Unpack(*packed.foreground())},
      .global_cooldown_ticks = packed.global_cooldown_ticks(),
      .group = static_cast<GroupId>(packed.group()),
      .minimum_level = static_cast<Level>(packed.minimum_level())};
  if (const wire::Movement* tuning = packed.movement()) {
    type.movement = {tuning->run_speed(), tuning->acceleration(), tuning->jump_speed(), tuning->gravity()};
  }
  for (const wire::Property* property : *packed.properties()) {
    std::optional<PropertyDefinition> unpacked = Unpack(*property);
    if (!unpacked) return std::nullopt;
    type.properties.push_back(std::move(*unpacked));
  }
  for (const uint16_t ability : *packed.abilities())
    type.abilities.push_back(static_cast<AbilityId>(ability));
  return type;
}

}  // namespace

PackedValue PackValue(FlatBufferBuilder& builder, const StoredValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return {.text = builder.CreateString(*text)};
  return {.words = builder.CreateVector(WordsOf(value).data(), WordsOf(value).size())};
}

std::optional<StoredValue> UnpackValue(const flatbuffers::Vector<Word>* words,
                                       const flatbuffers::String* text) {
  if (text != nullptr) return text->str();
  if (words == nullptr || (words->size() != 1 && words->size() != 3)) return std::nullopt;
  return FromWords({words->data(), words->size()});
}

Offset<wire::Game> PackGame(FlatBufferBuilder& builder, const GameDefinition& game) {
  std::vector<Offset<wire::ActorType>> types;
  types.reserve(game.types.size());
  for (const ActorType& type : game.types) types.push_back(Pack(builder, type));
  std::vector<Offset<wire::Ability>> abilities;
  abilities.reserve(game.abilities.size());
  for (const AbilityDefinition& ability : game.abilities) {
    abilities.push_back(wire::CreateAbilityDirect(builder, ability.name.c_str(), ability.cooldown_ticks,
                                                  ability.requires_ground));
  }
  std::vector<Offset<wire::Group>> groups;
  groups.reserve(game.groups.size());
  for (const GroupDefinition& group : game.groups) {
    const wire::Caps caps(group.caps.foreground, group.caps.midground);
    groups.push_back(wire::CreateGroupDirect(builder, group.name.c_str(), &caps));
  }
  return wire::CreateGameDirect(builder, game.name.c_str(), &types, &abilities,
                                static_cast<uint16_t>(game.pawn_type), game.spawn_radius, &groups);
}

Result<GameDefinition> UnpackGame(const wire::Game& game) {
  GameDefinition unpacked{.name = game.name()->str(),
                          .groups = {},
                          .pawn_type = static_cast<TypeId>(game.pawn_type()),
                          .spawn_radius = game.spawn_radius()};
  for (const wire::ActorType* packed : *game.types()) {
    std::optional<ActorType> type = Unpack(*packed);
    if (!type) return Error{"a property is malformed"};
    unpacked.types.push_back(std::move(*type));
  }
  for (const wire::Ability* ability : *game.abilities()) {
    unpacked.abilities.push_back(
        {ability->name()->str(), ability->cooldown_ticks(), ability->requires_ground()});
  }
  for (const wire::Group* group : *game.groups()) {
    unpacked.groups.push_back(
        {group->name()->str(), {group->caps()->foreground(), group->caps()->midground()}});
  }
  return LayOut(std::move(unpacked));
}

}  // namespace throng
