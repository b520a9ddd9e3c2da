#include "server/admin/metrics.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <limits>

namespace throng {
namespace {

using prometheus::MetricType;

class MetricList {
 public:
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  // What is added next belongs to this one.
  MetricList& Begin(MetricType type, const std::string& name, const std::string& help) {
    families_.push_back({"throng_" + name, help, type});
    return *this;
  }

  template <class Number>
  void Add(Number value, Labels labels = {}) {
    prometheus::ClientMetric& metric = Next(labels);
    metric.counter.value = metric.gauge.value = static_cast<double>(value);
  }

  void Add(const Histogram& histogram, Labels labels = {}) {
    auto& out = Next(labels).histogram = {histogram.count, ToSeconds(histogram.sum)};
    for (uint64_t i = 0, so_far = 0; i < histogram.counts.size(); ++i) {
      so_far += histogram.counts[i];
      out.bucket.push_back({so_far, i < Histogram::kBounds.size() ? Histogram::kBounds[i]
                                                                  : std::numeric_limits<double>::infinity()});
    }
  }

  std::string Text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  prometheus::ClientMetric& Next(Labels labels) {
    prometheus::ClientMetric& metric = families_.back().metric.emplace_back();
    for (const auto& [name, value] : labels) metric.label.push_back({std::string(name), std::string(value)});
    return metric;
  }

