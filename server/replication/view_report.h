// A copy of all that decides what one client sees, for another thread to explain.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "server/replication/encoding/coded_frame.h"
#include "server/replication/ranking/view_rules.h"
#include "server/replication/sending/level_progress.h"

namespace throng {

struct ViewReport {
  struct NearLevel {
    std::vector<Slot> members;        // the midground's include the foreground's
    size_t acknowledged_members = 0;  // the first so many were in the last acknowledged snapshot
    LevelProgress progress;
  };

  std::shared_ptr<const CodedFrame> coded;
  PlayerId player;
  ViewRules rules;

  // Of the last ranking.
  Vec3 origin;
  Radii radii;  // of ProximityBased

  PerLevel<NearLevel> near;
  std::vector<LevelProgress> slices;
};

}  // namespace throng
