#include "server/config/game_files/movement_reader.h"

#include "common/base/text.h"
#include "common/movement/geometry.h"

namespace throng {
namespace {

// In the order of kLinkableTunings, with the values that they have if they are left out.
constexpr std::array<std::pair<std::string_view, double>, kLinkableTunings.size()> kLinkableKeys{
    {{"RunSpeed", 5}, {"Acceleration", 20}, {"JumpSpeed", 4.5}, {"Gravity", 9.81}, {"Height", 1.8}}};

int32_t ReadLinkable(TableReader& table, size_t which, const GameDefinition& game, ActorType& type) {
  const auto [key, usual] = kLinkableKeys[which];
  const auto [member, min, max] = kLinkableTunings[which];
  const Node* written = table.Find(key);
  const auto* text = written != nullptr ? std::get_if<std::string>(&written->value) : nullptr;
  if (text == nullptr || ParseNumber(Trim(*text)))
    return FromMetres(table.Number(key, ToMetres(min), ToMetres(max)).value_or(usual));

  std::vector<std::string> names(game.attributes.size());
  std::ranges::transform(game.attributes, names.begin(), &AttributeDefinition::name);
  const std::optional<size_t> attribute = table.Choice(key, names);
  if (!attribute) return FromMetres(usual);
  const std::optional<size_t> place = type.kit.PlaceOf(static_cast<AttributeId>(*attribute));
  if (!place) {
    table.Report(*written,
                 "follows the attribute " + names[*attribute] + ", so list that among the type's Attributes");
    return FromMetres(usual);
  }
  const Amount start = type.kit.attributes[*place].amount;
  if (!IsBetween(start, min, max)) {
    table.Report(*written, "follows the attribute " + names[*attribute] + ", which starts at " +
                               FormatNumber(FromAmount(start)) + "; give it a Default from " +
                               FormatNumber(ToMetres(min)) + " to " + FormatNumber(ToMetres(max)));
    return FromMetres(usual);
  }
  type.movement_links.attributes[which] = static_cast<AttributeId>(*attribute);
  return static_cast<int32_t>(start);
}

}  // namespace

void ReadMovement(TableReader& table, const GameDefinition& game, TagRegistry& tags, ActorType& type) {
  const auto length = [&](std::string_view key, int32_t usual) {
    return FromMetres(
        table.Number(key, ToMetres(kMinPawnLength), ToMetres(kMaxPawnLength)).value_or(ToMetres(usual)));
  };
  const Vec3 steepest = DirectionOfYaw(FromDegrees(table.Number("MaxSlope", 1, 80).value_or(45)));
  MovementTuning tuning{.mover = table.Enum("Mover", {"Server", "Owner"}, Mover::kServer),
                        .radius = length("Radius", MovementTuning{}.radius),
                        .step_height = length("StepHeight", MovementTuning{}.step_height),
                        .walkable_rise = steepest.y * kUnitsPerMetre / steepest.x};
  for (size_t i = 0; i < kLinkableTunings.size(); ++i)
    tuning.*kLinkableTunings[i].member = ReadLinkable(table, i, game, type);
  if (tuning.step_height >= tuning.height) table.Report("StepHeight must be less than Height");
  type.movement = tuning;
  type.movement_links.no_move_tags = tags.Read(table, "NoMoveTags", TagRegistry::Use::kAsks);
  type.movement_links.no_turn_tags = tags.Read(table, "NoTurnTags", TagRegistry::Use::kAsks);
  table.RejectOthers();
}

}  // namespace throng
