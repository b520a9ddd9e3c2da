#include "server/auth/admission.h"

#include <sodium.h>

#include "common/base/overloaded.h"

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

seat_answer::Evicted BadToken(std::string cause) { return {{DisconnectReason::kBadToken}, std::move(cause)}; }

}  // namespace

Admission::Admission(Seats& seats, const AuthOptions& options)
    : seats_(seats),
      tokens_(options),
      calendar_(options.calendar),
      started_(calendar_()),
      max_used_(options.max_used_tokens) {}

void Admission::Serve(SeatRequest request) {
  const ConnectionId connection = request.connection;
  std::visit(Overloaded{[&](seat_request::Admit& admit) {
                          if (Refusal refusal = Admit(connection, std::move(admit)))
                            seats_.Refuse(connection, std::move(*refusal));
                        },
                        [&](seat_request::Claim& claim) { seats_.Claim(connection, claim.resume); },
                        [&](seat_request::Enter& /*enter*/) { seats_.Enter(connection); },
                        [&](seat_request::Close& close) { seats_.Close(connection, std::move(close)); }},
             request.body);
}

// A world that has keys of its own does not take an edge's word for a token.
Admission::Refusal Admission::Admit(ConnectionId connection, seat_request::Admit admit) {
  if (draining_) return seat_answer::Evicted{{DisconnectReason::kDraining}};
  Result<std::optional<Token>> checked = tokens_.Check(admit.token);
  if (!checked) return BadToken(checked.GetError().message);
  std::optional<Token>& token = *checked ? *checked : admit.verified;
  return token ? Spend(connection, std::move(*token)) : Seat(connection, {});
}

// A token is used up only if it gets a seat.
Admission::Refusal Admission::Spend(ConnectionId connection, Token token) {
  const std::scoped_lock lock(mutex_);
  // A calendar that steps back must not revive the tokens that have been forgotten.
  if (token.expires <= forgotten_up_to_) return BadToken("it has expired");
  if (token.issued < started_ - kMaxClockSkewSeconds)
    return BadToken("it is from before this server started, and may have been used");
  const Key hash = HashOfId(token);
  if (used_.contains(hash)) return BadToken("it has been used");
  for (const double now = calendar_(); !expiries_.empty() && expiries_.begin()->first <= now;
       expiries_.erase(expiries_.begin())) {
    used_.erase(expiries_.begin()->second);
    forgotten_up_to_ = expiries_.begin()->first;
  }
  if (used_.size() >= max_used_)
    return seat_answer::Evicted{{DisconnectReason::kOverloaded}, "too many used tokens have yet to expire"};

  if (Refusal refusal = Seat(connection, {std::move(token.account), std::move(token.claims), ++last_login_}))
    return refusal;
  used_.insert(hash);
  expiries_.emplace(token.expires, hash);
  return std::nullopt;
}

Admission::Refusal Admission::Seat(ConnectionId connection, Account account) {
  if (seats_.Take(connection, std::make_shared<const Account>(std::move(account)))) return std::nullopt;
  return seat_answer::Evicted{{DisconnectReason::kServerFull}};
}

}  // namespace throng
