// What a stranger can write to the WebSocket port: HTTP, frames, bundles and a greeting.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <stdexcept>

#include "protocol/sealing/sealed_transport.h"
#include "protocol/transport/route.h"
#include "protocol/transport/websocket/websocket_port.h"
#include "tests/fuzz/targets.h"

namespace throng {
namespace {

constexpr const char* kUpgrade =
    "GET / HTTP/1.1\r\nHost: game\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: "
    "13\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";

// The real listener on loopback, up to where a shard would take its messages.
class ListenerUnderTest {
 public:
  void Visit(std::span<const std::string_view> pieces) {
    const int visitor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const sockaddr_in address{AF_INET, htons(port_.port), {kLoopback.host}};
    if (connect(visitor, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      throw std::runtime_error("the listener is gone");
    const int on = 1;
    setsockopt(visitor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    for (const std::string_view piece : pieces) {
      send(visitor, piece.data(), piece.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      Serve();
    }
    // A reset leaves no port waiting.
    const linger reset{1, 0};
    setsockopt(visitor, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
    close(visitor);
    Serve();
  }

 private:
  void Serve() {
    now_ += std::chrono::milliseconds(100);
    sealed_.Receive(now_);
    while (const std::optional<TransportEvent> event = sealed_.Poll()) {
      if (event->kind == TransportEvent::Kind::kReceived)
        throw std::logic_error("a message was opened without the keys");
    }
    sealed_.Flush();
  }

  WebSocketPort port_ = std::move(*OpenWebSocketPort(
      {.addresses = {"127.0.0.1"},
       .max_sockets = 256,
       .access = {{"https://play.example.com"}, {IpNetwork::Parse("127.0.0.0/8").value_or(IpNetwork{})}}}));
  SealedTransport sealed_{*port_.transports.front(), KeyPair::Of(RandomKey())};
  Instant now_;
};

// The lowest bit of the first byte says whether a good request comes first. The rest give the size of a
// write.
void FuzzListener(std::string_view bytes) {
  static ListenerUnderTest listener;
  constexpr size_t kMaxPieces = 16;
  const std::string request = std::string(kUpgrade) + "\r\n";
  std::vector<std::string_view> pieces;
  const size_t head = bytes.empty() ? 0 : static_cast<uint8_t>(bytes.front());
  if (head % 2 != 0) pieces.emplace_back(request);
  for (size_t first = 1; first < bytes.size(); first += pieces.back().size())
    pieces.push_back(bytes.substr(first, pieces.size() < kMaxPieces ? head + 1 : bytes.size()));
  listener.Visit(pieces);
}

// With a mask of zeros.
std::string FrameOf(uint8_t first_byte, const std::string& payload) {
  return std::string{static_cast<char>(first_byte), static_cast<char>(0x80 | payload.size()), 0, 0, 0, 0} +
         payload;
}

std::vector<std::string> MakeListenerSeeds() {
  const std::vector<uint8_t> greeting = MakeGreeting(KeyPair::Of(Key{1}));
  const std::string bundle = std::string{0, 0, 0, static_cast<char>(greeting.size()), 0} +
                             std::string(greeting.begin(), greeting.end());
  return {
      std::string("0") + kUpgrade +
          "Origin: https://play.example.com:443\r\nX-Forwarded-For: 10.0.0.1, [::1]:80, 127.0.0.2\r\n\r\n",
      std::string("0") + kUpgrade + "Origin: http://[::1]:8080\r\n\r\n",
      "1" + FrameOf(0x82, bundle) + FrameOf(0x82, {1, 0, 1, 2, 0, 5, 6}) + FrameOf(0x88, "\x0f\xa1"),
      "1" + FrameOf(0x02, bundle.substr(0, 9)) + FrameOf(0x89, "ping") + FrameOf(0x80, bundle.substr(9))};
}

}  // namespace

FuzzTarget WebSocketTarget() { return {"websocket", FuzzListener, MakeListenerSeeds}; }

}  // namespace throng
