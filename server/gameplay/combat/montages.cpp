#include "server/gameplay/combat/montages.h"

namespace throng {

bool Montages::Order(ActorId actor, const MontageOrder& order) {
  if (!world_.Contains(actor)) return false;
  const Playback before = Of(actor);
  if (!bodies_.Order(actor, order)) return false;
  const bool stops = std::holds_alternative<order::Play>(order) || std::holds_alternative<order::Stop>(order);
  if (stops && before.IsLive()) on_phase(actor, before.key, MontagePhase::kStopped);
  UpdateWindows(actor);
  return true;
}

// The steps have been made, so all of their phases count before any hook can play another montage, and their
// events fire even if one does.
void Montages::Follow(std::span<const MontageStep> montage_steps) {
  std::vector<ActorId> changing;
  for (const MontageStep& montage_step : montage_steps) {
    if (!montage_step.windows_changed) continue;
    changing.push_back(montage_step.actor);
    bodies_.PrefetchBody(montage_step.actor);
  }
  components_.PrefetchAll(changing);
  for (const MontageStep& montage_step : montage_steps) {
    if (montage_step.phase_changed)
      on_phase(montage_step.actor, montage_step.playback.key, montage_step.playback.phase);
  }
  for (const MontageStep& montage_step : montage_steps) {
    if (montage_step.windows_changed) UpdateWindows(montage_step.actor);
    for (const Firing& firing : montage_step.fired) {
      const MontageDefinition& montage = world_.Game().Montage(firing.montage, firing.revision);
      const MontageAction& action = montage.actions[firing.action];
      if (action.kind != ActionKind::kEvent || !world_.Contains(montage_step.actor)) continue;
      on_event(montage_step.actor, action.name);
      hooks_.montage_event(montage_step.actor, action.name, montage.name);
    }
  }
}

void Montages::UpdateWindows(ActorId actor) {
  if (world_.Contains(actor))
    components_.SetWindows(actor, WindowsOf(world_.Game(), Of(actor), bodies_.OverdueOf(actor)));
}

}  // namespace throng
