// A player for load tests: it moves as an actor of the plaza does, and uses its abilities now and then.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "client/client.h"
#include "common/base/random.h"
#include "server/crowd/plaza.h"

namespace throng {

class Bot {
 public:
  Bot(Client& client, uint64_t seed, Instant now)
      : client_(client), random_(seed), walker_(random_, 0, 0), started_(now) {}

  // Call it once a frame, after the client's Update.
  void Play(Instant now);

  Client& GetClient() const { return client_; }
  std::optional<Duration> JoinTime() const { return join_time_; }
  std::optional<DisconnectReason> DropReason() const { return drop_reason_; }
  uint64_t CastsAccepted() const { return casts_accepted_; }

 private:
  bool IsHolding() const;
  void PlayHeldAbilities();
  void Note(const ClientEvent& event, Instant now);

  Client& client_;
  Random random_;
  Walker walker_;  // its position is a guess, since most bots decode nothing
  Instant started_;
  std::vector<AbilityId> abilities_;
  std::vector<AbilityId> held_abilities_;
  std::optional<AbilityId> last_cast_;
  std::optional<AbilityId> held_;
  std::optional<Duration> join_time_;
  std::optional<DisconnectReason> drop_reason_;
  uint64_t casts_accepted_ = 0;
};

}  // namespace throng
