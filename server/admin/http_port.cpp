#include "server/admin/http_port.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <curl/curl.h>
#include <pthread.h>

#include <algorithm>
#include <thread>

#include "common/base/text.h"
#include "server/admin/answers.h"

namespace throng {
namespace {

namespace net = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using net::ip::tcp;
using HttpRequestMessage = http::request<http::string_body>;

constexpr Duration kLingerLimit = std::chrono::milliseconds(500);
constexpr Duration kAcceptPause = std::chrono::milliseconds(50);

std::string Unescape(const std::string& text) {
  int size = 0;
  const std::unique_ptr<char, decltype(&curl_free)> plain(
      curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &size), curl_free);
  if (!plain) throw std::bad_alloc();
  return {plain.get(), static_cast<size_t>(size)};
}

// What comes before the first separator, which is taken off the text with it.
std::string TakeUntil(std::string& text, char separator) {
  std::string first = text.substr(0, text.find(separator));
  text.erase(0, first.size() + 1);
  return first;
}

HttpCall CallOf(HttpRequestMessage request) {
  std::string target(request.target());
  HttpCall call{.method = request.method() == http::verb::head ? "GET" : std::string(request.method_string()),
                .path = Unescape(TakeUntil(target, '?')),
                .body = std::move(request.body())};
  std::ranges::replace(target, '+', ' ');
  while (!target.empty()) {
    std::string value = TakeUntil(target, '&');
    if (const std::string name = TakeUntil(value, '='); !name.empty())
      call.query.emplace(Unescape(name), Unescape(value));
  }
  for (const auto& field : request) {
    call.headers[ToLower(std::string(field.name_string()))] = std::string(field.value());
  }
  return call;
}

}  // namespace

// One thread does all reading and writing. A handler may wait for a shard, so handlers have threads of their
// own.
class HttpPort::Listener {
 public:
  Listener() = default;
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() {
    io_.stop();
    if (thread_.joinable()) thread_.join();
  }

  // Returns the port's number, or throws.
  int Bind(const std::string& address, int port) {
    acceptor_ =
        tcp::acceptor(io_, tcp::resolver(io_).resolve(address, std::to_string(port)).begin()->endpoint());
    return acceptor_.local_endpoint().port();
  }

  void Start(size_t max_body_bytes, Handler handler) {
    max_body_bytes_ = max_body_bytes;
    handler_ = std::move(handler);
    Accept();
    thread_ = std::thread([this] {
      pthread_setname_np(pthread_self(), "admin");
      io_.run();
    });
  }

 private:
  friend class Exchange;

  void Accept();

  size_t max_body_bytes_ = 0;
  Handler handler_;
  std::atomic<size_t> connections_ = 0;
  net::io_context io_;
  tcp::acceptor acceptor_{io_};
  net::steady_timer pause_{io_};
  net::thread_pool handlers_{kHandlerThreads};
  std::thread thread_;
};

