#include "server/auth/admission.h"

#include <sodium.h>

namespace throng {
namespace {

// Of its account too, so that a backend may number each account's tokens from 1.
Key HashOfId(const Token& token) {
  const std::string id = std::to_string(token.account.size()) + ":" + token.account + token.id;
  Key hash;
  crypto_generichash(hash.data(), hash.size(), reinterpret_cast<const unsigned char*>(id.data()), id.size(),
                     nullptr, 0);
  return hash;
}

}  // namespace

Admission::Admission(int seats, const AuthOptions& options)
    : seats_(seats),
      identity_(KeyPair::Of(options.server_key.value_or(RandomKey()))),
      started_(options.calendar()),
      options_(options) {}

Admission::Decision Admission::Admit(ConnectionId connection, std::string_view token) {
  if (draining_) return {DisconnectReason::kDraining};
  const std::scoped_lock lock(mutex_);
  if (options_.token_keys.empty() || (token.empty() && options_.allow_anonymous)) {
    if (taken_ >= seats_) return {DisconnectReason::kServerFull};
    ++taken_;
    return {.account = std::make_shared<const Account>()};
  }
  if (token.empty()) return {DisconnectReason::kBadToken, "it has none"};

  const double now = options_.calendar();
  Result<Token> verified = VerifyToken(token, options_.token_keys, options_.audience, now);
  if (!verified) return {DisconnectReason::kBadToken, verified.GetError().message};
  if (verified->expires - verified->issued > options_.max_token_seconds) {
    return {DisconnectReason::kBadToken, "its exp is more than Auth.MaxTokenSeconds (" +
                                             std::to_string(options_.max_token_seconds) +
                                             ") after its iat; both count seconds, not milliseconds"};
  }
  // A calendar that steps back must not revive the tokens that have been forgotten.
  if (verified->expires <= forgotten_up_to_) return {DisconnectReason::kBadToken, "it has expired"};
  if (verified->issued < started_ - kMaxClockSkewSeconds)
    return {DisconnectReason::kBadToken, "it is from before this server started, and may have been used"};
  return Seat(connection, std::move(*verified), now);
}

Admission::Decision Admission::Seat(ConnectionId connection, Token token, double now) {
  const Key hash = HashOfId(token);
  if (used_.contains(hash)) return {DisconnectReason::kBadToken, "it has been used"};
  for (; !expiries_.empty() && expiries_.begin()->first <= now; expiries_.erase(expiries_.begin())) {
    used_.erase(expiries_.begin()->second);
    forgotten_up_to_ = expiries_.begin()->first;
  }
  if (used_.size() >= options_.max_used_tokens)
    return {DisconnectReason::kOverloaded, "too many used tokens have yet to expire"};

  const auto earlier = logins_.find(token.account);
  if (earlier == logins_.end() && taken_ >= seats_) return {DisconnectReason::kServerFull};
  if (earlier != logins_.end()) replaced_.push_back(earlier->second);
  ++taken_;
  logins_[token.account] = connection;
  used_.insert(hash);
  expiries_.emplace(token.expires, hash);
  return {.account = std::make_shared<const Account>(
              Account{std::move(token.account), std::move(token.claims), ++last_login_})};
}

void Admission::Release(ConnectionId connection, const Account& account) {
  const std::scoped_lock lock(mutex_);
  --taken_;
  if (const auto login = logins_.find(account.name); login != logins_.end() && login->second == connection)
    logins_.erase(login);
}

std::vector<ConnectionId> Admission::TakeReplaced(uint16_t shard) {
  const std::scoped_lock lock(mutex_);
  std::vector<ConnectionId> taken;
  std::erase_if(replaced_, [&](ConnectionId connection) {
    if (connection.shard == shard) taken.push_back(connection);
    return connection.shard == shard;
  });
  return taken;
}

void Admission::SetTokenKeys(std::vector<std::string> keys) {
  const std::scoped_lock lock(mutex_);
  if (!keys.empty()) options_.token_keys = std::move(keys);
}

}  // namespace throng
