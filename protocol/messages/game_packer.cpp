// The game definition, into its FlatBuffers form.
#include <vector>

#include "protocol/messages/flatbuffer_lists.h"
#include "protocol/messages/game_schema.h"

namespace throng {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

class GamePacker {
 public:
  explicit GamePacker(FlatBufferBuilder& out) : out_(out) {}

  Offset<wire::Game> Pack(const GameDefinition& game) {
    const auto name = out_.CreateString(game.name);
    const auto types = PackAll<wire::ActorType>(game.types);
    const auto abilities = PackAll<wire::Ability>(game.abilities);
    const auto groups = PackAll<wire::Group>(game.groups);
    const auto attributes = PackAll<wire::Attribute>(game.attributes);
    const auto tags = PackAll<flatbuffers::String>(game.tags);
    const auto effects = PackAll<wire::Effect>(game.effects);
    const auto items = PackAll<wire::Item>(game.items);
    const auto montages = PackAll<wire::Montage>(game.montages);
    const auto attacks = PackAll<wire::Attack>(game.attacks);

    const wire::Point min = PackPoint(game.bounds.min);
    const wire::Point max = PackPoint(game.bounds.max);
    return wire::CreateGame(out_, name, types, abilities, static_cast<uint16_t>(game.pawn_type),
                            game.spawn_radius, groups, attributes, tags, effects, items, montages, attacks,
                            game.has_flat_ground, &min, &max);
  }

 private:
  template <class Table, class T>
  Offset<flatbuffers::Vector<Offset<Table>>> PackAll(const std::vector<T>& items) {
    std::vector<Offset<Table>> tables;
    tables.reserve(items.size());
    for (const T& item : items) tables.push_back(Pack(item));
    return items.empty() ? 0 : out_.CreateVector(tables);
  }

  Offset<flatbuffers::String> Pack(const std::string& text) { return out_.CreateString(text); }

  Offset<wire::ValueType> Pack(const ValueType& type) {
    const auto name = type.name.empty() ? 0 : Pack(type.name);
    const auto choices = PackAll<flatbuffers::String>(type.choices);
    const auto members = PackAll<wire::ValueType>(type.members);
    return wire::CreateValueType(out_, name, static_cast<wire::ValueKind>(type.kind), type.min, type.max,
                                 type.resolution, type.max_length, type.angle_bits, choices, members,
                                 PackBytes(out_, type.initial));
  }

  Offset<wire::Property> Pack(const PropertyDefinition& property) {
    return wire::CreateProperty(
        out_, Pack(static_cast<const ValueType&>(property)), static_cast<wire::Level>(property.level),
        static_cast<wire::Party>(property.writer), static_cast<wire::VisibleTo>(property.visible_to),
        property.writes_per_second);
  }

  Offset<wire::Rpc> Pack(const RpcDefinition& rpc) {
    const auto name = Pack(rpc.name);
    return wire::CreateRpc(out_, name, static_cast<wire::RpcKind>(rpc.kind), rpc.reliable, rpc.open,
                           rpc.max_bytes, rpc.calls_per_second, PackAll<wire::ValueType>(rpc.arguments),
                           static_cast<wire::Reach>(rpc.reach), rpc.range);
  }

  Offset<wire::Component> Pack(const Component& component) {
    return wire::CreateComponentDirect(out_, component.name.c_str(), component.type.c_str());
  }

  Offset<wire::Movement> Pack(const MovementTuning& tuning, const MovementLinks& links) {
    std::vector<uint16_t> attributes;
    attributes.reserve(links.attributes.size());
    for (const std::optional<AttributeId> attribute : links.attributes)
      attributes.push_back(attribute ? static_cast<uint16_t>(*attribute) : uint16_t{UINT16_MAX});
    return wire::CreateMovement(out_, tuning.run_speed, tuning.acceleration, tuning.jump_speed,
                                tuning.gravity, static_cast<wire::Party>(tuning.mover), tuning.radius,
                                tuning.height, tuning.step_height, tuning.walkable_rise,
                                out_.CreateVector(attributes), PackIds(out_, links.no_move_tags),
                                PackIds(out_, links.no_turn_tags));
  }

  Offset<wire::ActorType> Pack(const ActorType& type) {
    PerLevel<wire::Precision> precision;
    for (const Level level : kLevels) {
      const auto [resolution, yaw_bits, pitch_bits] = type.precision[level];
      precision[level] = {resolution, yaw_bits, pitch_bits};
    }
    const auto name = Pack(type.name);
    const auto movement = type.movement ? Pack(*type.movement, type.movement_links) : 0;
    const auto properties = PackAll<wire::Property>(type.properties);
    const auto kit = Pack(type.kit);
    const auto rpcs = PackAll<wire::Rpc>(type.rpcs);
    const auto components = PackAll<wire::Component>(type.components);
    return wire::CreateActorType(
        out_, name, &precision.background, &precision.midground, &precision.foreground, movement, properties,
        kit, static_cast<uint16_t>(type.group), static_cast<wire::Level>(type.minimum_level), rpcs,
        components, type.projectile ? Pack(*type.projectile) : 0);
  }

  Offset<flatbuffers::Vector<const wire::AttributeAmount*>> Pack(
      const std::vector<AttributeAmount>& amounts) {
    return PackList(out_, amounts, [](const AttributeAmount& entry) {
      return wire::AttributeAmount(entry.amount, static_cast<uint16_t>(entry.attribute));
    });
  }

  Offset<flatbuffers::String> Pack(const TagDefinition& tag) { return Pack(tag.name); }

  Offset<wire::Attribute> Pack(const AttributeDefinition& attribute) {
    return wire::CreateAttribute(out_, Pack(attribute.name), attribute.min, attribute.max,
                                 Renumber<uint16_t>(attribute.capped_by), Renumber<uint8_t>(attribute.level),
                                 attribute.resolution);
  }

