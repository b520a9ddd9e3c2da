#include "protocol/transport/websocket/websocket_port.h"

#include <boost/asio/ip/v6_only.hpp>
#include <fcntl.h>

#include <atomic>
#include <ranges>
#include <sstream>

#include "common/base/text.h"
#include "protocol/transport/connect_gate.h"
#include "protocol/transport/websocket/beast_transport.h"

namespace throng {
namespace {

using boost::asio::ip::tcp;
using Acceptor = boost::asio::basic_socket_acceptor<tcp, boost::asio::io_context::executor_type>;

// Those beyond this wait in the kernel's queue. A TLS handshake takes up to a millisecond.
constexpr int kAcceptsPerSecond = 250;
constexpr int kAcceptBurst = 16;
constexpr Duration kRecountInterval = std::chrono::milliseconds(100);

class Listener final : public BeastTransport {
 public:
  // Every shard takes sockets from the same queues. They count theirs in `sockets`.
  Listener(WebSocketOptions options, std::span<Acceptor> acceptors,
           std::shared_ptr<std::atomic<size_t>> sockets)
      : options_(std::move(options)), sockets_(std::move(sockets)) {
    for (Acceptor& acceptor : acceptors) {
      acceptors_
          .emplace_back(Io().get_executor(), acceptor.local_endpoint().protocol(),
                        fcntl(acceptor.native_handle(), F_DUPFD_CLOEXEC, 0))
          .non_blocking(true);
    }
  }

 private:
  void OpenSocket(PeerId peer, const std::string& /*url*/) override { OnClose(peer, 0); }

  void ServeSockets() override {
    if (Now() >= next_count_) CountStrangers();
    *sockets_ += Entries().size() - std::exchange(counted_, Entries().size());
    for (bool has_more = true; has_more;) {
      has_more = false;
      for (Acceptor& acceptor : acceptors_) has_more |= TakeSocket(acceptor);
    }
    BeastTransport::ServeSockets();
  }

  void CountStrangers() {
    next_count_ = Now() + kRecountInterval;
    gate_.ForgetWaiting();
    size_t upgrading = 0;
    for (const Entry& entry : std::views::reverse(Entries())) {
      if (entry.stranger) gate_.CountWaiting(*entry.stranger);
      if (!entry.peer && ++upgrading > kMaxUpgrading) entry.socket->Abort();
    }
  }

  bool TakeSocket(Acceptor& acceptor) {
    if (!accepts_.HasRoom(Now())) return false;
    TcpSocket socket(Io());
    tcp::endpoint remote;
    boost::system::error_code error;
    std::ignore = acceptor.accept(socket, remote, error);
    if (error) return false;
    if (*sockets_ >= options_.max_sockets) {
      Warn("the process may open no more files; raise its limit with ulimit -n or LimitNOFILE");
      accepts_.Spend(Now());
      return true;
    }

    const IpAddress peer = IpAddress::Parse(remote.address().to_string()).value_or(IpAddress{});
    const bool is_proxy = options_.access.IsProxy(peer);
    if (!is_proxy && !gate_.Allow(peer.Customer(), Now())) {
      Warn("too many are connecting from " + remote.address().to_string() +
           "; if that is a proxy, name it in WebSocket.Proxies");
      return ++refused_ % kAcceptBurst != 0;
    }
    accepts_.Spend(Now());
    Entry& entry = AddSocket(std::move(socket), [this, peer](Entry& own, const UpgradeRequest& request) {
      return Judge(own, peer, request);
    });
    if (!is_proxy) entry.stranger = peer.Customer();
    entry.socket->Accept(options_.identity.get());
    return true;
  }

  std::optional<UpgradeRefusal> Judge(Entry& entry, const IpAddress& peer, const UpgradeRequest& request) {
    if (!options_.access.Allows(request.origin)) {
      Warn("the page's origin " + Quote(request.origin.value_or("")) + " is not in WebSocket.Origins");
      return UpgradeRefusal{403, "pages from this origin may not connect"};
    }
    if (entry.stranger) return std::nullopt;
    const uint64_t customer = options_.access.ClientOf(peer, request.forwarded_for).Customer();
    if (!gate_.Allow(customer, Now()))
      return UpgradeRefusal{429, "too many are connecting from this address"};
    entry.stranger = customer;
    return std::nullopt;
  }

  void Warn(const std::string& cause) {
    if (warnings_.Admit(Now())) options_.warn("refused a WebSocket: " + cause);
  }

  WebSocketOptions options_;
  std::shared_ptr<std::atomic<size_t>> sockets_;
  size_t counted_ = 0;
  std::vector<Acceptor> acceptors_;
  RateLimit accepts_{kAcceptsPerSecond, kAcceptBurst};
  int64_t refused_ = 0;  // each is little work, so a round goes on through several
  ConnectGate gate_;
  Instant next_count_;
  RateLimit warnings_{1, 5};
};

Acceptor Listen(boost::asio::io_context& io, const tcp::endpoint& endpoint) {
  Acceptor acceptor(io, endpoint.protocol());
  acceptor.set_option(tcp::acceptor::reuse_address(true));
  if (endpoint.address().is_v6()) acceptor.set_option(boost::asio::ip::v6_only(true));
  acceptor.bind(endpoint);
  acceptor.listen(tcp::acceptor::max_listen_connections);
  return acceptor;
}

}  // namespace

Result<WebSocketPort> OpenWebSocketPort(const WebSocketOptions& options) {
  WebSocketPort port{.port = options.port};
  boost::asio::io_context io;
  std::vector<Acceptor> acceptors;
  std::vector<std::string> addresses = options.addresses;
  if (!options.spare_address.empty()) addresses.push_back(options.spare_address);
  for (const std::string& address : addresses) {
    try {
      const tcp::endpoint bound =
          acceptors.emplace_back(Listen(io, {boost::asio::ip::make_address(address), port.port}))
              .local_endpoint();
      port.port = bound.port();
      port.urls.push_back((std::ostringstream() << (options.identity ? "wss://" : "ws://") << bound).str());
    } catch (const boost::system::system_error& error) {
      if (address != options.spare_address || error.code() == boost::asio::error::address_in_use)
        return Error{"cannot listen on " + address + " at TCP port " + std::to_string(port.port) + ": " +
                     error.code().message()};
    }
  }
  const auto sockets = std::make_shared<std::atomic<size_t>>();
  for (int shard = 0; shard < options.shards; ++shard)
    port.transports.push_back(std::make_unique<Listener>(options, acceptors, sockets));
  return port;
}

}  // namespace throng
