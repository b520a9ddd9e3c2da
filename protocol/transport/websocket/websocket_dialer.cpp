#include "protocol/transport/websocket/websocket_dialer.h"

#include <algorithm>
#include <map>

#include "common/base/text.h"
#include "protocol/transport/websocket/beast_transport.h"
#include "protocol/transport/websocket/websocket_access.h"

namespace throng {
namespace {

using boost::asio::ip::tcp;

struct Destination {
  std::vector<tcp::endpoint> endpoints;
  std::string host;
  std::string path;
};

Result<Destination> Resolve(const std::string& url) {
  constexpr std::string_view kScheme = "ws://";
  const std::string rest = url.starts_with(kScheme) ? url.substr(kScheme.size()) : "";
  const std::string host = rest.substr(0, rest.find('/'));
  const std::optional<HostAndPort> place = SplitHostAndPort(host);
  if (!place) return Error{Quote(url) + " is not ws://HOST:PORT; the tools have no TLS"};

  boost::asio::io_context io;
  boost::system::error_code error;
  const auto found = tcp::resolver(io).resolve(place->host, std::to_string(place->port.value_or(80)),
                                               tcp::resolver::numeric_service, error);
  if (error) return Error{"no address for " + Quote(place->host), true};
  return Destination{{found.begin(), found.end()}, host, rest == host ? "/" : rest.substr(host.size())};
}

class Dialer final : public BeastTransport {
 public:
  explicit Dialer(Destination first) : destinations_{{"", std::move(first)}} {}

 private:
  // A socket that has nowhere to go fails like any other.
  void OpenSocket(PeerId peer, const std::string& url) override {
    if (destinations_[url].endpoints.empty()) {
      const Result<Destination> resolved = Resolve(url);
      destinations_[url] = resolved ? *resolved : Destination{};
    }
    const auto& [endpoints, host, path] = destinations_[url];
    Entry& entry = AddSocket(TcpSocket(Io()));
    Attach(entry, peer);
    entry.socket->Connect(endpoints, host, path);
  }

  std::map<std::string, Destination> destinations_;  // by URL
};

}  // namespace

Result<Route> DialWebSocket(const std::string& url) {
  const Result<Destination> destination = Resolve(url);
  if (!destination) return destination.GetError();
  const bool is_loopback = std::ranges::all_of(
      destination->endpoints, [](const tcp::endpoint& endpoint) { return endpoint.address().is_loopback(); });
  return Route{std::make_unique<Dialer>(*destination), is_loopback ? kLoopback : Address{}};
}

}  // namespace throng
