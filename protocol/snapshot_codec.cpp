// A snapshot's body is a list of edits to the baseline's members, padding to a byte, then the records.
//
//   edit     2 bits of kind: end, leave, wake or join; then how many baseline members are kept before it
//            (Exp-Golomb of order 3); for a join, also its slot, as the gap from the last actor passed
//   records  in slot order. A joiner has an absolute record. A member that was resting has none, unless an
//            edit wakes it. Every other member has a residual, and word changes if that says so.
#include "protocol/snapshot_codec.h"

#include <algorithm>

namespace throng {
namespace {

enum class EditKind : uint8_t { kEnd, kLeave, kWake, kJoin };
constexpr int kEditKindBits = 2;
constexpr int kKeptOrder = 3;
constexpr int kGapOrder = 4;

// One more edit, the end marker and the padding.
constexpr size_t kMaxEditBytes = 10;

struct MemberEdit {
  EditKind kind = EditKind::kEnd;
  uint32_t kept = 0;
  uint32_t gap = 0;
};

void WriteEdit(BitWriter& out, EditKind kind, uint32_t& kept) {
  out.Put(static_cast<uint64_t>(kind), kEditKindBits);
  out.PutUnsigned(kept, kKeptOrder);
  kept = 0;
}

MemberEdit ReadEdit(BitReader& in) {
  MemberEdit edit{static_cast<EditKind>(in.Get(kEditKindBits))};
  if (edit.kind != EditKind::kEnd) edit.kept = in.GetUnsigned(kKeptOrder);
  if (edit.kind == EditKind::kJoin) edit.gap = in.GetUnsigned(kGapOrder);
  return edit;
}

// Walks the baseline's members in one range, applying edits and records.
class PartReader {
 public:
  PartReader(BitReader records, SlotRange range, const SnapshotContext& context, Snapshot& out)
      : context_(context),
        codes_(context.codebook.For(context.level, context.baseline.lead)),
        predictor_(context.baseline),
        in_(records),
        out_(out),
        range_(range),
        next_slot_(range.first),
        next_base_(context.base.LowerBound(range.first)),
        end_base_(context.base.LowerBound(range.end)),
        next_older_(context.older.LowerBound(range.first)) {}

  bool Apply(const MemberEdit& edit) {
    const size_t left = end_base_ - next_base_;
    const size_t kept = edit.kind == EditKind::kEnd ? left : edit.kept;
    const bool names_a_member = edit.kind == EditKind::kLeave || edit.kind == EditKind::kWake;
    if (kept + (names_a_member ? 1 : 0) > left) return false;

    for (size_t i = 0; i < kept; ++i) Keep(false);
    if (edit.kind == EditKind::kWake) Keep(true);
    if (edit.kind == EditKind::kLeave) next_slot_ = context_.base.members[next_base_++].slot + 1U;
    if (edit.kind == EditKind::kJoin && !Join(next_slot_ + edit.gap)) return false;
    return in_.Ok();
  }

 private:
  const QuantisedPose* OlderPose(Slot slot) {
    const auto& members = context_.older.members;
    while (next_older_ < members.size() && members[next_older_].slot < slot) ++next_older_;
    const bool found = next_older_ < members.size() && members[next_older_].slot == slot;
    return found ? &members[next_older_].state.pose : nullptr;
  }

  void Keep(bool woken) {
    const Words words = context_.base.WordsOf(next_base_);
    Snapshot::Member& member = out_.members.emplace_back(context_.base.members[next_base_++]);
    for (const Word word : words) out_.words.push_back(word);
    next_slot_ = member.slot + 1U;

    const ActorType& type = context_.game.Type(member.state.type);
    const PosePrecision& precision = type.precision[context_.level];
    const Prediction prediction = predictor_.Predict(member.state.pose, OlderPose(member.slot), precision);
    if (prediction.context == MotionContext::kResting && !woken) return;

    const Residual residual = ReadResidual(in_, codes_[IndexOf(prediction.context)]);
    member.state.pose = Add(prediction.pose, residual, precision);
    if (residual.words_changed) {
      ReadWordChanges(in_, type, NewestWords().first(type.layout.word_count[context_.level]));
    }
  }

