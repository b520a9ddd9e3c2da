// Keeps the owners' ability requests, each in its order, until the step or the tick that it names.
#pragma once

#include <deque>
#include <functional>

#include "common/abilities/request.h"
#include "server/gameplay/hooks.h"
#include "server/gameplay/movement/bodies.h"
#include "server/gameplay/requests/queue_shares.h"

namespace throng {

struct WaitingRequest {
  PlayerId from;
  ActorId pawn;
  TickNumber tick;  // that its cooldown runs from
  FrameNumber arrived;
  AbilityRequest request;
  Duration round_trip{};  // of its sender

  // For the wait for a frame, a step or a tick at either end, and for jitter.
  static constexpr Duration kSyncSlack = std::chrono::milliseconds(100);
  static constexpr Duration kMaxRoundTrip = std::chrono::milliseconds(800);

  // The sync time nearest to the request's own that its way here explains. A stall of the server, of the
  // client or of the link puts an honest one as far out as a forged one, so neither is refused.
  Duration SyncTimeAt(Duration now, Duration sync_delay) const;
};

class RequestQueue {
 public:
  // A cooldown runs from the frame that the request names, so that latency does not lower the rate of fire.
  // The server holds that frame to this window around its own tick. A client that lies gains the window
  // once, not on each cast, because every cooldown starts no earlier than the last one ended.
  static constexpr int kMaxTicksBehind = 15;
  static constexpr int kMaxTicksAhead = 2;
  // For a step that does not come.
  static constexpr int kMaxWaitFrames = InputBuffer::kCapacity + InputBuffer::kMaxHeldFrames;
  static constexpr size_t kMaxWaiting = size_t{1} << 16;

  RequestQueue(const World& world, const Bodies& bodies, const Hooks& hooks)
      : world_(world), bodies_(bodies), hooks_(hooks) {}

  // Returns false if it has no room for this client.
  bool Add(PlayerId from, ActorId pawn, const AbilityRequest& request, Duration round_trip);
  // For a client that is leaving: its requests wait for no step.
  void Hurry(PlayerId from);
  std::vector<ActorId> WaitingPawns() const;
  void ServeDue(const std::function<void(const WaitingRequest&)>& serve);

 private:
  bool IsDue(const WaitingRequest& waiting) const;

  const World& world_;
  const Bodies& bodies_;
  const Hooks& hooks_;
  std::deque<WaitingRequest> waiting_;
  QueueShares shares_{kMaxWaiting};
};

}  // namespace throng
