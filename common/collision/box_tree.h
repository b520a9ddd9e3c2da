// A bounding volume hierarchy. The order of its visits may differ between standard libraries, so no result
// may depend on it.
#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "common/base/prefetch.h"
#include "common/base/simd_dispatch.h"
#include "common/collision/space.h"

namespace throng {

class BoxTree {
 public:
  BoxTree() = default;
  explicit BoxTree(std::span<const Box> boxes);

  // Visits give places in this order, which keeps neighbours together.
  template <class Item>
  std::vector<Item> InOrder(const std::vector<Item>& items) const {
    std::vector<Item> ordered;
    ordered.reserve(items.size());
    for (const uint32_t index : order_) ordered.push_back(items[index]);
    return ordered;
  }
  const Box& Extent() const { return extent_; }

  void ForEachIn(const Box& box, const auto& visit) const {
    if (!extent_.Overlaps(box)) return;
    std::array<uint32_t, kMaxWaiting> stack;
    stack.front() = 0;
    for (size_t count = 1; count > 0;) {
      const Node& node = nodes_[stack[--count]];
      for (uint32_t mask = node.Overlapping(box); mask != 0; mask &= mask - 1) {
        const uint32_t child = node.children[std::countr_zero(mask)];
        if ((child & kIsPlace) != 0) {
          visit(child & ~kIsPlace);
        } else {
          Prefetch(&nodes_[child]);
          stack[count++] = child;
        }
      }
    }
  }

  // Nearest first, roughly. A visit may lower `reach`, which is a share of the way.
  void ForEachAlong(const Sweep& sweep, const double& reach, const auto& visit) const {
    std::array<Waiting, kMaxWaiting> stack;
    stack.front() = {0, 0};
    for (size_t count = nodes_.empty() ? 0 : 1; count > 0;) {
      const Waiting next = stack[--count];
      if (next.entry > reach) continue;
      if ((next.child & kIsPlace) != 0) {
        visit(next.child & ~kIsPlace);
      } else {
        count += ListCrossed(nodes_[next.child], sweep, reach, std::span(stack).subspan(count));
      }
    }
  }

 private:
  // A search waits for memory at each level, so a wide tree is quicker than a deep one.
  static constexpr size_t kWidth = 16;
  static constexpr size_t kMaxDepth = 80;
  static constexpr size_t kMaxWaiting = kMaxDepth * kWidth;
  static constexpr uint32_t kIsPlace = 1U << 31;

  // Its children's boxes, side by side. Those that it does not use are empty.
  struct alignas(kCacheLineBytes) Node {
    struct Corners {
      std::array<int32_t, kWidth> x;
      std::array<int32_t, kWidth> y;
      std::array<int32_t, kWidth> z;
    };

    Corners min;
    Corners max;
    std::array<uint32_t, kWidth> children;  // each a node, or a place

    uint32_t Overlapping(const Box& box) const {
      return MaskOf<kWidth>([&](size_t i) {
        return box.Overlaps({{min.x[i], min.y[i], min.z[i]}, {max.x[i], max.y[i], max.z[i]}});
      });
    }
  };

  struct Waiting {
    uint32_t child;
    double entry;
  };

  // The furthest first.
  size_t ListCrossed(const Node& node, const Sweep& sweep, double reach, std::span<Waiting> list) const;

  struct Group;
  Group Halve(Group& group, std::span<const Box> boxes);
  std::pair<uint32_t, Box> AddNode(const Group& group, std::span<const Box> boxes);

  Box extent_;
  std::vector<Node> nodes_;
  std::vector<uint32_t> order_;
};

}  // namespace throng
