// Which actors exist, as the stream says. After a resume it compares the new list with the replica, so that
// an actor which has stayed is neither destroyed nor spawned.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "client/replica/held_events.h"
#include "client/replica/replica.h"
#include "protocol/messages/roster_codec.h"

namespace throng {

class Roster {
 public:
  // `on_added` is for an actor whose state may have come first. Without `decode` it only counts.
  Roster(Replica& replica, HeldEvents& held, bool decode, std::function<void(Slot)> on_added)
      : replica_(replica), held_(held), decode_(decode), on_added_(std::move(on_added)) {}

  // Before the list of a join or a resume. The actors that it leaves out stay until EndList, so that their
  // last calls find them.
  void BeginList();
  // Each returns false if the server contradicts itself.
  bool Own(ActorId actor);
  bool List(std::span<const RosterEntry> entries);
  bool EndList();
  bool Spawn(std::span<const SpawnEntry> entries, FrameNumber frame);
  bool Destroy(std::span<const ActorId> actors);

  // The same holds for these, until EndCatchUp: what the new connection does not say again is over.
  void Attach(const Attached& attached);
  void Reveal(ActorId actor, bool is_revealed);
  void EndCatchUp();

  // For a message about the actor. Null if there is none.
  const Actor* Find(ActorId actor);
  size_t Size() const { return size_; }

 private:
  bool Add(const RosterEntry& entry);
  bool Remove(ActorId actor);

  Replica& replica_;
  HeldEvents& held_;
  bool decode_;
  std::function<void(Slot)> on_added_;
  size_t size_ = 0;
  std::map<Slot, ActorId> unlisted_;
  std::map<Slot, RosterEntry> successors_;  // whose slots the unlisted still hold
  std::map<ActorId, Attachment> successors_attached_;
  std::set<ActorId> stale_attachments_;
  std::set<ActorId> stale_reveals_;
};

}  // namespace throng
