// A frame's actors sorted into square cells, so that the neighbours of a point are a few runs of memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "common/ids.h"
#include "common/pose.h"

namespace throng {

class Grid {
 public:
  struct Entry {
    Vec3 position;
    Slot slot = 0;
  };

  Grid() = default;

  // The cells are fitted to where most actors are, and those beyond fall into the border cells. So neither a
  // huddle nor one actor far away spoils them.
  explicit Grid(std::span<const Entry> actors);

  size_t Size() const { return entries_.size(); }

  // Visits runs of entries that include every actor within `radius` units of `centre`.
  void ForEachRunNear(Vec3 centre, int64_t radius, const auto& visit) const {
    if (entries_.empty()) return;
    for (int row = y_.Cell(centre.y - radius), last_row = y_.Cell(centre.y + radius); row <= last_row;
         ++row) {
      const int64_t reach = HalfChord(radius, y_.DistanceToCell(centre.y, row));
      const uint32_t begin = starts_[CellIndex(x_.Cell(centre.x - reach), row)];
      const uint32_t end = starts_[CellIndex(x_.Cell(centre.x + reach), row) + 1];
      visit(std::span(entries_).subspan(begin, end - begin));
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
    int64_t DistanceToCell(int64_t at, int cell) const;
  };

  static int64_t HalfChord(int64_t radius, int64_t offset);
  size_t CellIndex(int column, int row) const { return static_cast<size_t>(row) * x_.cells + column; }
  void Fit(std::span<const Entry> actors);

  Axis x_;
  Axis y_;
  std::vector<Entry> entries_;    // row by row
  std::vector<uint32_t> starts_;  // of each cell, and then the end
};

}  // namespace throng
