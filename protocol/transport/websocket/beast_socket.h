// One WebSocket, from its handshakes to its close. Only its .cpp sees Beast's WebSocket, which is slow to
// compile.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "protocol/transport/transport.h"
#include "protocol/transport/websocket/tls_identity.h"

namespace throng {

using TcpSocket =
    boost::asio::basic_stream_socket<boost::asio::ip::tcp, boost::asio::io_context::executor_type>;

struct UpgradeRequest {
  std::optional<std::string> origin;
  std::string forwarded_for;
};

struct UpgradeRefusal {
  unsigned status = 0;
  std::string text;
};

class BeastSocket {
 public:
  static constexpr size_t kMaxRequestBytes = size_t{16} << 10;
  // A socket that came in is read no faster than this, which bounds the work of frames that deliver nothing.
  static constexpr size_t kBytesPerSecondOfStranger = size_t{32} << 10;
  static constexpr size_t kBytesPerSecondOfAdmitted = size_t{512} << 10;
  // Only one who says that it has read what it has not can have more waiting than this.
  static constexpr size_t kMaxWaitingBytes = 2 * kMaxReliableBytesInFlight;

  // They are called from the socket's io_context, and none after `on_close`.
  struct Hooks {
    std::function<std::optional<UpgradeRefusal>(const UpgradeRequest&)> judge;
    std::function<void()> on_open;
    std::function<void(Bytes)> on_message;
    std::function<void()> on_ping;
    std::function<void(DisconnectReason)> on_fault;
    std::function<void(int code)> on_close;
  };

  BeastSocket(TcpSocket socket, Hooks hooks);
  BeastSocket(const BeastSocket&) = delete;
  BeastSocket& operator=(const BeastSocket&) = delete;
  ~BeastSocket();

  // One of these comes first. Without an identity there is no TLS.
  void Accept(const TlsIdentity* identity);
  void Connect(const std::vector<boost::asio::ip::tcp::endpoint>& endpoints, const std::string& host,
               const std::string& path);

  void Admit();
  void Write(std::vector<uint8_t> message);
  // After what has been written.
  void Close(int code);
  // At once, and without a word.
  void Abort();

 private:
  class State;

  std::shared_ptr<State> state_;  // which operations that are under way keep alive
};

}  // namespace throng
