#include "protocol/transport/enet/udp_port.h"

#include <linux/filter.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "protocol/transport/enet/batched_sockets.h"

namespace throng {
namespace {

// Linux charges a small datagram about 800 bytes, so this holds two frames of a client's inputs.
constexpr size_t kBufferBytesOfClient = 2048;

Error SystemError(const std::string& action) {
  return {"cannot " + action + ": " + std::generic_category().message(errno)};
}

bool SharePort(const ENetHost& host) {
  const int on = 1;
  return setsockopt(host.socket, SOL_SOCKET, SO_REUSEPORT, &on, sizeof on) == 0;
}

// Picks a socket by the sender's address and port alone. The kernel's own choice changes whenever a socket
// joins or leaves the port, which would cut clients off from their host.
bool Steer(const ENetHost& host, uint32_t sockets) {
  const auto ip_header = static_cast<uint32_t>(SKF_NET_OFF);
  const auto statement = [](int code, uint32_t operand) {
    return sock_filter{static_cast<uint16_t>(code), 0, 0, operand};
  };
  std::array program{
      statement(BPF_LDX | BPF_B | BPF_MSH, ip_header),      // X = the length of the IP header
      statement(BPF_LD | BPF_H | BPF_IND, ip_header),       // A = the source port, which follows it
      statement(BPF_MISC | BPF_TAX, 0),                     // X = A
      statement(BPF_LD | BPF_W | BPF_ABS, ip_header + 12),  // A = the source address
      statement(BPF_ALU | BPF_ADD | BPF_X, 0),              // A += X
      statement(BPF_ALU | BPF_MUL | BPF_K, 0x9e3779b1),     // Fibonacci hashing,
      statement(BPF_ALU | BPF_RSH | BPF_K, 16),             // whose high bits
      statement(BPF_ALU | BPF_MUL | BPF_K, sockets),        // are scaled
      statement(BPF_ALU | BPF_RSH | BPF_K, 16),             // to the number of sockets
      statement(BPF_RET | BPF_A, 0),
  };
  const sock_fprog filter{program.size(), program.data()};
  return setsockopt(host.socket, SOL_SOCKET, SO_ATTACH_REUSEPORT_CBPF, &filter, sizeof filter) == 0;
}

// The first socket binds before it agrees to share. So it fails on a port that anyone holds, and that is
// also how a second daemon fails on ours.
Result<> Bind(ENetHost& host, ENetAddress& address, bool first, const std::string& name) {
  if (!first && !SharePort(host)) return SystemError("share " + name);
  if (enet_socket_bind(host.socket, &address) != 0) return SystemError("listen on " + name);
  if (first && !SharePort(host)) return SystemError("share " + name);
  if (enet_socket_get_address(host.socket, &address) != 0) return SystemError("read the address of " + name);
  host.address = address;
  return {};
}

Result<EnetHost> CreateHost(size_t peers, int buffer_bytes) {
  Result<EnetHost> host = CreateEnetHost(peers, HostRole::kServer);
  if (host) enet_socket_set_option((*host)->socket, ENET_SOCKOPT_RCVBUF, buffer_bytes);
  return host;
}

// Of those that the socket's buffer serves.
size_t CountClients(const ENetHost& host) {
  int bytes = 0;
  socklen_t size = sizeof bytes;
  getsockopt(host.socket, SOL_SOCKET, SO_RCVBUF, &bytes, &size);
  return std::clamp<size_t>(static_cast<size_t>(bytes) / kBufferBytesOfClient, 1, kMaxPeersPerHost);
}

}  // namespace

Result<UdpPort> OpenUdpPort(const std::string& address, uint16_t port, int shards, int max_clients,
                            int wanted_buffer_bytes) {
  const std::string name = "UDP " + address + ":" + std::to_string(port);
  ENetAddress local{.port = port};
  if (enet_address_set_host_ip(&local, address.c_str()) != 0) return Error{name + " is not an IPv4 address"};
  if (shards < 1) return Error{"a server needs at least one shard"};
  const Result<EnetHost> probe = CreateHost(1, wanted_buffer_bytes);
  if (!probe) return probe.GetError();

  // Clients spread unevenly, so the hosts together have a fifth to spare. A full server says so from those
  // too.
  const size_t clients_per_shard = static_cast<size_t>(max_clients) * 6 / 5 / static_cast<size_t>(shards);
  const size_t buffered = CountClients(**probe);
  const size_t hosts_per_shard = std::min(clients_per_shard / buffered + 1, kMaxHostsOfTransport);
  const size_t peers =
      std::min(4 * std::max(buffered, clients_per_shard / hosts_per_shard), kMaxPeersPerHost);

  UdpPort opened;
  const ENetHost* first = nullptr;
  for (int shard = 0; shard < shards; ++shard) {
    std::vector<EnetHost> hosts;
    while (hosts.size() < hosts_per_shard) {
      Result<EnetHost> host = CreateHost(peers, wanted_buffer_bytes);
      if (!host) return host.GetError();
      if (const Result<> bound = Bind(**host, local, first == nullptr, name); !bound) return bound.GetError();
      if (first == nullptr) first = host->get();
      hosts.push_back(std::move(*host));
    }
    opened.transports.push_back(std::make_unique<EnetTransport>(std::move(hosts), BatchedEnetDriver()));
  }
  const auto sockets = static_cast<uint32_t>(hosts_per_shard) * static_cast<uint32_t>(shards);
  // Under an emulator such as QEMU the kernel's choice must do. It holds while no other socket joins the
  // port.
  if (sockets > 1 && !Steer(*first, sockets) && errno != ENOPROTOOPT)
    return SystemError("steer clients on " + name);
  opened.port = local.port;
  opened.buffered_clients = sockets * buffered;
  return opened;
}

}  // namespace throng
