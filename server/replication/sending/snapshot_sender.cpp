#include "server/replication/sending/snapshot_sender.h"

#include <algorithm>
#include <bit>

namespace throng {
namespace {

static_assert(kHistoryFrames == 64, "a bit of a uint64_t stands for each frame");

// When a lead grows, as it does with jitter, the older snapshot may lie this much before the last one used.
constexpr int kSpareFrames = 2;

// After a loss, baselines are acknowledged ones until it is this many frames old.
constexpr int kCautiousFrames = 24;
constexpr int kMaxTrust = 60;

// On average, a level's codebooks take no more than this of each frame.
constexpr int64_t kCodebookBytesPerFrame = 4;

uint64_t Aged(uint64_t frames, int64_t by) { return by < kHistoryFrames ? frames << by : 0; }

// The bits for the frames at most `age` old.
uint64_t AtMost(int64_t age) { return age < 0 ? 0 : ~Aged(~uint64_t{0}, age + 1); }

}  // namespace

void SnapshotSender::Acknowledge(Acks acks, const StreamSender& stream) {
  codebooks_.Acknowledge(stream);
  const int64_t age = newest_ - Unwrap(acks.newest, newest_);
  if (age >= 0) acknowledged_ |= Aged(acks.mask, age) & sent_;
}

size_t SnapshotSender::ClassFor(int acknowledged_lead) const {
  return ClassOfLead(trust_ > 0 ? (acknowledged_lead + 3) / 4 * 2 : acknowledged_lead);
}

void SnapshotSender::OfferFirstCodebook(const CodedFrame& coded, int round_trip, StreamSender& stream) {
  if (codebooks_.HasOfferedAny() || round_trip == 0) return;
  if (level_ == Level::kMidground) trust_ = kMaxTrust;
  lead_class_ = last_lead_class_ = static_cast<uint8_t>(ClassFor(round_trip));
  codebooks_.Offer(coded.codebooks[level_][lead_class_], stream, coded.frame->number);
}

void SnapshotSender::OfferCodebook(const CodedFrame& coded, StreamSender& stream) {
  // A level that is at rest has no use for one, and its lead is only that of its keep-alives.
  if (lead_ == 0 || coded.frame->number - last_news_ > kKeepAliveFrames) return;
  const auto lead_class = static_cast<uint8_t>(ClassFor(lead_));
  if (std::exchange(last_lead_class_, lead_class) == lead_class) lead_class_ = lead_class;
  const int64_t last_bytes = codebooks_.Current() ? std::ssize(*codebooks_.Current()->message) : 0;
  if ((coded.frame->number - codebooks_.OfferedOn()) * kCodebookBytesPerFrame < last_bytes) return;
  codebooks_.Offer(coded.codebooks[level_][lead_class_], stream, coded.frame->number);
}

void SnapshotSender::Send(FrameNumber now, int round_trip, std::optional<uint16_t> needs,
                          SnapshotWorkspace& workspace, const ClientOutput& output) {
  const Codebook& codebook = codebooks_.Current() ? codebooks_.Current()->book : workspace.default_codebook;
  message::Snapshot header{.needs = needs, .codebook = codebooks_.Number()};
  const auto [lead, span] = header.baseline = ChooseBaseline(now, workspace.spans);
  if (level_ == Level::kMidground)
    trust_ = static_cast<int8_t>(std::clamp(trust_ + (lead < lead_ ? 1 : -1), -kMaxTrust, kMaxTrust));

  if (lead == 0) {
    const int pause = std::min(kFramesPerFullSnapshot[level_], round_trip > 0 ? round_trip : kHistoryFrames);
    if (now - last_full_ < pause) return;
    last_full_ = now;
  }
  last_turn_ = now;
  header.frame = Wrap(now.value);
  const std::span<const Slot> members = membership_.Members();
  const auto [kept, departures] = lead > 0 ? membership_.FateOf(now - lead) : Membership::Fate{};
  const size_t veterans = span > 0 ? membership_.FateOf(now - lead - span).stayed : 0;

  workspace.cache.PrefetchRecords(codebook, {lead, 0}, members.first(kept).subspan(veterans));
  workspace.cache.PrefetchRecords(codebook, {}, members.subspan(kept));

  SnapshotWriter& writer = workspace.writer;
  writer.Begin({veterans, kept, members.size(), departures, workspace.cache.SlotBits()});
  do {
    workspace.cache.Write(codebook, header.baseline, members, veterans, writer);
    workspace.cache.Write(codebook, {lead, 0}, members, kept, writer);
    workspace.cache.Write(codebook, {}, members, members.size(), writer);

    // A quiet snapshot still matters if a change was sent after its baseline: the client may be showing that
    // change, and it has since been undone.
    if (lead == 0 || !writer.IsQuiet()) {
      last_news_ = now;
    } else if (last_news_ <= now - lead && now.value / kKeepAliveFrames == newest_.value / kKeepAliveFrames) {
      return;
    }
    const auto [range, body] = writer.FinishPart();
    header.range = range;
    header.body = body;
    const Bytes part = output.encoder.Encode(header);
    if (level_ == Level::kForeground || output.budget.IsLineClear()) {
      output.Send(kChannelOf[level_], part);
    } else {
      held_parts_.emplace_back(part.begin(), part.end());
    }
  } while (header.range.end != kMaxActors);
  RecordSent(now);
  LeadOn(now) = lead;
}

void SnapshotSender::SendHeldParts(const ClientOutput& output) {
  for (; !held_parts_.empty() && output.budget.IsLineClear(); held_parts_.erase(held_parts_.begin()))
    output.Send(kChannelOf[level_], held_parts_.front());
}

bool SnapshotSender::IsBaselineAging(FrameNumber now, int round_trip) const {
  const uint64_t acknowledged = Aged(acknowledged_, now - newest_);
  if (acknowledged == 0) return now - newest_ >= kHistoryFrames;
  return std::countr_zero(acknowledged) >= kHistoryFrames / 2 && now - newest_ > round_trip + round_trip / 4;
}

LevelProgress SnapshotSender::GetProgress() const {
  LevelProgress progress{.current_until = oldest_usable_};
  if (sent_ != 0) progress.sent = newest_;
  if (acknowledged_ == 0) return progress;
  const FrameNumber acknowledged = newest_ - std::countr_zero(acknowledged_);
  return {newest_, acknowledged, last_news_ <= acknowledged ? last_turn_ : acknowledged};
}

// For velocity, the acknowledged frame that lies nearest to the wanted span before the baseline.
Baseline SnapshotSender::ChooseBaseline(FrameNumber now, const VelocitySpans& spans) {
  const uint64_t usable = Aged(acknowledged_, now - newest_) & AtMost(now - oldest_usable_);
  lead_ = static_cast<uint8_t>(usable != 0 ? std::countr_zero(usable) : 0);
  if (usable == 0) return {};
  const auto with_span = [&](int lead) {
    const uint64_t before = usable >> lead;
    const int wanted = spans[ClassOfLead(lead)];
    const int span =
        before >> wanted != 0 ? wanted + std::countr_zero(before >> wanted) : BitWidth(before) - 1;
    return Baseline{static_cast<uint8_t>(lead), static_cast<uint8_t>(span)};
  };
  const Baseline sure = with_span(lead_);
  oldest_usable_ = std::max(oldest_usable_, now - sure.lead - sure.span - kSpareFrames);
  const int lead = level_ == Level::kMidground ? FindLeadOnItsWay(now) : 0;
  return lead > 0 ? with_span(lead) : sure;
}

// A snapshot from half a round trip ago, whose own baseline has arrived, or 0. Each change is then repeated
// half as often and each miss is smaller. The price is that its loss takes this one with it.
int SnapshotSender::FindLeadOnItsWay(FrameNumber now) {
  const uint64_t acknowledged = Aged(acknowledged_, now - newest_);
  const uint64_t open = Aged(sent_, now - newest_) & ~acknowledged;
  const uint64_t on_their_way = open & AtMost(lead_);
  const uint64_t candidates = on_their_way & ~AtMost((lead_ - 1) / 2);
  if (candidates == 0 || (open & ~on_their_way & AtMost(lead_ + kCautiousFrames)) != 0) return 0;
  const int lead = std::countr_zero(candidates);
  if (lead >= std::ssize(leads_)) return 0;
  const int its_lead = LeadOn(now - lead);
  return its_lead > 0 && lead + its_lead < kHistoryFrames && (acknowledged >> (lead + its_lead) & 1) != 0
             ? lead
             : 0;
}

void SnapshotSender::RecordSent(FrameNumber now) {
  sent_ = Aged(sent_, now - newest_) | 1;
  acknowledged_ = Aged(acknowledged_, now - newest_);
  newest_ = now;
}

}  // namespace throng
