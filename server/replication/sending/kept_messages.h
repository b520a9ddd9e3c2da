// The messages that a player must get once whatever becomes of its connection, while it has none.
#pragma once

#include <cstdint>
#include <vector>

#include "server/replication/encoding/coded_frame.h"

namespace throng {

// What becomes of a reliable message when the player's connection is lost.
enum class Keep : uint8_t {
  kNever,        // the next view makes up for it
  kIfSent,       // it is of no use later, so a suspended player gets no more of these
  kWithinLimit,  // a call
  kAlways,       // an answer or an ending, of which there can only be so many
};

struct KeptMessages {
  // Further calls are dropped, and counted.
  static constexpr size_t kMaxCount = 4096;
  static constexpr size_t kMaxBytes = size_t{1} << 20;

  // Both since the join. They wrap.
  uint32_t delivered = 0;  // before the first of these
  uint32_t dropped = 0;
  std::vector<StreamMessage> messages;
  size_t bytes = 0;

  void Add(StreamMessage message, Keep keep) {
    const bool is_full = messages.size() >= kMaxCount || bytes + message->size() > kMaxBytes;
    if (keep == Keep::kWithinLimit && is_full) {
      ++dropped;
    } else if (keep >= Keep::kWithinLimit) {
      bytes += message->size();
      messages.push_back(std::move(message));
    }
  }
};

}  // namespace throng
