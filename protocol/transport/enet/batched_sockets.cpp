#include "protocol/transport/enet/batched_sockets.h"

#include <dlfcn.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <utility>

#include "common/base/prefetch.h"

namespace throng {
namespace {

// One thread's datagrams, on their way in or out while it drives a host.
class SocketBatch {
 public:
  static SocketBatch* Active() { return active; }
  static SocketBatch& OfThread() {
    thread_local const auto batch = std::make_unique<SocketBatch>();
    return *batch;
  }

  bool Receive(ENetHost& host) {
    next_ = count_ = taken_ = 0;
    may_read_ = true;
    // A service call also walks every peer, before and after it reads, to send for each. So it is shown none
    // meanwhile.
    peers_ = std::exchange(host.peerCount, 0);
    Service(host);
    host.peerCount = peers_;
    return may_read_;
  }

  // By a service call, since a flush neither resends nor times out. What ENet has for a peer takes the
  // outbox's messages along.
  void Send(ENetHost& host, EnetOutbox& outbox, bool needs_enet) {
    next_ = count_ = 0;
    may_read_ = false;
    peers_ = host.peerCount;
    host_ = &host;
    outbox_ = &outbox;
    if (needs_enet) Service(host);
    const std::span<const uint16_t> peers = outbox.Peers();
    for (size_t i = 0; i < peers.size(); ++i) {
      if (i + kLookAhead < peers.size()) EnetOutbox::PrefetchForFill(host.peers[peers[i + kLookAhead]]);
      ENetPeer& peer = host.peers[peers[i]];
      while (const size_t size = outbox.Fill(peer, bytes_[count_], 0)) {
        Post(peer.address, size);
        host.totalSentData += static_cast<uint32_t>(size);
        ++host.totalSentPackets;
      }
    }
    outbox_ = nullptr;
    Drain(host.socket);
  }

  bool WasAsked() const { return was_asked_; }

  int Read(ENetAddress& from, const ENetBuffer& into) {
    was_asked_ = true;
    if (outbox_ != nullptr) return 0;
    for (; next_ < count_ || Refill(); ++next_) {
      if (headers_[next_].msg_len == 0 || (headers_[next_].msg_hdr.msg_flags & MSG_TRUNC) != 0) continue;
      const size_t size = std::min<size_t>(headers_[next_].msg_len, into.dataLength);
      from = {addresses_[next_].sin_addr.s_addr, ntohs(addresses_[next_].sin_port)};
      std::memcpy(into.data, bytes_[next_++].data(), size);
      host_->peerCount = peers_;
      return static_cast<int>(size);
    }
    host_->peerCount = 0;
    return 0;
  }

  // Returns 0 for what is too large to wait here.
  int Write(const ENetAddress& to, std::span<const ENetBuffer> parts) {
    if (outbox_ == nullptr) return 0;
    size_t size = 0;
    for (const ENetBuffer& part : parts) {
      if (size + part.dataLength > kMaxBytes) return 0;
      std::memcpy(&bytes_[count_][size], part.data, part.dataLength);
      size += part.dataLength;
    }
    if (ENetPeer* peer = OwnerOf(to)) size = outbox_->Fill(*peer, bytes_[count_], size);
    Post(to, size);
    return static_cast<int>(size);
  }

 private:
  static constexpr size_t kDatagrams = 64;
  static constexpr size_t kMaxBytes = 1536;
  static constexpr size_t kLookAhead = 4;

  void Service(ENetHost& host) {
    host_ = &host;
    active = this;
    enet_host_service(&host, nullptr, 0);
    active = nullptr;
  }

  // ENet names a datagram's peer only by the address of its address.
  ENetPeer* OwnerOf(const ENetAddress& address) const {
    const size_t index = (reinterpret_cast<uintptr_t>(&address) - reinterpret_cast<uintptr_t>(host_->peers)) /
                         sizeof(ENetPeer);
    return index < peers_ ? &host_->peers[index] : nullptr;
  }

