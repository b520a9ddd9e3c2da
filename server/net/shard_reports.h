// What a shard tells the rest of the daemon about itself.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "protocol/transport/transport.h"
#include "server/base/histogram.h"
#include "server/frame/commands.h"

namespace throng {

// How the log and the admin API name a client.
inline std::string NameOf(ConnectionId id) {
  return std::to_string(id.shard) + "." + std::to_string(id.index) + "." + std::to_string(id.generation);
}

inline std::string NameOf(PlayerId player) { return NameOf(player.first); }

inline std::string NameOf(Address address) {
  std::string name;
  for (const uint8_t byte : std::bit_cast<std::array<uint8_t, 4>>(address.host))
    name += (name.empty() ? "" : ".") + std::to_string(byte);
  return name + ":" + std::to_string(address.port);
}

// Since the start.
struct ShardStats {
  Traffic traffic;
  ChannelBytes sent{};
  PerLevel<Histogram> update_ages;
  std::array<uint64_t, kDisconnectReasons> disconnects{};
  Duration work{};

  void Add(const ShardStats& other) {
    traffic = {traffic.received + other.traffic.received, traffic.sent + other.traffic.sent};
    for (size_t i = 0; i < sent.size(); ++i) sent[i] += other.sent[i];
    for (const Level level : kLevels) update_ages[level].Add(other.update_ages[level]);
    for (size_t i = 0; i < disconnects.size(); ++i) disconnects[i] += other.disconnects[i];
    work += other.work;
  }
};

}  // namespace throng
