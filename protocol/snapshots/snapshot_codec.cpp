// A part's members are those that it keeps of the baseline's, and then joiners. Its body, with numbers in
// Exp-Golomb:
//
//   departed    only in a part that is not the first: how many of the baseline's members left before it
//   counts      of joiners, and if there are any, the bits of a slot less one, in 4 bits; of the kept
//               members that the older snapshot lacks, which are the last; of departures; of wakes
//   departures  how many members are kept since the last (order 5), and how many leave, less one
//   wakes       how many members lie between it and the last (order 5)
//   records     after padding to a byte. A kept member has a residual, and word changes if that says so.
//               But one that was resting has none, unless it wakes. A joiner has its slot and an absolute
//               record.
#include "protocol/snapshots/snapshot_codec.h"

#include <algorithm>
#include <utility>

#include "common/base/simd_dispatch.h"
#include "common/game/game_types.h"
#include "protocol/snapshots/prediction_batch.h"

namespace throng {
namespace {

constexpr int kGapOrder = 5;
constexpr int kSlotWidthBits = 4;

// The counts, one more wake or slot, one more departure, and the padding.
constexpr size_t kMaxOverheadBytes = 36;

size_t BitsOfNumber(uint32_t value, int order = 0) {
  return size_t{2} * BitWidth((value >> order) + 1) - 1 + order;
}

// A list of places, which is read as the members go by.
class PlaceList {
 public:
  PlaceList(BitReader in, uint32_t count) : in_(in), left_(count) { Advance(0); }

  bool IsAt(size_t place) const { return place == next_; }
  size_t Next() const { return next_; }
  uint32_t Number() { return in_.GetUnsigned(); }
  void Advance(size_t from) {
    next_ = left_ > 0 ? from + in_.GetUnsigned(kGapOrder) : SIZE_MAX;
    left_ -= left_ > 0 ? 1 : 0;
  }

 private:
  BitReader in_;
  uint32_t left_;
  size_t next_ = 0;
};

class PartReader {
 public:
  PartReader(Bytes body, const SnapshotContext& context, Snapshot& out, BitCounts& counts)
      : context_(context), in_(body), out_(out), counts_(counts) {}

  bool Read(MemberRange range) {
    next_base_ = range.first + size_t{range.first > 0 ? in_.GetUnsigned() : 0};
    const size_t joiners = in_.GetUnsigned();
    const int slot_bits = joiners > 0 ? static_cast<int>(in_.Get(kSlotWidthBits)) + 1 : 0;
    const size_t novices = in_.GetUnsigned();
    const uint32_t departure_count = in_.GetUnsigned();
    const uint32_t wake_count = in_.GetUnsigned();

    const PlaceList departures(in_, departure_count);
    size_t spoken_for = next_base_;
    for (uint32_t i = 0; i < departure_count && in_.Ok(); ++i) {
      in_.GetUnsigned(kGapOrder);
      spoken_for += size_t{1} + in_.GetUnsigned();
    }
    counts_.membership += in_.Position();
    const PlaceList wakes(in_, wake_count);
    for (uint32_t i = 0; i < wake_count && in_.Ok(); ++i) in_.GetUnsigned(kGapOrder);
    in_.Align();

    const size_t places = range.end - range.first;
    const size_t left = context_.base.members.size() - std::min(spoken_for, context_.base.members.size());
    const size_t kept = range.end == kMaxActors ? left : places - std::min(joiners, places);
    if (!in_.Ok() || kept > left || kept + joiners > places || novices > kept) return false;
    CopyKept(kept, departures);
    if (!RunWide<Vectors::kAvx2>([&] { return ReadKept(kept - novices, wakes); })) return false;
    const size_t first_joiner = in_.Position();
    for (size_t i = 0; i < joiners && in_.Ok(); ++i) ReadJoiner(slot_bits);
    counts_.membership += in_.Position() - first_joiner;
    return in_.Ok();
  }

 private:
  void CopyKept(size_t kept, PlaceList departures) {
    const Snapshot& base = context_.base;
    out_.members.clear();
    out_.words.clear();
    for (size_t place = 0; place < kept; place = out_.members.size()) {
      if (departures.IsAt(place)) {
        next_base_ += size_t{1} + departures.Number();
        departures.Advance(place);
      }
      const std::span run =
          std::span(base.members).subspan(next_base_, std::min(departures.Next(), kept) - place);
      const Words words = Words(base.words).subspan(next_base_ * out_.stride, run.size() * out_.stride);
      out_.members.insert(out_.members.end(), run.begin(), run.end());
      out_.words.insert(out_.words.end(), words.begin(), words.end());
      next_base_ += run.size();
    }
  }

