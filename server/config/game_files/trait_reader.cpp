#include "server/config/game_files/trait_reader.h"

#include <algorithm>

#include "server/config/game_files/montage_reader.h"
#include "server/config/game_files/terrain_reader.h"

namespace throng {
namespace {

constexpr double kDefaultProjectileSeconds = 5;

TriggerShape ReadTrigger(TableReader& table, std::span<const std::string> type_names) {
  TriggerShape trigger;
  if ((table.Find("Size") == nullptr) == (table.Find("Radius") == nullptr))
    table.Report("a trigger has a Size, for a box, or a Radius, for a sphere");
  if (table.Find("Size") != nullptr) trigger.size = ReadSize(table);
  trigger.radius = FromMetres(
      table.Number("Radius", ToMetres(kMinGeometryLength), ToMetres(kMaxGeometryLength)).value_or(0));
  for (const size_t type : table.Choices("Types", type_names)) trigger.types.push_back(type_names[type]);
  table.RejectOthers();
  return trigger;
}

ProjectileTuning ReadProjectile(TableReader& table, std::span<const std::string> effect_names) {
  const auto units = [&](std::string_view key, int32_t max) {
    return FromMetres(table.Number(key, 0, ToMetres(max)).value_or(0));
  };
  table.Require("Speed");
  const double life = table.Number("Life", 0.02, 1.0 * kMaxProjectileSteps / kFramesPerSecond)
                          .value_or(kDefaultProjectileSeconds);
  ProjectileTuning tuning{units("Speed", kMaxProjectileSpeed), units("Gravity", kMaxMovementRate),
                          units("Radius", kMaxPawnLength), StepsOf(life),
                          ReadIds<EffectId>(table, "Effects", effect_names)};
  table.RejectOthers();
  return tuning;
}

}  // namespace

TypeTraits ReadTraits(TableReader& table, const TypeContext& context, ActorType& type, GameDefinition& game) {
  const AbilityNames& names = context.abilities.Names();
  TypeTraits traits{.is_solid = table.Bool("Solid").value_or(false)};
  if (std::optional<TableReader> trigger = table.Table("Trigger"))
    traits.trigger = ReadTrigger(*trigger, names.types);
  if (std::optional<TableReader> projectile = table.Table("Projectile"))
    type.projectile = ReadProjectile(*projectile, names.effects);
  std::optional<TableReader> collider = table.Table("Collider");
  if (collider) {
    std::optional<Geometry> geometry = ReadGeometry(*collider, type.name, false, context.geometry_files);
    geometry ? game.collider_geometries.push_back(std::move(*geometry))
             : collider->Report("needs Boxes, Ramps or Meshes");
    collider->RejectOthers();
  }
  if (std::ranges::count(
          std::array{collider.has_value(), type.movement.has_value(), type.projectile.has_value()}, true) > 1)
    table.Report("a type has only one of Movement, Collider and Projectile");
  return traits;
}

}  // namespace throng
