#include "server/replication/ranking/ranker.h"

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

// Sorts all of a group's actors, and takes the first of those that are not taken yet.
void TakeBest(const Frame& frame, const RankQuery& query, GroupId group, Level level, std::set<Slot>& taken) {
  const auto holds = [](std::span<const Slot> members, Slot slot) {
    return std::ranges::binary_search(members, slot) ? 1 : 0;
  };
  std::vector<std::tuple<int, int32_t, Slot>> all;
  for (size_t index = 0; index < frame.SlotCount(); ++index) {
    const auto slot = static_cast<Slot>(index);
    if (!frame.IdAt(slot) || taken.contains(slot) || frame.columns.occupants[slot].group != group) continue;
    const auto priority_actor = std::ranges::find(query.priority_actors, slot, &PriorityActor::slot);
    const bool favoured = priority_actor != query.priority_actors.end();
    const int head_starts = favoured
                                ? holds(query.members.foreground, slot) + holds(query.members.midground, slot)
                                : holds(query.members[level], slot);
    all.emplace_back(favoured ? priority_actor->priority : INT32_MAX,
                     KeyOf(Distance(frame.poses[slot].position, query.origin)) - head_starts * kHeadStart,
                     slot);
  }
  std::ranges::sort(all);
  const Caps caps = query.caps[IndexOf(group)];
  all.resize(std::min<size_t>(all.size(), level == Level::kForeground ? caps.foreground : caps.midground));
  for (const auto& [priority, key, slot] : all) taken.insert(slot);
}

void TakeLevel(const World& world, const Frame& frame, const RankQuery& query, Level level,
               std::set<Slot>& taken) {
  for (const ActorId actor : world.Actors()) {
    if (world.TypeOf(actor).minimum_level >= level || world.GroupOf(actor) == kAlwaysForeground)
      taken.insert(actor.slot);
  }
  for (size_t group = 0; group < query.caps.size(); ++group)
    TakeBest(frame, query, static_cast<GroupId>(group), level, taken);
}

}  // namespace

TEST_CASE("Ranking picks the same actors as sorting the whole world") {
  CHECK(rc::check([](uint64_t seed) {
    const auto scatter = static_cast<Scatter>(*rc::gen::inRange(0, static_cast<int>(Scatter::kCount)));
    Random random(seed);
    const double variety = random.Chance(0.3) ? 0 : random.Fraction();
    World world(TestGame(), {});
    for (int i = *rc::gen::inRange(1, 1500); i > 0; --i) {
      const size_t types = random.Chance(variety) ? TestGame().types.size() : 1;
      world.Spawn(static_cast<TypeId>(random.Below(static_cast<uint32_t>(types))), Draw(scatter, random));
    }
    for (const ActorId actor : world.Actors()) {
      if (actor.slot > 0 && random.Chance(0.1)) world.Destroy(actor);
    }

    Ranker ranker;
    std::vector<Radii> radii{{0, static_cast<float>(random.Between(0, 1e6))}};
    PerLevel<std::vector<Slot>> members;
    for (int round = 0; round < 4; ++round) {
      const std::shared_ptr<const Frame> frame = world.Publish().state;
      const std::vector<Slot> own(random.Below(2), 0);
      std::vector<Caps> caps(TestGame().groups.size());
      for (Caps& cap : caps)
        cap = {static_cast<uint16_t>(random.Below(40)), static_cast<uint16_t>(random.Below(300))};
      const std::vector<ActorId> actors = world.Actors();
      std::vector<PriorityActor> priority_actors(random.Chance(0.5) ? 0 : random.Below(80));
      for (PriorityActor& priority_actor : priority_actors) {
        priority_actor = {actors[random.Below(static_cast<uint32_t>(actors.size()))].slot,
                          static_cast<Priority>(random.Below(3))};
      }
      const RankQuery query{Draw(scatter, random).position,
                            caps,
                            own,
                            priority_actors,
                            {{}, members.midground, members.foreground},
                            radii};
      const Ranking ranking = ranker.Rank(*frame, query);

      std::set<Slot> expected(own.begin(), own.end());
      PerLevel<std::vector<Slot>> changed = members;
      for (const Level level : kNearLevels) {
        const auto& [left, joined] = ranking.changes[level];
        for (size_t gone = 0; gone < left.size(); ++gone)
          changed[level].erase(changed[level].begin() + left[left.size() - 1 - gone]);
        changed[level].insert(changed[level].end(), joined.begin(), joined.end());
        std::ranges::sort(changed[level]);
        TakeLevel(world, *frame, query, level, expected);
        RC_ASSERT(changed[level] == std::vector(expected.begin(), expected.end()));
      }

      members = changed;
      radii = ranking.radii;
      for (const ActorId actor : world.Actors()) {
        if (random.Chance(0.3)) world.SetPose(actor, Draw(scatter, random));
      }
    }
  }));
}

}  // namespace throng
