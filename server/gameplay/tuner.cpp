#include "server/gameplay/tuner.h"

#include <utility>

namespace throng {

void Tuner::Announce(std::shared_ptr<const GameDefinition> numbers, size_t room) {
  Forget(room);
  while (tunings_.Knows(tunings_.next)) tunings_.next = static_cast<Revision>(IndexOf(tunings_.next) + 1);
  tunings_.from = world_.Now() + kNoticeFrames;

  Tunings news = tunings_;
  for (Tuning& tuning : news.known) tuning.numbers = nullptr;
  news.known.push_back(tunings_.known.emplace_back(Tuning{tunings_.next, std::move(numbers)}));
  world_.Notify({{.reach = Level::kBackground}, std::move(news)});
  world_.PublishTunings();
  simulation_.GetBodies().FollowTunings();
}

bool Tuner::Step() {
  if (tunings_.current != Revision{} && world_.Now() == tunings_.from + kNoticeFrames)
    simulation_.GetAbilities().Components().RepeatLinkedAttributes();
  if (!tunings_.IsDue(world_.Now())) return false;
  const Revision before = std::exchange(tunings_.current, tunings_.next);
  world_.PublishTunings();
  simulation_.GetBodies().FollowTunings();
  simulation_.GetAbilities().Components().Retune(before);
  return true;
}

// Those that nothing uses, and then the oldest. What goes by one of those takes the current numbers, but a
// montage cannot, and stops.
void Tuner::Forget(size_t room) {
  RevisionSet kept;
  simulation_.GetBodies().ListRevisions(kept);
  simulation_.GetAbilities().ListRevisions(kept);
  simulation_.GetAttacks().ListRevisions(kept);
  simulation_.GetProjectiles().ListRevisions(kept);
  kept.set(0).set(IndexOf(tunings_.current));
  size_t count = 0;
  for (size_t i = tunings_.known.size(); i-- > 0;) {
    const size_t revision = IndexOf(tunings_.known[i].revision);
    if (kept[revision] && ++count >= std::clamp<size_t>(room, 2, kMaxTunings)) kept.reset(revision);
  }

  Montages& montages = simulation_.GetAbilities().GetMontages();
  for (const ActorId actor : simulation_.GetBodies().PlayingByOthers(kept))
    montages.Order(actor, order::Stop{montages.Of(actor).key});
  simulation_.GetAttacks().DropOthers(kept);
  std::erase_if(tunings_.known, [&](const Tuning& tuning) { return !kept[IndexOf(tuning.revision)]; });
}

}  // namespace throng
