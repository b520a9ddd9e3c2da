// Packets in and out of a broker, and the count of them.
#pragma once

#include "server/cluster/broker.h"
#include "server/cluster/wire/packets.h"

namespace throng {

class PacketPort {
 public:
  explicit PacketPort(Broker& broker, std::string version = ClusterVersion())
      : broker_(broker), version_(std::move(version)) {}

  void Send(const std::string& subject, const Packet& packet) {
    std::string bytes = Wrap(version_, EncodePacket(packet));
    stats.traffic.sent += bytes.size();
    broker_.Publish(subject, std::move(bytes));
  }
  void Flush() { broker_.Flush(); }

  struct Arrivals {
    std::vector<Packet> packets;
    std::optional<std::string> other_version;  // of any sender that has one
  };

  Arrivals Receive() {
    Arrivals arrivals;
    for (const std::string& bytes : broker_.Receive()) {
      stats.traffic.received += bytes.size();
      const std::optional<Unwrapped> unwrapped = Unwrap(bytes);
      std::optional<Packet> packet =
          unwrapped && unwrapped->version == version_ ? DecodePacket(unwrapped->body) : std::nullopt;
      if (unwrapped && unwrapped->version != version_) arrivals.other_version = unwrapped->version;
      if (packet) arrivals.packets.push_back(std::move(*packet));
      stats.malformed += packet ? 0 : 1;
    }
    return arrivals;
  }

  const std::string& Version() const { return version_; }

  LinkStats stats;

 private:
  Broker& broker_;
  std::string version_;
};

}  // namespace throng
