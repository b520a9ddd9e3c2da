#include "server/world/locator.h"

#include <algorithm>

namespace throng {
namespace {

// Those in a square around the circle.
std::vector<Slot> Scan(Vec3 centre, int64_t radius, std::span<const Pose> poses) {
  const auto side = static_cast<uint64_t>(2 * radius);
  std::vector<Slot> slots;
  for (size_t slot = 0; slot < poses.size(); ++slot) {
    const Vec3& at = poses[slot].position;
    if (std::max<uint64_t>(radius + at.x - centre.x, radius + at.y - centre.y) <= side)
      slots.push_back(static_cast<Slot>(slot));
  }
  return slots;
}

}  // namespace

std::vector<Slot> Locator::Candidates(Vec3 centre, int64_t radius, std::span<const Pose> poses) {
  if (!grid_ && scans_++ < kScansPerGrid) return Scan(centre, radius, poses);
  if (!grid_) {
    std::vector<Grid::Entry> entries(poses.size());
    for (size_t slot = 0; slot < poses.size(); ++slot)
      entries[slot] = {poses[slot].position, static_cast<Slot>(slot)};
    grid_.emplace(entries);
  }
  std::vector<Slot> slots = moved_;
  grid_->ForEachRunNear(centre, radius, [&](size_t first, size_t end) {
    for (const Slot slot : grid_->Slots().subspan(first, end - first)) slots.push_back(slot);
  });
  std::ranges::sort(slots);
  slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
  return slots;
}

}  // namespace throng
