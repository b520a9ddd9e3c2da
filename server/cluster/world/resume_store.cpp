#include "server/cluster/world/resume_store.h"

#include <algorithm>
#include <set>

#include "server/replication/encoding/event_index.h"
#include "server/replication/sending/stream_sender.h"

namespace throng {

// Whether a player's view would have heard a notice. The world never knew what that view held, so it ranks
// one where the player is now.
class ResumeStore::Listener {
 public:
  Listener(ResumeStore& store, const message::Resume& resume, Player& player, const Frame& frame,
           const ViewSettings& settings)
      : game_(store.game_), id_(resume.player) {
    if (frame.Contains(player.pawn)) pawn_ = frame.poses[player.pawn.slot].position;
    origin_ = player.rules.FindOrigin(frame, settings, id_).value_or(pawn_.value_or(player.origin));
    std::vector<Caps> caps(game_.groups.size());
    for (size_t group = 0; group < caps.size(); ++group)
      caps[group] = player.rules.CapsOf(static_cast<GroupId>(group), game_, settings);
    player.rules.ListPriorities(frame, settings, favoured_);
    std::vector<Slot> owned;
    if (pawn_) owned.push_back(player.pawn.slot);
    radii_ = store.ranker_.Rank(frame, {origin_, caps, owned, favoured_}).radii;
    for (const auto& [caster, run] : resume.runs) runs_.insert(run);
  }

  bool Receives(const SharedEntry& entry) const {
    const Recipients& to = entry.recipients;
    if (to.followers_of != RunId{}) return runs_.contains(to.followers_of);
    if (to.except == id_ || (to.range > 0 && (!pawn_ || DistanceBetween(*pawn_, to.centre) > to.range)))
      return false;
    if (to.members) return IsMember(to.members, id_);
    if (to.reach == Level::kBackground || entry.occupant.owner == id_ ||
        FloorOf(game_, entry.occupant) >= to.reach ||
        std::ranges::count(favoured_, to.foreground_of.slot, &PriorityActor::slot) > 0)
      return true;
    const Radii& radii = radii_[IndexOf(entry.occupant.group)];
    return Distance(entry.position, origin_) <=
           (to.reach == Level::kForeground ? radii.foreground : radii.near) + kHysteresis;
  }

