#include "server/admin/routes.h"

#include "common/base/text.h"
#include "server/admin/answers.h"
#include "server/admin/inspector.h"
#include "server/admin/metrics.h"
#include "server/admin/page.h"
#include "server/admin/status_json.h"
#include "server/admin/world_routes.h"
#include "server/base/clock.h"

namespace throng {
namespace {

HttpAnswer BeginDrain(const RouteCall& call) {
  call.running.server.Drain();
  return JsonAnswer({{"draining", true}, {"clients", call.running.server.ClientCount()}}, 202);
}

HttpAnswer ShowScripts(const RouteCall& call) {
  const auto coded = call.running.server.Feed().Newest();
  return JsonAnswer(ScriptsJson(call.running.tick.Stats(), coded ? coded->frame->number : FrameNumber{}));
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

HttpAnswer ServerHealth(const RunningServer& running, bool must_take_joins) {
  if (ReadClock() - running.tick.Stats().last_wake > kHangLimit) return HealthAnswer("the tick thread hangs");
  if (must_take_joins && running.server.IsDraining()) return HealthAnswer("draining");
  if (must_take_joins && running.edges != nullptr && !running.edges->GetBroker().IsConnected())
    return HealthAnswer("no broker");
  return HealthAnswer();
}

// An edge that has no world is well, and must be left to wait for one.
HttpAnswer EdgeHealth(const EdgeStatus& status, bool must_take_joins) {
  if (ReadClock() - status.last_wake > kHangLimit) return HealthAnswer("the link's thread hangs");
  if (must_take_joins && status.is_draining) return HealthAnswer("draining");
  if (must_take_joins && !status.is_serving)
    return HealthAnswer(status.has_broker ? "no world" : "no broker");
  return HealthAnswer();
}

Metrics ReadMetrics(const RunningServer& running, int max_clients, const std::vector<std::string>& services) {
  Server& server = running.server;
  Metrics metrics{running.tick.Stats(),
                  StatsOf(running.shards),
                  server.ClientCount(),
                  max_clients,
                  server.IsDraining(),
                  server.IsOverloaded(),
                  services,
                  server.GetSeats().Suspended(),
                  server.GetSeats().Resumes()};
  if (running.edges == nullptr) return metrics;
  metrics.shards = metrics.cluster.emplace(running.edges->With(&WorldLink::Report)).shards;
  metrics.has_broker = running.edges->GetBroker().IsConnected();
  return metrics;
}

}  // namespace

std::vector<AdminRoute> ServerRoutes(RunningServer& running, const Settings& settings) {
  const auto read = [&running, seats = settings.max_clients, services = BackendOptionsOf(settings).services] {
    return ReadMetrics(running, seats, services);
  };
  const auto with = [&running](HttpAnswer (*answer)(const RouteCall&)) {
    return [&running, answer](const HttpCall& http, std::span<const std::string> words) {
      return answer({running, http, words});
    };
  };
  return {
      {"GET", "/healthz", [&running](const auto&...) { return ServerHealth(running, false); }, true},
      {"GET", "/readyz", [&running](const auto&...) { return ServerHealth(running, true); }, true},
      {"GET", "/metrics", [read](const auto&...) { return MetricsAnswer(WriteMetrics(read())); }, true},
      {"GET", "/api/status",
       [read, &running](const auto&...) { return JsonAnswer(StatusJson(read(), running.server.Game())); }},
      {"GET", "/api/scripts", with(ShowScripts)},
      {"GET", "/api/clients", with(ListClients)},
      {"GET", "/api/clients/*", with(ShowClient)},
      {"GET", "/api/clients/*/actors/*", with(ExplainActor)},
      {"GET", "/api/actors", with(ListActors)},
      {"GET", "/api/actors/*", with(ShowActor)},
      {"GET", "/api/edges", with(ListEdges)},
      {"POST", "/api/clients/*/kick", with(KickClient)},
      {"POST", "/api/edges/*/drain", with(DrainEdge)},
      {"POST", "/api/drain", with(BeginDrain)},
      {"POST", "/api/messages/*", with(SendMessage)},
      {"GET", "/", [page = SinglePage(InspectorFiles())](const auto&...) { return page; }},
      {"GET", "/inspector/level", with(DrawLevel)},
      {"GET", "/inspector/colliders", with(DrawColliders)},
      {"GET", "/inspector/map", with(DrawMap)},
      {"GET", "/inspector/map/*", with(DrawMap)}};
}

std::vector<AdminRoute> EdgeRoutes(RunningEdge& edge) {
  const auto drain = [&edge](const auto&...) {
    edge.Drain();
    return JsonAnswer({{"draining", true}, {"clients", edge.Status().clients}}, 202);
  };
  return {{"GET", "/healthz", [&edge](const auto&...) { return EdgeHealth(edge.Status(), false); }, true},
          {"GET", "/readyz", [&edge](const auto&...) { return EdgeHealth(edge.Status(), true); }, true},
          {"GET", "/metrics", [&edge](const auto&...) { return MetricsAnswer(WriteMetrics(edge.Status())); },
           true},
          {"GET", "/api/status", [&edge](const auto&...) { return JsonAnswer(StatusJson(edge.Status())); }},
          {"POST", "/api/drain", drain}};
}

}  // namespace throng
