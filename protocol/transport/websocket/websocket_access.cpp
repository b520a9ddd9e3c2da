#include "protocol/transport/websocket/websocket_access.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cstring>

#include "common/base/text.h"

namespace throng {
namespace {

constexpr size_t kV4Offset = 12;
constexpr std::array<uint8_t, kV4Offset> kV4Prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

}  // namespace

std::optional<HostAndPort> SplitHostAndPort(std::string_view text) {
  const bool has_brackets = text.starts_with('[');
  const size_t end = has_brackets ? text.find(']') : std::min(text.find(':'), text.size());
  if (end == std::string_view::npos || end == 0) return std::nullopt;
  const std::string host(has_brackets ? text.substr(1, end - 1) : text.substr(0, end));
  const std::string_view rest = text.substr(has_brackets ? end + 1 : end);
  if (rest.empty()) return HostAndPort{host};
  const std::optional<uint16_t> port =
      rest.starts_with(':') ? ParseWhole<uint16_t>(rest.substr(1)) : std::nullopt;
  return port ? std::optional(HostAndPort{host, port}) : std::nullopt;
}

std::optional<IpAddress> IpAddress::Parse(std::string_view text) {
  const std::string terminated(text);
  IpAddress address;
  if (inet_pton(AF_INET6, terminated.c_str(), address.bytes.data()) == 1) return address;
  std::ranges::copy(kV4Prefix, address.bytes.begin());
  if (inet_pton(AF_INET, terminated.c_str(), &address.bytes[kV4Offset]) == 1) return address;
  return std::nullopt;
}

bool IpAddress::IsV4() const { return std::equal(kV4Prefix.begin(), kV4Prefix.end(), bytes.begin()); }

bool IpAddress::IsLoopback() const {
  return IsV4() ? bytes[kV4Offset] == 127 : std::memcmp(bytes.data(), &in6addr_loopback, bytes.size()) == 0;
}

uint64_t IpAddress::Customer() const {
  uint64_t half = 0;
  std::memcpy(&half, &bytes[IsV4() ? sizeof half : 0], sizeof half);
  return half;
}

std::optional<IpNetwork> IpNetwork::Parse(std::string_view text) {
  const size_t slash = text.find('/');
  const std::optional<IpAddress> address = IpAddress::Parse(text.substr(0, slash));
  if (!address) return std::nullopt;
  if (slash == std::string_view::npos) return IpNetwork{*address};
  const size_t implied = text.find(':') == std::string_view::npos ? 8 * kV4Offset : 0;
  const std::optional<size_t> bits = ParseWhole<uint8_t>(text.substr(slash + 1));
  return bits && implied + *bits <= 128 ? std::optional(IpNetwork{*address, implied + *bits}) : std::nullopt;
}

bool IpNetwork::Contains(const IpAddress& other) const {
  for (size_t bit = 0; bit < bits; ++bit) {
    if (((address.bytes[bit / 8] ^ other.bytes[bit / 8]) & 0x80 >> bit % 8) != 0) return false;
  }
  return true;
}

std::optional<std::string> NormalOrigin(std::string_view text) {
  std::string origin = ToLower(text.ends_with('/') ? text.substr(0, text.size() - 1) : text);
  const size_t split = origin.find("://");
  if (split == 0 || split == std::string::npos) return std::nullopt;
  const std::string scheme = origin.substr(0, split);
  const std::optional<HostAndPort> place = SplitHostAndPort(std::string_view(origin).substr(split + 3));
  if (!place || (scheme + place->host).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_:") !=
                    std::string::npos)
    return std::nullopt;
  const bool has_usual_port =
      (scheme == "http" && place->port == 80) || (scheme == "https" && place->port == 443);
  return has_usual_port ? origin.substr(0, origin.rfind(':')) : origin;
}

bool WebSocketAccess::Allows(std::optional<std::string_view> origin) const {
  if (!origin) return true;
  const std::optional<std::string> normal = NormalOrigin(*origin);
  if (!normal) return false;
  const std::string host = SplitHostAndPort(std::string_view(*normal).substr(normal->find("://") + 3))
                               .value_or(HostAndPort{})
                               .host;
  return host == "localhost" || IpAddress::Parse(host).value_or(IpAddress{}).IsLoopback() ||
         std::ranges::count(origins, *normal) > 0;
}

bool WebSocketAccess::IsProxy(const IpAddress& address) const {
  return std::ranges::any_of(proxies, [&](const IpNetwork& proxy) { return proxy.Contains(address); });
}

IpAddress WebSocketAccess::ClientOf(IpAddress peer, std::string_view forwarded_for) const {
  while (IsProxy(peer)) {
    const size_t comma = forwarded_for.rfind(',');
    const std::string_view last = Trim(forwarded_for.substr(comma + 1));
    forwarded_for = forwarded_for.substr(0, comma == std::string_view::npos ? 0 : comma);
    // Some proxies add the port.
    std::optional<IpAddress> heard = IpAddress::Parse(last);
    if (!heard) heard = IpAddress::Parse(SplitHostAndPort(last).value_or(HostAndPort{}).host);
    if (!heard) break;
    peer = *heard;
  }
  return peer;
}

}  // namespace throng
