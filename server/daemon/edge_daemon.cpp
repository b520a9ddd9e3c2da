// The run of an edge.
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "common/base/text.h"
#include "server/admin/routes.h"
#include "server/daemon/ports.h"
#include "server/daemon/roles.h"

namespace throng {
namespace {

// For its last clients to hear that they should resume elsewhere.
constexpr Duration kFarewellTime = std::chrono::milliseconds(300);

std::string HostName() {
  std::array<char, 65> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

// An edge that listens on every address is taken to be reached by the one that the broker sees.
Result<Endpoints> FindEndpoints(const Settings& settings, const Ports& ports, const NatsBroker& broker) {
  const HostAndPort own{settings.address == "0.0.0.0" ? broker.OwnAddress() : settings.address};
  const HostAndPort place = SplitHostAndPort(settings.public_address).value_or(own);
  const Result<Address> address = ResolveAddress(place.host, place.port.value_or(ports.udp.port));
  if (!address)
    return Error{"Cluster.PublicAddress: " +
                 (settings.public_address.empty() ? "it must be set" : address.GetError().message)};
  Endpoints endpoints{{*address}};
  if (ports.browsers.urls.empty()) return endpoints;
  const std::string& url = ports.browsers.urls.front();
  endpoints.urls = {settings.public_url.empty()
                        ? url.substr(0, url.find("//") + 2) + place.host + url.substr(url.rfind(':'))
                        : settings.public_url};
  return endpoints;
}

// It may drain first. Then it leaves its clients to resume elsewhere.
class EdgeLifetime {
 public:
  // `announce` is called whenever it begins to serve a world.
  EdgeLifetime(RunningEdge& edge, const Settings& settings, std::function<void(const EdgeServer&)> announce)
      : edge_(edge), settings_(settings), announce_(std::move(announce)) {}

  void Stop(bool drains, Instant now) { drains ? edge_.Drain() : Close(now); }

  bool Poll(Instant now) {
    if (closed_) return now - *closed_ < kFarewellTime;
    const EdgeStatus status = edge_.Status();
    if (status.is_serving && announced_.lock() != status.server) {
      announced_ = status.server;
      announce_(*status.server);
    }
    if (status.is_draining && !draining_since_) {
      spdlog::info("draining: {} clients have {} s to move to other edges", status.clients,
                   settings_.drain_seconds);
      draining_since_ = now;
    }
    if (draining_since_ &&
        (status.clients == 0 || now - *draining_since_ >= std::chrono::seconds(settings_.drain_seconds))) {
      spdlog::info("drained, with {} clients left; shutting down", status.clients);
      Close(now);
    }
    if (status.failure) {
      outcome = *status.failure;
      Close(now);
    }
    return true;
  }

  Result<> outcome;

 private:
  void Close(Instant now) {
    edge_.Close();
    closed_ = closed_.value_or(now);
  }

  RunningEdge& edge_;
  const Settings& settings_;  // the live ones
  std::function<void(const EdgeServer&)> announce_;
  std::weak_ptr<const EdgeServer> announced_;
  std::optional<Instant> draining_since_;
  std::optional<Instant> closed_;
};

}  // namespace

Result<> RunEdge(const Process& process) {
  const Settings settings = process.live.Current();
  if (const std::optional<std::string> warning = process.keys.Warning()) spdlog::warn("{}", *warning);
  Result<Ports> ports = OpenPorts(settings, process.keys);
  if (!ports) return ports.GetError();
  const Result<Endpoints> endpoints = FindEndpoints(settings, *ports, *process.broker);
  if (!endpoints) return endpoints.GetError();

  const AuthOptions& auth = process.keys.Options();
  const std::string name = fmt::format("{}:{}", HostName(), ports->udp.port);
  EdgeLink link(*process.broker, {settings.cluster_name, RandomId(), name, settings.region, *endpoints, auth},
                ports->Transports());
  RunningEdge edge(link, *process.broker, settings.shed_load);
  Admin admin(EdgeRoutes(edge), std::move(ports->admin), settings, process.keys.AdminTokens(),
              process.live.List());
  for (const std::string& line : ports->announcements) process.logging.Announce(line);
  spdlog::info("looking for the world {} at {}", Quote(settings.cluster_name), settings.cluster_url);

  EdgeLifetime lifetime(edge, process.live.Current(), [&](const EdgeServer& server) {
    process.logging.Announce(DescribeKey(server.PublicKey(), auth));
    process.logging.Announce(fmt::format("listening on {}:{} (an edge of {}, game {}, reached at {})",
                                         settings.address, ports->udp.port, Quote(settings.cluster_name),
                                         Quote(server.Game().name), NameOf(endpoints->addresses.front())));
  });
  process.supervisor.Run({admin, link.Tokens(), [] {}, std::bind_front(&EdgeLifetime::Stop, &lifetime),
                          std::bind_front(&EdgeLifetime::Poll, &lifetime)});
  return lifetime.outcome;
}

}  // namespace throng