  // A table's parts may be packed in any order, so long as all are before the table begins.
  Offset<wire::Effect> Pack(const EffectDefinition& effect) {
    const auto modifiers = PackList(out_, effect.modifiers, [](const Modifier& modifier) {
      return wire::Modifier(modifier.amount, static_cast<uint16_t>(modifier.attribute),
                            static_cast<uint8_t>(modifier.operation));
    });
    return wire::CreateEffect(out_, Pack(effect.name), effect.duration.count(), effect.period.count(),
                              modifiers, static_cast<uint8_t>(effect.stacking), effect.max_stacks,
                              effect.stacks_by_source, PackIds(out_, effect.tags),
                              PackIds(out_, effect.granted_tags), PackIds(out_, effect.immune_to),
                              PackIds(out_, effect.removes), Pack(effect.cue));
  }

  Offset<wire::Ability> Pack(const AbilityDefinition& ability) {
    const TargetFilter& filter = ability.filter;
    const auto packed_filter =
        wire::CreateTargetFilter(out_, PackIds(out_, filter.types), PackIds(out_, filter.required_tags),
                                 PackIds(out_, filter.blocking_tags), filter.allows_self);
    const auto [cooldown, cost, effects, execution] = ability.predicted;
    const wire::PredictedParts predicted(cooldown, cost, effects, execution);
    const wire::MontagePlay play = Pack(ability.montage.value_or(MontagePlay{}));
    return wire::CreateAbility(
        out_, Pack(ability.name), ability.cooldown.count(), ability.requires_ground,
        PackIds(out_, ability.required_tags), PackIds(out_, ability.blocking_tags),
        PackIds(out_, ability.interrupted_by), Pack(ability.costs), static_cast<uint8_t>(ability.targeting),
        ability.max_targets, ability.range, packed_filter, Pack(ability.parameters),
        PackIds(out_, ability.effects), PackIds(out_, ability.while_active),
        PackIds(out_, ability.target_effects), ability.sync_delay.count(),
        static_cast<wire::Level>(ability.reach), &predicted, ability.montage ? &play : nullptr,
        Renumber<uint16_t>(ability.attack), ability.cancellable, ability.held, Pack(ability.drain),
        ability.needs_line_of_sight, Renumber<uint16_t>(ability.projectile));
  }

  Offset<wire::Item> Pack(const ItemDefinition& item) {
    return wire::CreateItem(out_, Pack(item.name), PackIds(out_, item.abilities));
  }

  Offset<wire::AbilityKit> Pack(const AbilityKit& kit) {
    return wire::CreateAbilityKit(out_, PackIds(out_, kit.abilities), kit.global_cooldown.count(),
                                  Pack(kit.attributes), PackIds(out_, kit.tags), PackIds(out_, kit.effects),
                                  kit.slots, PackIds(out_, kit.items));
  }

  Offset<wire::Group> Pack(const GroupDefinition& group) {
    const wire::Caps caps(group.caps.foreground, group.caps.midground);
    return wire::CreateGroupDirect(out_, group.name.c_str(), &caps);
  }

  static wire::MontagePlay Pack(const MontagePlay& play) {
    return {play.start_step,    static_cast<uint16_t>(play.montage), play.rate, play.root_motion_scale,
            play.start_section, play.stop_when_ability_ends};
  }

  Offset<wire::Section> Pack(const MontageSection& section) {
    return wire::CreateSection(out_, Pack(section.name), section.start, section.end, section.next,
                               section.on_release, section.branches, section.remainder);
  }

  Offset<wire::Action> Pack(const MontageAction& action) {
    return wire::CreateAction(out_, Pack(action.name), static_cast<uint8_t>(action.kind), action.start,
                              action.end, PackIds(out_, action.tags), PackIds(out_, action.immune_to));
  }

  Offset<wire::Montage> Pack(const MontageDefinition& montage) {
    const auto root_motion = PackList(out_, montage.root_motion, [](RootStep step) {
      return wire::RootStep(step.forward, step.left, step.up, step.turn);
    });
    return wire::CreateMontage(out_, Pack(montage.name), montage.length, montage.blend_in, montage.blend_out,
                               montage.time_sensitive, montage.control, montage.can_turn,
                               PackAll<wire::Section>(montage.sections),
                               PackAll<wire::Action>(montage.actions), root_motion);
  }

  Offset<wire::Attack> Pack(const AttackDefinition& attack) {
    const wire::MontagePlay play = Pack(attack.play);
    const wire::HitShape shape(attack.shape.reach, attack.shape.width, attack.shape.height, attack.shape.ray,
                               attack.shape.half_arc);
    const auto [light, heavy, charge] = attack.follow_ups;
    return wire::CreateAttack(
        out_, Pack(attack.name), static_cast<uint8_t>(attack.kind), &play, &shape, attack.max_targets,
        Pack(attack.costs), Pack(attack.damage), PackIds(out_, attack.target_effects), attack.charge_steps,
        attack.full_power, Renumber<uint16_t>(light), Renumber<uint16_t>(heavy), Renumber<uint16_t>(charge));
  }

  Offset<wire::Projectile> Pack(const ProjectileTuning& tuning) {
    return wire::CreateProjectile(out_, tuning.speed, tuning.gravity, tuning.radius, tuning.steps,
                                  PackIds(out_, tuning.effects));
  }

  FlatBufferBuilder& out_;
};

}  // namespace

Offset<wire::Game> PackGame(FlatBufferBuilder& builder, const GameDefinition& game) {
  return GamePacker(builder).Pack(game);
}

}  // namespace throng
