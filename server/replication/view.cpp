#include "server/replication/view.h"

#include <algorithm>
#include <utility>

#include "common/base/prefetch.h"

namespace throng {
namespace {

constexpr int kFramesPerRanking = 10;

// An origin that leaves its foreground between rankings has teleported, within these bounds.
constexpr float kMinJump = 4 * kUnitsPerMetre;
constexpr float kMaxJump = 20 * kUnitsPerMetre;

// A new codebook reaches the views over this long, not in one burst.
constexpr int kFramesPerCodebookOffer = kFramesPerSecond;

// An actor that returns after more than this many others have left is sent its arrays whole.
constexpr size_t kMaxDeparted = 64;

// As far ahead as 16 bits can name a stream position.
constexpr int64_t kMaxNeedsAhead = 30'000;

template <class News>
const News* MessageIn(const Notice& notice) {
  return std::get_if<News>(std::get_if<AbilityMessage>(&notice.body));
}

}  // namespace

View::View(const Arrival& arrival, FrameNumber entered, Vec3 origin, uint32_t stagger, const Frame& frame,
           std::span<const StreamMessage> roster)
    : player_(arrival.player),
      peer_(arrival.peer),
      stagger_(stagger),
      entered_(entered),
      opened_(frame.number),
      last_sent_(frame.number - 1),
      stream_(frame.number, arrival.stream_bytes),
      pace_(frame.number),
      background_(frame.number),
      foreground_(Level::kForeground, foreground_members_, frame.number),
      midground_(Level::kMidground, midground_members_, frame.number),
      origin_(origin) {
  const auto slices = static_cast<uint8_t>((frame.SlotCount() + kSliceSlots - 1) / kSliceSlots);
  heard_.push_back({Share(message::WorldBegin{opened_, slices})});
  for (size_t slot = 0; slot < frame.SlotCount(); ++slot) {
    if (frame.columns.occupants[slot].owner == player_) Own(frame.IdAt(slot));
  }
  for (const StreamMessage& message : roster) heard_.push_back({message});
  if (arrival.resumes == 0) newcomers_.assign(owned_.begin(), owned_.end());
  if (arrival.resume)
    inheritance_ = std::make_unique<Inheritance>(Inheritance{*arrival.resume, heard_.size()});
}

void View::Suspend() {
  peer_.reset();
  stream_.Abandon(kept_);
}

bool View::HandOver(Handover& handover) {
  if (inheritance_ || last_sent_ < succeeded_) return false;
  handover.rules = std::move(rules_);
  handover.origin = origin_;
  handover.followed = std::move(followed_);
  handover.kept = std::move(kept_);
  handover.is_ready = true;
  return true;
}

// Returns false if the last view has yet to hand over.
bool View::Inherit() {
  const auto& [handled, read, handover] = inheritance_->resume;
  std::vector<Pending> inherited;
  if (handover) {
    if (!handover->is_ready) return false;
    rules_ = std::move(handover->rules);
    origin_ = handover->origin;
    followed_.insert(followed_.end(), handover->followed.begin(), handover->followed.end());
    const KeptMessages& kept = handover->kept;
    const size_t skipped = std::min<size_t>(read - kept.delivered, kept.messages.size());
    kept_ = {kept.delivered + static_cast<uint32_t>(skipped), kept.dropped};
    for (const StreamMessage& message : std::span(kept.messages).subspan(skipped))
      inherited.push_back({message, Keep::kAlways});
  }
  inherited.push_back({Share(message::Resumed{handled, kept_.dropped})});
  heard_.insert(heard_.begin() + static_cast<ptrdiff_t>(inheritance_->after_roster), inherited.begin(),
                inherited.end());
  for (const RelevancyChange& order : inheritance_->orders) rules_.Apply(order, Author::kServer);
  inheritance_.reset();
  return true;
}

void View::Change(const RelevancyChange& change, Author author) {
  if (inheritance_ && author == Author::kServer) return inheritance_->orders.push_back(change);
  rules_.Apply(change, author);
  rules_changed_ = true;
}

void View::Receive(EventIndex& event_index, const Frame& newest, ViewWorkspace& workspace) {
  const FrameEvents& events = event_index.Events();
  const bool after_roster = events.frame > opened_;
  if (after_roster) {
    for (const event::Spawned& spawn : events.spawns) ReceiveSpawn(spawn, workspace.game);
    for (const StreamMessage& message : event_index.Spawns()) heard_.push_back({message});
  }
  if (Receives(events.frame)) ReceiveNotices(event_index, newest, workspace);
  if (after_roster) {
    for (const StreamMessage& message : event_index.Destroys()) heard_.push_back({message});
    if (!events.destroys.empty()) ReceiveDestroys(event_index);
  }
}

// In their order, and each once.
void View::FindNotices(const EventIndex& event_index, const Frame& newest, std::vector<uint32_t>& found) {
  found.clear();
  event_index.FindFor(player_, found);
  for (const uint32_t index : found) {
    if (const auto* possession = std::get_if<Possession>(&event_index.Events().notices[index].body))
      pawn_ = possession->pawn;
  }
  if (event_index.HasRanges() && newest.Contains(pawn_))
    event_index.FindInRange(newest.poses[pawn_.slot].position, found);
  for (const std::span<const Slot> slots :
       {foreground_.GetMembership().Members(), {newcomers_}, joining_ ? event_index.Subjects() : hopefuls_})
    event_index.FindAbout(slots, Level::kForeground, player_, found);
  if (event_index.ReachesMidground())
    event_index.FindAbout(midground_.GetMembership().Members(), Level::kMidground, player_, found);
  for (const uint32_t index : found) {
    const auto* executed = MessageIn<ability_message::AbilityExecuted>(event_index.Events().notices[index]);
    if (executed != nullptr && executed->run != RunId{} && peer_)
      followed_.emplace_back(executed->actor, executed->run);
  }
  for (const auto& [caster, run] : followed_) event_index.FindOfRun(run, found);
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
}

void View::ReceiveNotices(EventIndex& event_index, const Frame& newest, ViewWorkspace& workspace) {
  FindNotices(event_index, newest, workspace.notices);
  for (const uint32_t index : workspace.notices) {
    const Notice& notice = event_index.Events().notices[index];
    if (!IsInRange(notice.recipients, newest)) continue;
    // The roster has it as it is since.
    if ((std::holds_alternative<Collider>(notice.body) || std::holds_alternative<Tunings>(notice.body)) &&
        event_index.Events().frame <= opened_)
      continue;
    if (notice.recipients.members && notice.recipients.foreground_of && !TakesAudienceEdit(notice.recipients))
      continue;
    if (const auto* ended = MessageIn<ability_message::AbilityEnded>(notice))
      std::erase(followed_, std::pair(ended->actor, ended->run));

    const ActorId actor = notice.recipients.foreground_of;
    const Level reach = notice.recipients.reach;
    Proviso proviso = Proviso::kNone;
    const bool by_level_alone =
        reach != Level::kBackground && std::ranges::count(notice.recipients.also, player_) == 0;

    if (must_rank_ && actor && by_level_alone && !MembersOf(reach).Contains(actor.slot))
      proviso = std::ranges::count(newcomers_, actor.slot) > 0 ? Proviso::kInReachOrGone : Proviso::kInReach;
    const auto& [message, keep] = event_index.MessageOf(index);
    heard_.push_back({message, keep, notice.reliable, proviso, reach, actor});
  }
}

bool View::IsInRange(const Recipients& recipients, const Frame& frame) const {
  return recipients.range == 0 ||
         (frame.Contains(pawn_) &&
          DistanceBetween(frame.poses[pawn_.slot].position, recipients.centre) <= recipients.range);
}

// A player that misses one edit has to be sent the values anew, if it is let in again.
bool View::TakesAudienceEdit(const Recipients& recipients) {
  if (std::ranges::count(revealed_, recipients.foreground_of) == 0) return false;
  if (IsMember(recipients.members, player_)) return true;
  std::erase(revealed_, recipients.foreground_of);
  heard_.push_back({Share(message::Reveal{recipients.foreground_of, false})});
  return false;
}

// After a ranking.
void View::UpdateReveals(const Frame& frame, ViewWorkspace& workspace) {
  // A team may have thousands of members, so the last few answers are kept.
  std::array<std::pair<AudienceId, bool>, 8> answers{};
  const auto is_member_of = [&](AudienceId audience) {
    auto& [asked, is_member] = answers[IndexOf(audience) % answers.size()];
    if (std::exchange(asked, audience) != audience)
      is_member = IsMember(frame.audiences[IndexOf(audience)], player_);
    return is_member;
  };
  std::vector<ActorId>& due = workspace.revealed;
  due.clear();
  for (const Slot slot : foreground_.GetMembership().Members()) {
    const Occupant& occupant = frame.columns.occupants[slot];
    if (workspace.game.Type(occupant.type).layout.has_audience_properties && is_member_of(occupant.audience))
      due.push_back(frame.IdAt(slot));
  }
  std::ranges::sort(due);
  if (due == revealed_) return;
  for (const ActorId actor : revealed_) {
    if (frame.Contains(actor) && !std::ranges::binary_search(due, actor))
      PushToStream(Share(message::Reveal{actor, false}), frame.number, false);
  }
  for (const ActorId actor : due) {
    if (std::ranges::binary_search(revealed_, actor)) continue;
    PushToStream(Share(message::Reveal{actor, true}), frame.number, true);
    PushToStream(workspace.values.Private(frame, actor.slot, VisibleTo::kAudience), frame.number, true);
  }
  revealed_ = due;
}

// What was heard waits for the ranking, so that a notice on an actor's first frame finds exactly its viewers.
// For an actor that is gone by then, the last ranking's radii must do.
void View::PassOn(const Frame& frame) {
  for (Pending& heard : heard_) {
    const bool wanted = heard.proviso == Proviso::kNone ||
                        (frame.Contains(heard.actor) ? MembersOf(heard.reach).Contains(heard.actor.slot)
                                                     : heard.proviso == Proviso::kInReachOrGone);
    if (!wanted) continue;
    if (!peer_) {
      if (heard.reliable) kept_.Add(std::move(heard.message), heard.keep);
    } else if (!heard.reliable) {
      unreliable_.push_back(std::move(heard.message));
    } else if (const int64_t position =
                   stream_.Push(std::move(heard.message), frame.number, heard.keep != Keep::kNever);
               heard.proviso != Proviso::kNone) {
      needs_ = position;
    }
  }
  heard_.clear();
}

// The foreground's snapshots wait for a message that `is_needed`.
void View::PushToStream(StreamMessage message, FrameNumber now, bool is_needed) {
  if (!peer_ || !message) return;
  const int64_t position = stream_.Push(std::move(message), now);
  if (is_needed) needs_ = position;
}

void View::Own(ActorId actor) {
  owned_.push_back(actor.slot);
  heard_.push_back({Share(message::Ownership{actor})});
}

void View::ReceiveSpawn(const event::Spawned& spawn, const GameTypes& game) {
  const bool owned = spawn.occupant.owner == player_;
  if (owned) Own(spawn.actor);
  const Level floor = owned ? Level::kForeground : FloorOf(game, spawn.occupant);
  const size_t group = IndexOf(spawn.occupant.group);
  const bool likely =
      floor == Level::kForeground || spawn.has_priority ||
      (group < radii_.size() && Distance(spawn.pose.position, origin_) < radii_[group].foreground);
  if (likely || rules_changed_) (likely ? newcomers_ : hopefuls_).push_back(spawn.actor.slot);
  must_rank_ |= likely || rules_changed_ || floor == Level::kMidground;
}

void View::ReceiveDestroys(const EventIndex& event_index) {
  const auto is_destroyed = [&](Slot slot) { return event_index.IsDestroyed(slot); };
  std::erase_if(followed_, [&](const auto& entry) { return is_destroyed(entry.first.slot); });
  owned_.erase(std::remove_if(owned_.begin(), owned_.end(), is_destroyed), owned_.end());
  std::erase_if(newcomers_, is_destroyed);
  must_rank_ |= std::ranges::any_of(midground_.GetMembership().Members(), is_destroyed);
}

void View::Listen(const CodedFrame& coded, ViewWorkspace& workspace) {
  const FrameNumber now = coded.frame->number;
  if (must_rank_ || IsDue(now, kFramesPerRanking)) Rank(coded, workspace);
  PassOn(*coded.frame);
  last_sent_ = now;
}

void View::Send(const CodedFrame& coded, ViewWorkspace& workspace) {
  if (inheritance_ && !Inherit()) return;
  if (!peer_) return Listen(coded, workspace);
  const Frame& frame = *coded.frame;
  const FrameNumber now = frame.number;
  const ClientOutput output{workspace.transport, *peer_,          budget_,
                            workspace.encoder,   workspace.chunk, workspace.sent};
  output.BeginFrame(link_, now, now - last_sent_, coded.settings.max_kbit_per_second);

  // A ranking goes with a midground snapshot, so that the client sees both levels change together.
  const bool midground_due = IsDue(now, kFramesPerUpdate.midground * (workspace.sheds_load ? 2 : 1));
  if (must_rank_ || (midground_due && NeedsRanking(coded))) Rank(coded, workspace);
  PassOn(frame);

  OfferCodes(coded, workspace);
  if (!std::exchange(has_begun_, true)) stream_.Push(Share(message::Ready{}), now);

  const bool sends_state = !link_.IsSilent(now) && !stream_.IsBehind(now);
  if (sends_state && (link_.IsNarrow() || midground_due)) midground_.SendHeldParts(output);
  stream_.Send(now, output);
  SendUnreliable(output);
  if (sends_state) SendState(coded, midground_due, workspace, output);
  last_sent_ = now;
}

void View::SendState(const CodedFrame& coded, bool midground_due, ViewWorkspace& workspace,
                     const ClientOutput& output) {
  const FrameNumber now = coded.frame->number;
  if (midground_due) {
    const bool is_allowed =
        budget_.Allows(Channel::kMidground) ||
        (midground_.IsBaselineAging(now, foreground_.Lead()) && budget_.AllowsOnCredit(Channel::kMidground));
    pace_.NoteMidgroundTurn(is_allowed);
    if (is_allowed) midground_.Send(now, foreground_.Lead(), std::nullopt, workspace.midground, output);
  }
  if (budget_.Allows(Channel::kForeground)) {
    const int64_t reached = stream_.Acknowledged();
    const std::optional<uint16_t> needs =
        needs_ > reached ? std::optional(Wrap(std::min(needs_, reached + kMaxNeedsAhead))) : std::nullopt;
    foreground_.Send(now, foreground_.Lead(), needs, workspace.foreground, output);
  }
  if (pace_.Update(now, budget_)) {
    budget_.SetBackgroundSlowest(pace_.Slowness() == kMaxSlowness);
    background_.OfferOdds(workspace.background.cache.OddsFor(pace_.Slowness()), stream_, now);
  }
  background_.Send(now, pace_.Slowness(), workspace.background, output);
  if (foreground_.NewestSent() == now) link_.NoteSent(now, budget_.Spent());
}

void View::SendUnreliable(const ClientOutput& output) {
  for (const StreamMessage& message : unreliable_) {
    if (budget_.Allows(Channel::kCalls)) output.Send(Channel::kCalls, *message);
  }
  unreliable_.clear();
}

void View::PrefetchFor(FrameNumber now) const {
  if (RunsTick(now)) return Prefetch(this);
  const auto* first = reinterpret_cast<const std::byte*>(this);
  Prefetch(this, reinterpret_cast<const std::byte*>(&midground_members_) - first);
  Prefetch(&midground_);  // for its acknowledgements
}

void View::PrefetchListsFor(FrameNumber now) const {
  background_.PrefetchPieces();
  foreground_.GetMembership().PrefetchPast();
  // The background's rounds fall between the midground's frames.
  RunsTick(now) ? midground_.GetMembership().PrefetchPast() : background_.PrefetchSlices();
}

void View::SampleAges(const CodedFrame& coded, size_t turn, PerLevel<Histogram>& ages) const {
  if (!peer_ || !has_begun_) return;
  const auto note = [&](Level level, const LevelProgress& progress) {
    ages[level].Note(DurationOfFrames(last_sent_ - std::max(progress.current_until, opened_)));
  };
  note(Level::kForeground, foreground_.GetProgress());
  note(Level::kMidground, midground_.GetProgress());
  const size_t slice = turn % std::max<size_t>(coded.slices.size(), 1);
  if (const std::optional<LevelProgress> progress = background_.GetProgress(slice, last_sent_, coded.slices))
    note(Level::kBackground, *progress);
}

ViewReport View::Report(std::shared_ptr<const CodedFrame> coded) const {
  ViewReport report{std::move(coded), player_, rules_, origin_};
  if (!radii_.empty()) report.radii = radii_[IndexOf(kProximityBased)];
  for (const Level level : kNearLevels) {
    const SnapshotSender& sender = level == Level::kForeground ? foreground_ : midground_;
    const Membership& membership = sender.GetMembership();
    const LevelProgress progress = sender.GetProgress();
    report.near[level] = {{membership.Members().begin(), membership.Members().end()},
                          progress.acknowledged ? membership.FateOf(*progress.acknowledged).stayed : 0,
                          progress};
  }
  const SliceChains& chains = report.coded->slices;
  for (size_t slice = 0; slice < chains.size(); ++slice)
    report.slices.push_back(
        background_.GetProgress(slice, report.coded->frame->number, chains).value_or(LevelProgress{}));
  return report;
}

void View::Acknowledge(const message::Receipt& receipt) {
  stream_.Acknowledge(receipt.stream, last_sent_);
  foreground_.Acknowledge(receipt.levels.foreground, stream_);
  midground_.Acknowledge(receipt.levels.midground, stream_);
  const Acks& heard = receipt.levels.foreground;
  const FrameNumber heard_up_to = heard.mask != 0 ? Unwrap(heard.newest, last_sent_) : opened_ - 1;
  background_.Acknowledge(receipt.levels.background, heard_up_to, stream_);
  link_.NoteReceipt(receipt.received, heard_up_to, last_sent_);
}

void View::OfferCodes(const CodedFrame& coded, const ViewWorkspace& workspace) {
  const FrameNumber now = coded.frame->number;
  foreground_.OfferFirstCodebook(coded, foreground_.Lead(), stream_);
  if (RunsTick(now)) midground_.OfferFirstCodebook(coded, foreground_.Lead(), stream_);
  if (has_begun_ && !IsDue(now, kFramesPerCodebookOffer)) return;
  foreground_.OfferCodebook(coded, stream_);
  midground_.OfferCodebook(coded, stream_);
  background_.OfferOdds(workspace.background.cache.OddsFor(pace_.Slowness()), stream_, now);
}

// Whether a period has begun since the last frame sent, even if the shard skipped its first frame. Periods
// begin on ticks, and on different ones for different views.
bool View::IsDue(FrameNumber now, int period) const {
  const int64_t stagger = int64_t{stagger_} * kFramesPerTick + period;
  return (now.value + stagger) / period != (last_sent_.value + stagger) / period;
}

// Without a pawn or any other origin, the view stays where it was.
Vec3 View::FindOrigin(const CodedFrame& coded) {
  const Frame& frame = *coded.frame;
  if (const std::optional<Vec3> pushed = rules_.FindOrigin(frame, coded.settings, player_)) return *pushed;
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
  rules_.ListPriorities(frame, coded.settings, workspace.priority_actors);
  const std::span<const Slot> before = foreground_.GetMembership().Members();
  const Ranking& ranking = workspace.ranker.Rank(
      frame, {.origin = origin_,
              .caps = workspace.caps,
              .owned = SpanOf(owned_),
              .priority_actors = workspace.priority_actors,
              .members = {.midground = midground_.GetMembership().Members(), .foreground = before},
              .hints = SpanOf(radii_)});

  for (const uint16_t place : ranking.changes.foreground.left) Demote(frame, before[place], workspace.game);
  foreground_.Change(ranking.changes.foreground, frame.number, workspace.foreground);
  midground_.Change(ranking.changes.midground, frame.number, workspace.midground);
  PassOn(frame);
  if (coded.settings != ranked_with_) PushToStream(Share(ViewLimitsOf(coded.settings)), frame.number, false);
  for (const Slot slot : ranking.changes.foreground.joined) Promote(frame, slot, workspace.values);
  if (workspace.has_audience_properties && peer_) UpdateReveals(frame, workspace);
  radii_.assign(ranking.radii.begin(), ranking.radii.end());
  jump_distance_ = std::clamp(radii_[IndexOf(kProximityBased)].foreground, kMinJump, kMaxJump);
  ranked_on_ = frame.number;
  rules_changed_ = false;
  ranked_with_ = coded.settings;
  newcomers_.clear();
  hopefuls_.clear();
  joining_ = false;
  must_rank_ = false;
}

// A newcomer's edits have all been heard since its spawn.
void View::Promote(const Frame& frame, Slot slot, ValueCache& values) {
  if (!peer_ || std::ranges::count(newcomers_, slot) > 0) return;
  FrameNumber known = Elements::kBeforeSpawn;
  const auto departure =
      std::ranges::find(departed_, frame.IdAt(slot), [](const auto& entry) { return entry.first; });
  if (departure != departed_.end()) {
    known = departure->second;
    departed_.erase(departure);
  }
  PushToStream(values.Since(frame, slot, known), frame.number, true);
  if (frame.columns.occupants[slot].owner == player_)
    PushToStream(values.Private(frame, slot, VisibleTo::kOwner), frame.number, true);
}

void View::Demote(const Frame& frame, Slot slot, const GameTypes& game) {
  const ActorId actor = frame.IdAt(slot);
  if (!actor || !game.Type(frame.columns.occupants[slot].type).layout.has_arrays) return;
  if (departed_.size() == kMaxDeparted) departed_.erase(departed_.begin());
  departed_.emplace_back(actor, frame.number);
}

}  // namespace throng
