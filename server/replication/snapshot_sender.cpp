#include "server/replication/snapshot_sender.h"

#include <bit>

#include "server/replication/codebook_trainer.h"

namespace throng {
namespace {

static_assert(kHistoryFrames == 64, "a bit of a uint64_t stands for each frame");

uint64_t Aged(uint64_t frames, int64_t by) { return by < kHistoryFrames ? frames << by : 0; }

// The bits for the frames at most `age` old.
uint64_t AtMost(int64_t age) { return age < 0 ? 0 : ~Aged(~uint64_t{0}, age + 1); }

}  // namespace

void SnapshotSender::SetMembers(std::span<const Slot> members, SnapshotWorkspace& workspace) {
  const uint64_t usable = sent_ & AtMost(newest_ - oldest_usable_);
  const FrameNumber oldest = newest_ - (BitWidth(usable) - 1);
  membership_.Set(members, usable != 0 ? versions_[oldest.value % kHistoryFrames] : membership_.Current(),
                  workspace.scratch);
}

void SnapshotSender::Acknowledge(Acks acks) {
  const int64_t age = newest_ - Unwrap(acks.newest, newest_);
  if (age >= 0) acknowledged_ |= Aged(acks.mask, age) & sent_;
}

void SnapshotSender::Send(FrameNumber now, message::Snapshot header, const Codebook& codebook,
                          SnapshotWorkspace& workspace, const Outlet& outlet) {
  SnapshotWriter& writer = workspace.writer;
  header.frame = Wrap(now.value);
  header.baseline = ChooseBaseline(now);
  const auto cut_part = [&](Slot end) {
    header.range.end = end;
    header.body = writer.Finish();
    const Bytes part = outlet.encoder.Encode(header);
    if (level_ == Level::kForeground || outlet.budget.IsLineClear()) {
      outlet.Send(kChannelOf[level_], part);
    } else {
      held_parts_.emplace_back(part.begin(), part.end());
    }
    header.range.first = end;
    writer.Begin(end);
  };
  writer.Begin(0);
  Gather(header.baseline, now, workspace.cache.TablesFor(codebook, header.baseline), workspace, cut_part);

  // A quiet snapshot still matters if news was sent after its baseline: the client may be showing that news,
  // and it has since been undone.
  if (header.baseline.lead == 0 || header.range.first != 0 || !writer.IsQuiet()) {
    last_news_ = now;
  } else if (last_news_ <= now - header.baseline.lead &&
             now.value / kKeepAliveFrames == newest_.value / kKeepAliveFrames) {
    return;
  }
  cut_part(kMaxActors);
  RecordSent(now);
}

void SnapshotSender::SendHeldParts(const Outlet& outlet) {
  for (; !held_parts_.empty() && outlet.budget.IsLineClear(); held_parts_.erase(held_parts_.begin()))
    outlet.Send(kChannelOf[level_], held_parts_.front());
}

// The newest acknowledged frame, and for velocity the one that lies nearest to the wanted span before it.
Baseline SnapshotSender::ChooseBaseline(FrameNumber now) {
  const uint64_t usable = Aged(acknowledged_, now - newest_) & AtMost(now - oldest_usable_);
  if (usable == 0) return {};
  const int lead = std::countr_zero(usable);
  if (BitOf(now - lead) == 0) return {};

  const uint64_t before = usable >> lead;
  const int wanted = kVelocitySpan[level_];
  const uint64_t far_enough = before >> wanted;
  const int span = far_enough != 0 ? wanted + std::countr_zero(far_enough) : BitWidth(before) - 1;
  oldest_usable_ = now - lead - span;
  return {static_cast<uint8_t>(lead), static_cast<uint8_t>(BitOf(oldest_usable_) != 0 ? span : 0)};
}

void SnapshotSender::Gather(Baseline baseline, FrameNumber now, const RecordCache::Tables& tables,
                            SnapshotWorkspace& workspace, const auto& cut_part) const {
  const std::span<const Slot> slots = membership_.GetHistory().slots;
  const std::span<const uint32_t> masks = membership_.GetHistory().masks;
  const uint32_t in_base = baseline.lead > 0 ? BitOf(now - baseline.lead) : 0;
  const uint32_t in_older = baseline.span > 0 ? BitOf(now - baseline.lead - baseline.span) : 0;
  const uint32_t in_all = 1 | in_base | in_older;
  SnapshotWriter& writer = workspace.writer;

  // Most members were there all along, and go in runs. The rest of the loop is for the one that ends a run.
  size_t run_end = 0;
  for (size_t i = 0; i < slots.size(); ++i) {
    if (in_base != 0) {
      run_end = std::max(run_end, i);
      while (run_end < slots.size() && (masks[run_end] & in_all) == in_all) ++run_end;
      i += writer.KeepRun(slots.subspan(i, run_end - i), tables.with_velocity.Records());
      if (i == slots.size()) break;
    }
    if (writer.IsFull()) cut_part(slots[i]);
    const bool was_member = (masks[i] & in_base) != 0;
    if ((masks[i] & 1) == 0) {
      if (was_member) writer.Leave(slots[i]);
    } else if (!was_member) {
      workspace.cache.Write(tables.absolute, slots[i], writer);
    } else {
      workspace.cache.Write(i < run_end ? tables.with_velocity : tables.without_velocity, slots[i], writer);
    }
  }
}

void SnapshotSender::RecordSent(FrameNumber now) {
  sent_ = Aged(sent_, now - newest_) | 1;
  acknowledged_ = Aged(acknowledged_, now - newest_);
  newest_ = now;
  versions_[now.value % kHistoryFrames] = membership_.Current();
}

}  // namespace throng
