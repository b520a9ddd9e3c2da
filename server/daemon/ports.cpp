#include "server/daemon/ports.h"

#include <spdlog/spdlog.h>

#include "server/base/open_files.h"
#include "server/config/settings/settings_loader.h"
#include "server/daemon/thread_counts.h"

namespace throng {
namespace {

// A second server on a machine is given another Server.Port or a role, and should start with only that.
Result<std::unique_ptr<HttpPort>> OpenAdminPort(const Settings& settings) {
  Result<std::unique_ptr<HttpPort>> port = HttpPort::Open(settings.admin_address, settings.admin_port);
  const Settings defaults = LoadSettings({})->effective;
  if (!port && settings.admin_port == defaults.admin_port &&
      (settings.port != defaults.port || settings.role != defaults.role)) {
    spdlog::warn("{}, so the admin port is a free one; set Admin.Port", port.GetError().message);
    port = HttpPort::Open(settings.admin_address, 0);
  }
  if (!port) return Error{port.GetError().message + " (see Admin.Address and Admin.Port)"};
  return port;
}

// It has no transports if it is off.
Result<WebSocketPort> OpenBrowserPort(const Settings& settings, const KeyRing& keys) {
  if (settings.websocket_port < 0) return WebSocketPort{};
  const size_t files = RaiseOpenFileLimit();
  const size_t spare_files = 256 + settings.services.size() * static_cast<size_t>(settings.max_connections);
  WebSocketOptions options{
      .addresses = settings.websocket_addresses,
      .port = static_cast<uint16_t>(settings.websocket_port),
      .shards = ShardCount(settings),
      .max_sockets = files - std::min(files, spare_files),
      .access = {settings.origins},
      .identity = keys.GetCertificate() != nullptr ? keys.GetCertificate()->Identity() : nullptr,
      .warn = [](const std::string& line) { spdlog::warn("{}", line); }};
  if (options.addresses.empty()) {
    options.addresses = {settings.address};
    if (settings.address == "127.0.0.1") options.spare_address = "::1";
    if (settings.address == "0.0.0.0") options.spare_address = "::";
  }
  for (const std::string& proxy : settings.proxies)
    options.access.proxies.push_back(IpNetwork::Parse(proxy).value_or(IpNetwork{}));
  if (std::cmp_less(options.max_sockets, settings.max_clients))
    spdlog::warn(
        "the limit on open files leaves room for {} WebSockets; raise it with ulimit -n or LimitNOFILE",
        options.max_sockets);
  Result<WebSocketPort> port = OpenWebSocketPort(options);
  if (!port) return Error{port.GetError().message + " (see WebSocket.Addresses and Server.WebSocketPort)"};
  return port;
}

}  // namespace

std::vector<Transport*> Ports::Transports() const {
  std::vector<Transport*> transports;
  for (const auto* list : {&udp.transports, &browsers.transports}) {
    for (const auto& transport : *list) transports.push_back(transport.get());
  }
  return transports;
}

Result<Ports> OpenPorts(const Settings& settings, const KeyRing& keys) {
  Ports ports;
  if (!settings.IsWorld()) {
    Result<UdpPort> udp = OpenUdpPort(settings.address, static_cast<uint16_t>(settings.port),
                                      ShardCount(settings), settings.max_clients);
    if (!udp) return Error{udp.GetError().message + " (see Server.Address and Server.Port)"};
    if (std::cmp_less(udp->buffered_clients, settings.max_clients)) {
      spdlog::warn("the kernel's socket buffers suit {} clients; for more, raise net.core.rmem_max to {}",
                   udp->buffered_clients, kWantedSocketBufferBytes);
    }
    Result<WebSocketPort> browsers = OpenBrowserPort(settings, keys);
    if (!browsers) return browsers.GetError();
    ports = {std::move(*udp), std::move(*browsers)};
  }
  Result<std::unique_ptr<HttpPort>> admin = OpenAdminPort(settings);
  if (!admin) return admin.GetError();
  ports.admin = std::move(*admin);

  const bool is_closed = !IsLoopback(settings.admin_address) && keys.AdminTokens().empty();
  ports.announcements.push_back(
      fmt::format("admin port at http://{}:{}/{}", settings.admin_address, ports.admin->Number(),
                  is_closed ? " (health and metrics only: there is no Admin.TokenFile)" : ""));
  for (const std::string& url : ports.browsers.urls) ports.announcements.push_back("WebSocket at " + url);
  return ports;
}

}  // namespace throng
