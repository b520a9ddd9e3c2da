#include "server/replication/encoding/sample.h"

#include <rapidcheck.h>

#include "common/base/random.h"
#include "server/world/world.h"
#include "tests/support/catch.h"
#include "tests/support/games.h"
#include "tests/support/vectors.h"

namespace throng {

TEST_CASE("A sample rounds any pose as the protocol does on any processor") {
  const GameDefinition small = LoadGameOf(SmallGame("[Types.Rock]"))->definition;
  CHECK(rc::check([&](uint64_t seed) {
    Random random(seed);
    GameDefinition game = small;
    for (ActorType& type : game.types) {
      for (const Level level : kNearLevels) {
        type.precision[level] = {
            1 + static_cast<int32_t>(random.Below(random.Chance(0.5) ? 9 : kCoarsestResolution)),
            static_cast<uint8_t>(random.Below(17)), static_cast<uint8_t>(random.Below(17))};
      }
    }
    World world(game, {});
    for (int i = 0; i < 300; ++i) {
      const auto type = static_cast<TypeId>(random.Below(static_cast<uint32_t>(game.types.size())));
      const int64_t step = game.Type(type).precision[kNearLevels[i % 2]].position_resolution;
      // Within a unit of where one cell gives way to the next.
      const auto axis = [&] {
        const int64_t anywhere =
            static_cast<int64_t>(random.Between(-1.1, 1.1) * kWorldExtent) >> random.Below(30);
        return ClampToWorld(anywhere / step * step + step / 2 + random.Below(3) - 1);
      };
      const Pose pose{
          {axis(), axis(), axis()}, static_cast<Angle>(random.Next()), static_cast<Angle>(random.Next())};
      RC_ASSERT(world.Spawn(type, pose).has_value());
    }
    const std::shared_ptr<const Frame> frame = world.Publish().state;
    for (const Vectors vectors : kAllVectors) {
      widest_allowed = vectors;
      const Sample sample(game, *frame);
      widest_allowed = kAllVectors.back();
      for (const ActorId actor : world.Actors()) {
        for (const Level level : kNearLevels) {
          const bool agrees = sample.poses[level][actor.slot] ==
                              Quantise(world.PoseOf(actor), world.TypeOf(actor).precision[level]);
          RC_ASSERT(agrees);
        }
      }
    }
  }));
}

}  // namespace throng
