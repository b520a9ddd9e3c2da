// Who may open a WebSocket: the pages that are allowed, and the proxies whose word on an address counts.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace throng {

struct HostAndPort {
  std::string host;
  std::optional<uint16_t> port;
};

// From HOST or HOST:PORT. An IPv6 address is in brackets, and loses them.
std::optional<HostAndPort> SplitHostAndPort(std::string_view text);

// An IPv4 address is kept as IPv6 maps it.
struct IpAddress {
  std::array<uint8_t, 16> bytes{};

  static std::optional<IpAddress> Parse(std::string_view text);
  bool IsV4() const;
  bool IsLoopback() const;
  // What limits are counted by. One customer has a whole /64 of IPv6.
  uint64_t Customer() const;
};

struct IpNetwork {
  IpAddress address;
  size_t bits = 128;

  // An address, or one with the length of its prefix, such as 10.0.0.0/8.
  static std::optional<IpNetwork> Parse(std::string_view text);
  bool Contains(const IpAddress& other) const;
};

// As a browser would send it. Nothing unless it is SCHEME://HOST or SCHEME://HOST:PORT.
std::optional<std::string> NormalOrigin(std::string_view text);

struct WebSocketAccess {
  std::vector<std::string> origins;  // each normal
  std::vector<IpNetwork> proxies;

  // A request without an origin is not from a page.
  bool Allows(std::optional<std::string_view> origin) const;
  bool IsProxy(const IpAddress& address) const;
  // Each proxy adds the address that it heard from to X-Forwarded-For. What is left of the last that is no
  // proxy's came from the client, and may be made up.
  IpAddress ClientOf(IpAddress peer, std::string_view forwarded_for) const;
};

}  // namespace throng
