// Measures how many fresh states a client gets each second for a moving actor, level by level.
#pragma once

#include <cstdint>
#include <vector>

#include "client/client.h"

namespace throng {

// States and actor-seconds, which add up across clients.
struct RateTotals {
  PerLevel<double> states;
  PerLevel<double> seconds;

  RateTotals& operator+=(const RateTotals& other);

  // 0 for a level in which nothing moved.
  PerLevel<double> Hz() const;
};

class RateMeter {
 public:
  // Starts at `now`.
  RateMeter(const Client& client, Instant now);

  // Call it after every Update.
  void Observe(Instant now);

  // Over the actors that moved since the last call, and are still there.
  RateTotals Take(Instant now);

 private:
  struct Tally {
    Instant since;  // in its present level
    PerLevel<Duration> time;
    PerLevel<uint32_t> states_before;
    uint32_t moves_before = 0;
  };

  void Restart(const Actor& actor, Instant now);

  const Client& client_;
  std::vector<Tally> tallies_;  // by slot
};

}  // namespace throng
