#include "common/collision/box_tree.h"

#include <algorithm>
#include <numeric>

namespace throng {
namespace {

constexpr uint32_t kMaxOfLeaf = 4;
// Deeper than this a node is split into equal counts, which bounds the depth.
constexpr size_t kMaxDepthOfHalving = 44;

Vec3 MiddleOf(const Box& box) {
  return {std::midpoint(box.min.x, box.max.x), std::midpoint(box.min.y, box.max.y),
          std::midpoint(box.min.z, box.max.z)};
}

int64_t SideOf(const Box& box, int32_t Vec3::* axis) { return int64_t{box.max.*axis} - box.min.*axis; }

}  // namespace

BoxTree::BoxTree(std::span<const Box> boxes) : order_(boxes.size()) {
  if (boxes.empty()) return;
  std::iota(order_.begin(), order_.end(), 0U);
  nodes_.push_back({.count = static_cast<uint32_t>(boxes.size())});
  Split(0, boxes, 0);
  nodes_.shrink_to_fit();
}

// Halving the space, and not the count, puts what is far away in a branch of its own at once.
void BoxTree::Split(size_t node, std::span<const Box> boxes, size_t depth) {
  const uint32_t first = nodes_[node].first;
  const std::span items = std::span(order_).subspan(first, nodes_[node].count);
  Box middles;
  for (const uint32_t item : items) {
    nodes_[node].box.Include(boxes[item]);
    middles.Include(MiddleOf(boxes[item]));
  }
  if (items.size() <= kMaxOfLeaf) return;

  const auto axis = std::max({&Vec3::x, &Vec3::y, &Vec3::z},
                             [&](auto a, auto b) { return SideOf(middles, a) < SideOf(middles, b); });
  const auto place_of = [&](uint32_t item) {
    return std::midpoint(boxes[item].min.*axis, boxes[item].max.*axis);
  };
  const int32_t middle = MiddleOf(middles).*axis;
  auto rest =
      std::partition(items.begin(), items.end(), [&](uint32_t item) { return place_of(item) <= middle; });
  if (rest == items.end() || depth >= kMaxDepthOfHalving) {
    rest = items.begin() + std::ssize(items) / 2;
    std::ranges::nth_element(items, rest, {}, place_of);
  }

  const auto left = static_cast<uint32_t>(rest - items.begin());
  const auto children = static_cast<uint32_t>(nodes_.size());
  nodes_[node].first = children;
  nodes_[node].count = 0;
  nodes_.push_back({.first = first, .count = left});
  nodes_.push_back({.first = first + left, .count = static_cast<uint32_t>(items.size()) - left});
  Split(children, boxes, depth + 1);
  Split(children + 1, boxes, depth + 1);
}

}  // namespace throng
