#include "server/world/locator.h"

#include <algorithm>
#include <map>
#include <utility>

namespace throng {

Locator::Locator(const GameTypes& game) {
  std::map<std::string_view, uint32_t> by_name;
  for (const ActorType& type : game.types) {
    const auto next = static_cast<uint32_t>(by_name.size() + 1);
    index_of_type_.push_back(by_name.try_emplace(type.name, next).first->second);
  }
  indices_.resize(by_name.size() + 1);
}

void Locator::Add(Slot slot, TypeId type) {
  if (slot >= entries_.size()) entries_.resize(slot + 1U);
  entries_[slot] = {true, {Membership{0}, Membership{index_of_type_[IndexOf(type)]}}};
  for (Membership& membership : entries_[slot].memberships) {
    std::vector<Slot>& slots = indices_[membership.index].slots;
    membership.place = static_cast<uint16_t>(slots.size());
    slots.push_back(slot);
  }
  NoteMove(slot);
}

void Locator::Remove(Slot slot) {
  NoteMove(slot);
  entries_[slot].is_present = false;
  for (const Membership& membership : entries_[slot].memberships) {
    std::vector<Slot>& slots = indices_[membership.index].slots;
    MembershipOf(slots.back(), membership.index).place = membership.place;
    slots[membership.place] = slots.back();
    slots.pop_back();
  }
}

void Locator::Forget() {
  for (const size_t index : searched_) {
    DropGrid(index);
    indices_[index].is_searched = false;
  }
  searched_.clear();
}

Locator::Nearby Locator::Near(Vec3 centre, int64_t radius, std::optional<TypeId> type,
                              std::span<const Pose> poses) {
  const size_t which = IndexFor(type);
  Index& index = indices_[which];
  if (!std::exchange(index.is_searched, true)) searched_.push_back(which);

  Nearby nearby;
  const auto is_near = [&](Vec3 at) {
    ++nearby.looks;
    return std::max<uint64_t>(radius + at.x - centre.x, radius + at.y - centre.y) <=
           static_cast<uint64_t>(2 * radius);
  };
  const auto scan = [&](std::span<const Slot> slots) {
    for (const Slot slot : slots) {
      if (is_near(poses[slot].position) && entries_[slot].is_present) nearby.slots.push_back(slot);
    }
  };
  if (!index.grid && index.scans++ < kScansPerGrid) {
    scan(index.slots);
    return nearby;
  }

  if (!index.grid) {
    std::vector<Grid::Entry> actors;
    actors.reserve(index.slots.size());
    for (const Slot slot : index.slots) actors.push_back({poses[slot].position, slot});
    index.grid.emplace(actors);
  }
  scan(index.stale);
  const Grid& grid = *index.grid;
  grid.ForEachRunNear(centre, radius, [&](size_t first, size_t end) {
    for (size_t place = first; place < end; ++place) {
      const Slot slot = grid.Slots()[place];
      if (is_near(grid.PositionAt(place)) && !MembershipOf(slot, which).is_stale)
        nearby.slots.push_back(slot);
    }
  });
  return nearby;
}

void Locator::NoteStale(Slot slot) {
  if (slot >= entries_.size() || !entries_[slot].is_present) return;
  for (Membership& membership : entries_[slot].memberships) {
    Index& index = indices_[membership.index];
    if (!index.grid || std::exchange(membership.is_stale, true)) continue;
    index.stale.push_back(slot);
    if (index.stale.size() > kMinStalePerGrid + index.grid->Size() / 8) DropGrid(membership.index);
  }
}

void Locator::DropGrid(size_t index) {
  for (const Slot slot : indices_[index].stale) MembershipOf(slot, index).is_stale = false;
  indices_[index].stale.clear();
  indices_[index].grid.reset();
  indices_[index].scans = 0;
}

}  // namespace throng
