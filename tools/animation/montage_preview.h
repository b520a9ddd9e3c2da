// What the timeline's picture and its editor both need of a montage.
#pragma once

#include "common/game/game_definition.h"

namespace throng {

// Before the first step and after each, whatever the links.
struct RootPath {
  std::vector<Triple> points;  // in metres forward, left and up
  std::vector<double> yaws;
};

RootPath RootPathOf(const GameDefinition& game, MontageId id);

// An empty name is the only one.
Result<MontageId> ChooseMontage(const GameDefinition& game, const std::string& name);

}  // namespace throng
