#include "protocol/game_schema.h"

#include <vector>

#include "protocol/lists.h"

namespace throng {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

// Tables of a message may share their strings and lists, so a small one could unpack to any size.
constexpr size_t kMaxUnpackedBytes = size_t{64} << 20;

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
    return wire::CreateGame(out_, name, types, abilities, static_cast<uint16_t>(game.pawn_type),
                            game.spawn_radius, groups, attributes, tags, effects, items);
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
                                 type.step, type.max_length, type.angle_bits, choices, members,
                                 PackBytes(out_, type.initial));
  }

  Offset<wire::Property> Pack(const PropertyDefinition& property) {
    return wire::CreateProperty(
        out_, Pack(static_cast<const ValueType&>(property)), static_cast<wire::Level>(property.level),
        static_cast<wire::Party>(property.writer), property.owner_only, property.writes_per_second);
  }

  Offset<wire::Rpc> Pack(const RpcDefinition& rpc) {
    const auto name = Pack(rpc.name);
    return wire::CreateRpc(out_, name, static_cast<wire::RpcKind>(rpc.kind), rpc.reliable, rpc.open,
                           rpc.max_bytes, rpc.calls_per_second, PackAll<wire::ValueType>(rpc.arguments));
  }

  Offset<wire::Component> Pack(const Component& component) {
    return wire::CreateComponentDirect(out_, component.name.c_str(), component.type.c_str());
  }

  Offset<wire::Movement> Pack(const MovementTuning& tuning) {
    return wire::CreateMovement(out_, tuning.run_speed, tuning.acceleration, tuning.jump_speed,
                                tuning.gravity, static_cast<wire::Party>(tuning.mover));
  }

  Offset<wire::ActorType> Pack(const ActorType& type) {
    PerLevel<wire::Precision> precision;
    for (const Level level : kLevels) {
      const auto [step, yaw_bits, pitch_bits] = type.precision[level];
      precision[level] = {step, yaw_bits, pitch_bits};
    }
    const auto name = Pack(type.name);
    const auto movement = type.movement ? Pack(*type.movement) : 0;
    const auto properties = PackAll<wire::Property>(type.properties);
    const auto kit = Pack(type.kit);
    const auto rpcs = PackAll<wire::Rpc>(type.rpcs);
    const auto components = PackAll<wire::Component>(type.components);
    return wire::CreateActorType(out_, name, &precision.background, &precision.midground,
                                 &precision.foreground, movement, properties, kit,
                                 static_cast<uint16_t>(type.group),
                                 static_cast<wire::Level>(type.minimum_level), rpcs, components);
  }

  Offset<flatbuffers::Vector<const wire::AttributeAmount*>> Pack(
      const std::vector<AttributeAmount>& amounts) {
    return PackList(out_, amounts, [](const AttributeAmount& entry) {
      return wire::AttributeAmount(entry.amount, static_cast<uint16_t>(entry.attribute));
    });
  }

  Offset<flatbuffers::String> Pack(const TagDefinition& tag) { return Pack(tag.name); }

  Offset<wire::Attribute> Pack(const AttributeDefinition& attribute) {
    flatbuffers::Optional<uint16_t> cap;
    flatbuffers::Optional<uint8_t> level;
    if (attribute.capped_by) cap = static_cast<uint16_t>(*attribute.capped_by);
    if (attribute.level) level = static_cast<uint8_t>(*attribute.level);
    return wire::CreateAttribute(out_, Pack(attribute.name), attribute.min, attribute.max, cap, level,
                                 attribute.step);
  }

  // A table's parts may be packed in any order, so long as all are before the table begins.
  Offset<wire::Effect> Pack(const EffectDefinition& effect) {
    const auto modifiers = PackList(out_, effect.modifiers, [](const Modifier& modifier) {
      return wire::Modifier(modifier.amount, static_cast<uint16_t>(modifier.attribute),
                            static_cast<uint8_t>(modifier.operation));
    });
    return wire::CreateEffect(out_, Pack(effect.name), effect.duration_ticks, effect.period_ticks, modifiers,
                              static_cast<uint8_t>(effect.stacking), effect.max_stacks,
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
    return wire::CreateAbility(out_, Pack(ability.name), ability.cooldown_ticks, ability.requires_ground,
                               PackIds(out_, ability.required_tags), PackIds(out_, ability.blocking_tags),
                               PackIds(out_, ability.interrupted_by), Pack(ability.costs),
                               static_cast<uint8_t>(ability.targeting), ability.max_targets, ability.range,
                               packed_filter, Pack(ability.parameters), PackIds(out_, ability.effects),
                               PackIds(out_, ability.while_active), PackIds(out_, ability.target_effects),
                               ability.sync_delay.count(), static_cast<wire::Level>(ability.reach),
                               &predicted);
  }

  Offset<wire::Item> Pack(const ItemDefinition& item) {
    return wire::CreateItem(out_, Pack(item.name), PackIds(out_, item.abilities));
  }

  Offset<wire::AbilityKit> Pack(const AbilityKit& kit) {
    return wire::CreateAbilityKit(out_, PackIds(out_, kit.abilities), kit.global_cooldown_ticks,
                                  Pack(kit.attributes), PackIds(out_, kit.tags), PackIds(out_, kit.effects),
                                  kit.slots, PackIds(out_, kit.items));
  }

  Offset<wire::Group> Pack(const GroupDefinition& group) {
    const wire::Caps caps(group.caps.foreground, group.caps.midground);
    return wire::CreateGroupDirect(out_, group.name.c_str(), &caps);
  }

  FlatBufferBuilder& out_;
};

