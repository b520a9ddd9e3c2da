#include "server/admin/admin.h"

#include <spdlog/spdlog.h>

#include "common/base/text.h"
#include "protocol/sealing/keys.h"
#include "server/admin/answers.h"
#include "server/config/settings/settings_loader.h"
#include "server/content/backend_messages.h"

namespace throng {
namespace {

// The words of the path that the pattern's stars stand for.
std::optional<std::vector<std::string>> Match(std::string_view pattern, std::string_view path) {
  std::vector<std::string> words;
  for (const char expected : pattern) {
    const size_t length = expected == '*' ? std::min(path.find('/'), path.size())
                                          : static_cast<size_t>(path.starts_with(expected));
    if (length == 0) return std::nullopt;
    if (expected == '*') words.emplace_back(path.substr(0, length));
    path.remove_prefix(length);
  }
  return path.empty() ? std::optional(words) : std::nullopt;
}

}  // namespace

Admin::Admin(std::vector<AdminRoute> routes, std::unique_ptr<HttpPort> port, const Settings& settings,
             std::vector<std::string> tokens, Record shown_settings)
    : guard_{IsLoopback(settings.admin_address), std::move(tokens)},
      run_(ToHex(RandomKey()).substr(0, 16)),
      routes_(std::move(routes)),
      shown_settings_(std::move(shown_settings)),
      port_(std::move(port)) {
  routes_.push_back({"GET", "/api/config", [this](const auto&... /*call*/) {
                       const std::scoped_lock lock(mutex_);
                       return JsonAnswer(ValueToJson(shown_settings_));
                     }});
  // A body that is only somewhat too long is read, so that it can be told why.
  port_->Serve(4 * kMaxBodyBytes, [this](const HttpCall& call) {
    HttpAnswer answer = Answer(call);
    answer.headers.insert(answer.headers.end(), {{"Cache-Control", "no-store"},
                                                 {"Throng-Run", run_},
                                                 {"X-Content-Type-Options", "nosniff"},
                                                 {"Cross-Origin-Resource-Policy", "same-origin"}});
    return answer;
  });
}

void Admin::ShowSettings(Record settings) {
  const std::scoped_lock lock(mutex_);
  shown_settings_ = std::move(settings);
}

HttpAnswer Admin::Answer(const HttpCall& call) const {
  if (std::optional<HttpAnswer> refusal = guard_.CheckOrigin(call)) return *refusal;
  const auto route = std::ranges::find_if(
      routes_, [&](const AdminRoute& known) { return Match(known.pattern, call.path).has_value(); });
  if (std::optional<HttpAnswer> refusal = guard_.CheckToken(call);
      refusal && (route == routes_.end() || !route->is_open)) {
    // A browser cannot be made to send a token for a page. It shows this one anyway, which has no data, and
    // asks for the token.
    if (call.path != "/" || route == routes_.end()) return *refusal;
    const HttpAnswer page = route->answer(call, {});
    refusal->headers.push_back(page.headers.front());
    return {refusal->status, page.type, page.body, refusal->headers};
  }
  if (route == routes_.end()) return ErrorAnswer(404, "there is no route " + Quote(call.path));
  if (route->method != call.method) {
    HttpAnswer wrong = ErrorAnswer(405, "this route takes " + std::string(route->method));
    wrong.headers.emplace_back("Allow", route->method);
    return wrong;
  }
  if (const std::string meant = call.Header("throng-run"); !meant.empty() && meant != run_)
    return ErrorAnswer(409, "the server has restarted since");
  if (call.method == "POST") spdlog::info("admin: POST {}", Quote(call.path));
  const std::vector<std::string> words =
      Match(route->pattern, call.path).value_or(std::vector<std::string>());
  return route->answer(call, words);
}

}  // namespace throng
