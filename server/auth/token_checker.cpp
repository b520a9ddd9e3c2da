#include "server/auth/token_checker.h"

namespace throng {

Result<std::optional<Token>> TokenChecker::Check(std::string_view text) const {
  const std::scoped_lock lock(mutex_);
  if (options_.token_keys.empty() || (text.empty() && options_.allow_anonymous))
    return std::optional<Token>();
  if (text.empty()) return Error{"it has none"};
  Result<Token> token = VerifyToken(text, options_.token_keys, options_.audience, options_.calendar());
  if (!token) return token.GetError();
  if (token->expires - token->issued > options_.max_token_seconds) {
    return Error{"its exp is more than Auth.MaxTokenSeconds (" + std::to_string(options_.max_token_seconds) +
                 ") after its iat; both count seconds, not milliseconds"};
  }
  return std::optional(std::move(*token));
}

std::vector<std::string> TokenChecker::Keys() const {
  const std::scoped_lock lock(mutex_);
  return options_.token_keys;
}

void TokenChecker::SetKeys(std::vector<std::string> keys) {
  const std::scoped_lock lock(mutex_);
  if (!keys.empty()) options_.token_keys = std::move(keys);
}

}  // namespace throng
