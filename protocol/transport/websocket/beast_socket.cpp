#include "protocol/transport/websocket/beast_socket.h"

#include <boost/asio/connect.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/websocket/stream.hpp>

#include <deque>

#include "protocol/transport/websocket/beast_stream.h"
#include "protocol/transport/websocket/bundles.h"

namespace throng {
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using boost::asio::ip::tcp;
using boost::system::error_code;

class BeastSocket::State : public std::enable_shared_from_this<State> {
 public:
  State(TcpSocket socket, Hooks hooks) : hooks_(std::move(hooks)), stream_(std::move(socket)) {
    stream_.binary(true);
    stream_.auto_fragment(false);
    stream_.read_message_max(kMaxBundleBytes);
    stream_.control_callback([this](websocket::frame_type, boost::beast::string_view) {
      if (!has_ended_) hooks_.on_ping();
    });
    stream_.set_option(websocket::stream_base::decorator(
        [](websocket::response_type& response) { response.set(http::field::server, "throngd"); }));
  }

  void Accept(const TlsIdentity* identity) {
    Tcp().rate_policy().read_limit(kBytesPerSecondOfStranger);
    SendAtOnce();
    if (identity == nullptr) return ReadRequest();
    tls_ = identity->Context();
    stream_.next_layer().Secure(*tls_).async_handshake(boost::asio::ssl::stream_base::server,
                                                       Next{shared_from_this(), &State::ReadRequest});
  }

  void Connect(const std::vector<tcp::endpoint>& endpoints, const std::string& host,
               const std::string& path) {
    host_ = host;
    path_ = path;
    boost::asio::async_connect(Tcp().socket(), endpoints, Next{shared_from_this(), &State::AskToUpgrade});
  }

  void Admit() { Tcp().rate_policy().read_limit(kBytesPerSecondOfAdmitted); }

  void Write(std::vector<uint8_t> message) {
    if (has_ended_ || waiting_bytes_ > kMaxWaitingBytes) return;
    waiting_bytes_ += message.size();
    waiting_.push_back(std::move(message));
    if (waiting_.size() == 1) WriteNext();
    if (waiting_bytes_ > kMaxWaitingBytes) hooks_.on_fault(DisconnectReason::kTooSlow);
  }

  void Close(int code) {
    if (!is_open_) return Abort();
    close_code_ = static_cast<uint16_t>(code);
    if (waiting_.empty()) WriteNext();
  }

  // Whatever is under way fails, and so ends it.
  void Abort() { Tcp().close(); }

  void Forget() {
    has_ended_ = true;
    Abort();
  }

 private:
  // The completion of any operation. With one type, Beast's templates are compiled fewer times.
  struct Next {
    std::shared_ptr<State> state;
    void (State::*step)() = nullptr;

    void operator()(error_code error, const auto&... /*result*/) const {
      if (state->has_ended_) return;
      error ? state->Fail(error) : std::invoke(step, *state);
    }
  };

  OptionalTlsStream::Tcp& Tcp() { return stream_.next_layer().next_layer(); }

  void SendAtOnce() {
    error_code ignored;
    std::ignore = Tcp().socket().set_option(tcp::no_delay(true), ignored);
  }

  void ReadRequest() {
    request_ = std::make_unique<http::request_parser<http::empty_body>>();
    request_->header_limit(kMaxRequestBytes);
    http::async_read(stream_.next_layer(), buffer_, *request_, Next{shared_from_this(), &State::Judge});
  }

  void Judge() {
    const auto& request = request_->get();
    UpgradeRequest upgrade;
    for (const auto& field : request) {
      // Two origins together are no origin that is allowed.
      if (field.name() == http::field::origin)
        upgrade.origin = (upgrade.origin ? *upgrade.origin + " " : "") + std::string(field.value());
      if (boost::beast::iequals(field.name_string(), "X-Forwarded-For"))
        upgrade.forwarded_for += "," + std::string(field.value());
    }
    const std::optional<UpgradeRefusal> refusal =
        websocket::is_upgrade(request) ? hooks_.judge(upgrade)
                                       : UpgradeRefusal{426, "this port takes only WebSocket connections"};
    if (!refusal) return stream_.async_accept(request, Next{shared_from_this(), &State::Open});
    refusal_ = std::make_unique<http::response<http::string_body>>(static_cast<http::status>(refusal->status),
                                                                   request.version(), refusal->text + "\n");
    refusal_->set(http::field::content_type, "text/plain");
    refusal_->keep_alive(false);
    refusal_->prepare_payload();
    http::async_write(stream_.next_layer(), *refusal_, Next{shared_from_this(), &State::End});
  }

  void AskToUpgrade() {
    SendAtOnce();
    stream_.async_handshake(host_, path_, Next{shared_from_this(), &State::Open});
  }

  void Open() {
    request_.reset();
    is_open_ = true;
    hooks_.on_open();
    ReadNext();
  }

  void ReadNext() {
    buffer_.clear();
    stream_.async_read(buffer_, Next{shared_from_this(), &State::Deliver});
  }

  void Deliver() {
    if (stream_.got_text()) hooks_.on_fault(DisconnectReason::kBadMessage);
    hooks_.on_message({static_cast<const uint8_t*>(buffer_.cdata().data()), buffer_.size()});
    ReadNext();
  }

  void WriteNext() {
    if (!waiting_.empty()) {
      stream_.async_write(boost::asio::buffer(waiting_.front()),
                          Next{shared_from_this(), &State::FinishWrite});
    } else if (close_code_ && stream_.is_open()) {
      stream_.async_close(*close_code_, Next{shared_from_this(), &State::End});
    }
  }

  void FinishWrite() {
    waiting_bytes_ -= waiting_.front().size();
    waiting_.pop_front();
    WriteNext();
  }

  void Fail(error_code error) {
    if (is_open_ &&
        (error == websocket::condition::protocol_violation || error == websocket::error::message_too_big))
      hooks_.on_fault(DisconnectReason::kBadMessage);
    End();
  }

  void End() {
    Forget();
    hooks_.on_close(is_open_ ? stream_.reason().code : 0);
  }

  Hooks hooks_;
  std::shared_ptr<boost::asio::ssl::context> tls_;
  websocket::stream<OptionalTlsStream, false> stream_;
  boost::beast::flat_buffer buffer_{2 * kMaxBundleBytes};
  std::unique_ptr<http::request_parser<http::empty_body>> request_;
  std::unique_ptr<http::response<http::string_body>> refusal_;
  std::string host_;
  std::string path_;

  std::deque<std::vector<uint8_t>> waiting_;  // the first is being written
  size_t waiting_bytes_ = 0;
  std::optional<uint16_t> close_code_;
  bool is_open_ = false;
  bool has_ended_ = false;
};

BeastSocket::BeastSocket(TcpSocket socket, Hooks hooks)
    : state_(std::make_shared<State>(std::move(socket), std::move(hooks))) {}
BeastSocket::~BeastSocket() { state_->Forget(); }

void BeastSocket::Accept(const TlsIdentity* identity) { state_->Accept(identity); }
void BeastSocket::Connect(const std::vector<tcp::endpoint>& endpoints, const std::string& host,
                          const std::string& path) {
  state_->Connect(endpoints, host, path);
}
void BeastSocket::Admit() { state_->Admit(); }
void BeastSocket::Write(std::vector<uint8_t> message) { state_->Write(std::move(message)); }
void BeastSocket::Close(int code) { state_->Close(code); }
void BeastSocket::Abort() { state_->Abort(); }

}  // namespace throng
