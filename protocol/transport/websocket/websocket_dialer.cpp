#include "protocol/transport/websocket/websocket_dialer.h"

#include <algorithm>

#include "common/base/text.h"
#include "protocol/transport/websocket/beast_transport.h"
#include "protocol/transport/websocket/websocket_access.h"

namespace throng {
namespace {

using boost::asio::ip::tcp;

class Dialer final : public BeastTransport {
 public:
  Dialer(std::vector<tcp::endpoint> endpoints, std::string host, std::string path)
      : endpoints_(std::move(endpoints)), host_(std::move(host)), path_(std::move(path)) {}

 private:
  void OpenSocket(PeerId peer) override {
    Entry& entry = AddSocket(TcpSocket(Io()));
    Attach(entry, peer);
    entry.socket->Connect(endpoints_, host_, path_);
  }

  std::vector<tcp::endpoint> endpoints_;
  std::string host_;
  std::string path_;
};

}  // namespace

Result<Route> DialWebSocket(const std::string& url) {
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
  const std::vector<tcp::endpoint> endpoints(found.begin(), found.end());
  const bool is_loopback = std::ranges::all_of(
      endpoints, [](const tcp::endpoint& endpoint) { return endpoint.address().is_loopback(); });
  return Route{std::make_unique<Dialer>(endpoints, host, rest == host ? "/" : rest.substr(host.size())),
               is_loopback ? kLoopback : Address{}};
}

}  // namespace throng
