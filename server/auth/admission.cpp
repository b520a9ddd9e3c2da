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

Admission::Admission(Seats& seats, const AuthOptions& options)
    : seats_(seats),
      identity_(KeyPair::Of(options.server_key.value_or(RandomKey()))),
      started_(options.calendar()),
      options_(options) {}

Admission::Decision Admission::Admit(ConnectionId connection, std::string_view token) {
  if (draining_) return {DisconnectReason::kDraining};
  const std::scoped_lock lock(mutex_);
  if (options_.token_keys.empty() || (token.empty() && options_.allow_anonymous)) return Seat(connection, {});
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
  return Spend(connection, std::move(*verified), now);
}

Admission::Decision Admission::Spend(ConnectionId connection, Token token, double now) {
  const Key hash = HashOfId(token);
  if (used_.contains(hash)) return {DisconnectReason::kBadToken, "it has been used"};
  for (; !expiries_.empty() && expiries_.begin()->first <= now; expiries_.erase(expiries_.begin())) {
    used_.erase(expiries_.begin()->second);
    forgotten_up_to_ = expiries_.begin()->first;
  }
  if (used_.size() >= options_.max_used_tokens)
    return {DisconnectReason::kOverloaded, "too many used tokens have yet to expire"};

  Decision decision = Seat(connection, {std::move(token.account), std::move(token.claims), ++last_login_});
  if (decision.refusal) return decision;
  used_.insert(hash);
  expiries_.emplace(token.expires, hash);
  return decision;
}

Admission::Decision Admission::Seat(ConnectionId connection, Account account) {
  const auto shared = std::make_shared<const Account>(std::move(account));
  const std::optional<message::Ticket> ticket = seats_.Take(connection, shared);
  if (!ticket) return {DisconnectReason::kServerFull};
  return {.account = shared, .ticket = *ticket};
}

void Admission::SetTokenKeys(std::vector<std::string> keys) {
  const std::scoped_lock lock(mutex_);
  if (!keys.empty()) options_.token_keys = std::move(keys);
}

}  // namespace throng
