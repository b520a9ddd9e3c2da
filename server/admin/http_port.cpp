#include "server/admin/http_port.h"

#include <httplib.h>
#include <poll.h>
#include <pthread.h>

#include <thread>

#include "server/admin/answers.h"
#include "server/base/clock.h"

namespace throng {
namespace {

constexpr int kBacklog = 128;
constexpr int kPatienceMilliseconds = 50;
constexpr size_t kMaxLingerBytes = size_t{16} << 20;
constexpr Duration kLingerLimit = std::chrono::milliseconds(500);

// When the connection that this thread is given was accepted. Nothing if it is one too many.
thread_local std::optional<Instant> accepted;

// The library's own pool would queue connections until the process had no file left for a save.
class BoundedPool final : public httplib::TaskQueue {
 public:
  void enqueue(std::function<void()> serve) override {
    if (connections_ == HttpPort::kMaxConnections) return serve();
    ++connections_;
    pool_.enqueue([this, serve = std::move(serve), now = ReadClock()] {
      accepted = now;
      serve();
      --connections_;
    });
  }

  void shutdown() override { pool_.shutdown(); }

 private:
  std::atomic<size_t> connections_ = 0;
  httplib::ThreadPool pool_{HttpPort::kThreads};
};

// The library's own stream bounds only each wait, so a caller could trickle or flood for ever.
class BoundedStream final : public httplib::Stream {
 public:
  BoundedStream(socket_t connection, const std::atomic<socket_t>& listener, Instant deadline)
      : socket_(connection), listener_(listener), deadline_(deadline) {}

  void Allow(size_t bytes, Instant deadline) {
    bytes_left_ = bytes;
    deadline_ = deadline;
  }

  // Closing with anything unread would reset the connection, and the answer could be lost.
  void Close() {
    shutdown(socket_, SHUT_WR);
    deadline_ = std::min(deadline_, ReadClock() + kLingerLimit);
    bytes_left_ = kMaxLingerBytes;
    for (std::array<char, 4096> unread{}; read(unread.data(), unread.size()) > 0;) {
    }
    close(socket_);
  }

  ssize_t read(char* bytes, size_t size) override {
    if (bytes_left_ == 0) return -1;
    const ssize_t count =
        Retry(POLLIN, [&] { return recv(socket_, bytes, std::min(size, bytes_left_), MSG_DONTWAIT); });
    bytes_left_ -= std::max<ssize_t>(count, 0);
    return count;
  }

  ssize_t write(const char* bytes, size_t size) override {
    for (size_t sent = 0; sent < size;) {
      const ssize_t count = Retry(
          POLLOUT, [&] { return send(socket_, bytes + sent, size - sent, MSG_DONTWAIT | MSG_NOSIGNAL); });
      if (count <= 0) return -1;
      sent += count;
    }
    return static_cast<ssize_t>(size);
  }

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return socket_; }

 private:
  ssize_t Retry(short event, const auto& attempt) const {
    for (;;) {
      if (const ssize_t count = attempt(); count >= 0 || (errno != EAGAIN && errno != EINTR)) return count;
      if (listener_ == INVALID_SOCKET || ReadClock() >= deadline_) return -1;
      pollfd wanted{socket_, event, 0};
      poll(&wanted, 1, kPatienceMilliseconds);
    }
  }

  socket_t socket_;
  const std::atomic<socket_t>& listener_;
  Instant deadline_;
  size_t bytes_left_ = HttpPort::kMaxHeadBytes;
};

// Leaves the library nothing to decompress, compress, split or parse as a form, and no body of an unstated
// length to wait for.
void Simplify(httplib::Request& request) {
  for (const char* name : {"Accept-Encoding", "Content-Encoding", "Content-Type"})
    request.headers.erase(name);
  request.ranges.clear();
  if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding"))
    request.set_header("Content-Length", "0");
}

HttpCall CallOf(const httplib::Request& request) {
  HttpCall call{request.method == "HEAD" ? "GET" : request.method,
                request.path,
                {request.params.begin(), request.params.end()},
                {},
                request.body};
  for (const auto& [name, value] : request.headers) {
    std::string lower = name;
    std::ranges::transform(lower, lower.begin(),
                           [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    call.headers[lower] = value;
  }
  return call;
}

}  // namespace

class HttpPort::Listener final : public httplib::Server {
 public:
  Listener() {
    new_task_queue = [] { return new BoundedPool; };
    // By default it would share its port with any other server.
    set_socket_options([](socket_t listener) {
      const int yes = 1;
      setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    set_tcp_nodelay(true);
  }

  ~Listener() override {
    if (thread_.joinable()) {
      stop();
      thread_.join();
    } else if (svr_sock_ != INVALID_SOCKET) {
      close(svr_sock_);
    }
  }

  void Start(size_t max_body_bytes, const HttpPort::Handler& handler) {
    max_body_bytes_ = max_body_bytes;
    set_payload_max_length(max_body_bytes);
    const Server::Handler answer = [handler](const httplib::Request& request, httplib::Response& response) {
      const HttpAnswer given = handler(CallOf(request));
      response.status = given.status;
      response.set_content(given.body, given.type);
      for (const auto& [name, value] : given.headers) response.set_header(name, value);
    };
    set_error_handler(Server::Handler([](const httplib::Request& /*request*/, httplib::Response& response) {
      const HttpAnswer refusal =
          ErrorAnswer(response.status, "the request is malformed, too long or too slow");
      if (response.body.empty()) response.set_content(refusal.body, refusal.type);
    }));
    const std::string any = "[^]{0,256}";
    Get(any, answer)
        .Post(any, answer)
        .Put(any, answer)
        .Patch(any, answer)
        .Delete(any, answer)
        .Options(any, answer);

    ::listen(svr_sock_, kBacklog);
    thread_ = std::thread([this] {
      pthread_setname_np(pthread_self(), "admin");
      listen_after_bind();
      has_ended_ = true;
    });
    // Until then it could not be stopped.
    while (!is_running() && !has_ended_) std::this_thread::yield();
  }

 private:
  // With one request to a connection, no body can be taken for a second request that has no Origin.
  bool process_and_close_socket(socket_t connection) override {
    if (!accepted) return close(connection) == 0;
    const Instant start = *accepted;
    BoundedStream stream(connection, svr_sock_, start + kHeadLimit);
    bool was_closed = false;
    const bool served = process_request(stream, true, was_closed, [&](httplib::Request& request) {
      Simplify(request);
      stream.Allow(max_body_bytes_ + kMaxHeadBytes, start + kConnectionLimit);
    });
    stream.Close();
    return served;
  }

  size_t max_body_bytes_ = 0;
  std::atomic<bool> has_ended_ = false;
  std::thread thread_;
};

HttpPort::HttpPort() : listener_(std::make_unique<Listener>()) {}
HttpPort::~HttpPort() = default;

Result<std::unique_ptr<HttpPort>> HttpPort::Open(const std::string& address, int port) {
  std::unique_ptr<HttpPort> opened(new HttpPort);
  Listener& listener = *opened->listener_;
  opened->number_ = port == 0 ? listener.bind_to_any_port(address) : port;
  if (port == 0 ? opened->number_ > 0 : listener.bind_to_port(address, port)) return opened;
  const std::string cause = std::generic_category().message(errno);
  return Error{"cannot listen on " + address + ":" + std::to_string(port) + " for TCP: " + cause};
}

void HttpPort::Serve(size_t max_body_bytes, const Handler& handler) {
  listener_->Start(max_body_bytes, handler);
}

}  // namespace throng
