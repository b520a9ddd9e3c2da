// What the world keeps so that a player can resume on any edge, whatever has become of its last: its view's
// rules, and the notices that it must not miss. Each of those gets a serial, and the client says which it
// read last.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "server/frame/commands.h"
#include "server/frame/events.h"
#include "server/replication/handover.h"

namespace throng {

class ResumeStore {
 public:
  // Of the notices that are for no player in particular. The oldest go first.
  static constexpr size_t kMaxSharedBytes = size_t{64} << 20;

  // With no grace it keeps nothing.
  ResumeStore(const GameTypes& game, Duration grace);

  // With each frame's events, in order, and a Frame that is no older. Returns a serial or 0 for each notice.
  std::vector<uint32_t> Follow(const FrameEvents& events, const Frame& frame);

  void Note(PlayerId id, const ClientProgress& progress);
  int64_t Handled(PlayerId player) const;

  // For a view that begins with the next events. Null if the player has had none.
  std::shared_ptr<Handover> HandOver(const message::Resume& resume, const Frame& frame,
                                     const ViewSettings& settings);

 private:
  struct Entry {
    uint64_t serial = 0;
    FrameNumber frame;
    StreamMessage message;
    Keep keep{};
    RunId ends{};
  };

  struct SharedEntry : Entry {
    Recipients recipients;
    // Of the actor that it is about, at the time.
    Occupant occupant;
    Vec3 position;
  };

  struct Player {
    ViewRules rules;
    Vec3 origin;
    ActorId pawn;
    int64_t handled = 0;
    FrameNumber settled;
    std::vector<Entry> entries;  // for it by name, since then
    size_t bytes = 0;
    uint32_t dropped = 0;  // as the client has been told
    // Since then, with no room among the entries: how many, and the last.
    uint32_t overflow = 0;
    Entry last_overflow;
  };

  class Listener;

  uint32_t Store(const Notice& notice, FrameNumber now, const Frame& frame);
  void StoreFor(PlayerId id, const Entry& entry);
  std::vector<const Entry*> Missed(const message::Resume& resume, uint64_t read, Player& player,
                                   const Frame& frame, const ViewSettings& settings);

  const GameTypes& game_;
  const int64_t frames_kept_;
  Ranker ranker_;
  uint64_t last_serial_ = 0;
  std::map<PlayerId, Player> players_;
  std::deque<SharedEntry> shared_;
  size_t shared_bytes_ = 0;
};

}  // namespace throng
