// What a listener and a dialer share: sockets of Beast's, served by the thread that uses the transport.
#pragma once

#include <boost/asio/executor_work_guard.hpp>

#include <list>

#include "protocol/transport/websocket/beast_socket.h"
#include "protocol/transport/websocket/websocket_transport.h"

namespace throng {

class BeastTransport : public WebSocketTransport {
 public:
  // For a socket to finish its handshakes, or its close.
  static constexpr Duration kHandshakeLimit = std::chrono::seconds(5);
  static constexpr Duration kCloseLimit = std::chrono::seconds(3);

  void Admit(PeerId peer) final;
  void Wait(Duration limit) final { io_.run_one_for(limit); }

 protected:
  struct Entry {
    std::unique_ptr<BeastSocket> socket;
    std::optional<PeerId> peer;
    std::optional<Instant> deadline;
    std::optional<uint64_t> stranger;  // the customer that it counts against, until it is admitted
  };

  // `judge` is for a socket that comes in.
  Entry& AddSocket(TcpSocket socket,
                   std::function<std::optional<UpgradeRefusal>(Entry&, const UpgradeRequest&)> judge = {});
  void Attach(Entry& entry, PeerId peer);
  // From the oldest.
  std::list<Entry>& Entries() { return entries_; }
  boost::asio::io_context& Io() { return io_; }

  void ServeSockets() override;

 private:
  void WriteSocket(PeerId peer, std::vector<uint8_t> message) final;
  void CloseSocket(PeerId peer, int code) final;
  void Open(Entry& entry);

  boost::asio::io_context io_{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work_{io_.get_executor()};
  std::list<Entry> entries_;
  std::vector<Entry*> by_peer_;
  Instant next_sweep_;
};

}  // namespace throng
