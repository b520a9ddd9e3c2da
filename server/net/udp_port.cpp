#include "server/net/udp_port.h"

#include <linux/filter.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "server/net/batched_sockets.h"

namespace throng {
namespace {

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

int ReceiveBufferBytes(const ENetHost& host) {
  int bytes = 0;
  socklen_t size = sizeof bytes;
  getsockopt(host.socket, SOL_SOCKET, SO_RCVBUF, &bytes, &size);
  return bytes / 2;  // Linux reports twice what it granted
}

}  // namespace

Result<UdpPort> OpenUdpPort(const std::string& address, uint16_t port, int shards, int max_clients) {
  const std::string name = "UDP " + address + ":" + std::to_string(port);
  ENetAddress local{.port = port};
  if (enet_address_set_host_ip(&local, address.c_str()) != 0) return Error{name + " is not an IPv4 address"};

  // Clients spread unevenly, so the hosts together have a fifth to spare. A full server says so from those
  // too.
  const auto clients = static_cast<size_t>(max_clients);
  const size_t hosts_per_shard = clients * 6 / 5 / static_cast<size_t>(shards) / kMaxPeersPerHost + 1;

  UdpPort opened;
  const ENetHost* first = nullptr;
  for (int shard = 0; shard < shards; ++shard) {
    std::vector<EnetHost> hosts;
    while (hosts.size() < hosts_per_shard) {
      Result<EnetHost> host = CreateEnetHost(kMaxPeersPerHost, HostRole::kServer);
      if (!host) return host.GetError();
      if (const Result<> bound = Bind(**host, local, first == nullptr, name); !bound) return bound.GetError();
      if (first == nullptr) first = host->get();
      hosts.push_back(std::move(*host));
    }
    opened.transports.push_back(std::make_unique<EnetTransport>(std::move(hosts), BatchedEnetDriver()));
  }
  const auto sockets = static_cast<uint32_t>(hosts_per_shard) * static_cast<uint32_t>(shards);
  if (first == nullptr) return Error{"a server needs at least one shard"};
  if (sockets > 1 && !Steer(*first, sockets)) return SystemError("steer clients on " + name);
  opened.port = local.port;
  opened.receive_buffer_bytes = ReceiveBufferBytes(*first);
  return opened;
}

}  // namespace throng