class GameUnpacker {
 public:
  Result<GameDefinition> Unpack(const wire::Game& game) {
    GameDefinition unpacked{.name = Unpack(*game.name()),
                            .types = UnpackAll<ActorType>(game.types()),
                            .abilities = UnpackAll<AbilityDefinition>(game.abilities()),
                            .groups = UnpackAll<GroupDefinition>(game.groups()),
                            .attributes = UnpackAll<AttributeDefinition>(game.attributes()),
                            .effects = UnpackAll<EffectDefinition>(game.effects()),
                            .items = UnpackAll<ItemDefinition>(game.items()),
                            .pawn_type = static_cast<TypeId>(game.pawn_type()),
                            .spawn_radius = game.spawn_radius()};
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
            .step = type.step(),
            .max_length = type.max_length(),
            .angle_bits = type.angle_bits(),
            .choices = UnpackAll<std::string>(type.choices()),
            .members = UnpackAll<ValueType>(type.members()),
            .initial = Copy(UnpackBytes(type.initial()))};
  }

  PropertyDefinition Unpack(const wire::Property& property) {
    return {Unpack(*property.type()), static_cast<Level>(property.level()),
            static_cast<Writer>(property.writer()), property.owner_only(), property.writes_per_second()};
  }

  RpcDefinition Unpack(const wire::Rpc& rpc) {
    return {.name = Unpack(*rpc.name()),
            .kind = static_cast<RpcKind>(rpc.kind()),
            .reliable = rpc.reliable(),
            .open = rpc.open(),
            .max_bytes = rpc.max_bytes(),
            .calls_per_second = rpc.calls_per_second(),
            .arguments = UnpackAll<ValueType>(rpc.arguments())};
  }

  Component Unpack(const wire::Component& component) {
    return {Unpack(*component.name()), Unpack(*component.type())};
  }

  static PosePrecision Unpack(const wire::Precision& precision) {
    return {precision.position_step(), precision.yaw_bits(), precision.pitch_bits()};
  }

  static MovementTuning Unpack(const wire::Movement& tuning) {
    return {tuning.run_speed(), tuning.acceleration(), tuning.jump_speed(), tuning.gravity(),
            static_cast<Mover>(tuning.mover())};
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
            .minimum_level = static_cast<Level>(type.minimum_level())};
  }

  std::vector<AttributeAmount> Amounts(const flatbuffers::Vector<const wire::AttributeAmount*>* list) {
    return UnpackList(Afforded(list), [](const wire::AttributeAmount& entry) {
      return AttributeAmount{static_cast<AttributeId>(entry.attribute()), entry.amount()};
    });
  }

  AttributeDefinition Unpack(const wire::Attribute& packed) {
    AttributeDefinition attribute{
        .name = Unpack(*packed.name()), .min = packed.min(), .max = packed.max(), .step = packed.step()};
    if (const auto cap = packed.capped_by()) attribute.capped_by = static_cast<AttributeId>(*cap);
    if (const auto level = packed.level()) attribute.level = static_cast<Level>(*level);
    return attribute;
  }

  EffectDefinition Unpack(const wire::Effect& effect) {
    const auto modifier = [](const wire::Modifier& m) {
      return Modifier{static_cast<AttributeId>(m.attribute()), static_cast<Operation>(m.operation()),
                      m.amount()};
    };
    return {.name = Unpack(*effect.name()),
            .duration_ticks = effect.duration_ticks(),
            .period_ticks = effect.period_ticks(),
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
        .cooldown_ticks = ability.cooldown_ticks(),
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
        .predicted = {predicted.cooldown(), predicted.cost(), predicted.effects(), predicted.execution()}};
  }

  ItemDefinition Unpack(const wire::Item& item) {
    return {Unpack(*item.name()), Ids<AbilityId>(item.abilities())};
  }

  AbilityKit Unpack(const wire::AbilityKit& kit) {
    return {Ids<AbilityId>(kit.abilities()), kit.global_cooldown_ticks(),  Amounts(kit.attributes()),
            Ids<TagId>(kit.tags()),          Ids<EffectId>(kit.effects()), kit.slots(),
            Ids<ItemId>(kit.items())};
  }

  GroupDefinition Unpack(const wire::Group& group) {
    return {Unpack(*group.name()), {group.caps()->foreground(), group.caps()->midground()}};
  }

  size_t spent_ = 0;
};

}  // namespace

Offset<wire::Game> PackGame(FlatBufferBuilder& builder, const GameDefinition& game) {
  return GamePacker(builder).Pack(game);
}

Result<GameDefinition> UnpackGame(const wire::Game& game) { return GameUnpacker().Unpack(game); }

}  // namespace throng
