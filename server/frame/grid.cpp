#include "server/frame/grid.h"

#include <numeric>

namespace throng {
namespace {

constexpr size_t kSampleSize = 256;
constexpr size_t kOutliersPerSide = 32;  // one in this many
constexpr int64_t kMinActorsPerCell = 2;

struct Extent {
  int64_t low = 0;
  int64_t high = 0;
};

Extent UsualExtent(std::span<const Grid::Entry> actors, int32_t Vec3::* axis) {
  std::vector<int32_t> sample;
  const size_t stride = actors.size() / kSampleSize + 1;
  for (size_t i = 0; i < actors.size(); i += stride) sample.push_back(actors[i].position.*axis);
  const auto outliers = static_cast<ptrdiff_t>(sample.size() / kOutliersPerSide);
  const auto nth = [&](auto place) {
    std::ranges::nth_element(sample, place);
    return int64_t{*place};
  };
  const int64_t low = nth(sample.begin() + outliers);
  const int64_t high = nth(sample.end() - 1 - outliers);
  const int64_t margin = (high - low) / 16;
  return {low - margin, high + margin};
}

}  // namespace

Grid::Grid(std::span<const Entry> actors)
    : slots_(actors.size()), blocks_((actors.size() + kLanes - 1) / kLanes) {
  if (actors.empty()) return;
  Fit(actors);

  // A counting sort. Filling each cell from its end leaves its counter at its start.
  const auto cell_of = [this](const Entry& actor) {
    return CellIndex(x_.Cell(actor.position.x), y_.Cell(actor.position.y));
  };
  starts_.resize(CellIndex(0, y_.cells) + 1);
  for (const Entry& actor : actors) ++starts_[cell_of(actor)];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const Entry& actor : actors) {
    const uint32_t place = --starts_[cell_of(actor)];
    slots_[place] = actor.slot;
    Block& block = blocks_[place / kLanes];
    block.x[place % kLanes] = actor.position.x;
    block.y[place % kLanes] = actor.position.y;
    block.z[place % kLanes] = actor.position.z;
  }
}

void Grid::Fit(std::span<const Entry> actors) {
  const Extent x = UsualExtent(actors, &Vec3::x);
  const Extent y = UsualExtent(actors, &Vec3::y);
  const int64_t max_cells = static_cast<int64_t>(actors.size()) / kMinActorsPerCell + 1;
  const auto cells = [](Extent extent, int shift) { return ((extent.high - extent.low) >> shift) + 1; };
  int shift = 8;
  while (cells(x, shift) * cells(y, shift) > max_cells) ++shift;
  x_ = {x.low, shift, static_cast<int>(cells(x, shift))};
  y_ = {y.low, shift, static_cast<int>(cells(y, shift))};
}

}  // namespace throng
