#include "server/admin/guard.h"

#include <sodium.h>

#include <algorithm>

#include "common/base/text.h"
#include "server/admin/answers.h"
#include "server/config/settings/settings_loader.h"

namespace throng {
namespace {

// A page's own name may be made to resolve to loopback. The browser then lets it read, but still sends that
// name.
bool NamesLoopback(const std::string& host) {
  const std::string name = host.substr(0, host.ends_with(']') ? host.size() : host.rfind(':'));
  return host.empty() || name == "localhost" || name == "[::1]" || IsLoopback(name);
}

bool IsSameSecret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && sodium_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace

std::optional<HttpAnswer> Guard::CheckOrigin(const HttpCall& call) const {
  const std::string host = call.Header("host");
  if (is_loopback && !NamesLoopback(host) && (tokens.empty() || CheckToken(call)) &&
      (call.path != "/" || tokens.empty()))
    return ErrorAnswer(403, "without a token, the Host must be localhost or 127.0.0.1");

  const std::string origin = call.Header("origin");
  const std::string site = call.Header("sec-fetch-site");
  const bool follows_link =
      call.method == "GET" && call.path == "/" && call.Header("sec-fetch-dest") == "document";
  if ((!origin.empty() && origin != "http://" + host && origin != "https://" + host) ||
      (!site.empty() && site != "same-origin" && site != "none" && !follows_link))
    return ErrorAnswer(403, "requests from other web pages are refused");
  return std::nullopt;
}

std::optional<HttpAnswer> Guard::CheckToken(const HttpCall& call) const {
  if (is_loopback && tokens.empty()) return std::nullopt;
  constexpr std::string_view kScheme = "Bearer ";
  const std::string given = call.Header("authorization");
  const auto matches = [&](const std::string& token) {
    return IsSameSecret(Trim(std::string_view(given).substr(kScheme.size())), token);
  };
  if (given.size() > kScheme.size() && Fold(given.substr(0, kScheme.size())) == Fold(kScheme) &&
      std::ranges::any_of(tokens, matches))
    return std::nullopt;
  HttpAnswer refusal = ErrorAnswer(
      401, tokens.empty() ? "beyond loopback this needs a bearer token, and the server has no Admin.TokenFile"
                          : "this needs a bearer token of Admin.TokenFile");
  refusal.headers.emplace_back("WWW-Authenticate", "Bearer");
  return refusal;
}

}  // namespace throng
