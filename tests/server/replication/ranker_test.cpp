#include "server/replication/ranker.h"

#include <rapidcheck.h>

#include <set>

#include "tests/support/catch.h"
#include "tests/support/stage.h"

namespace throng {
namespace {

enum class Scatter : uint8_t { kEven, kHuddle, kOneSpot, kLine, kTwoTowns, kOutliers, kCount };

Pose Draw(Scatter scatter, Random& random) {
  const auto within = [&](double metres) { return random.Between(-metres, metres); };
  switch (scatter) {
    case Scatter::kHuddle: return At(within(1), within(1));
    case Scatter::kOneSpot: return At(7, 7);
    case Scatter::kLine: return At(3, within(500));
    case Scatter::kTwoTowns: return At(within(20) + (random.Chance(0.5) ? 9000 : 0), within(20));
    case Scatter::kOutliers:
      return random.Chance(0.03) ? At(within(1e5), within(1e5), within(1e5)) : At(within(30), within(30));
    default: return At(within(60), within(60), within(5));
  }
}

// Sorts every actor, and takes the first `places` of those not taken yet.
void TakeNearest(const Frame& frame, Vec3 origin, std::span<const Slot> incumbents, size_t places,
                 std::set<Slot>& taken) {
  std::vector<std::pair<float, Slot>> all;
  for (size_t index = 0; index < frame.SlotCount(); ++index) {
    const auto slot = static_cast<Slot>(index);
    if (!frame.IdAt(slot) || taken.contains(slot)) continue;
    const float head_start = std::ranges::binary_search(incumbents, slot) ? kHysteresis : 0;
    all.emplace_back(Distance(frame.poses[slot].position, origin) - head_start, slot);
  }
  std::ranges::sort(all);
  for (size_t i = 0; i < std::min(places, all.size()); ++i) taken.insert(all[i].second);
}

}  // namespace

TEST_CASE("Ranking picks the same actors as sorting the whole world") {
  CHECK(rc::check([](uint64_t seed) {
    const auto scatter = static_cast<Scatter>(*rc::gen::inRange(0, static_cast<int>(Scatter::kCount)));
    Random random(seed);
    World world(TestGame(), {});
    for (int i = *rc::gen::inRange(1, 1500); i > 0; --i) world.Spawn({}, Draw(scatter, random));
    for (const ActorId actor : world.Actors()) {
      if (actor.slot > 0 && random.Chance(0.1)) world.Destroy(actor);
    }

    Ranker ranker;
    Ranking last{.near_radius = static_cast<float>(random.Between(0, 1e6))};
    for (int round = 0; round < 4; ++round) {
      const std::shared_ptr<const Frame> frame = world.Publish().state;
      const std::vector<Slot> own(random.Below(2), 0);
      const RankQuery query{Draw(scatter, random).position,
                            random.Below(40),
                            random.Below(300),
                            own,
                            last.foreground,
                            last.near,
                            last.near_radius};
      const Ranking ranking = ranker.Rank(*frame, query);

      std::set<Slot> expected(own.begin(), own.end());
      TakeNearest(*frame, query.origin, last.foreground, query.foreground_cap, expected);
      RC_ASSERT(ranking.foreground == std::vector(expected.begin(), expected.end()));
      TakeNearest(*frame, query.origin, last.near, query.midground_cap, expected);
      RC_ASSERT(ranking.near == std::vector(expected.begin(), expected.end()));

      last = ranking;
      for (const ActorId actor : world.Actors()) {
        if (random.Chance(0.3)) world.SetPose(actor, Draw(scatter, random));
      }
    }
  }));
}

}  // namespace throng
