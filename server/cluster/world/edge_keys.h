// Holds every edge of a world to the same keys.
#pragma once

#include <algorithm>

#include "server/auth/token_checker.h"
#include "server/cluster/wire/packets.h"

namespace throng {

class EdgeKeys {
 public:
  // A world that `may_lend` gives a key of its own to edges that have none.
  EdgeKeys(const AuthOptions& options, bool may_lend) : may_lend_(may_lend) {
    if (options.server_key) public_key_ = KeyPair::Of(*options.server_key).public_key;
  }

  // Returns the secret key for an edge that needs one.
  Result<std::optional<Key>> Check(const packet::Hello& hello, const TokenChecker& tokens,
                                   std::span<const packet::Hello* const> others) {
    const std::vector<Key> own = HashTokenKeys(tokens.Keys());
    if (!own.empty() && !hello.token_keys.empty() && !Agree(own, hello.token_keys))
      return Error{"this edge's Auth.TokenKeyFile has no key in common with the world's"};
    const auto agrees = [&](const packet::Hello* other) {
      return Agree(other->token_keys, hello.token_keys);
    };
    if (own.empty() && !others.empty() && std::ranges::none_of(others, agrees))
      return Error{
          "this edge's Auth.TokenKeyFile has no key in common with the other edges', or only one of them has "
          "keys"};
    if (!hello.public_key && !public_key_ && may_lend_)
      public_key_ = KeyPair::Of(lent_.emplace(RandomKey())).public_key;
    if (!hello.public_key && lent_) return lent_;
    if (!hello.public_key)
      return Error{
          "this edge has no Auth.ServerKeyFile, and needs the same as the world and its other edges"};
    public_key_ = public_key_.value_or(*hello.public_key);
    if (public_key_ == hello.public_key) return std::optional<Key>();
    return Error{"this edge's Auth.ServerKeyFile has another key than the world and its other edges"};
  }

 private:
  static bool Agree(const std::vector<Key>& some, const std::vector<Key>& others) {
    return some == others || std::ranges::find_first_of(some, others) != some.end();
  }

  bool may_lend_;
  std::optional<Key> public_key_;  // the world's, or else its first edge's
  std::optional<Key> lent_;
};

}  // namespace throng
