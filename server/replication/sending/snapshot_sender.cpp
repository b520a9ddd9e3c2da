#include "server/replication/sending/snapshot_sender.h"

#include <algorithm>
#include <bit>

namespace throng {
namespace {

static_assert(kHistoryFrames == 64, "a bit of a uint64_t stands for each frame");

// When a lead grows, as it does with jitter, the older snapshot may lie this much before the last one used.
constexpr int kSpareFrames = 2;

uint64_t Aged(uint64_t frames, int64_t by) { return by < kHistoryFrames ? frames << by : 0; }

// The bits for the frames at most `age` old.
uint64_t AtMost(int64_t age) { return age < 0 ? 0 : ~Aged(~uint64_t{0}, age + 1); }

}  // namespace

void SnapshotSender::Acknowledge(Acks acks) {
  const int64_t age = newest_ - Unwrap(acks.newest, newest_);
  if (age >= 0) acknowledged_ |= Aged(acks.mask, age) & sent_;
}

void SnapshotSender::Send(FrameNumber now, int round_trip, message::Snapshot header, const Codebook& codebook,
                          SnapshotWorkspace& workspace, const ClientOutput& output) {
  const auto [lead, span] = header.baseline = ChooseBaseline(now, workspace.spans);
  lead_ = lead;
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
}

void SnapshotSender::SendHeldParts(const ClientOutput& output) {
  for (; !held_parts_.empty() && output.budget.IsLineClear(); held_parts_.erase(held_parts_.begin()))
    output.Send(kChannelOf[level_], held_parts_.front());
}

LevelProgress SnapshotSender::GetProgress() const {
  LevelProgress progress{.current_until = oldest_usable_};
  if (sent_ != 0) progress.sent = newest_;
  if (acknowledged_ == 0) return progress;
  const FrameNumber acknowledged = newest_ - std::countr_zero(acknowledged_);
  return {newest_, acknowledged, last_news_ <= acknowledged ? last_turn_ : acknowledged};
}

// The newest acknowledged frame, or the one before if that makes the lead even: clients then need half as
// many tables of records. For velocity, the one that lies nearest to the wanted span before it.
Baseline SnapshotSender::ChooseBaseline(FrameNumber now, const VelocitySpans& spans) {
  const uint64_t usable = Aged(acknowledged_, now - newest_) & AtMost(now - oldest_usable_);
  if (usable == 0) return {};
  int lead = std::countr_zero(usable);
  if (lead % 2 != 0 && (usable >> lead & 2) != 0) ++lead;

  const uint64_t before = usable >> lead;
  const int wanted = spans[Codebook::ClassOf(lead)];
  const uint64_t far_enough = before >> wanted;
  const int span = far_enough != 0 ? wanted + std::countr_zero(far_enough) : BitWidth(before) - 1;
  oldest_usable_ = std::max(oldest_usable_, now - lead - span - kSpareFrames);
  return {static_cast<uint8_t>(lead), static_cast<uint8_t>(span)};
}

void SnapshotSender::RecordSent(FrameNumber now) {
  sent_ = Aged(sent_, now - newest_) | 1;
  acknowledged_ = Aged(acknowledged_, now - newest_);
  newest_ = now;
}

}  // namespace throng
