// The game definition, out of its FlatBuffers form.
#include <vector>

#include "protocol/messages/flatbuffer_lists.h"
#include "protocol/messages/game_schema.h"

namespace throng {
namespace {

using flatbuffers::Offset;

// Tables of a message may share their strings and lists, so a small one could unpack to any size.
constexpr size_t kMaxUnpackedBytes = size_t{64} << 20;

class GameUnpacker {
 public:
  Result<GameDefinition> Unpack(const wire::Game& game) {
    GameDefinition unpacked;
    unpacked.name = Unpack(*game.name());
    unpacked.types = UnpackAll<ActorType>(game.types());
    unpacked.abilities = UnpackAll<AbilityDefinition>(game.abilities());
    unpacked.groups = UnpackAll<GroupDefinition>(game.groups());
    unpacked.attributes = UnpackAll<AttributeDefinition>(game.attributes());
    unpacked.effects = UnpackAll<EffectDefinition>(game.effects());
    unpacked.items = UnpackAll<ItemDefinition>(game.items());
    unpacked.montages = UnpackAll<MontageDefinition>(game.montages());
    unpacked.attacks = UnpackAll<AttackDefinition>(game.attacks());
    unpacked.has_flat_ground = game.has_flat_ground();
    unpacked.bounds = {UnpackPoint(*game.bounds_min()), UnpackPoint(*game.bounds_max())};
    unpacked.pawn_type = static_cast<TypeId>(game.pawn_type());
    unpacked.spawn_radius = game.spawn_radius();
    for (std::string& tag : UnpackAll<std::string>(game.tags())) unpacked.tags.push_back({std::move(tag)});
    if (!Afford(0)) return Error{"the game is too large"};
    return LayOut(std::move(unpacked));
  }

 private:
  bool Afford(size_t bytes) {
    spent_ += bytes;
    return spent_ <= kMaxUnpackedBytes;
  }

  template <class T, class Table>
  std::vector<T> UnpackAll(const flatbuffers::Vector<Offset<Table>>* tables) {
    std::vector<T> items;
    if (tables == nullptr || !Afford(tables->size() * sizeof(T))) return items;
    for (const Table* table : *tables) items.push_back(Unpack(*table));
    return items;
  }

  // The list, or none if it is too much.
  template <class Wire>
  const flatbuffers::Vector<Wire>* Afforded(const flatbuffers::Vector<Wire>* list) {
    return list != nullptr && Afford(list->size() * sizeof(std::remove_pointer_t<Wire>)) ? list : nullptr;
  }

  template <class Id>
  std::vector<Id> Ids(const flatbuffers::Vector<uint16_t>* list) {
    return UnpackIds<Id>(Afforded(list));
  }

  std::string Copy(std::string_view text) { return std::string(Afford(text.size()) ? text : ""); }
  std::string Unpack(const flatbuffers::String& text) { return Copy({text.c_str(), text.size()}); }

  ValueType Unpack(const wire::ValueType& type) {
    return {.name = type.name() != nullptr ? Unpack(*type.name()) : "",
            .kind = static_cast<ValueKind>(type.kind()),
            .min = type.min(),
            .max = type.max(),
            .resolution = type.resolution(),
            .max_length = type.max_length(),
            .angle_bits = type.angle_bits(),
            .choices = UnpackAll<std::string>(type.choices()),
            .members = UnpackAll<ValueType>(type.members()),
            .initial = Copy(UnpackBytes(type.initial()))};
  }

  PropertyDefinition Unpack(const wire::Property& property) {
    return {Unpack(*property.type()), static_cast<Level>(property.level()),
            static_cast<Writer>(property.writer()), static_cast<VisibleTo>(property.visible_to()),
            property.writes_per_second()};
  }

  RpcDefinition Unpack(const wire::Rpc& rpc) {
    return {.name = Unpack(*rpc.name()),
            .kind = static_cast<RpcKind>(rpc.kind()),
            .reliable = rpc.reliable(),
            .open = rpc.open(),
            .max_bytes = rpc.max_bytes(),
            .calls_per_second = rpc.calls_per_second(),
            .arguments = UnpackAll<ValueType>(rpc.arguments()),
            .reach = static_cast<Reach>(rpc.reach()),
            .range = rpc.range()};
  }

  Component Unpack(const wire::Component& component) {
    return {Unpack(*component.name()), Unpack(*component.type())};
  }

