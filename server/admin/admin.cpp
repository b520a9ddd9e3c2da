#include "server/admin/admin.h"

#include <spdlog/spdlog.h>

#include "common/base/text.h"
#include "server/admin/answers.h"
#include "server/admin/inspector.h"
#include "server/base/clock.h"
#include "server/config/settings/settings_loader.h"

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

HttpAnswer BeginDrain(const RouteCall& call) {
  call.running.server.Drain();
  return JsonAnswer({{"draining", true}, {"clients", call.running.server.ClientCount()}}, 202);
}

HttpAnswer SendMessage(const RouteCall& call) {
  const std::string& name = call.words[0];
  if (name.size() > kMaxNameBytes || !IsUtf8(name))
    return ErrorAnswer(400, "a message's name is 1 to " + std::to_string(kMaxNameBytes) + " bytes of text");
  if (call.http.body.size() > kMaxBodyBytes)
    return ErrorAnswer(413, "the body is more than " + std::to_string(kMaxBodyBytes) + " bytes");
  Result<SharedBody> body = ParseValue(call.http.body);
  if (!body) return ErrorAnswer(400, body.GetError().message);
  if (!call.running.server.SendMessage({name, std::move(*body)}))
    return ErrorAnswer(503, "too many messages are waiting");
  return JsonAnswer({{"queued", name}}, 202);
}

}  // namespace

Admin::Admin(RunningServer& running, std::unique_ptr<HttpPort> port, const Settings& settings,
             std::vector<std::string> tokens, Record shown_settings)
    : running_(running),
      max_clients_(settings.max_clients),
      services_(BackendOptionsOf(settings).services),
      guard_{IsLoopback(settings.admin_address), std::move(tokens)},
      page_(InspectorPage()),
      shown_settings_(std::move(shown_settings)),
      port_(std::move(port)) {
  // A body that is only somewhat too long is read, so that it can be told why.
  port_->Serve(4 * kMaxBodyBytes, [this](const HttpCall& call) {
    HttpAnswer answer = Answer(call);
    answer.headers.insert(answer.headers.end(), {{"Cache-Control", "no-store"},
                                                 {"X-Content-Type-Options", "nosniff"},
                                                 {"Cross-Origin-Resource-Policy", "same-origin"}});
    return answer;
  });
}

void Admin::ShowSettings(Record settings) {
  const std::scoped_lock lock(mutex_);
  shown_settings_ = std::move(settings);
}

std::vector<Admin::Route> Admin::MakeRoutes() {
  const auto metrics = [this](const RouteCall&) {
    return HttpAnswer{200, "text/plain; version=0.0.4; charset=utf-8", WriteMetrics(ReadMetrics())};
  };
  const auto config = [this](const RouteCall&) {
    const std::scoped_lock lock(mutex_);
    return JsonAnswer(ValueToJson(shown_settings_));
  };
  return {
      {"GET", "/healthz", [this](const RouteCall&) { return Health(false); }, true},
      {"GET", "/readyz", [this](const RouteCall&) { return Health(true); }, true},
      {"GET", "/metrics", metrics, true},
      {"GET", "/api/status",
       [this](const RouteCall&) { return JsonAnswer(StatusJson(ReadMetrics(), running_.server.Game())); }},
      {"GET", "/api/config", config},
      {"GET", "/api/clients", ListClients},
      {"GET", "/api/clients/*", ShowClient},
      {"GET", "/api/clients/*/actors/*", ExplainActor},
      {"GET", "/api/actors", ListActors},
      {"GET", "/api/actors/*", ShowActor},
      {"POST", "/api/clients/*/kick", KickClient},
      {"POST", "/api/drain", BeginDrain},
      {"POST", "/api/messages/*", SendMessage},
      {"GET", "/", [this](const RouteCall&) { return page_; }},
      {"GET", "/inspector/level", DrawLevel},
      {"GET", "/inspector/colliders", DrawColliders},
      {"GET", "/inspector/map", DrawMap},
      {"GET", "/inspector/map/*", DrawMap}};
}

HttpAnswer Admin::Answer(const HttpCall& call) const {
  if (std::optional<HttpAnswer> refusal = guard_.CheckOrigin(call)) return *refusal;
  const auto route = std::ranges::find_if(
      routes_, [&](const Route& known) { return Match(known.pattern, call.path).has_value(); });
  if (std::optional<HttpAnswer> refusal = guard_.CheckToken(call);
      refusal && (route == routes_.end() || !route->is_open)) {
    // A browser cannot be made to send a token for a page. It shows this one anyway, which has no data, and
    // asks for the token.
    if (call.path != "/") return *refusal;
    refusal->headers.push_back(page_.headers.front());
    return {refusal->status, page_.type, page_.body, refusal->headers};
  }
  if (route == routes_.end()) return ErrorAnswer(404, "there is no route " + Quote(call.path));
  if (route->method != call.method) {
    HttpAnswer wrong = ErrorAnswer(405, "this route takes " + std::string(route->method));
    wrong.headers.emplace_back("Allow", route->method);
    return wrong;
  }
  if (call.method == "POST") spdlog::info("admin: POST {}", Quote(call.path));
  const std::vector<std::string> words =
      Match(route->pattern, call.path).value_or(std::vector<std::string>());
  return route->answer({running_, call, words});
}

HttpAnswer Admin::Health(bool must_take_joins) const {
  const auto say = [](int status, const std::string& text) {
    return HttpAnswer{status, "text/plain", text + "\n"};
  };
  if (ReadClock() - running_.tick.Stats().last_wake > kHangLimit) return say(503, "the tick thread hangs");
  if (must_take_joins && running_.server.IsDraining()) return say(503, "draining");
  return say(200, "ok");
}

Metrics Admin::ReadMetrics() const {
  Server& server = running_.server;
  return {running_.tick.Stats(),
          running_.StatsOfShards(),
          server.ClientCount(),
          max_clients_,
          server.IsDraining(),
          server.IsOverloaded(),
          services_,
          server.GetSeats().Suspended(),
          server.GetSeats().Resumes()};
}

}  // namespace throng
