#include "client/replica/roster.h"

#include <algorithm>
#include <utility>

namespace throng {

void Roster::BeginList() {
  size_ = 0;
  successors_.clear();
  unlisted_.clear();
  successors_attached_.clear();
  stale_reveals_ = replica_.RevealedActors();
  for (const auto& [actor, attachment] : replica_.Attachments()) stale_attachments_.insert(actor);
  replica_.ForgetExpected();
  for (const ActorId actor : replica_.IdsEvenHidden())
    unlisted_.emplace_hint(unlisted_.end(), actor.slot, actor);
}

bool Roster::Own(ActorId actor) {
  return !decode_ || replica_.FindEvenHidden(actor) != nullptr || replica_.ExpectOwned(actor);
}

bool Roster::List(std::span<const RosterEntry> entries) {
  size_ += entries.size();
  return !decode_ || std::ranges::all_of(entries, [this](const RosterEntry& entry) {
    const auto holder = unlisted_.find(entry.id.slot);
    if (holder == unlisted_.end()) return Add(entry);
    if (holder->second != entry.id) return successors_.emplace(entry.id.slot, entry).second;
    unlisted_.erase(holder);
    return true;
  });
}

bool Roster::EndList() {
  const auto gone = std::exchange(unlisted_, {});
  const auto successors = std::exchange(successors_, {});
  return std::ranges::all_of(gone, [this](const auto& entry) { return Remove(entry.second); }) &&
         std::ranges::all_of(successors, [this](const auto& entry) { return Add(entry.second); });
}

bool Roster::Spawn(std::span<const SpawnEntry> entries, FrameNumber frame) {
  size_ += entries.size();
  return !decode_ || std::ranges::all_of(entries, [&](const SpawnEntry& entry) {
    if (!replica_.Add(entry.id, entry.state.type, frame)) return false;
    replica_.Apply({entry.id.slot, Level::kBackground, frame, &entry.state, entry.words});
    on_added_(entry.id.slot);
    return true;
  });
}

bool Roster::Destroy(std::span<const ActorId> actors) {
  size_ -= std::min(size_, actors.size());
  return !decode_ || std::ranges::all_of(actors, [this](ActorId actor) { return Remove(actor); });
}

void Roster::Attach(const Attached& attached) {
  stale_attachments_.erase(attached.actor);
  if (successors_.contains(attached.actor.slot)) successors_attached_[attached.actor] = attached.attachment;
  replica_.Attach(attached.actor, attached.attachment);
}

void Roster::Reveal(ActorId actor, bool is_revealed) {
  stale_reveals_.erase(actor);
  replica_.Reveal(actor, is_revealed);
}

void Roster::EndCatchUp() {
  for (const ActorId actor : std::exchange(stale_attachments_, {})) replica_.Attach(actor, {});
  for (const ActorId actor : std::exchange(stale_reveals_, {})) replica_.Reveal(actor, false);
}

// Messages come in the order in which things happened, so the slot's last holder has no more to come.
const Actor* Roster::Find(ActorId actor) {
  if (const auto successor = successors_.find(actor.slot);
      successor != successors_.end() && successor->second.id == actor) {
    if (const auto holder = unlisted_.extract(actor.slot)) Remove(holder.mapped());
    Add(successors_.extract(successor).mapped());
  }
  return replica_.FindEvenHidden(actor);
}

bool Roster::Add(const RosterEntry& entry) {
  if (!replica_.Add(entry.id, entry.type, {})) return false;
  if (const auto attached = successors_attached_.extract(entry.id))
    replica_.Attach(entry.id, attached.mapped());
  on_added_(entry.id.slot);
  return true;
}

bool Roster::Remove(ActorId actor) {
  replica_.ShowBriefly(actor);
  held_.ReleaseBeforeDestroying(actor);
  return replica_.Remove(actor);
}

}  // namespace throng