  static PosePrecision Unpack(const wire::Precision& precision) {
    return {precision.position_resolution(), precision.yaw_bits(), precision.pitch_bits()};
  }

  static MovementTuning Unpack(const wire::Movement& tuning) {
    return {tuning.run_speed(),
            tuning.acceleration(),
            tuning.jump_speed(),
            tuning.gravity(),
            static_cast<Mover>(tuning.mover()),
            tuning.radius(),
            tuning.height(),
            tuning.step_height(),
            tuning.walkable_rise()};
  }

  MovementLinks LinksOf(const wire::Movement* movement) {
    if (movement == nullptr) return {};
    MovementLinks links{.no_move_tags = Ids<TagId>(movement->no_move_tags()),
                        .no_turn_tags = Ids<TagId>(movement->no_turn_tags())};
    const std::vector<AttributeId> attributes = Ids<AttributeId>(movement->attributes());
    for (size_t i = 0; i < std::min(attributes.size(), links.attributes.size()); ++i) {
      if (IndexOf(attributes[i]) != UINT16_MAX) links.attributes[i] = attributes[i];
    }
    return links;
  }

  ActorType Unpack(const wire::ActorType& type) {
    return {.name = Unpack(*type.name()),
            .precision = {Unpack(*type.background()), Unpack(*type.midground()), Unpack(*type.foreground())},
            .movement = type.movement() != nullptr ? std::optional(Unpack(*type.movement())) : std::nullopt,
            .properties = UnpackAll<PropertyDefinition>(type.properties()),
            .rpcs = UnpackAll<RpcDefinition>(type.rpcs()),
            .components = UnpackAll<Component>(type.components()),
            .kit = Unpack(*type.kit()),
            .group = static_cast<GroupId>(type.group()),
            .minimum_level = static_cast<Level>(type.minimum_level()),
            .movement_links = LinksOf(type.movement()),
            .projectile =
                type.projectile() != nullptr ? std::optional(Unpack(*type.projectile())) : std::nullopt};
  }

  std::vector<AttributeAmount> Amounts(const flatbuffers::Vector<const wire::AttributeAmount*>* list) {
    return UnpackList(Afforded(list), [](const wire::AttributeAmount& entry) {
      return AttributeAmount{static_cast<AttributeId>(entry.attribute()), entry.amount()};
    });
  }

  AttributeDefinition Unpack(const wire::Attribute& packed) {
    return {Unpack(*packed.name()),
            packed.min(),
            packed.max(),
            Renumber<AttributeId>(packed.capped_by()),
            Renumber<Level>(packed.level()),
            packed.resolution()};
  }

  EffectDefinition Unpack(const wire::Effect& effect) {
    const auto modifier = [](const wire::Modifier& m) {
      return Modifier{static_cast<AttributeId>(m.attribute()), static_cast<Operation>(m.operation()),
                      m.amount()};
    };
    return {.name = Unpack(*effect.name()),
            .duration = ExactTime{effect.duration()},
            .period = ExactTime{effect.period()},
            .modifiers = UnpackList(Afforded(effect.modifiers()), modifier),
            .stacking = static_cast<Stacking>(effect.stacking()),
            .max_stacks = effect.max_stacks(),
            .stacks_by_source = effect.stacks_by_source(),
            .tags = Ids<TagId>(effect.tags()),
            .granted_tags = Ids<TagId>(effect.granted_tags()),
            .immune_to = Ids<TagId>(effect.immune_to()),
            .removes = Ids<TagId>(effect.removes()),
            .cue = effect.cue() != nullptr ? Unpack(*effect.cue()) : ""};
  }

