#include "server/admin/status_json.h"

namespace throng {
namespace {

Json BytesJson(const ShardStats& shards) {
  Json sent = {{"all", shards.traffic.sent}};
  for (const Level level : kLevels) sent[NameOf(level)] = shards.sent[IndexOf(kChannelOf[level])];
  return sent;
}

}  // namespace

Json StatusJson(const Metrics& metrics, const GameDefinition& game) {
  Json seconds = Json::object();
  for (size_t i = 0; i < kTickPhaseNames.size(); ++i)
    seconds[kTickPhaseNames[i]] = ToSeconds(metrics.tick.phases[i].sum);
  return {{"version", THRONG_VERSION},
          {"game", game.name},
          {"clients", metrics.clients},
          {"suspended_clients", metrics.suspended},
          {"max_clients", metrics.max_clients},
          {"actors", metrics.tick.actors},
          {"draining", metrics.is_draining},
          {"overloaded", metrics.is_overloaded},
          {"recording", metrics.tick.is_recording},
          {"frames", metrics.tick.wakes.count},
          {"overruns", metrics.tick.overruns},
          {"client_seconds", static_cast<double>(metrics.tick.client_frames) / kFramesPerSecond},
          {"phase_seconds", seconds},
          {"bytes_sent", BytesJson(metrics.shards)}};
}

Json ScriptsJson(const TickStats& tick, FrameNumber now) {
  Json errors = Json::array();
  for (const ScriptError& error : tick.scripts->errors)
    errors.push_back({{"message", error.message},
                      {"during", error.during},
                      {"traceback", error.traceback},
                      {"count", error.count},
                      {"seconds_ago", std::max<int64_t>(now - error.frame, 0) / kFramesPerSecond}});
  Json functions = Json::array();
  for (const FunctionTime& function : tick.scripts->functions)
    functions.push_back({{"name", function.name},
                         {"file", function.file},
                         {"line", function.line},
                         {"calls", function.calls},
                         {"seconds", std::chrono::duration<double>(function.time).count()}});
  return {{"errors", errors}, {"functions", functions}};
}

Json StatusJson(const EdgeStatus& edge) {
  const auto coded = edge.server ? edge.server->Feed().Newest() : nullptr;
  return {{"version", THRONG_VERSION},
          {"game", edge.server ? Json(edge.server->Game().name) : Json()},
          {"clients", edge.clients},
          {"draining", edge.is_draining},
          {"serving", edge.is_serving},
          {"frame", coded ? Json(coded->frame->number.value) : Json()},
          {"lag_seconds", ToSeconds(edge.lag)},
          {"bytes_sent", BytesJson(edge.shards)}};
}

Json EdgeJson(const EdgeReport& edge) {
  const auto& [addresses, urls] = edge.endpoints;
  return {{"id", IndexOf(edge.slot)},
          {"name", edge.name},
          {"region", edge.region},
          {"address", addresses.empty() ? Json() : Json(NameOf(addresses.front()))},
          {"url", urls.empty() ? Json() : Json(urls.front())},
          {"state", edge.state},
          {"clients", edge.clients},
          {"lag_seconds", ToSeconds(edge.lag)},
          {"gaps", edge.link.gaps},
          {"resends", edge.link.resends}};
}

}  // namespace throng
