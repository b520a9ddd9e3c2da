// The Welcome that every client is sent, encoded once with the geometry and once without.
#pragma once

#include <algorithm>
#include <span>

#include "protocol/messages/stream_messages.h"
#include "server/replication/encoding/coded_frame.h"

namespace throng {

class Welcomes {
 public:
  explicit Welcomes(message::Welcome welcome) : hash_(welcome.geometry_hash), whole_(Share(welcome)) {
    welcome.geometry.clear();
    if (hash_) without_geometry_ = Share(std::move(welcome));
  }

  // For a client that has the geometries with these hashes.
  const StreamMessage& For(std::span<const Key> geometries) const {
    return hash_ && std::ranges::count(geometries, *hash_) > 0 ? without_geometry_ : whole_;
  }

 private:
  std::optional<Key> hash_;
  StreamMessage whole_;
  StreamMessage without_geometry_;
};

}  // namespace throng
