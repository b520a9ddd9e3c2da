#include "server/replication/view.h"

#include <algorithm>
#include <utility>

namespace throng {
namespace {

constexpr int kFramesPerRanking = 10;

// An origin that leaves its foreground between rankings has teleported, within these bounds.
constexpr float kMinJump = 4 * kUnitsPerMetre;
constexpr float kMaxJump = 20 * kUnitsPerMetre;

// A new codebook reaches the views over this long, not in one burst.
constexpr int kFramesPerCodebookOffer = kFramesPerSecond;

// As far ahead as 16 bits can name a stream position.
constexpr int64_t kMaxNeedsAhead = 30'000;

}  // namespace

View::View(ConnectionId connection, ActorId pawn, const Frame& frame, std::span<const StreamMessage> roster)
    : connection_(connection),
      pawn_(pawn),
      opened_(frame.number),
      last_sent_(frame.number - 1),
      stream_(frame.number),
      foreground_(Level::kForeground, frame.number),
      midground_(Level::kMidground, frame.number),
      background_(frame.number) {
  const auto slices = static_cast<uint8_t>((frame.SlotCount() + kSliceSlots - 1) / kSliceSlots);
  stream_.Push(Share(message::WorldBegin{opened_, pawn, slices}), opened_);
  for (const StreamMessage& message : roster) stream_.Push(message, opened_);
  for (size_t slot = 0; slot < frame.SlotCount(); ++slot) {
    if (frame.columns.occupants[slot].owner == connection) Own(frame.IdAt(slot), opened_);
  }
}

void View::Hear(Newsletter& newsletter, ViewWorkspace& workspace) {
  const FrameEvents& events = newsletter.Events();
  const FrameNumber now = events.frame;
  const bool after_roster = now > opened_;
  if (after_roster) {
    for (const StreamMessage& message : newsletter.Spawns()) stream_.Push(message, now);
    for (const event::Spawned& spawn : events.spawns) HearSpawn(spawn, workspace.game, now);
  }

  std::vector<uint32_t>& scratch = workspace.notices;
  scratch.clear();
  newsletter.FindFor(connection_, scratch);
  newsletter.FindAbout(foreground_.GetMembership().Members(), connection_, scratch);
  newsletter.FindAbout(newcomers_, connection_, scratch);
  std::ranges::sort(scratch);
  for (const uint32_t notice : scratch) stream_.Push(newsletter.MessageOf(notice), now);

  if (after_roster) {
    for (const StreamMessage& message : newsletter.Destroys()) stream_.Push(message, now);
    for (const ActorId actor : events.destroys) HearDestroy(actor);
  }
}

void View::Own(ActorId actor, FrameNumber now) {
  owned_.push_back(actor.slot);
  needs_ = stream_.Push(Share(message::Ownership{actor}), now);
}

// Ranks a new actor at once, against the last radii, so that a notice on its first frame finds its viewers.
void View::HearSpawn(const event::Spawned& spawn, const GameDefinition& game, FrameNumber now) {
  const bool owned = spawn.occupant.owner == connection_;
  if (owned) Own(spawn.actor, now);
  const Level floor = owned ? Level::kForeground : FloorOf(game, spawn.occupant);
  const size_t group = IndexOf(spawn.occupant.group);
  const bool in_foreground =
      floor == Level::kForeground ||
      (group < radii_.size() && Distance(spawn.pose.position, origin_) < radii_[group].foreground);
  if (in_foreground) newcomers_.push_back(spawn.actor.slot);
  must_rank_ |= in_foreground || floor == Level::kMidground;
}

void View::HearDestroy(ActorId actor) {
  std::erase(owned_, actor.slot);
  std::erase(newcomers_, actor.slot);
  must_rank_ |= midground_.GetMembership().Contains(actor.slot);
}

void View::Send(const CodedFrame& coded, ViewWorkspace& workspace) {
  const Frame& frame = *coded.frame;
  const FrameNumber now = frame.number;
  if (receipt_) ApplyReceipt(*receipt_);
  receipt_.reset();
  budget_.Refill(now - last_sent_, coded.settings.max_kbit_per_second);

  // A ranking goes with a midground snapshot, so that the client sees both levels change together.
  const bool midground_due = IsDue(now, kFramesPerUpdate.midground);
  if (must_rank_ || (midground_due && NeedsRanking(coded))) Rank(coded, workspace);

  if (now == opened_ || IsDue(now, kFramesPerCodebookOffer)) OfferCodebook(coded);
  if (now == opened_) stream_.Push(Share(message::Ready{}), now);

  const Outlet outlet{workspace.transport, static_cast<PeerId>(connection_.index), budget_, workspace.encoder,
                      workspace.sent};
  const Codebook& codebook = codebook_ ? codebook_->book : workspace.default_codebook;
  const int64_t reached = stream_.Acknowledged();
  message::Snapshot header{.needs = Wrap(reached), .codebook = codebooks_acknowledged_};
  stream_.Send(outlet);
  if (midground_due && budget_.Allows(Channel::kMidground)) {
    midground_.Send(now, header, codebook, workspace.midground, outlet);
  }
  if (budget_.Allows(Channel::kForeground)) {
    header.needs = Wrap(std::clamp(needs_, reached, reached + kMaxNeedsAhead));
    foreground_.Send(now, header, codebook, workspace.foreground, outlet);
  }
  background_.Send(now, coded.slices, workspace.background, outlet);
  last_sent_ = now;
}

void View::PrefetchFor(FrameNumber now) const {
  foreground_.GetMembership().PrefetchHistory();
  background_.PrefetchProgress();
  if (IsDue(now, kFramesPerUpdate.midground)) midground_.GetMembership().PrefetchHistory();
  if (IsDue(now, kFramesPerRanking)) {
    Prefetch(foreground_.GetMembership().Members());
    Prefetch(midground_.GetMembership().Members());
  }
}

void View::ApplyReceipt(const message::Receipt& receipt) {
  stream_.Acknowledge(receipt.stream);
  foreground_.Acknowledge(receipt.levels.foreground);
  midground_.Acknowledge(receipt.levels.midground);
  const Acks& heard = receipt.levels.foreground;
  background_.Acknowledge(receipt.levels.background,
                          heard.mask != 0 ? Unwrap(heard.newest, last_sent_) : opened_);
  if (offered_codebook_ && stream_.Acknowledged() >= offered_position_) {
    codebook_ = std::exchange(offered_codebook_, nullptr);
    ++codebooks_acknowledged_;
  }
}

// One at a time, so that the client need keep only two.
void View::OfferCodebook(const CodedFrame& coded) {
  if (offered_codebook_ || coded.codebook == codebook_) return;
  offered_codebook_ = coded.codebook;
  offered_position_ = stream_.Push(coded.codebook->message, coded.frame->number);
}

// Whether a period has begun since the last frame sent, even if the shard skipped its first frame. Periods
// begin on ticks, and on different ones for different views.
bool View::IsDue(FrameNumber now, int period) const {
  const int64_t stagger = int64_t{connection_.index} * kFramesPerTick + period;
  return (now.value + stagger) / period != (last_sent_.value + stagger) / period;
}

// Without a pawn or any other origin, the view stays where it was.
Vec3 View::FindOrigin(const CodedFrame& coded) {
  const Frame& frame = *coded.frame;
  if (const std::optional<Vec3> pushed = rules_.FindOrigin(frame, coded.settings)) return *pushed;
  return frame.Contains(pawn_) ? frame.poses[pawn_.slot].position : origin_;
}

bool View::NeedsRanking(const CodedFrame& coded) {
  return IsDue(coded.frame->number, kFramesPerRanking) || rules_changed_ || coded.settings != ranked_with_ ||
         coded.frame->index.changed > ranked_on_ || Distance(FindOrigin(coded), origin_) > jump_distance_;
}

void View::Rank(const CodedFrame& coded, ViewWorkspace& workspace) {
  const Frame& frame = *coded.frame;
  origin_ = FindOrigin(coded);
  workspace.caps.resize(workspace.game.groups.size());
  for (size_t group = 0; group < workspace.caps.size(); ++group) {
    workspace.caps[group] = rules_.CapsOf(static_cast<GroupId>(group), workspace.game, coded.settings);
  }
  rules_.ListPriorities(frame, coded.settings, workspace.favourites);
  const std::span<const Slot> before = foreground_.GetMembership().Members();
  const Ranking& ranking = workspace.ranker.Rank(frame, {.origin = origin_,
                                                         .caps = workspace.caps,
                                                         .owned = owned_,
                                                         .favourites = workspace.favourites,
                                                         .foreground = before,
                                                         .near = midground_.GetMembership().Members(),
                                                         .hints = radii_});

  auto old = before.begin();
  for (const Slot slot : ranking.foreground) {
    while (old != before.end() && *old < slot) ++old;
    if (old == before.end() || *old != slot) SendTexts(frame, workspace.game, slot);
  }
  foreground_.SetMembers(ranking.foreground, workspace.foreground);
  midground_.SetMembers(ranking.near, workspace.midground);
  radii_ = ranking.radii;
  jump_distance_ = std::clamp(radii_[IndexOf(kProximityBased)].foreground, kMinJump, kMaxJump);
  ranked_on_ = frame.number;
  rules_changed_ = false;
  ranked_with_ = coded.settings;
  newcomers_.clear();
  must_rank_ = false;
}

void View::SendTexts(const Frame& frame, const GameDefinition& game, Slot slot) {
  const std::vector<PropertyId>& properties = game.Type(frame.columns.occupants[slot].type).layout.texts;
  for (size_t i = 0; i < properties.size(); ++i) {
    if (const Text& text = frame.texts[i][slot]) {
      needs_ =
          stream_.Push(Share(message::PropertyValue{frame.IdAt(slot), properties[i], *text}), frame.number);
    }
  }
}

}  // namespace throng