  bool ReadKept(size_t veterans, PlaceList wakes) {
    const size_t kept = out_.members.size();
    for (size_t first = 0, end = 0; first < kept; first = end) {
      end = std::min(first + PredictionBatch::kCapacity, first < veterans ? veterans : kept);
      const int32_t ratio = first < veterans ? Prediction::RatioOf(context_.baseline) : 0;
      for (size_t place = first; place < end; ++place) {
        if (!Recall(out_.members[place], place - first, place < veterans)) return false;
      }
      batch_.FindContexts(end - first, ratio);
      ReadMisses(first, end, wakes);
      batch_.FindPoses(end - first, ratio);
      for (size_t place = first; place < end; ++place)
        out_.members[place].state.pose = batch_.PoseOf(place - first);
    }
    return true;
  }

  // Returns false for a veteran that the older snapshot lacks.
  bool Recall(const Snapshot::Member& member, size_t lane, bool is_veteran) {
    const std::vector<Snapshot::Member>& older = context_.older.members;
    while (is_veteran && next_older_ < older.size() && older[next_older_].slot != member.slot) ++next_older_;
    if (is_veteran && next_older_ == older.size()) return false;
    batch_.SetPast(lane, member.state.pose, (is_veteran ? older[next_older_] : member).state.pose,
                   AngleBitsOf(context_.game.Type(member.state.type).precision[context_.level]));
    return true;
  }

  void ReadMisses(size_t first, size_t end, PlaceList& wakes) {
    const auto& codes = context_.codebook.codes;
    for (size_t place = first; place < end; ++place) {
      const bool woken = wakes.IsAt(place);
      if (woken) wakes.Advance(place + 1);
      const int32_t context = batch_.ContextOf(place - first);
      const Residual miss =
          context != Prediction::kResting || woken ? ReadResidual(in_, codes[context]) : Residual{};
      batch_.SetMiss(place - first, miss);
      if (miss.words_changed) ReadWords(place);
    }
  }

  [[gnu::noinline]] void ReadWords(size_t place) {
    const ActorType& type = context_.game.Type(out_.members[place].state.type);
    const DeltaContext delta{context_.codebook.codes[Codebook::kMontageCode], context_.frame};
    const size_t start = in_.Position();
    const size_t montage_bits = ReadWordChanges(
        in_, type, std::span(out_.words).subspan(place * out_.stride, type.layout.word_count[context_.level]),
        &delta);
    counts_.montages += montage_bits;
    counts_.properties += in_.Position() - start - montage_bits;
  }

  void ReadJoiner(int slot_bits) {
    out_.words.resize(out_.words.size() + out_.stride);
    out_.members.push_back(
        {static_cast<Slot>(in_.Get(slot_bits)),
         ReadAbsolute(in_, context_.game, context_.level, std::span(out_.words).last(out_.stride))});
  }

