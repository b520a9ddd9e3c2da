#include "client/replica/snapshot_receiver.h"

#include <algorithm>

namespace throng {

SnapshotReceiver::Outcome SnapshotReceiver::Receive(const message::Snapshot& message, FrameNumber frame,
                                                    int64_t needs) {
  Entry& entry = ring_[static_cast<size_t>(frame.value) % kHistoryFrames];
  if (frame < entry.frame || (frame == entry.frame && entry.complete)) return {};
  const auto [lead, span] = message.baseline;
  const Snapshot* base = BaselineOn(frame - lead, lead > 0);
  const Snapshot* older = BaselineOn(frame - lead - span, span > 0);
  if (base == nullptr || older == nullptr) return {};
  if (decode_ &&
      !ReadSnapshot(message.body, message.range,
                    {game_, codebooks_[message.codebook], level_, message.baseline, *base, *older, frame},
                    scratch_, counts_)) {
    return {.malformed = true};
  }

  if (frame != entry.frame) entry.parts.clear();
  entry.frame = frame;
  entry.needs = needs;
  entry.complete = message.range == MemberRange{};
  if (entry.complete) {
    std::swap(entry.whole, scratch_);
  } else if (!AddPart(entry, message.range)) {
    return {};
  }
  if (entry.complete) {
    newest_ = std::max(newest_, frame);
    acks_.Add(frame.value);
    ++complete_count_;
  }
  return {.decoded = message.range == MemberRange{} ? &entry.whole : &scratch_};
}

const SnapshotReceiver::Entry* SnapshotReceiver::Newest(int64_t stream_position) const {
  for (FrameNumber frame = newest_; frame.value >= 0 && newest_ - frame < kHistoryFrames; frame = frame - 1) {
    const Entry& entry = EntryFor(frame);
    if (entry.frame == frame && entry.complete && entry.needs <= stream_position) return &entry;
  }
  return nullptr;
}

const Snapshot* SnapshotReceiver::BaselineOn(FrameNumber frame, bool wanted) const {
  if (!wanted) return &none_;
  const Entry& entry = EntryFor(frame);
  return entry.frame == frame && entry.complete ? &entry.whole : nullptr;
}

// Files a copy of scratch_, and joins the parts once they cover every place. Returns false for a repeat.
bool SnapshotReceiver::AddPart(Entry& entry, MemberRange range) {
  auto& parts = entry.parts;
  const auto next =
      std::ranges::find_if(parts, [&](const auto& part) { return part.first.end > range.first; });
  if (next != parts.end() && next->first.first < range.end) return false;
  parts.emplace(next, range, scratch_);

  size_t covered = 0;
  for (const auto& [places, part] : parts) covered += static_cast<size_t>(places.end - places.first);
  if (covered < kMaxActors) return true;

  entry.whole = {.stride = scratch_.stride};
  for (const auto& [places, part] : parts) {
    entry.whole.members.insert(entry.whole.members.end(), part.members.begin(), part.members.end());
    entry.whole.words.insert(entry.whole.words.end(), part.words.begin(), part.words.end());
  }
  parts.clear();
  entry.complete = true;
  return true;
}

}  // namespace throng
