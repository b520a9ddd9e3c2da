// One player of the simulation: what it does, what befalls its link, and what it must come to see.
#pragma once

#include <string>

#include "common/base/random.h"
#include "tests/simulation/promise_checker.h"
#include "tools/harness/harness.h"
#include "tools/harness/replica_checker.h"

namespace throng {

class Guest {
 public:
  // A greedy one asks for abilities whatever its own check says.
  Guest(Harness& harness, Harness::Player& player, uint32_t account, bool is_greedy)
      : harness_(harness),
        player_(player),
        client_(player.client),
        account_(account),
        weather_(player.link),
        is_greedy_(is_greedy) {}

  // Each of these once a frame.
  void Disturb(int frame, int longest_cut, Random& random);
  void Act(Random& random);
  void Rest();
  void Observe(Caps largest, ReplicaChecker& checker, bool has_rival);

  uint32_t GetAccount() const { return account_; }
  bool IsConnected() const { return client_.State() != ClientState::kDisconnected; }
  // The first way in which it differs from a world at rest, or nothing.
  std::string Difference(const ViewSettings& views) const;

 private:
  void CheckEnd(DisconnectReason reason, bool has_rival) const;
  std::string PawnDifference() const;
  std::string AudienceDifference() const;
  Value ReadOwn(std::string_view property) const;

  Harness& harness_;
  Harness::Player& player_;
  Client& client_;
  uint32_t account_;
  Link weather_;
  bool is_greedy_;
  PromiseChecker promises_{client_};
  bool has_downloaded_ = false;
  bool has_left_ = false;
  bool may_time_out_ = false;
  int fault_ends_ = 0;
  int cut_frames_ = 0;  // since it was last connected
  int64_t said_ = 0;
};

}  // namespace throng