// One request and its answer. With one to a connection, no body can be taken for a second request that has no
// Origin.
class HttpPort::Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(Listener& listener, tcp::socket socket) : listener_(listener), stream_(std::move(socket)) {
    ++listener_.connections_;
  }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() { --listener_.connections_; }

  void ReadHead() {
    parser_.header_limit(kMaxHeadBytes);
    parser_.body_limit(listener_.max_body_bytes_);
    stream_.expires_at(accepted_ + kHeadLimit);
    http::async_read_header(stream_, buffer_, parser_, Then(&Exchange::InviteBody));
  }

 private:
  // The completion of a read or a write.
  std::function<void(error_code, size_t)> Then(void (Exchange::*next)()) {
    return [self = shared_from_this(), next](error_code error, size_t /*bytes*/) {
      error ? self->Refuse(error) : std::invoke(next, *self);
    };
  }

  void InviteBody() {
    static constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
    stream_.expires_at(accepted_ + kConnectionLimit);
    if (!boost::beast::iequals(parser_.get()[http::field::expect], "100-continue")) return ReadBody();
    net::async_write(stream_, net::buffer(kContinue.data(), kContinue.size()), Then(&Exchange::ReadBody));
  }

  void ReadBody() { http::async_read(stream_, buffer_, parser_, Then(&Exchange::Handle)); }

  void Handle() {
    wants_body_ = parser_.get().method() != http::verb::head;
    net::post(listener_.handlers_, [self = shared_from_this(), call = CallOf(parser_.release())]() mutable {
      HttpAnswer answer = self->AnswerTo(call);
      net::io_context& io = self->listener_.io_;
      net::post(io, [self = std::move(self), answer = std::move(answer)]() mutable {
        self->Write(std::move(answer));
      });
    });
  }

  HttpAnswer AnswerTo(const HttpCall& call) const {
    if (call.path.size() > kMaxPathBytes) return ErrorAnswer(404, "the path is too long for any route");
    try {
      return listener_.handler_(call);
    } catch (const std::exception& error) {
      return ErrorAnswer(500, error.what());
    }
  }

  // A connection that has broken or run out of time gets no answer.
  void Refuse(error_code error) {
    if (error == http::error::body_limit) return Write(ErrorAnswer(413, "the body is too long"));
    if (error.category() == make_error_code(http::error::bad_method).category() &&
        error != http::error::end_of_stream)
      Write(ErrorAnswer(400, "the request is malformed or too long: " + error.message()));
  }

  void Write(HttpAnswer answer) {
    response_.result(static_cast<unsigned>(answer.status));
    response_.set(http::field::content_type, answer.type);
    for (const auto& [name, value] : answer.headers) response_.insert(name, value);
    response_.keep_alive(false);
    response_.content_length(answer.body.size());
    if (wants_body_) response_.body() = std::move(answer.body);
    http::async_write(stream_, response_, Then(&Exchange::Linger));
  }

  // Closing with anything unread would reset the connection, and the answer could be lost.
  void Linger() {
    error_code ignored;
    std::ignore = stream_.socket().shutdown(tcp::socket::shutdown_send, ignored);
    stream_.expires_after(kLingerLimit);
    Discard();
  }

  void Discard() { stream_.async_read_some(buffer_.prepare(kMaxHeadBytes), Then(&Exchange::Discard)); }

  Listener& listener_;
  std::chrono::steady_clock::time_point accepted_ = std::chrono::steady_clock::now();
  boost::beast::tcp_stream stream_;
  boost::beast::flat_buffer buffer_{size_t{4} * kMaxHeadBytes};
  http::request_parser<http::string_body> parser_;
  http::response<http::string_body> response_;
  bool wants_body_ = true;
};

// A connection that is one too many is closed at once, so that the process keeps its files for saves.
void HttpPort::Listener::Accept() {
  acceptor_.async_accept([this](error_code error, tcp::socket socket) {
    if (!error && connections_ < kMaxConnections)
      std::make_shared<Exchange>(*this, std::move(socket))->ReadHead();
    pause_.expires_after(error ? kAcceptPause : Duration::zero());
    pause_.async_wait([this](error_code /*error*/) { Accept(); });
  });
}

HttpPort::HttpPort() : listener_(std::make_unique<Listener>()) {}
HttpPort::~HttpPort() = default;

Result<std::unique_ptr<HttpPort>> HttpPort::Open(const std::string& address, int port) {
  std::unique_ptr<HttpPort> opened(new HttpPort);
  try {
    opened->number_ = opened->listener_->Bind(address, port);
  } catch (const boost::system::system_error& error) {
    return Error{"cannot listen on " + address + ":" + std::to_string(port) +
                 " for TCP: " + error.code().message()};
  }
  return opened;
}

void HttpPort::Serve(size_t max_body_bytes, Handler handler) {
  listener_->Start(max_body_bytes, std::move(handler));
}

}  // namespace throng