 private:
  const GameTypes& game_;
  PlayerId id_;
  std::optional<Vec3> pawn_;
  Vec3 origin_;
  std::vector<PriorityActor> favoured_;
  std::vector<Radii> radii_;
  std::set<RunId> runs_;
};

// A client's stream may lag, its connection is then silent for a while, and only then does its grace begin.
ResumeStore::ResumeStore(const GameTypes& game, Duration grace)
    : game_(game),
      frames_kept_(grace > Duration::zero()
                       ? StreamSender::kMaxLagFrames + FrameAt(2 * kSilenceLimit + grace).value
                       : 0) {}

std::vector<uint32_t> ResumeStore::Follow(const FrameEvents& events, const Frame& frame) {
  std::vector<uint32_t> serials(events.notices.size());
  if (frames_kept_ == 0) return serials;
  for (const event::Entered& entry : events.entries) {
    if (entry.resumes == 0) players_[entry.player] = {.origin = entry.origin, .settled = events.frame - 1};
  }
  for (const auto& [id, change] : events.orders) {
    if (const auto player = players_.find(id); player != players_.end())
      player->second.rules.Apply(change, Author::kServer);
  }
  for (const auto& [id, possession] : events.possessions) {
    if (const auto player = players_.find(id); player != players_.end())
      player->second.pawn = possession.pawn;
  }
  for (size_t i = 0; i < serials.size(); ++i) serials[i] = Store(events.notices[i], events.frame, frame);
  for (const PlayerId player : events.leaves) players_.erase(player);

  for (; !shared_.empty() &&
         (shared_bytes_ > kMaxSharedBytes || events.frame - shared_.front().frame > frames_kept_);
       shared_.pop_front())
    shared_bytes_ -= sizeof(SharedEntry) + shared_.front().message->size();
  return serials;
}

uint32_t ResumeStore::Store(const Notice& notice, FrameNumber now, const Frame& frame) {
  const auto* news = std::get_if<AbilityMessage>(&notice.body);
  const bool may_be_kept =
      std::holds_alternative<RpcCall>(notice.body) ||
      std::holds_alternative<event::CallRefused>(notice.body) ||
      (news != nullptr && !std::holds_alternative<ability_message::AbilitiesChanged>(*news));
  if (!notice.reliable || !may_be_kept) return 0;
  const ServerMessage message = ToMessage(notice.body);
  if (KeepOf(message) < Keep::kWithinLimit) return 0;

  last_serial_ += static_cast<uint32_t>(last_serial_ + 1) == 0 ? 2 : 1;
  const auto serial = static_cast<uint32_t>(last_serial_);
  const auto* ended = std::get_if<ability_message::AbilityEnded>(news);
  const Entry entry{last_serial_, now, Share(message, serial), KeepOf(message),
                    ended != nullptr ? ended->run : RunId{}};
  const Recipients& to = notice.recipients;
  StoreFor(to.player, entry);
  for (const PlayerId player : to.also) {
    if (player != to.except) StoreFor(player, entry);
  }
  if (to.player) return serial;
  const Slot slot = to.foreground_of.slot;
  shared_.push_back({entry, to, frame.columns.occupants[slot],
                     slot < frame.SlotCount() ? frame.poses[slot].position : Vec3{}});
  shared_bytes_ += sizeof(SharedEntry) + entry.message->size();
  return serial;
}

// There is room for what a stream can have on its way, and for what a suspended player is kept.
void ResumeStore::StoreFor(PlayerId id, const Entry& entry) {
  const auto found = players_.find(id);
  if (found == players_.end()) return;
  Player& player = found->second;
  const bool is_full =
      player.entries.size() >= 2 * KeptMessages::kMaxCount || player.bytes >= 2 * KeptMessages::kMaxBytes;
  if (is_full && entry.keep == Keep::kWithinLimit) {
    ++player.overflow;
    player.last_overflow = {entry.serial, entry.frame};
    return;
  }
  player.entries.push_back(entry);
  player.bytes += entry.message->size();
}

void ResumeStore::Note(PlayerId id, const ClientProgress& progress) {
  const auto found = players_.find(id);
  if (found == players_.end()) return;
  Player& player = found->second;
  player.handled = progress.handled;
  if (progress.change) player.rules.Apply(*progress.change, Author::kClient);
  if (progress.settled <= player.settled) return;
  player.settled = progress.settled;
  player.origin = progress.origin;
  if (player.last_overflow.frame <= player.settled) player.overflow = 0;
  const auto unsettled = std::ranges::upper_bound(player.entries, player.settled, {}, &Entry::frame);
  for (const Entry& entry : std::span(player.entries.begin(), unsettled))
    player.bytes -= entry.message->size();
  player.entries.erase(player.entries.begin(), unsettled);
}

int64_t ResumeStore::Handled(PlayerId player) const {
  const auto found = players_.find(player);
  return found != players_.end() ? found->second.handled : 0;
}

// In order, and each once.
std::vector<const ResumeStore::Entry*> ResumeStore::Missed(const message::Resume& resume, uint64_t read,
                                                           Player& player, const Frame& frame,
                                                           const ViewSettings& settings) {
  const auto is_old = [&](const Entry& entry) {
    return entry.serial <= read || entry.frame <= player.settled;
  };
  std::vector<const Entry*> missed;
  for (const Entry& entry : player.entries) {
    if (!is_old(entry)) missed.push_back(&entry);
  }
  const Listener listener(*this, resume, player, frame, settings);
  for (auto entry = std::ranges::partition_point(shared_, is_old); entry != shared_.end(); ++entry) {
    if (listener.Receives(*entry)) missed.push_back(&*entry);
  }
  std::ranges::sort(missed, {}, &Entry::serial);
  const auto copies = std::ranges::unique(missed, {}, &Entry::serial);
  missed.erase(copies.begin(), copies.end());
  return missed;
}

std::shared_ptr<Handover> ResumeStore::HandOver(const message::Resume& resume, const Frame& frame,
                                                const ViewSettings& settings) {
  const auto found = players_.find(resume.player);
  if (found == players_.end()) return nullptr;
  Player& player = found->second;
  const uint64_t unread = static_cast<uint32_t>(last_serial_) - resume.serial;
  const uint64_t read = resume.serial == 0 || unread > last_serial_ ? 0 : last_serial_ - unread;
  if (read < player.last_overflow.serial) player.dropped += std::exchange(player.overflow, 0);

  auto handover = std::make_shared<Handover>(true, player.rules, player.origin, resume.runs,
                                             KeptMessages{resume.kept, player.dropped});
  for (const Entry* entry : Missed(resume, read, player, frame, settings)) {
    handover->kept.Add(entry->message, entry->keep);
    if (entry->ends != RunId{})
      std::erase_if(handover->followed, [&](const FollowedRun& run) { return run.second == entry->ends; });
  }
  player.dropped = handover->kept.dropped;
  return handover;
}

}  // namespace throng
