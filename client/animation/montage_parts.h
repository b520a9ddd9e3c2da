// What a montage's events stand for. A part is blank if the game has since forgotten its revision.
#pragma once

#include "client/events.h"
#include "common/game/game_definition.h"

namespace throng {

inline const MontageAction& ActionOf(const GameDefinition& game, const on::MontageActionFired& fired) {
  static const MontageAction blank{.kind = ActionKind::kWindow};
  return game.tunings.Knows(fired.revision)
             ? game.Montage(fired.montage, fired.revision).actions[fired.action]
             : blank;
}

inline const MontageSection& SectionOf(const GameDefinition& game, const MontageState& state,
                                       SectionIndex section) {
  static const MontageSection blank;
  return game.tunings.Knows(state.revision) ? game.Montage(state.montage, state.revision).sections[section]
                                            : blank;
}

}  // namespace throng