  bool Join(uint64_t slot) {
    if (slot >= (next_base_ < end_base_ ? context_.base.members[next_base_].slot : range_.end)) return false;
    out_.words.resize(out_.words.size() + out_.stride);
    out_.members.push_back(
        {static_cast<Slot>(slot), ReadAbsolute(in_, context_.game, context_.level, NewestWords())});
    next_slot_ = slot + 1;
    return true;
  }

  std::span<Word> NewestWords() { return std::span(out_.words).last(out_.stride); }

  const SnapshotContext& context_;
  std::span<const PrefixCode> codes_;
  Predictor predictor_;
  BitReader in_;
  Snapshot& out_;
  SlotRange range_;
  uint64_t next_slot_;
  size_t next_base_;
  size_t end_base_;
  size_t next_older_;
};

}  // namespace

SnapshotWriter::SnapshotWriter(const GameDefinition& game, size_t capacity_bytes)
    : soft_limit_(capacity_bytes - MaxRecordBytes(game) - kMaxEditBytes) {}

void SnapshotWriter::Begin(Slot first) {
  edits_.Clear();
  records_.Clear();
  kept_ = 0;
  next_slot_ = first;
}

size_t SnapshotWriter::KeepRun(std::span<const Slot> slots, std::span<const uint64_t> records) {
  if (IsFull()) return 0;
  const size_t room = soft_limit_ - edits_.ByteCount() - records_.ByteCount();
  BitCursor& shared = records_.Reserve(room);
  BitCursor cursor = shared;
  const uint8_t* const limit = cursor.next + room;

  size_t count = 0;
  for (; count < slots.size() && cursor.next < limit; ++count) {
    const uint64_t record = records[slots[count]];
    if (!ShortRecord::Is(record)) break;
    cursor.Put(ShortRecord::Bits(record), ShortRecord::Count(record));
  }
  shared = cursor;
  kept_ += static_cast<uint32_t>(count);
  if (count > 0) next_slot_ = slots[count - 1] + 1U;
  return count;
}

void SnapshotWriter::Keep(Slot slot, BitString delta) {
  records_.Append(delta.bytes, delta.bit_count);
  ++kept_;
  next_slot_ = slot + 1U;
}

void SnapshotWriter::Wake(Slot slot, BitString delta) {
  WriteEdit(edits_, EditKind::kWake, kept_);
  records_.Append(delta.bytes, delta.bit_count);
  next_slot_ = slot + 1U;
}

void SnapshotWriter::Join(Slot slot, BitString absolute) {
  WriteEdit(edits_, EditKind::kJoin, kept_);
  edits_.PutUnsigned(slot - next_slot_, kGapOrder);
  records_.Append(absolute.bytes, absolute.bit_count);
  next_slot_ = slot + 1U;
}

void SnapshotWriter::Leave(Slot slot) {
  WriteEdit(edits_, EditKind::kLeave, kept_);
  next_slot_ = slot + 1U;
}

Bytes SnapshotWriter::Finish() {
  edits_.Put(static_cast<uint64_t>(EditKind::kEnd), kEditKindBits);
  edits_.AppendAligned(records_.Written());
  return edits_.Written();
}

size_t Snapshot::LowerBound(Slot slot) const {
  return static_cast<size_t>(std::ranges::lower_bound(members, slot, {}, &Member::slot) - members.begin());
}

bool ReadSnapshot(Bytes body, SlotRange range, const SnapshotContext& context, Snapshot& out) {
  if (range.first >= range.end) return false;
  out.stride = MaxWords(context.game, context.level);
  out.members.clear();
  out.words.clear();

  // Zeros read as the end marker, so both loops stop with the body.
  BitReader records(body);
  while (ReadEdit(records).kind != EditKind::kEnd) {
  }
  records.Align();

  PartReader part(records, range, context, out);
  for (BitReader edits(body);;) {
    const MemberEdit edit = ReadEdit(edits);
    if (!part.Apply(edit)) return false;
    if (edit.kind == EditKind::kEnd) return true;
  }
}

}  // namespace throng
