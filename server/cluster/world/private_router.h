// Divides each frame into what every edge may know, and what only the edge of a certain player may.
#pragma once

#include <bitset>
#include <map>
#include <set>

#include "server/cluster/wire/messages.h"

namespace throng {

using PrivateParts = std::map<EdgeSlot, to_edge::PrivatePart>;

class PrivateRouter {
 public:
  explicit PrivateRouter(const GameTypes& game);

  // From now on the player's view is on that edge, or nowhere.
  void Route(PlayerId player, std::optional<EdgeSlot> edge);
  // Whoever has this slot next has none of the values.
  void ForgetEdge(EdgeSlot edge);

  // Returns the public share. There is a serial for each notice.
  EventShare SplitEvents(const FrameEvents& events, std::span<const uint32_t> serials,
                         PrivateParts& parts) const;

  // An edge gets a private value whole when it comes to have a player that may see it, and its changes for as
  // long as it has one.
  void SplitValues(const Frame& frame, const Frame& earlier, PrivateParts& parts);

 private:
  using Edges = std::bitset<kMaxEdges>;

  std::optional<EdgeSlot> EdgeOfPlayer(PlayerId player) const;
  std::map<EdgeSlot, SharedMembers> SplitMembers(const SharedMembers& members) const;
  Edges EdgesOf(const Frame& frame, Slot slot, VisibleTo viewers,
                std::map<AudienceId, Edges>& audiences) const;
  std::vector<Slot> SlotsToReview(const Frame& frame, const Frame& earlier);

  const GameTypes& game_;
  std::vector<bool> has_secrets_;  // by type
  std::map<PlayerId, EdgeSlot> routes_;
  std::set<PlayerId> rerouted_;                          // since the last frame
  std::map<std::pair<Slot, VisibleTo>, Edges> holders_;  // whose copies are up to date
};

}  // namespace throng