  AbilityDefinition Unpack(const wire::Ability& ability) {
    const wire::TargetFilter& filter = *ability.filter();
    const wire::PredictedParts& predicted = *ability.predicted();
    return {
        .name = Unpack(*ability.name()),
        .cooldown = ExactTime{ability.cooldown()},
        .requires_ground = ability.requires_ground(),
        .required_tags = Ids<TagId>(ability.required_tags()),
        .blocking_tags = Ids<TagId>(ability.blocking_tags()),
        .interrupted_by = Ids<TagId>(ability.interrupted_by()),
        .costs = Amounts(ability.costs()),
        .targeting = static_cast<Targeting>(ability.targeting()),
        .max_targets = ability.max_targets(),
        .range = ability.range(),
        .filter = {Ids<TypeId>(filter.types()), Ids<TagId>(filter.required_tags()),
                   Ids<TagId>(filter.blocking_tags()), filter.allows_self()},
        .parameters = Unpack(*ability.parameters()),
        .effects = Ids<EffectId>(ability.effects()),
        .while_active = Ids<EffectId>(ability.while_active()),
        .target_effects = Ids<EffectId>(ability.target_effects()),
        .sync_delay = Duration{ability.sync_delay()},
        .reach = static_cast<Level>(ability.reach()),
        .predicted = {predicted.cooldown(), predicted.cost(), predicted.effects(), predicted.execution()},
        .montage = ability.montage() != nullptr ? std::optional(Unpack(*ability.montage())) : std::nullopt,
        .attack = Renumber<AttackId>(ability.attack()),
        .cancellable = ability.cancellable(),
        .held = ability.held(),
        .drain = Amounts(ability.drain()),
        .needs_line_of_sight = ability.needs_line_of_sight(),
        .projectile = Renumber<TypeId>(ability.projectile())};
  }

  ItemDefinition Unpack(const wire::Item& item) {
    return {Unpack(*item.name()), Ids<AbilityId>(item.abilities())};
  }

  AbilityKit Unpack(const wire::AbilityKit& kit) {
    return {Ids<AbilityId>(kit.abilities()), ExactTime{kit.global_cooldown()}, Amounts(kit.attributes()),
            Ids<TagId>(kit.tags()),          Ids<EffectId>(kit.effects()),     kit.slots(),
            Ids<ItemId>(kit.items())};
  }

  GroupDefinition Unpack(const wire::Group& group) {
    return {Unpack(*group.name()), {group.caps()->foreground(), group.caps()->midground()}};
  }

  static MontagePlay Unpack(const wire::MontagePlay& play) {
    return {static_cast<MontageId>(play.montage()),
            play.rate(),
            play.start_section(),
            play.start_step(),
            play.root_motion_scale(),
            play.stop_when_ability_ends()};
  }

  MontageSection Unpack(const wire::Section& section) {
    return {Unpack(*section.name()), section.start(),    section.end(),      section.next(),
            section.on_release(),    section.branches(), section.remainder()};
  }

  MontageAction Unpack(const wire::Action& action) {
    return {Unpack(*action.name()),    static_cast<ActionKind>(action.kind()), action.start(), action.end(),
            Ids<TagId>(action.tags()), Ids<TagId>(action.immune_to())};
  }

  MontageDefinition Unpack(const wire::Montage& montage) {
    const auto step = [](const wire::RootStep& s) {
      return RootStep{s.forward(), s.left(), s.up(), s.turn()};
    };
    return {.name = Unpack(*montage.name()),
            .length = montage.length(),
            .blend_in = montage.blend_in(),
            .blend_out = montage.blend_out(),
            .time_sensitive = montage.time_sensitive(),
            .control = montage.control(),
            .can_turn = montage.can_turn(),
            .sections = UnpackAll<MontageSection>(montage.sections()),
            .actions = UnpackAll<MontageAction>(montage.actions()),
            .root_motion = UnpackList(Afforded(montage.root_motion()), step)};
  }

  AttackDefinition Unpack(const wire::Attack& attack) {
    const wire::HitShape& shape = *attack.shape();
    return {.name = Unpack(*attack.name()),
            .kind = static_cast<AttackKind>(attack.kind()),
            .play = Unpack(*attack.play()),
            .shape = {shape.reach(), shape.half_arc(), shape.width(), shape.height(), shape.ray()},
            .max_targets = attack.max_targets(),
            .costs = Amounts(attack.costs()),
            .damage = Amounts(attack.damage()),
            .target_effects = Ids<EffectId>(attack.target_effects()),
            .charge_steps = attack.charge_steps(),
            .full_power = attack.full_power(),
            .follow_ups = {Renumber<AttackId>(attack.after_light()), Renumber<AttackId>(attack.after_heavy()),
                           Renumber<AttackId>(attack.after_charge())}};
  }

  ProjectileTuning Unpack(const wire::Projectile& tuning) {
    return {tuning.speed(), tuning.gravity(), tuning.radius(), tuning.steps(),
            Ids<EffectId>(tuning.effects())};
  }

  size_t spent_ = 0;
};

}  // namespace

Result<GameDefinition> UnpackGame(const wire::Game& game) { return GameUnpacker().Unpack(game); }

}  // namespace throng
