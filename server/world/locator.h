// Finds the actors near a point of the live world. It costs nothing on a frame with no query.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "server/frame/grid.h"

namespace throng {

class Locator {
 public:
  // For a slot whose actor has spawned or moved.
  void NoteMove(Slot slot) {
    if (!grid_) return;
    moved_.push_back(slot);
    if (moved_.size() > kMinMovesPerGrid + grid_->Size() / 8) Forget();
  }

  void Forget() {
    grid_.reset();
    moved_.clear();
    scans_ = 0;
  }

  // Slots in ascending order, among them that of every actor within `radius` units.
  std::vector<Slot> Candidates(Vec3 centre, int64_t radius, std::span<const Pose> poses);

 private:
  static constexpr size_t kMinMovesPerGrid = 64;
  // A grid costs about as much to make as this many looks at every actor.
  static constexpr int kScansPerGrid = 8;

  std::optional<Grid> grid_;
  std::vector<Slot> moved_;  // since the grid was made
  int scans_ = 0;            // since it was forgotten
};

}  // namespace throng