  const SnapshotContext& context_;
  BitReader in_;
  Snapshot& out_;
  BitCounts& counts_;
  size_t next_base_ = 0;
  size_t next_older_ = 0;
  PredictionBatch batch_;
};

struct Joined {
  uint64_t bits = 0;
  unsigned count = 0;  // above kMaxBitsAtOnce if they are too long for one Put, or not all plain
};

Joined JoinFour(const Slot* slots, const EncodedRecord* records) {
  const std::array four{records[slots[0]], records[slots[1]], records[slots[2]], records[slots[3]]};
  const auto before = [](EncodedRecord record, uint64_t later) {
    return later << record.Count() | record.Bits();
  };
  return {before(four[0], before(four[1], before(four[2], four[3].Bits()))),
          EncodedRecord::CountOf(four[0], four[1], four[2], four[3])};
}

// Returns where it stopped: a little beyond `full`, at a record that is not plain, or after four that are too
// long for one Put.
const Slot* PutPlain(BitCursor& out, const uint8_t* full, const Slot* slot, const Slot* end,
                     const EncodedRecord* records) {
  while (end - slot >= 8) {
    if (out.next >= full) [[unlikely]]
      return slot;
    const Joined front = JoinFour(slot, records);
    const Joined back = JoinFour(slot + 4, records);
    if (front.count + back.count <= kMaxBitsAtOnce) [[likely]] {
      out.Put(front.bits | back.bits << front.count, front.count + back.count);
      slot += 8;
    } else if (front.count <= kMaxBitsAtOnce) {
      const bool both = back.count <= kMaxBitsAtOnce;
      out.Put(front.bits, front.count);
      out.Put(both ? back.bits : 0, both ? back.count : 0);
      slot += both ? 8 : 4;
      if (!both) end = slot + 4;
    } else {
      end = slot + 4;
    }
  }
  for (; slot != end && out.next < full && records[*slot].IsPlain(); ++slot)
    out.Put(records[*slot].Bits(), records[*slot].Count());
  return slot;
}

void PutLong(BitCursor& cursor, const EncodedRecord::Piece* pieces) {
  for (bool has_more = true; has_more; pieces += 2) {
    const EncodedRecord::Piece first = pieces[0];
    const EncodedRecord::Piece second = pieces[1];
    cursor.Put(first.bits, first.count);
    cursor.Put(second.bits, second.count);
    has_more = second.has_more != 0;
  }
}

}  // namespace

SnapshotWriter::SnapshotWriter(const GameTypes& game, size_t capacity_bytes)
    : capacity_(capacity_bytes), soft_limit_(capacity_bytes - MaxRecordBytes(game) - kMaxOverheadBytes) {}

void SnapshotWriter::Begin(const MemberCounts& counts) {
  counts_ = counts;
  departed_ = next_ = 0;
  BeginPart();
}

// Departures take at most half of the room, and end the part where they would take more.
void SnapshotWriter::BeginPart() {
  wakes_.Clear();
  records_.Clear();
  wake_count_ = 0;
  after_wake_ = first_ = next_;
  limit_ = counts_.members;
  size_t bits = 0;
  size_t last = first_;
  for (const auto [place, count] : counts_.departures) {
    if (bits / 8 > soft_limit_ / 2) {
      limit_ = place;
      break;
    }
    bits += BitsOfNumber(static_cast<uint32_t>(place - std::exchange(last, place)), kGapOrder) +
            BitsOfNumber(count - 1U);
  }
  room_ = soft_limit_ - bits / 8;
}

void SnapshotWriter::Add(std::span<const Slot> slots, const EncodedRecord* records,
                         const EncodedRecord::Piece* pieces) {
  const auto gather = [this, slots, records, pieces](BitCursor& out) {
    const uint8_t* const end_of_room = records_.Written().data() + room_;
    const uint8_t* full = end_of_room - wakes_.ByteCount();
    const Slot* slot = slots.data();
    for (const Slot* const end = slot + std::min(slots.size(), limit_ - next_);; ++slot) {
      slot = PutPlain(out, full, slot, end, records);
      if (slot == end || out.End() >= full || !records[*slot].IsCoded()) break;
      const EncodedRecord record = records[*slot];
      record.IsLong() ? PutLong(out, pieces + record.FirstPiece()) : out.Put(record.Bits(), record.Count());
      if (!record.Wakes()) continue;
      NoteWake(next_ + (slot - slots.data()));
      full = end_of_room - wakes_.ByteCount();
    }
    next_ += slot - slots.data();
  };
  RunWide<Vectors::kAvx2>([&] { records_.Write(capacity_, gather); });
}

void SnapshotWriter::NoteWake(size_t place) {
  wakes_.PutUnsigned(static_cast<uint32_t>(place - std::exchange(after_wake_, place + 1)), kGapOrder);
  ++wake_count_;
}

[[gnu::flatten]] SnapshotWriter::Part SnapshotWriter::FinishPart() {
  const bool is_last = next_ == counts_.members;
  const auto after = is_last ? counts_.departures.end()
                             : std::ranges::lower_bound(counts_.departures, next_, {}, &Departure::place);
  const std::span departures(counts_.departures.begin(), after);
  const size_t kept_end = std::clamp(counts_.kept, first_, next_);

  body_.Clear();
  body_.Write(capacity_, [&](BitCursor& out) {
    const auto put = [&](size_t number, int order = 0) {
      out.PutUnsigned(static_cast<uint32_t>(number), order);
    };
    if (first_ > 0) put(departed_);
    put(next_ - kept_end);
    if (next_ > kept_end) out.Put(counts_.slot_bits - 1, kSlotWidthBits);
    put(kept_end - std::clamp(counts_.veterans, first_, next_));
    put(departures.size());
    put(wake_count_);
    size_t last = first_;
    for (const auto [place, count] : departures) {
      put(place - std::exchange(last, place), kGapOrder);
      put(count - 1U);
      departed_ += count;
    }
    wakes_.ForEachPiece([&](uint64_t bits, int count) { out.Put(bits, count); });
    out.AppendAligned(records_.Written());
  });

  const MemberRange range{static_cast<uint16_t>(first_), static_cast<uint16_t>(is_last ? kMaxActors : next_)};
  counts_.departures = {after, counts_.departures.end()};
  if (!is_last) BeginPart();
  return {range, body_.Written()};
}

bool ReadSnapshot(Bytes body, MemberRange range, const SnapshotContext& context, Snapshot& out,
                  BitCounts& counts) {
  counts.bodies += 8 * body.size();
  out.stride = MaxWords(context.game, context.level);
  return range.first < range.end && PartReader(body, context, out, counts).Read(range);
}

}  // namespace throng
