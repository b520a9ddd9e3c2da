// The AbilityReader's part for the [Attacks.Name] tables.
#include <algorithm>

#include "server/config/game_files/ability_reader.h"
#include "server/config/game_files/montage_reader.h"

namespace throng {
namespace {

constexpr int kDefaultMaxTargets = 4;

HitShape ReadShape(TableReader& table) {
  const auto length = [&](std::string_view key, double usual) {
    return FromMetres(table.Number(key, 0.01, ToMetres(kMaxHitLength)).value_or(usual));
  };
  if (table.Find("Ray") != nullptr) {
    const HitShape ray{.ray = FromMetres(table.Number("Ray", 0.01, ToMetres(kMaxRayLength)).value_or(1))};
    table.RejectOthers();
    return ray;
  }
  table.Require("Reach");
  if ((table.Find("Arc") == nullptr) == (table.Find("Width") == nullptr))
    table.Report("a shape has an Arc, for a sector, or a Width, for a rectangle");
  const HitShape shape{length("Reach", 1), FromDegrees(table.Number("Arc", 0, 360).value_or(0) / 2),
                       length("Width", 0), length("Height", 2)};
  table.RejectOthers();
  return shape;
}

bool Has(const MontageDefinition& montage, ActionKind kind) {
  return std::ranges::count(montage.actions, kind, &MontageAction::kind) > 0;
}

// The mistakes that would leave a part of the attack with no effect.
void CheckTimeline(TableReader& table, const AttackDefinition& attack, const MontageDefinition& montage) {
  const auto waits = [](const MontageSection& section) { return section.on_release != kNoSection; };
  const auto lacks = [&](const std::string& what) {
    table.Report("its montage " + montage.name + " has no " + what);
  };
  if (!Has(montage, ActionKind::kHit)) lacks("Hit action");
  if (attack.follow_ups != decltype(attack.follow_ups){} && !Has(montage, ActionKind::kCombo))
    lacks("Combo action, for the FollowUps");
  if (attack.charge_steps > 0 && std::ranges::none_of(montage.sections, waits))
    lacks("section with an OnRelease, for the Charge");
}

}  // namespace

AttackDefinition AbilityReader::ReadAttack(TableReader& table) const {
  for (const char* key : {"Montage", "Shape", "Damage"}) table.Require(key);
  std::optional<TableReader> shape_table = table.Table("Shape");
  const HitShape shape = shape_table ? ReadShape(*shape_table) : HitShape{};
  if (shape.ray == 0) table.Require("Kind");
  const std::optional<MontagePlay> play = ReadPlay(table, game_);
  AttackDefinition attack{
      .name = table.Key(),
      .kind = table.Enum("Kind", {kAttackKindNames.begin(), kAttackKindNames.end()}, AttackKind::kLight),
      .play = play.value_or(MontagePlay{}),
      .shape = shape,
      .max_targets = static_cast<uint8_t>(table.Integer("MaxTargets", 1, kMaxTargetsOfSwing)
                                              .value_or(shape.ray > 0 ? 1 : kDefaultMaxTargets)),
      .costs = ReadAmounts(table, "Cost", false),
      .damage = ReadAmounts(table, "Damage", false),
      .target_effects = ReadIds<EffectId>(table, "TargetEffects", names_.effects)};

  if (std::optional<TableReader> charge = table.Table("Charge")) {
    for (const char* key : {"Time", "Power"}) charge->Require(key);
    attack.charge_steps =
        StepsOf(charge->Number("Time", 0.01, 1.0 * kMaxMontageSteps / kFramesPerSecond).value_or(0));
    attack.full_power = ToAmount(charge->Number("Power", 0, FromAmount(kMaxFactor)).value_or(1));
    charge->RejectOthers();
  }
  if (std::optional<TableReader> follow_ups = table.Table("FollowUps")) {
    for (size_t kind = 0; kind < kAttackKindNames.size(); ++kind) {
      if (const std::optional<size_t> next = follow_ups->Choice(kAttackKindNames[kind], names_.attacks))
        attack.follow_ups[kind] = static_cast<AttackId>(*next);
    }
    follow_ups->RejectOthers();
  }
  if (play) CheckTimeline(table, attack, game_.Montage(play->montage));
  table.RejectOthers();
  return attack;
}

}  // namespace throng
