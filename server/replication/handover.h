// How a player's view is succeeded by another, perhaps on another shard, when the player resumes.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "protocol/transport/transport.h"
#include "server/replication/ranking/view_rules.h"
#include "server/replication/sending/kept_messages.h"

namespace throng {

// The old view hears every frame before the one on which the player resumes, fills this in, and ends. The new
// one hears the rest, and sends nothing until it has this.
struct Handover {
  std::atomic<bool> is_ready = false;
  ViewRules rules;
  Vec3 origin;
  std::vector<FollowedRun> followed;
  KeptMessages kept;
};

// A connection that needs a view, as soon as the world reports this entry of its player.
struct Arrival {
  struct Resume {
    uint32_t handled = 0;                // of the client's reliable messages
    uint32_t kept = 0;                   // how many kept messages the client says that it has read
    std::shared_ptr<Handover> handover;  // null if the player has had no view
  };

  PlayerId player;
  uint32_t resumes = 0;
  std::optional<PeerId> peer;  // none once the connection is lost
  size_t stream_bytes = 0;     // that its stream has had
  std::optional<Resume> resume;
};

// Once a client has its stream up to the position, it has all its notices up to the frame.
struct StreamMark {
  FrameNumber frame;
  int64_t position = 0;
};

}  // namespace throng
