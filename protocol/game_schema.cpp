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
  const auto* word = std::get_if<Word>(&property.initial);
  const auto name = builder.CreateString(property.name);
  const auto text = word != nullptr ? 0 : builder.CreateString(std::get<std::string>(property.initial));
  return wire::CreateProperty(builder, name, static_cast<wire::PropertyKind>(property.kind),
                              static_cast<wire::Level>(property.level),
                              static_cast<wire::Writer>(property.writer), property.min, property.max,
                              property.step, property.max_bytes, word != nullptr ? *word : 0, text);
}

PropertyDefinition Unpack(const wire::Property& property) {
  return {.name = property.name()->str(),
          .kind = static_cast<PropertyKind>(property.kind()),
          .level = static_cast<Level>(property.level()),
          .writer = static_cast<Writer>(property.writer()),
          .min = property.min(),
          .max = property.max(),
          .step = property.step(),
          .max_bytes = property.max_bytes(),
          .initial = property.initial_text() != nullptr ? StoredValue{property.initial_text()->str()}
                                                        : StoredValue{property.initial_word()}};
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

ActorType Unpack(const wire::ActorType& packed) {
  ActorType type{
      .name = packed.name()->str(),
      .precision = {Unpack(*packed.background()), Unpack(*packed.midground()), Unpack(*packed.foreground())},
      .global_cooldown_ticks = packed.global_cooldown_ticks(),
      .group = static_cast<GroupId>(packed.group()),
      .minimum_level = static_cast<Level>(packed.minimum_level())};
  if (const wire::Movement* tuning = packed.movement()) {
    type.movement = {tuning->run_speed(), tuning->acceleration(), tuning->jump_speed(), tuning->gravity()};
  }
  for (const wire::Property* property : *packed.properties()) type.properties.push_back(Unpack(*property));
  for (const uint16_t ability : *packed.abilities())
    type.abilities.push_back(static_cast<AbilityId>(ability));
  return type;
}

}  // namespace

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
  for (const wire::ActorType* type : *game.types()) unpacked.types.push_back(Unpack(*type));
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
