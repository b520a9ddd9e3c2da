// The transport of a page, or of Node, whose WebSockets are JavaScript's.
#include <throng.h>

#include "client/client_host.h"
#include "common/base/text.h"
#include "protocol/transport/websocket/websocket_transport.h"

namespace throng {
namespace {

// src/memory.ts and src/structs.ts read these by their offsets.
static_assert(sizeof(void*) != 4 || (sizeof(throng_value) == 64 && sizeof(throng_actor_view) == 56 &&
                                     offsetof(throng_event, key) == 240));

enum class UrlKind : int { kInvalid, kRemote, kLoopback };

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): these are named as the C API is
extern "C" {
UrlKind throng_page_add_route(void* transport, const char* url);
void throng_page_remove_route(void* transport);
void throng_page_open(void* transport, PeerId peer, const char* url);
void throng_page_write(void* transport, PeerId peer, const uint8_t* bytes, size_t size);
void throng_page_close(void* transport, PeerId peer, int code);
}

namespace {

class PageTransport final : public WebSocketTransport {
 public:
  ~PageTransport() override { throng_page_remove_route(this); }

  using WebSocketTransport::OnClose;
  using WebSocketTransport::OnMessage;
  using WebSocketTransport::OnOpen;

 private:
  // Nothing connects to a page, and a page cannot block. Its sockets report by themselves.
  void Admit(PeerId /*peer*/) override {}
  void Wait(Duration /*limit*/) override {}
  void ServeSockets() override {}

  void OpenSocket(PeerId peer, const std::string& url) override { throng_page_open(this, peer, url.c_str()); }
  void WriteSocket(PeerId peer, std::vector<uint8_t> message) override {
    throng_page_write(this, peer, message.data(), message.size());
  }
  void CloseSocket(PeerId peer, int code) override { throng_page_close(this, peer, code); }
};

}  // namespace

extern "C" {
THRONG_API void throng_page_on_open(void* transport, PeerId peer) {
  static_cast<PageTransport*>(transport)->OnOpen(peer);
}
THRONG_API void throng_page_on_message(void* transport, PeerId peer, const uint8_t* bytes, size_t size) {
  static_cast<PageTransport*>(transport)->OnMessage(peer, {bytes, size});
}
THRONG_API void throng_page_on_close(void* transport, PeerId peer, int code) {
  static_cast<PageTransport*>(transport)->OnClose(peer, code);
}
}
// NOLINTEND(readability-identifier-naming)

Result<Route> OpenRoute(const std::string& server) {
  auto transport = std::make_unique<PageTransport>();
  const UrlKind kind = throng_page_add_route(transport.get(), server.c_str());
  if (kind == UrlKind::kInvalid)
    return Error{Quote(server) + " is not a URL such as ws://127.0.0.1:7779 or wss://play.example.com"};
  return Route{std::move(transport), kind == UrlKind::kLoopback ? kLoopback : Address{}};
}

}  // namespace throng
