#include "tools/harness/rate_meter.h"

#include <utility>

namespace throng {

RateTotals& RateTotals::operator+=(const RateTotals& other) {
  for (const Level level : kLevels) {
    states[level] += other.states[level];
    seconds[level] += other.seconds[level];
  }
  return *this;
}

PerLevel<double> RateTotals::Hz() const {
  PerLevel<double> hz;
  for (const Level level : kLevels) hz[level] = seconds[level] > 0 ? states[level] / seconds[level] : 0;
  return hz;
}

RateMeter::RateMeter(const Client& client, Instant now) : client_(client) {
  client.ForEachActor([&](const Actor& actor) { Restart(actor, now); });
}

void RateMeter::Observe(Instant now) {
  for (const ClientEvent& event : client_.Events()) {
    if (const auto* spawned = std::get_if<on::Spawned>(&event)) {
      if (const Actor* actor = client_.Find(spawned->actor)) Restart(*actor, now);
    } else if (const auto* change = std::get_if<on::LevelChanged>(&event)) {
      if (client_.Find(change->actor) == nullptr) continue;
      Tally& tally = tallies_[change->actor.slot];
      tally.time[change->from] += now - std::exchange(tally.since, now);
    }
  }
}

RateTotals RateMeter::Take(Instant now) {
  RateTotals totals;
  client_.ForEachActor([&](const Actor& actor) {
    Tally& tally = tallies_[actor.id.slot];
    tally.time[actor.level] += now - tally.since;
    for (const Level level : kLevels) {
      if (actor.moves == tally.moves_before || tally.time[level] == Duration::zero()) continue;
      totals.states[level] += actor.fresh_states[level] - tally.states_before[level];
      totals.seconds[level] += ToSeconds(tally.time[level]);
    }
    Restart(actor, now);
  });
  return totals;
}

void RateMeter::Restart(const Actor& actor, Instant now) {
  if (actor.id.slot >= tallies_.size()) tallies_.resize(actor.id.slot + 1U);
  tallies_[actor.id.slot] = {.since = now, .states_before = actor.fresh_states, .moves_before = actor.moves};
}

}  // namespace throng