  std::vector<prometheus::MetricFamily> families_;
};

double SecondsOf(std::chrono::nanoseconds time) { return std::chrono::duration<double>(time).count(); }

void AddTick(MetricList& list, const TickStats& tick) {
  list.Begin(MetricType::Gauge, "actors", "Actors in the world.").Add(tick.actors);
  list.Begin(MetricType::Histogram, "tick_duration_seconds",
             "The work of one wake of the tick thread, of which there are 60 a second.")
      .Add(tick.wakes);
  list.Begin(MetricType::Histogram, "tick_phase_duration_seconds", "The same, by phase.");
  for (size_t i = 0; i < tick.phases.size(); ++i) list.Add(tick.phases[i], {{"phase", kTickPhaseNames[i]}});
  list.Begin(MetricType::Counter, "tick_overruns_total", "Wakes that ended after the next was due.")
      .Add(tick.overruns);
  list.Begin(MetricType::Counter, "script_seconds_total",
             "Time in scripts, which is part of the simulate phase.")
      .Add(SecondsOf(tick.script_time));
  list.Begin(MetricType::Counter, "script_errors_total", "Calls into scripts that failed.")
      .Add(tick.script_failures);
  list.Begin(MetricType::Gauge, "recording", "1 while the run is being recorded.").Add(tick.is_recording);

  list.Begin(MetricType::Counter, "rejections_total", "What clients asked for and did not get.");
  for (size_t i = IndexOf(Verdict::kNotGranted); i < tick.verdicts.size(); ++i) {
    const auto verdict = static_cast<Verdict>(i);
    if (verdict != Verdict::kBuffered && verdict != Verdict::kConnectionLost)
      list.Add(tick.verdicts[i], {{"kind", "ability"}, {"reason", NameOf(verdict)}});
  }
  for (size_t i = 0; i < tick.call_refusals.size(); ++i)
    list.Add(tick.call_refusals[i], {{"kind", "rpc"}, {"reason", NameOf(static_cast<RpcRefusal>(i))}});
  list.Add(tick.refused.writes, {{"kind", "write"}, {"reason", "not_allowed"}});
  list.Add(tick.refused.poses, {{"kind", "pose"}, {"reason", "not_allowed"}});
}

void AddShards(MetricList& list, const ShardStats& shards) {
  list.Begin(MetricType::Counter, "shard_busy_seconds_total", "Time that the shards have worked, together.")
      .Add(ToSeconds(shards.work));
  list.Begin(MetricType::Counter, "network_bytes_total", "Bytes on the wire, with every header.");
  list.Add(shards.traffic.sent, {{"direction", "sent"}});
  list.Add(shards.traffic.received, {{"direction", "received"}});
  list.Begin(MetricType::Counter, "level_bytes_total",
             "Bytes of state sent to clients, before sealing and headers.");
  for (const Level level : kLevels)
    list.Add(shards.sent[IndexOf(kChannelOf[level])], {{"level", NameOf(level)}});
  list.Begin(MetricType::Histogram, "update_age_seconds",
             "How old the state is that a client has acknowledged, sampled once a second for each.");
  for (const Level level : kLevels) list.Add(shards.update_ages[level], {{"level", NameOf(level)}});
  list.Begin(MetricType::Counter, "disconnects_total", "Connections that ended, refused joins included.");
  for (size_t i = 0; i < kDisconnectReasons; ++i)
    list.Add(shards.disconnects[i], {{"reason", NameOf(static_cast<DisconnectReason>(i))}});
}

void AddServices(MetricList& list, const Metrics& metrics) {
  const std::vector<ServiceStats>& services = metrics.tick.services;
  if (services.empty()) return;
  list.Begin(MetricType::Gauge, "backend_pending_requests", "Requests of scripts that are unanswered.");
  for (size_t i = 0; i < services.size(); ++i)
    list.Add(services[i].pending, {{"service", metrics.services[i]}});
  list.Begin(MetricType::Counter, "backend_requests_total", "Requests of scripts that have ended.");
  for (size_t i = 0; i < services.size(); ++i) {
    for (size_t outcome = 0; outcome < kRequestOutcomeNames.size(); ++outcome)
      list.Add(services[i].outcomes[outcome],
               {{"service", metrics.services[i]}, {"outcome", kRequestOutcomeNames[outcome]}});
  }
}

void AddLink(MetricList& list, const LinkStats& link, bool has_broker) {
  list.Begin(MetricType::Gauge, "cluster_broker_connected", "1 while it is connected to the broker.")
      .Add(has_broker);
  list.Begin(MetricType::Counter, "cluster_bytes_total", "Bytes of messages to and from the broker.");
  list.Add(link.traffic.sent, {{"direction", "sent"}});
  list.Add(link.traffic.received, {{"direction", "received"}});
  list.Begin(MetricType::Counter, "cluster_gaps_total",
             "Messages that did not arrive, and that it asked for again.")
      .Add(link.gaps);
  list.Begin(MetricType::Counter, "cluster_resends_total", "Messages that it sent again.").Add(link.resends);
  list.Begin(MetricType::Counter, "cluster_malformed_total", "Messages that made no sense, and were dropped.")
      .Add(link.malformed);
}

void AddEdges(MetricList& list, const std::vector<EdgeReport>& edges) {
  list.Begin(MetricType::Gauge, "cluster_edges", "Edges in the world.").Add(edges.size());
  const auto slowest = std::ranges::max_element(edges, {}, &EdgeReport::lag);
  list.Begin(MetricType::Gauge, "cluster_lag_seconds",
             "How far the slowest edge is behind the world's frames.")
      .Add(slowest != edges.end() ? ToSeconds(slowest->lag) : 0);
}

}  // namespace

std::string WriteMetrics(const Metrics& metrics) {
  MetricList list;
  list.Begin(MetricType::Gauge, "build_info", "Always 1.").Add(1, {{"version", THRONG_VERSION}});
  list.Begin(MetricType::Gauge, "clients", "Clients that have a seat.").Add(metrics.clients);
  list.Begin(MetricType::Gauge, "suspended_clients", "Those of them that have no connection.")
      .Add(metrics.suspended);
  list.Begin(MetricType::Counter, "resumes_total", "Clients that came back by another connection.")
      .Add(metrics.resumes);
  list.Begin(MetricType::Gauge, "max_clients", "The seats there are.").Add(metrics.max_clients);
  list.Begin(MetricType::Gauge, "draining", "1 once joins are refused for good.").Add(metrics.is_draining);
  list.Begin(MetricType::Gauge, "overloaded", "1 while the tick thread sheds load.")
      .Add(metrics.is_overloaded);
  AddTick(list, metrics.tick);
  AddShards(list, metrics.shards);
  AddServices(list, metrics);
  if (metrics.cluster) {
    AddLink(list, metrics.cluster->link, metrics.has_broker);
    AddEdges(list, metrics.cluster->edges);
  }
  return list.Text();
}

std::string WriteMetrics(const EdgeStatus& edge) {
  MetricList list;
  list.Begin(MetricType::Gauge, "build_info", "Always 1.").Add(1, {{"version", THRONG_VERSION}});
  list.Begin(MetricType::Gauge, "clients", "Clients that are connected to this edge.").Add(edge.clients);
  list.Begin(MetricType::Gauge, "draining", "1 once joins are refused for good.").Add(edge.is_draining);
  list.Begin(MetricType::Gauge, "cluster_serving", "1 while it is in touch with a world.")
      .Add(edge.is_serving);
  list.Begin(MetricType::Gauge, "cluster_lag_seconds", "How long its next frame is overdue.")
      .Add(ToSeconds(edge.lag));
  list.Begin(MetricType::Gauge, "cluster_round_trip_seconds", "The shortest recent round trip to the world.")
      .Add(ToSeconds(edge.round_trip));
  AddLink(list, edge.link, edge.has_broker);
  AddShards(list, edge.shards);
  return list.Text();
}

}  // namespace throng