  void Post(const ENetAddress& to, size_t size) {
    addresses_[count_] = {.sin_family = AF_INET, .sin_port = htons(to.port), .sin_addr = {to.host}};
    Describe(count_, size);
    if (++count_ == kDatagrams) Drain(host_->socket);
  }

  void Describe(size_t index, size_t size) {
    vectors_[index] = {bytes_[index].data(), size};
    headers_[index] = {{.msg_name = &addresses_[index],
                        .msg_namelen = sizeof(sockaddr_in),
                        .msg_iov = &vectors_[index],
                        .msg_iovlen = 1}};
  }

  // It stops short of ENet's own limit, so that nothing is left here and the last Read is an empty one.
  bool Refill() {
    if (!may_read_ || taken_ + kDatagrams >= kDatagramsPerService) return false;
    for (size_t i = 0; i < kDatagrams; ++i) Describe(i, kMaxBytes);
    next_ = 0;
    count_ = static_cast<size_t>(
        std::max(recvmmsg(host_->socket, headers_.data(), kDatagrams, MSG_DONTWAIT, nullptr), 0));
    for (size_t i = 0; i < count_; ++i) {
      const size_t peer = (bytes_[i][0] << 8 | bytes_[i][1]) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
      if (peer < peers_) Prefetch(&host_->peers[peer].connectID, 2 * kCacheLineBytes);
    }
    taken_ += count_;
    may_read_ = count_ == kDatagrams;
    return count_ > 0;
  }

  // A datagram that the kernel refuses is lost, as it might be anywhere on its way.
  void Drain(int socket) {
    for (size_t sent = 0; sent < count_;)
      sent +=
          std::max(sendmmsg(socket, &headers_[sent], static_cast<unsigned>(count_ - sent), MSG_DONTWAIT), 1);
    count_ = 0;
  }

  static inline thread_local SocketBatch* active = nullptr;

  ENetHost* host_ = nullptr;
  size_t peers_ = 0;
  EnetOutbox* outbox_ = nullptr;  // while it sends
  bool may_read_ = false;
  bool was_asked_ = false;
  size_t next_ = 0;
  size_t count_ = 0;
  size_t taken_ = 0;
  std::array<mmsghdr, kDatagrams> headers_{};
  std::array<iovec, kDatagrams> vectors_{};
  std::array<sockaddr_in, kDatagrams> addresses_{};
  std::array<std::array<uint8_t, kMaxBytes>, kDatagrams> bytes_{};
};

template <class Function>
Function* StockFunction(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

EnetDriver BatchedEnetDriver() {
  const Result<EnetHost> probe = CreateEnetHost(1, HostRole::kServer);
  EnetOutbox nothing;
  if (probe) SocketBatch::OfThread().Send(**probe, nothing, true);
  if (!SocketBatch::OfThread().WasAsked()) return StockEnetDriver();
  return {[](ENetHost& host) { return SocketBatch::OfThread().Receive(host); },
          [](ENetHost& host, EnetOutbox& outbox, bool needs_enet) {
            SocketBatch::OfThread().Send(host, outbox, needs_enet);
          },
          true};
}

}  // namespace throng

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): ENet's header leaves them unnamed
extern "C" [[gnu::visibility("default")]] int enet_socket_receive(ENetSocket socket, ENetAddress* from,
                                                                  ENetBuffer* parts, size_t count) {
  static auto* const stock = throng::StockFunction<decltype(enet_socket_receive)>("enet_socket_receive");
  throng::SocketBatch* batch = throng::SocketBatch::Active();
  return batch != nullptr ? batch->Read(*from, *parts) : stock(socket, from, parts, count);
}

extern "C" [[gnu::visibility("default")]] int enet_socket_send(ENetSocket socket, const ENetAddress* to,
                                                               const ENetBuffer* parts, size_t count) {
  static auto* const stock = throng::StockFunction<decltype(enet_socket_send)>("enet_socket_send");
  throng::SocketBatch* batch = throng::SocketBatch::Active();
  const int size = batch != nullptr ? batch->Write(*to, {parts, count}) : 0;
  return size > 0 ? size : stock(socket, to, parts, count);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
