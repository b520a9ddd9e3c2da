// What a world and its edges need of a message broker. It delivers a message at most once, and perhaps late.
#pragma once

#include <string>
#include <vector>

#include "common/base/time.h"

namespace throng {

// NATS takes no more than 1 MiB, unless it is told otherwise.
inline constexpr size_t kMaxPacketBytes = size_t{1} << 20;

// Used by one thread at a time. Only Wait blocks.
class Broker {
 public:
  Broker() = default;
  Broker(const Broker&) = delete;
  Broker& operator=(const Broker&) = delete;
  virtual ~Broker() = default;

  virtual void Subscribe(const std::string& subject) = 0;
  // Queues it for Flush.
  virtual void Publish(const std::string& subject, std::string bytes) = 0;
  virtual void Flush() = 0;

  // What has arrived. A message on the first subject comes after whatever its sender had published before it.
  virtual std::vector<std::string> Receive() = 0;
  // Until something has arrived on the first subject.
  virtual void Wait(Duration limit) = 0;
};

}  // namespace throng
