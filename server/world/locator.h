// Finds the actors near a point of the live world, among all or among those of one type. It makes no grid on
// a frame with few queries.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "common/game/game_types.h"
#include "server/frame/grid.h"

namespace throng {

class Locator {
 public:
  struct Nearby {
    std::vector<Slot> slots;  // in no order
    size_t looks = 0;         // at a position, to find them

    // In the units that a script is charged in.
    size_t Cost() const { return looks / 8; }
  };

  explicit Locator(const GameTypes& game);

  void Add(Slot slot, TypeId type);
  void Remove(Slot slot);
  void NoteMove(Slot slot) {
    if (!searched_.empty()) NoteStale(slot);
  }

  // Drops the grids. A slot that was removed may be added again only after this.
  void Forget();

  // In no order. A type stands for all of its variants, and none for every type.
  std::span<const Slot> SlotsOf(std::optional<TypeId> type) const { return indices_[IndexFor(type)].slots; }

  // Those in the square around a circle of `radius` units.
  Nearby Near(Vec3 centre, int64_t radius, std::optional<TypeId> type, std::span<const Pose> poses);

 private:
  static constexpr size_t kMinStalePerGrid = 64;
  // A grid costs about as much to make as this many looks at each of its actors.
  static constexpr int kScansPerGrid = 8;

  struct Index {
    std::vector<Slot> slots;
    std::optional<Grid> grid;
    std::vector<Slot> stale;  // that have come, moved or gone since the grid was made
    int scans = 0;            // since it was dropped
    bool is_searched = false;
  };

  // Each actor is in the index of all, and in that of its type.
  struct Membership {
    uint32_t index = 0;
    uint16_t place = 0;  // in its `slots`
    bool is_stale = false;
  };
  struct Entry {
    bool is_present = false;
    std::array<Membership, 2> memberships;
  };

  size_t IndexFor(std::optional<TypeId> type) const { return type ? index_of_type_[IndexOf(*type)] : 0; }
  Membership& MembershipOf(Slot slot, size_t index) { return entries_[slot].memberships[index == 0 ? 0 : 1]; }
  void NoteStale(Slot slot);
  void DropGrid(size_t index);

  std::vector<uint32_t> index_of_type_;
  std::vector<Index> indices_;
  std::vector<Entry> entries_;    // by slot
  std::vector<size_t> searched_;  // the indices that have been, since Forget
};

}  // namespace throng
