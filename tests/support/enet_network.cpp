#include "tests/support/enet_network.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <cassert>
#include <cerrno>
#include <cstring>
#include <utility>

#include "client/client_host.h"
#include "protocol/transport/enet/batched_sockets.h"

namespace throng {
namespace {

// No real file has a number this high.
constexpr int kFirstSocket = 1 << 24;

// A client's address is this plus its socket's place.
constexpr uint32_t kFirstClientHost = 0x7f010000;

EnetNetwork* current_network = nullptr;

size_t SendDatagram(int socket, const msghdr& header) {
  std::vector<uint8_t> bytes;
  for (const iovec& part : std::span(header.msg_iov, header.msg_iovlen)) {
    const auto* first = static_cast<const uint8_t*>(part.iov_base);
    bytes.insert(bytes.end(), first, first + part.iov_len);
  }
  const auto& to = *static_cast<const sockaddr_in*>(header.msg_name);
  EnetNetwork::Current().Send(socket, {to.sin_addr.s_addr, ntohs(to.sin_port)}, bytes);
  return bytes.size();
}

ssize_t ReceiveDatagram(int socket, msghdr& header) {
  const std::optional<EnetNetwork::Datagram> datagram = EnetNetwork::Current().Take(socket);
  if (!datagram) {
    errno = EWOULDBLOCK;
    return -1;
  }
  assert(datagram->bytes.size() <= header.msg_iov->iov_len);
  std::ranges::copy(datagram->bytes, static_cast<uint8_t*>(header.msg_iov->iov_base));
  *static_cast<sockaddr_in*>(header.msg_name) = {
      .sin_family = AF_INET, .sin_port = htons(datagram->from.port), .sin_addr = {datagram->from.host}};
  header.msg_flags = 0;
  return std::ssize(datagram->bytes);
}

}  // namespace

EnetNetwork::EnetNetwork(uint64_t seed, Instant start) : VirtualNetwork(seed, start) {
  assert(current_network == nullptr);
  current_network = this;
}

EnetNetwork::~EnetNetwork() {
  sockets_.clear();
  current_network = nullptr;
}

std::unique_ptr<VirtualNetwork> EnetNetwork::Make(uint64_t seed, Instant start) {
  return std::make_unique<EnetNetwork>(seed, start);
}

EnetNetwork& EnetNetwork::Current() { return *current_network; }

Transport& EnetNetwork::Listen(uint16_t port) {
  return *AddSocket({htonl(INADDR_LOOPBACK), port}, nullptr).transport;
}

Transport& EnetNetwork::Open(const Link& link) {
  return *AddSocket({htonl(kFirstClientHost + static_cast<uint32_t>(sockets_.size())), 1}, &link).transport;
}

EnetNetwork::Socket& EnetNetwork::AddSocket(Address address, const Link* link) {
  constexpr size_t kServerPeers = 1280;
  std::vector<EnetHost> hosts;
  hosts.push_back(std::move(link != nullptr
                                ? *CreateEnetHost(ClientHost::ConnectionsFor(1), HostRole::kClient)
                                : *CreateEnetHost(kServerPeers, HostRole::kServer)));
  enet_socket_destroy(std::exchange(hosts[0]->socket, kFirstSocket + static_cast<int>(sockets_.size())));
  hosts[0]->randomSeed = static_cast<uint32_t>(Dice().Next());

  Socket& socket = *sockets_.emplace_back(std::make_unique<Socket>(Socket{.address = address, .link = link}));
  socket.transport = std::make_unique<EnetTransport>(
      std::move(hosts), link != nullptr ? StockEnetDriver() : BatchedEnetDriver());
  return socket;
}

EnetNetwork::Socket* EnetNetwork::FindServer(Address address) {
  std::vector<Socket*> listeners;
  for (const auto& socket : sockets_) {
    if (socket->link == nullptr && socket->address.port == address.port) listeners.push_back(socket.get());
  }
  return listeners.empty() ? nullptr : listeners[connections_++ % listeners.size()];
}

void EnetNetwork::Send(int socket, Address to, Bytes bytes) {
  Socket& sender = *sockets_.at(socket - kFirstSocket);
  const bool is_up = sender.link != nullptr;
  Socket& client = is_up ? sender : *sockets_.at(ntohl(to.host) - kFirstClientHost);
  if (std::exchange(client.address.port, client.link->port) != client.link->port) client.servers.clear();
  if (!is_up && to.port != client.address.port) return;
  if (is_up && client.servers[to.port] == nullptr) client.servers[to.port] = FindServer(to);
  Socket* receiver = is_up ? client.servers[to.port] : &client;

  const Faults& faults = is_up ? client.link->up : client.link->down;
  Line& line = is_up ? client.up : client.down;
  if (receiver == nullptr || line.LosesNext(faults, Now(), Dice()) ||
      (faults.drop_datagram && faults.drop_datagram(bytes)))
    return;
  for (int copies = line.Queue(faults, bytes.size() + kIpAndUdpHeaderBytes, Now(), Dice()); copies > 0;
       --copies) {
    receiver->arriving.emplace(line.DrawArrival(faults, Now(), Dice()),
                               Datagram{sender.address, {bytes.begin(), bytes.end()}});
  }
}

std::optional<EnetNetwork::Datagram> EnetNetwork::Take(int socket) {
  if (socket < kFirstSocket) return std::nullopt;
  auto& arriving = sockets_.at(socket - kFirstSocket)->arriving;
  if (arriving.empty() || arriving.begin()->first > Now()) return std::nullopt;
  return std::move(arriving.extract(arriving.begin()).mapped());
}

}  // namespace throng

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
#pragma GCC visibility push(default)
extern "C" {

enet_uint32 enet_time_get() {
  const throng::Duration time = throng::EnetNetwork::Current().WallClock().time_since_epoch();
  return static_cast<enet_uint32>(std::chrono::floor<std::chrono::milliseconds>(time).count());
}

ssize_t sendmsg(int socket, const msghdr* header, int /*flags*/) {
  return static_cast<ssize_t>(throng::SendDatagram(socket, *header));
}

ssize_t recvmsg(int socket, msghdr* header, int /*flags*/) {
  return throng::ReceiveDatagram(socket, *header);
}

int sendmmsg(int socket, mmsghdr* headers, unsigned count, int /*flags*/) {
  for (const mmsghdr& header : std::span(headers, count)) throng::SendDatagram(socket, header.msg_hdr);
  return static_cast<int>(count);
}

int recvmmsg(int socket, mmsghdr* headers, unsigned count, int /*flags*/, timespec* /*timeout*/) {
  int received = 0;
  for (mmsghdr& header : std::span(headers, count)) {
    const ssize_t size = throng::ReceiveDatagram(socket, header.msg_hdr);
    if (size < 0) break;
    header.msg_len = static_cast<unsigned>(size);
    ++received;
  }
  return received;
}

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
