// The C API's records about the game and the connection. They gain fields, and need no new function for that.
#include "client/api/handle.h"

namespace throng::api {
namespace {

// Each takes a whole throng_value. A larger field is read as triangles.
constexpr size_t kMaxDescribedHeights = size_t{513} * 513;

template <class Enum>
Value NameAmong(Enum which, std::initializer_list<const char*> names) {
  return std::string(names.begin()[IndexOf(which)]);
}

Value ListOf(const auto& items, const auto& describe) {
  List list;
  list.reserve(items.size());
  for (const auto& item : items) list.emplace_back(describe(item));
  return list;
}

Value NamesOf(const auto& definitions) {
  return ListOf(definitions, [](const auto& definition) { return definition.name; });
}

Triple TripleOf(Vec3 point) { return {ToMetres(point.x), ToMetres(point.y), ToMetres(point.z)}; }
double SecondsOfSteps(int64_t steps) { return static_cast<double>(steps) / kFramesPerSecond; }

Record DescribeValue(const ValueType& type) {
  return {{"name", type.name},
          {"type", std::string(kValueKindNames[IndexOf(type.kind)])},
          {"min", type.min},
          {"max", type.max},
          {"max_length", int64_t{type.max_length}},
          {"choices", ListOf(type.choices, std::identity{})},
          {"members",
           ListOf(type.IsMap() ? std::span(type.members.front().members).first(2) : std::span(type.members),
                  DescribeValue)}};
}

Record DescribeProperty(const PropertyDefinition& property) {
  Record record = DescribeValue(property);
  record.push_back({"level", static_cast<int64_t>(property.level)});
  record.push_back({"writer", NameAmong(property.writer, {"server", "owner"})});
  return record;
}

Record DescribeRpc(const RpcDefinition& rpc) {
  return {{"name", rpc.name},
          {"kind", NameAmong(rpc.kind, {"server", "client", "multicast"})},
          {"callers", std::string(rpc.open ? "anyone" : "owner")},
          {"arguments", ListOf(rpc.arguments, DescribeValue)}};
}

Record DescribeType(const ActorType& type) {
  Record record{{"name", type.name},
                {"properties", ListOf(type.properties, DescribeProperty)},
                {"rpcs", ListOf(type.rpcs, DescribeRpc)}};
  record.push_back({"components", ListOf(type.components, [](const Component& part) {
                      return Record{{"name", part.name}, {"type", part.type}};
                    })});
  if (const std::optional<MovementTuning>& movement = type.movement) {
    record.push_back({"movement", Record{{"mover", NameAmong(movement->mover, {"server", "owner"})},
                                         {"run_speed", ToMetres(movement->run_speed)},
                                         {"radius", ToMetres(movement->radius)},
                                         {"height", ToMetres(movement->height)}}});
  }
  return record;
}

Record DescribeAbility(const AbilityDefinition& ability) {
  return {{"name", ability.name},
          {"targeting", NameAmong(ability.targeting, {"none", "self", "actor", "point", "direction"})},
          {"range", ToMetres(ability.range)},
          {"cooldown", ToSeconds(ability.cooldown)},
          {"sync_delay", ToSeconds(ability.sync_delay)},
          {"held", ability.held},
          {"parameters", ListOf(ability.parameters.members, DescribeValue)}};
}

Record DescribeMontage(const MontageDefinition& montage) {
  const auto span_of = [](const auto& part) {
    return Record{
        {"name", part.name}, {"start", SecondsOfSteps(part.start)}, {"end", SecondsOfSteps(part.end)}};
  };
  const auto action_of = [&](const MontageAction& action) {
    Record record = span_of(action);
    record.push_back({"kind", NameAmong(action.kind, {"event", "hit", "combo", "invulnerable", "window"})});
    return record;
  };
  return {{"name", montage.name},
          {"length", SecondsOfSteps(montage.length)},
          {"sections", ListOf(montage.sections, span_of)},
          {"actions", ListOf(montage.actions, action_of)}};
}

Record DescribeMap(const Geometry& geometry) {
  const auto block_of = [](const Block& block) {
    return Record{{"position", TripleOf(block.base)}, {"size", TripleOf(block.size)},
                  {"yaw", ToDegrees(block.yaw)},      {"is_ramp", block.is_ramp},
                  {"pitch", ToDegrees(block.pitch)},  {"roll", ToDegrees(block.roll)}};
  };
  const Heightfield& field = geometry.field;
  return {{"name", geometry.name},
          {"blocks", ListOf(geometry.blocks, block_of)},
          {"heightfield",
           Record{{"origin", TripleOf(field.origin)},
                  {"cell_size", ToMetres(field.cell)},
                  {"columns", int64_t{field.columns}},
                  {"heights", field.heights.size() <= kMaxDescribedHeights ? ListOf(field.heights, ToMetres)
                                                                           : List{}}}}};
}

Record DescribeGame(const GameDefinition& game) {
  const auto attribute_of = [](const AttributeDefinition& attribute) {
    return Record{
        {"name", attribute.name}, {"min", FromAmount(attribute.min)}, {"max", FromAmount(attribute.max)}};
  };
  const auto item_of = [&](const ItemDefinition& item) {
    return Record{{"name", item.name},
                  {"abilities", ListOf(item.abilities, [&](AbilityId id) { return game.Ability(id).name; })}};
  };
  return {{"name", game.name},
          {"pawn", game.Type(game.pawn_type).name},
          {"types", ListOf(game.NumbersOf().types, DescribeType)},
          {"abilities", ListOf(game.NumbersOf().abilities, DescribeAbility)},
          {"attributes", ListOf(game.attributes, attribute_of)},
          {"items", ListOf(game.items, item_of)},
          {"montages", ListOf(game.NumbersOf().montages, DescribeMontage)},
          {"maps", ListOf(game.map_geometries, DescribeMap)},
          {"colliders", NamesOf(game.collider_geometries)},
          {"has_ground", game.has_flat_ground},
          {"groups", NamesOf(game.groups)},
          {"effects", NamesOf(game.effects)},
          {"tags", NamesOf(game.tags)}};
}

Record DescribeConnection(const Client& client, Traffic traffic) {
  Record actors;
  for (const Level level : kLevels)
    actors.push_back({std::string(NameOf(level)), static_cast<int64_t>(client.ActorCounts()[level])});
  List maps;
  for (size_t i = 0; i < client.Game().map_geometries.size(); ++i) {
    if ((client.LoadedMaps() >> i & 1) != 0) maps.emplace_back(client.Game().map_geometries[i].name);
  }
  return {{"round_trip", ToSeconds(client.RoundTrip())},
          {"corrections", static_cast<int64_t>(client.Corrections())},
          {"bytes_received", static_cast<int64_t>(traffic.received)},
          {"bytes_sent", static_cast<int64_t>(traffic.sent)},
          {"actors", actors},
          {"loaded_maps", maps}};
}

}  // namespace

extern "C" {

THRONG_API throng_status throng_client_describe_game(throng_client* client, const throng_value** game) {
  return Guarded([&] {
    *Given(game, "the place for the value") = nullptr;
    const Revision revision = WelcomedClientOf(client).Game().tunings.current;
    if (std::exchange(client->described, revision) != revision || client->description == nullptr)
      client->description = client->for_good.Keep(DescribeGame(ClientOf(client).Game()));
    *game = client->description;
  });
}

THRONG_API throng_status throng_client_get_stats(throng_client* client, const throng_value** stats) {
  return Guarded([&] {
    const Client& own = ClientOf(client);
    *Given(stats, "the place for the value") =
        client->until_update.Keep(DescribeConnection(own, client->host->TotalTraffic()));
  });
}

}  // extern "C"
}  // namespace throng::api
