// A frame's actors sorted into square cells, so that the neighbours of a point are a few runs of memory.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "common/base/ids.h"
#include "common/movement/pose.h"

namespace throng {

class Grid {
 public:
  struct Entry {
    Vec3 position;
    Slot slot = 0;
  };

  // Positions by axis, so that distances are taken a vector at a time. The last block is padded with zeros.
  static constexpr size_t kLanes = 8;
  struct Block {
    std::array<int32_t, kLanes> x{};
    std::array<int32_t, kLanes> y{};
    std::array<int32_t, kLanes> z{};
  };

  // The cells are fitted to where most actors are, and those beyond fall into the border cells. So neither a
  // huddle nor one actor far away spoils them.
  explicit Grid(std::span<const Entry> actors);

  // Both are by place, which goes row by row.
  std::span<const Slot> Slots() const { return slots_; }
  std::span<const Block> Blocks() const { return blocks_; }
  Vec3 PositionAt(size_t place) const {
    const Block& block = blocks_[place / kLanes];
    return {block.x[place % kLanes], block.y[place % kLanes], block.z[place % kLanes]};
  }
  size_t Size() const { return slots_.size(); }

  // Visits the first and the end of ascending runs of places, which include every actor within `radius` units
  // of `centre`.
  void ForEachRunNear(Vec3 centre, int64_t radius, const auto& visit) const {
    if (slots_.empty()) return;
    for (int row = y_.Cell(centre.y - radius), last_row = y_.Cell(centre.y + radius); row <= last_row;
         ++row) {
      const int64_t reach = HalfChord(radius, y_.DistanceToCell(centre.y, row));
      const uint32_t begin = starts_[CellIndex(x_.Cell(centre.x - reach), row)];
      const uint32_t end = starts_[CellIndex(x_.Cell(centre.x + reach), row) + 1];
      if (begin < end) visit(begin, end);
    }
  }

 private:
  struct Axis {
    int64_t origin = 0;
    int shift = 0;  // a cell is 2^shift units wide
    int cells = 1;

    int Cell(int64_t at) const {
      return static_cast<int>(std::clamp<int64_t>((at - origin) >> shift, 0, cells - 1));
    }
    int64_t DistanceToCell(int64_t at, int cell) const {
      const int own = Cell(at);
      if (cell == own) return 0;
      return cell > own ? origin + (int64_t{cell} << shift) - at : at - origin - (int64_t{cell + 1} << shift);
    }
  };

  static int64_t HalfChord(int64_t radius, int64_t offset) {
    const double square = static_cast<double>(radius - offset) * static_cast<double>(radius + offset);
    return static_cast<int64_t>(std::sqrt(std::max(square, 0.0))) + 1;
  }
  size_t CellIndex(int column, int row) const { return static_cast<size_t>(row) * x_.cells + column; }
  void Fit(std::span<const Entry> actors);

  Axis x_;
  Axis y_;
  std::vector<Slot> slots_;
  std::vector<Block> blocks_;
  std::vector<uint32_t> starts_;  // of each cell, and then the end
};

}  // namespace throng
