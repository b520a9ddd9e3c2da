#include "protocol/game_schema.h"

#include <vector>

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
    return wire::CreateGame(out_, name, types, abilities, static_cast<uint16_t>(game.pawn_type),
                            game.spawn_radius, groups);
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
    const auto abilities =
        out_.CreateVectorScalarCast<uint16_t>(type.abilities.data(), type.abilities.size());
    const auto rpcs = PackAll<wire::Rpc>(type.rpcs);
    const auto components = PackAll<wire::Component>(type.components);
    return wire::CreateActorType(out_, name, &precision.background, &precision.midground,
                                 &precision.foreground, movement, properties, abilities,
                                 type.global_cooldown_ticks, static_cast<uint16_t>(type.group),
                                 static_cast<wire::Level>(type.minimum_level), rpcs, components);
  }

  Offset<wire::Ability> Pack(const AbilityDefinition& ability) {
    return wire::CreateAbilityDirect(out_, ability.name.c_str(), ability.cooldown_ticks,
                                     ability.requires_ground);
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
                            .pawn_type = static_cast<TypeId>(game.pawn_type()),
                            .spawn_radius = game.spawn_radius()};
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

  template <class Id>
  std::vector<Id> UnpackIds(const flatbuffers::Vector<uint16_t>& numbers) {
    std::vector<Id> ids;
    if (!Afford(numbers.size() * sizeof(Id))) return ids;
    for (const uint16_t number : numbers) ids.push_back(static_cast<Id>(number));
    return ids;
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
            .initial = Copy(UnpackBytes(*type.initial()))};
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
            .abilities = UnpackIds<AbilityId>(*type.abilities()),
            .global_cooldown_ticks = type.global_cooldown_ticks(),
            .group = static_cast<GroupId>(type.group()),
            .minimum_level = static_cast<Level>(type.minimum_level())};
  }

  AbilityDefinition Unpack(const wire::Ability& ability) {
    return {Unpack(*ability.name()), ability.cooldown_ticks(), ability.requires_ground()};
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
