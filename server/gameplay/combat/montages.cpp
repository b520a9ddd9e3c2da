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
void Montages::Follow(std::span<const Stride> strides) {
  for (const Stride& stride : strides) {
    if (stride.phase_changed) on_phase(stride.actor, stride.playback.key, stride.playback.phase);
  }
  for (const Stride& stride : strides) {
    if (stride.windows_changed) UpdateWindows(stride.actor);
    for (const Firing& firing : stride.fired) {
      const MontageDefinition& montage = world_.Game().Montage(firing.montage);
      const MontageAction& action = montage.actions[firing.action];
      if (action.kind != ActionKind::kEvent || !world_.Contains(stride.actor)) continue;
      on_event(stride.actor, action.name);
      hooks_.montage_event(stride.actor, action.name, montage.name);
    }
  }
}

void Montages::UpdateWindows(ActorId actor) {
  if (world_.Contains(actor))
    components_.SetWindows(actor, WindowsOf(world_.Game(), Of(actor), bodies_.OverdueOf(actor)));
}

}  // namespace throng
