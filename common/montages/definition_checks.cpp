#include "common/montages/definition_checks.h"

#include <algorithm>
#include <cstdlib>

#include "common/abilities/definition_checks.h"
#include "common/montages/playback.h"

namespace throng {
namespace {

bool HasValidSections(const MontageDefinition& montage) {
  const size_t count = montage.sections.size();
  const auto is_link = [&](SectionIndex section) { return section < count || section == kNoSection; };
  int32_t reached = 0;
  for (const MontageSection& section : montage.sections) {
    if (!IsName(section.name) || section.start != reached || section.end <= reached ||
        section.end > montage.length || std::abs(section.remainder) >= kPositionsPerStep ||
        section.EndPosition() - section.StartPosition() < kShortestSection || !is_link(section.next) ||
        !is_link(section.on_release))
      return false;
    reached = section.end;
  }
  return count <= kMaxSections && reached == montage.length;
}

bool IsValidMontage(const MontageDefinition& montage, const GameDefinition& game) {
  const auto is_action = [&](const MontageAction& action) {
    return (action.name.empty() || IsName(action.name)) && action.kind <= ActionKind::kWindow &&
           IsBetween(action.start, 0, montage.length - 1) &&
           IsBetween(action.end, action.start, montage.length) && AllIn(action.tags, game.tags) &&
           AllIn(action.immune_to, game.tags);
  };
  return IsBetween(montage.length, 1, kMaxMontageSteps) && montage.control <= kScaleOfOne &&
         HasValidSections(montage) && montage.actions.size() <= kMaxActions &&
         std::ranges::all_of(montage.actions, is_action) &&
         (montage.root_motion.empty() || std::ssize(montage.root_motion) == montage.length);
}

bool IsValidAttack(const AttackDefinition& attack, const GameDefinition& game) {
  const auto is_follow_up = [&](std::optional<AttackId> next) {
    return !next || IndexOf(*next) < game.attacks.size();
  };
  const HitShape& shape = attack.shape;
  return attack.kind <= AttackKind::kCharge && CheckPlay(attack.play, game) &&
         IsBetween(shape.reach, 0, kMaxHitLength) && IsBetween(shape.width, 0, kMaxHitLength) &&
         IsBetween(shape.height, 0, kMaxHitLength) && IsBetween(shape.ray, 0, kMaxRayLength) &&
         shape.half_arc <= kHalfTurn && IsBetween(attack.max_targets, 1, kMaxTargetsOfSwing) &&
         AreAmounts(attack.costs, game) && AreAmounts(attack.damage, game) &&
         AllIn(attack.target_effects, game.effects) && IsBetween(attack.charge_steps, 0, kMaxMontageSteps) &&
         IsBetween(attack.full_power, 0, kMaxFactor) && std::ranges::all_of(attack.follow_ups, is_follow_up);
}

bool HasValidMontage(const AbilityDefinition& ability, const GameDefinition& game) {
  return (!ability.montage || CheckPlay(*ability.montage, game)) &&
         (!ability.attack || (!ability.montage && IndexOf(*ability.attack) < game.attacks.size()));
}

}  // namespace

Result<> CheckMontages(GameDefinition& game) {
  Result<> checked = CheckEach(game.montages, kMaxMontages, "montages", game, IsValidMontage);
  if (checked) checked = CheckEach(game.attacks, kMaxAttacks, "attacks", game, IsValidAttack);
  if (checked) checked = CheckEach(game.abilities, kMaxAbilities, "abilities", game, HasValidMontage);
  for (MontageDefinition& montage : game.montages)
    montage.lifts = std::ranges::any_of(montage.root_motion, [](RootStep step) { return step.up != 0; });
  return checked;
}

}  // namespace throng
