// The part of Bodies that follows the game's tunings.
#include "server/gameplay/movement/bodies.h"

namespace throng {

void Bodies::FollowTunings() {
  for (Entry& entry : entries_) {
    if (Find(entry.id) == nullptr) continue;
    StopIfForgotten(world_.Game(), entry.body.playback);
    // A pawn whose moves are late keeps to its count.
    if (!entry.is_pawn || entry.body.next_revision != world_.Game().tunings.next) FollowTunings(entry);
  }
}

// The new count makes the checksums of a pawn's owner wrong, so a correction tells it well before the count
// ends.
void Bodies::FollowTunings(Entry& entry) const {
  const GameDefinition& game = world_.Game();
  ScheduleRevision(game, *entry.type, game.tunings.current, 0, entry.body);
  if (entry.is_pawn)
    ScheduleRevision(game, *entry.type, game.tunings.next, game.tunings.from - world_.Now(), entry.body);
}

void Bodies::ListRevisions(RevisionSet& used) const {
  for (const Entry& entry : entries_) {
    const Body& body = entry.body;
    if (Find(entry.id) == nullptr) continue;
    if (body.playback.IsLive()) used.set(IndexOf(body.playback.revision));
    for (size_t i = 0; body.effects && i < body.effects->list.size(); ++i)
      used.set(IndexOf(body.effects->list[i].revision));
  }
}

std::vector<ActorId> Bodies::PlayingByOthers(const RevisionSet& kept) const {
  std::vector<ActorId> actors;
  for (const Entry& entry : entries_) {
    if (entry.body.playback.IsLive() && !kept[IndexOf(entry.body.playback.revision)])
      actors.push_back(entry.id);
  }
  return actors;
}

}  // namespace throng
