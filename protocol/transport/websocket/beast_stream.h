// A TCP stream with or without TLS, so that Beast's WebSocket is compiled once for both.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/core/basic_stream.hpp>
#include <boost/beast/websocket/teardown.hpp>

#include <optional>

namespace throng {

// NOLINTBEGIN(readability-identifier-naming): Asio and Beast call these by name
class OptionalTlsStream {
 public:
  using executor_type = boost::asio::io_context::executor_type;
  using Tcp =
      boost::beast::basic_stream<boost::asio::ip::tcp, executor_type, boost::beast::simple_rate_policy>;
  using Tls = boost::asio::ssl::stream<Tcp&>;

  explicit OptionalTlsStream(Tcp::socket_type socket) : tcp_(std::move(socket)) {}

  Tls& Secure(boost::asio::ssl::context& context) { return tls_.emplace(tcp_, context); }

  executor_type get_executor() { return tcp_.get_executor(); }
  Tcp& next_layer() { return tcp_; }

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    tls_ ? tls_->async_read_some(buffers, std::forward<Handler>(handler))
         : tcp_.async_read_some(buffers, std::forward<Handler>(handler));
  }
  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    tls_ ? tls_->async_write_some(buffers, std::forward<Handler>(handler))
         : tcp_.async_write_some(buffers, std::forward<Handler>(handler));
  }

 private:
  Tcp tcp_;
  std::optional<Tls> tls_;
};

// The close frames have already marked the end, so TLS need not.
template <class Handler>
void async_teardown(boost::beast::role_type role, OptionalTlsStream& stream, Handler&& handler) {
  boost::beast::websocket::async_teardown(role, stream.next_layer().socket(), std::forward<Handler>(handler));
}
// NOLINTEND(readability-identifier-naming)

}  // namespace throng
