// Pushes the actors that move out of those whose types are Solid, by a share of the overlap on each frame.
// Each looks at only a few of its neighbours, and at others on the next frame, so a huddle costs no more than
// a crowd.
#pragma once

#include <vector>

#include "server/content/content.h"
#include "server/gameplay/movement/bodies.h"

namespace throng {

class SolidBodies {
 public:
  SolidBodies(World& world, Bodies& bodies, const GameContent& content, WorkerPool& workers);

  void Step();

 private:
  struct Member {
    Vec3 position;
    Slot slot = 0;
    int32_t height = 0;
  };

  // The solid actors of one radius, in a hash table of square cells.
  struct Layer {
    int32_t radius = 0;
    std::vector<Member> members;
    std::vector<uint32_t> starts;  // of each bucket, and then the end
    Box extent;

    int64_t CellOf(int64_t place) const {
      return (place + 2 * int64_t{kWorldExtent}) / (4 * int64_t{radius});
    }
    size_t BucketOf(int64_t column, int64_t row) const {
      return static_cast<size_t>(column * 73'856'093 ^ row * 19'349'663) & (starts.size() - 2);
    }
    void Arrange();
  };

  using Pushes = std::vector<std::pair<ActorId, Vec3>>;

  Pushes FindPushes(size_t first, size_t end) const;
  Real3 PushFrom(const Layer& layer, ActorId actor, const MovementTuning& tuning, bool is_solid) const;

  World& world_;
  Bodies& bodies_;
  WorkerPool& workers_;
  std::vector<Layer> layers_;
  std::vector<std::optional<size_t>> layer_of_type_;
};

}  // namespace throng
