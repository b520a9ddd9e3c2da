#include "server/config/game_files/map_reader.h"

#include <algorithm>

#include "server/config/game_files/terrain_reader.h"

namespace throng {
namespace {

// Which components the actor gets is for its script to say, so the values need only suit one choice.
void ReadValues(TableReader& table, const GameDefinition& game, SpawnOrder& order) {
  if (!table.Table("Values")) return;
  const Node& values = *table.Find("Values");
  order.values = std::get<Record>(values.ToValue());
  const std::span<const ActorType> variants = VariantsOf(game, order.type);
  if (std::ranges::none_of(variants, [&](const ActorType& type) {
        return static_cast<bool>(ResolveValues(type, order.values));
      }))
    table.Report(values, ResolveValues(variants.front(), order.values).GetError().message);
}

void ReadPath(TableReader& table, const GameDefinition& game, SpawnOrder& order) {
  for (TableReader& waypoint : table.ListedTables("Path")) {
    const Pose pose = ReadPose(waypoint);
    waypoint.Require("Seconds");
    order.path.legs.push_back(
        {waypoint.Find("Position") != nullptr ? std::optional(pose.position) : std::nullopt,
         waypoint.Find("Yaw") != nullptr ? std::optional(pose.yaw) : std::nullopt,
         waypoint.Number("Seconds", 0, 1.0 * kMaxPathFrames / kFramesPerSecond).value_or(1)});
    waypoint.RejectOthers();
  }
  order.path.loops = table.Bool("Loop").value_or(false);
  if (order.path == ColliderPath{}) return;
  if (!game.ColliderOf(order.type)) table.Report("a Path needs a type with a Collider");
  if (const auto waypoints = order.path.WaypointsFrom(order.pose); !waypoints)
    table.Report(waypoints.GetError().message);
}

}  // namespace

MapDefinition ReadMap(TableReader& table, const GameDefinition& game) {
  std::vector<std::string> type_names(game.types.size());
  std::ranges::transform(game.types, type_names.begin(), &ActorType::name);

  MapDefinition map{.name = table.Key(), .geometry = FindByName<size_t>(game.map_geometries, table.Key())};
  for (TableReader& actor : table.ListedTables("Actors")) {
    actor.Require("Type");
    const std::optional<size_t> type = actor.Choice("Type", type_names);
    if (!type) continue;
    ReadValues(actor, game, map.actors.emplace_back(SpawnOrder{static_cast<TypeId>(*type), ReadPose(actor)}));
    ReadPath(actor, game, map.actors.back());
    actor.RejectOthers();
  }
  for (TableReader& spawn : table.ListedTables("Spawns")) {
    spawn.Require("Position");
    map.spawns.push_back(
        {ReadPose(spawn), FromMetres(spawn.Number("Radius", 0, ToMetres(kMaxGeometryLength)).value_or(0))});
    spawn.RejectOthers();
  }
  table.RejectOthers();
  return map;
}

}  // namespace throng
