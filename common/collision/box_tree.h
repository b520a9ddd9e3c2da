// A bounding volume hierarchy. The order of its visits may differ between standard libraries, so no result
// may depend on it.
#pragma once

#include <array>
#include <span>
#include <vector>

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
  Box Extent() const { return nodes_.empty() ? Box{} : nodes_.front().box; }

  // Both may also visit a few that lie beside those that are asked for.
  void ForEachIn(const Box& box, const auto& visit) const {
    Walk([&](const Node& node) { return node.box.Overlaps(box) ? 0.0 : kMissed; }, kMissed, visit);
  }

  // Nearest first, roughly. A visit may lower `reach`, which is a share of the way.
  void ForEachAlong(const Sweep& sweep, const double& reach, const auto& visit) const {
    const Slabs slabs(sweep);
    Walk([&](const Node& node) { return slabs.Entry(node.box); }, reach, visit);
  }

 private:
  static constexpr double kMissed = 2;
  static constexpr size_t kMaxDepth = 80;

  struct Node {
    Box box;
    uint32_t first = 0;  // of its two children, or of a leaf's places
    uint32_t count = 0;  // of those places
  };

  class Slabs {
   public:
    explicit Slabs(const Sweep& sweep)
        : from_(sweep.from),
          inverse_{Inverse(sweep.way.x), Inverse(sweep.way.y), Inverse(sweep.way.z)},
          margin_(sweep.radius + 1) {}

    double Entry(const Box& box) const {
      double entry = 0;
      double exit = 1;
      const auto cut = [&](int32_t min, int32_t max, double from, double inverse) {
        const double first = (min - margin_ - from) * inverse;
        const double second = (max + margin_ - from) * inverse;
        entry = std::max(entry, std::min(first, second));
        exit = std::min(exit, std::max(first, second));
      };
      cut(box.min.x, box.max.x, from_.x, inverse_.x);
      cut(box.min.y, box.max.y, from_.y, inverse_.y);
      cut(box.min.z, box.max.z, from_.z, inverse_.z);
      return entry <= exit ? entry : kMissed;
    }

   private:
    static double Inverse(double length) { return length != 0 ? 1 / length : 1e30; }

    Real3 from_;
    Real3 inverse_;
    double margin_;
  };

  void Walk(const auto& entry_of, const double& reach, const auto& visit) const {
    struct Waiting {
      uint32_t node;
      double entry;
    };
    std::array<Waiting, kMaxDepth + 1> stack;
    size_t count = 0;
    const auto push = [&](Waiting waiting) {
      if (waiting.entry < kMissed) stack[count++] = waiting;
    };
    if (!nodes_.empty()) push({0, entry_of(nodes_.front())});
    while (count > 0) {
      const Waiting next = stack[--count];
      if (next.entry > reach) continue;
      const Node& node = nodes_[next.node];
      for (uint32_t place = node.first; place < node.first + node.count; ++place) visit(place);
      if (node.count > 0) continue;
      const Waiting left{node.first, entry_of(nodes_[node.first])};
      const Waiting right{node.first + 1, entry_of(nodes_[node.first + 1])};
      push(left.entry < right.entry ? right : left);
      push(left.entry < right.entry ? left : right);
    }
  }

  void Split(size_t node, std::span<const Box> boxes, size_t depth);

  std::vector<Node> nodes_;
  std::vector<uint32_t> order_;
};

}  // namespace throng
