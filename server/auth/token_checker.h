// Holds a token to the keys and the settings. Any thread may use this.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "protocol/sealing/keys.h"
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

class TokenChecker {
 public:
  explicit TokenChecker(AuthOptions options) : options_(std::move(options)) {}

  // Nothing for a player who is anonymous. An error is the cause, for the log.
  Result<std::optional<Token>> Check(std::string_view text) const;

  std::vector<std::string> Keys() const;
  void SetKeys(std::vector<std::string> keys);

 private:
  mutable std::mutex mutex_;
  AuthOptions options_;
};

}  // namespace throng
