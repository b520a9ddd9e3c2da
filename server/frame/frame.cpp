#include "server/frame/frame.h"

namespace throng {

RankingIndex RankingIndexer::Build(std::span<const Pose> poses, const Column<Occupant>& occupants) {
  RankingIndex index;
  for (size_t row = 0; row < poses.size(); ++row) {
    const auto slot = static_cast<Slot>(row);
    const Occupant& occupant = occupants[slot];
    if (occupant.generation == 0) continue;
    const Level floor = FloorOf(game_, occupant);
    if (floor != Level::kBackground) index.floors[floor].push_back(slot);
    if (floor != Level::kForeground)
      entries_[IndexOf(occupant.group)].push_back({poses[slot].position, slot});
  }
  for (std::vector<Grid::Entry>& entries : entries_) {
    const std::span<const Slot> slots = index.grids.emplace_back(entries).Slots();
    index.slots.insert(index.slots.end(), slots.begin(), slots.end());
    entries.clear();
  }
  index.slots.insert(index.slots.end(), index.floors.foreground.begin(), index.floors.foreground.end());
  index.places.assign(poses.size(), static_cast<uint16_t>(index.slots.size()));
  for (size_t place = 0; place < index.slots.size(); ++place)
    index.places[index.slots[place]] = static_cast<uint16_t>(place);
  return index;
}

}  // namespace throng
