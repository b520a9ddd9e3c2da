#include "common/collision/box_tree.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace throng {
namespace {

// Deeper than this a node is split into equal counts, which bounds the depth.
constexpr size_t kMaxDepthOfHalving = 44;

Vec3 MiddleOf(const Box& box) {
  return {std::midpoint(box.min.x, box.max.x), std::midpoint(box.min.y, box.max.y),
          std::midpoint(box.min.z, box.max.z)};
}

int64_t SideOf(const Box& box, int32_t Vec3::* axis) { return int64_t{box.max.*axis} - box.min.*axis; }

}  // namespace

// A run of `order_`.
struct BoxTree::Group {
  uint32_t first = 0;
  uint32_t count = 0;
  size_t depth = 0;  // how often it has been halved
};

BoxTree::BoxTree(std::span<const Box> boxes) : order_(boxes.size()) {
  if (boxes.empty()) return;
  std::iota(order_.begin(), order_.end(), 0U);
  extent_ = AddNode({.count = static_cast<uint32_t>(boxes.size())}, boxes).second;
  nodes_.shrink_to_fit();
}

std::pair<uint32_t, Box> BoxTree::AddNode(const Group& group, std::span<const Box> boxes) {
  std::array<Group, kWidth> parts{group};
  if (group.count <= kWidth) {
    for (uint32_t i = 0; i < group.count; ++i) parts[i] = {group.first + i, 1};
  }
  for (size_t i = 1; i < kWidth; ++i) {
    Group& largest = *std::ranges::max_element(parts, {}, &Group::count);
    if (largest.count > kWidth) parts[i] = Halve(largest, boxes);
  }

  const auto index = static_cast<uint32_t>(nodes_.size());
  nodes_.emplace_back();
  Box whole;
  for (size_t i = 0; i < kWidth; ++i) {
    const Group& part = parts[i];
    const auto [child, box] = part.count > 1 ? AddNode(part, boxes)
                                             : std::pair(part.first | kIsPlace,
                                                         part.count == 1 ? boxes[order_[part.first]] : Box{});
    Node& node = nodes_[index];
    node.children[i] = child;
    std::tie(node.min.x[i], node.min.y[i], node.min.z[i]) = std::tie(box.min.x, box.min.y, box.min.z);
    std::tie(node.max.x[i], node.max.y[i], node.max.z[i]) = std::tie(box.max.x, box.max.y, box.max.z);
    whole.Include(box);
  }
  return {index, whole};
}

// Returns the second half. Halving the space, and not the count, puts what is far away in a branch of its own
// at once.
BoxTree::Group BoxTree::Halve(Group& group, std::span<const Box> boxes) {
  const std::span items = std::span(order_).subspan(group.first, group.count);
  Box middles;
  for (const uint32_t item : items) middles.Include(MiddleOf(boxes[item]));

  const auto axis = std::max({&Vec3::x, &Vec3::y, &Vec3::z},
                             [&](auto a, auto b) { return SideOf(middles, a) < SideOf(middles, b); });
  const auto place_of = [&](uint32_t item) {
    return std::midpoint(boxes[item].min.*axis, boxes[item].max.*axis);
  };
  const int32_t middle = MiddleOf(middles).*axis;
  auto rest =
      std::partition(items.begin(), items.end(), [&](uint32_t item) { return place_of(item) <= middle; });
  if (rest == items.end() || group.depth >= kMaxDepthOfHalving) {
    rest = items.begin() + std::ssize(items) / 2;
    std::ranges::nth_element(items, rest, {}, place_of);
  }
  group.count = static_cast<uint32_t>(rest - items.begin());
  ++group.depth;
  return {group.first + group.count, static_cast<uint32_t>(items.end() - rest), group.depth};
}

size_t BoxTree::ListCrossed(const Node& node, const Sweep& sweep, double reach,
                            std::span<Waiting> list) const {
  std::array<double, kWidth> entries{};
  std::array<double, kWidth> exits;
  exits.fill(reach);
  const auto cut = [&](const auto& min, const auto& max, double from, double way) {
    const double inverse = way != 0 ? 1 / way : 1e30;
    const double margin = std::copysign(sweep.radius + 1, inverse);
    const auto& first = inverse > 0 ? min : max;
    const auto& last = inverse > 0 ? max : min;
    for (size_t i = 0; i < kWidth; ++i) {
      entries[i] = std::max(entries[i], (first[i] - margin - from) * inverse);
      exits[i] = std::min(exits[i], (last[i] + margin - from) * inverse);
    }
  };
  uint32_t mask = RunWide<Vectors::kAvx2>([&] {
    cut(node.min.x, node.max.x, sweep.from.x, sweep.way.x);
    cut(node.min.y, node.max.y, sweep.from.y, sweep.way.y);
    cut(node.min.z, node.max.z, sweep.from.z, sweep.way.z);
    return MaskOf<kWidth>([&](size_t i) { return entries[i] <= exits[i]; });
  });
  size_t count = 0;
  for (; mask != 0; mask &= mask - 1) {
    const Waiting crossed{node.children[std::countr_zero(mask)], entries[std::countr_zero(mask)]};
    if ((crossed.child & kIsPlace) == 0) Prefetch(&nodes_[crossed.child]);
    size_t place = count++;
    for (; place > 0 && list[place - 1].entry < crossed.entry; --place) list[place] = list[place - 1];
    list[place] = crossed;
  }
  return count;
}

}  // namespace throng
