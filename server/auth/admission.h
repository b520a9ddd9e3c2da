// Decides who gets a seat. All shards share it.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "protocol/sealing/keys.h"
#include "server/auth/seats.h"
#include "server/auth/token.h"

namespace throng {

struct AuthOptions {
  std::vector<std::string> token_keys;  // with none, everyone is anonymous
  std::string audience = "throng";
  int max_token_seconds = kDefaultMaxTokenSeconds;
  bool allow_anonymous = false;
  std::optional<Key> server_key;                          // the secret one; or else a new one
  std::function<double()> calendar = [] { return 0.0; };  // seconds since 1970
  // Tokens are remembered until they expire, and none is taken while this many are.
  size_t max_used_tokens = size_t{1} << 20;
};

class Admission {
 public:
  struct Decision {
    std::optional<DisconnectReason> refusal;
    std::string cause;  // for the log
    std::shared_ptr<const Account> account;
    message::Ticket ticket;
  };

  Admission(Seats& seats, const AuthOptions& options);

  // A token is used up only if it gets a seat.
  Decision Admit(ConnectionId connection, std::string_view token);

  void SetTokenKeys(std::vector<std::string> keys);
  void SetOverloaded(bool overloaded) { overloaded_ = overloaded; }
  bool IsOverloaded() const { return overloaded_; }

  // For good: no one else gets a seat.
  void Drain() { draining_ = true; }
  bool IsDraining() const { return draining_; }

  const KeyPair& Identity() const { return identity_; }

 private:
  Decision Spend(ConnectionId connection, Token token, double now);
  Decision Seat(ConnectionId connection, Account account);

  Seats& seats_;
  const KeyPair identity_;
  const double started_;

  std::atomic<bool> overloaded_ = false;
  std::atomic<bool> draining_ = false;

  std::mutex mutex_;
  AuthOptions options_;

  uint64_t last_login_ = 0;

  std::set<Key> used_;  // hashes
  std::multimap<double, Key> expiries_;
  double forgotten_up_to_ = 0;
};

}  // namespace throng
