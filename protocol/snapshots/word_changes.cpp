// First the montage, if the level has its words: a symbol that says which fields have changed, and then
// those. Then the other words in groups of eight: a flag that any has changed, and if so a flag for each, and
// its bits. A word of tags instead lists the bits that have flipped. docs/protocol.md has the layout.
#include "protocol/snapshots/word_changes.h"

#include <algorithm>

#include "common/game/actor_type.h"
#include "common/values/scalar.h"

namespace throng {
namespace {

constexpr int kMontageSymbolBits = 9;
constexpr unsigned kPhaseFlips = 7;
constexpr unsigned kNewPlay = 1 << 3;
constexpr unsigned kNewSection = 1 << 4;
constexpr int kAnchorShift = 5;
constexpr unsigned kNewRate = 1 << 7;
constexpr unsigned kNewDetail = 1 << 8;
enum Anchor : unsigned { kSameAnchor, kNoAnchor, kAnchorByAge, kAnchorByFrame };

constexpr int kAnchorAgeOrder = 3;
constexpr int kTagGapOrder = 2;
constexpr size_t kWordsPerGroup = 8;
constexpr size_t kMaxMontageBytes = 24;

using MontageRow = std::array<Word, MontageWords::kCount>;
constexpr size_t kState = 0;
constexpr size_t kAnchor = 1;
constexpr size_t kRate = 2;
constexpr size_t kDetail = 3;
constexpr std::array kDetailFieldBits{13, 5, 8, 1, 3};

// How many of the montage's words are among so many of the type's first.
size_t MontageWordsAmong(const Layout& layout, size_t words) {
  if (!layout.has_montage_words || words <= layout.word_count.background) return 0;
  return words > layout.word_count.midground ? MontageWords::kCount : MontageWords::kMidgroundCount;
}

MontageRow MontageRowOf(const Layout& layout, Words words) {
  MontageRow row{};
  for (size_t i = 0; i < MontageWordsAmong(layout, words.size()); ++i) row[i] = words[layout.MontageWord(i)];
  return row;
}

int MontageIdBits(const Layout& layout) { return layout.words[layout.MontageWord(kState)].bits - 16; }
int RateBits(const Layout& layout) { return layout.words[layout.MontageWord(kRate)].bits; }

// The words that are not the montage's, by their places in the row.
class OtherWords {
 public:
  OtherWords(const Layout& layout, size_t words)
      : layout_(layout), skipped_(MontageWordsAmong(layout, words)), count_(words - skipped_) {}

  size_t Count() const { return count_; }
  size_t operator[](size_t index) const {
    if (skipped_ == 0 || index < layout_.word_count.background) return index;
    index += MontageWords::kMidgroundCount;
    return index < layout_.word_count.midground ? index : index + 1;
  }

 private:
  const Layout& layout_;
  size_t skipped_;
  size_t count_;
};

unsigned SymbolOf(const MontageRow& before, const MontageRow& after, bool is_delta) {
  const MontageWords from = MontageWords::Unpack(before);
  const MontageWords to = MontageWords::Unpack(after);
  const bool is_new = to.play != from.play || to.montage != from.montage;
  Anchor anchor = is_delta ? kAnchorByAge : kAnchorByFrame;
  if (after[kAnchor] == 0) anchor = kNoAnchor;
  if (after[kAnchor] == before[kAnchor]) anchor = kSameAnchor;
  return ((before[kState] ^ after[kState]) & kPhaseFlips) | (is_new ? kNewPlay : 0) |
         (to.section != (is_new ? 0 : from.section) ? kNewSection : 0) | anchor << kAnchorShift |
         (after[kRate] != before[kRate] ? kNewRate : 0) |
         (after[kDetail] != before[kDetail] ? kNewDetail : 0);
}

void PutIfChanged(BitCursor& out, uint64_t before, uint64_t after, int bits) {
  out.Put(after != before ? after << 1 | 1 : 0, after != before ? 1 + bits : 1);
}

void PutMontage(BitCursor& out, const Layout& layout, const MontageRow& before, const MontageRow& after,
                const DeltaContext* delta) {
  const unsigned symbol = SymbolOf(before, after, delta != nullptr);
  const PrefixCode::Entry entry = delta != nullptr
                                      ? delta->montage_code.Find(static_cast<PrefixCode::Symbol>(symbol))
                                      : PrefixCode::Entry();
  out.Put(entry.Bits(), entry.Length());
  if (entry.IsEscape()) PutIfChanged(out, 0, symbol, kMontageSymbolBits);

  const MontageWords to = MontageWords::Unpack(after);
  if ((symbol & kNewPlay) != 0) {
    PutIfChanged(out, static_cast<uint8_t>(MontageWords::Unpack(before).play + 1), to.play, 8);
    out.Put(IndexOf(to.montage), MontageIdBits(layout));
  }
  if ((symbol & kNewSection) != 0) out.PutUnsigned(to.section);
  if (const unsigned anchor = symbol >> kAnchorShift & 3; anchor >= kAnchorByAge) {
    delta != nullptr
        ? out.PutUnsigned(static_cast<uint16_t>(delta->frame.value - to.anchor_frame), kAnchorAgeOrder)
        : out.Put(to.anchor_frame, 16);
    out.PutUnsigned(to.anchor_step, 1);
  }
  if ((symbol & kNewRate) != 0) out.Put(after[kRate], RateBits(layout));
  if ((symbol & kNewDetail) == 0) return;
  for (int shift = 0; const int bits : kDetailFieldBits) {
    PutIfChanged(out, before[kDetail] >> shift & LowBits(bits), after[kDetail] >> shift & LowBits(bits),
                 bits);
    shift += bits;
  }
}

void ReadMontage(BitReader& in, const Layout& layout, std::span<Word> words, const DeltaContext* delta) {
  unsigned symbol = delta != nullptr ? delta->montage_code.Decode(in) : PrefixCode::kEscape;
  if (symbol == PrefixCode::kEscape) symbol = in.GetFlag() ? in.Get(kMontageSymbolBits) : 0;
  if (symbol == 0) return;

  MontageWords montage = MontageWords::Unpack(MontageRowOf(layout, words));
  montage.phase = static_cast<MontagePhase>(IndexOf(montage.phase) ^ (symbol & kPhaseFlips));
  if ((symbol & kNewPlay) != 0) {
    montage.play = static_cast<uint8_t>(in.GetFlag() ? in.Get(8) : montage.play + 1U);
    montage.montage = static_cast<MontageId>(in.Get(MontageIdBits(layout)));
    montage.section = 0;
  }
  if ((symbol & kNewSection) != 0) montage.section = static_cast<SectionIndex>(in.GetUnsigned() % 32);
  const unsigned anchor = symbol >> kAnchorShift & 3;
  if (anchor == kNoAnchor) montage.anchor_frame = montage.anchor_step = 0;
  if (anchor == kAnchorByFrame) montage.anchor_frame = static_cast<uint16_t>(in.Get(16));
  if (anchor == kAnchorByAge && delta == nullptr) return in.Fail();
  if (anchor == kAnchorByAge)
    montage.anchor_frame = static_cast<uint16_t>(delta->frame.value - in.GetUnsigned(kAnchorAgeOrder));
  if (anchor >= kAnchorByAge) montage.anchor_step = static_cast<uint16_t>(in.GetUnsigned(1) & LowBits(15));

  MontageRow row = montage.Pack();
  if ((symbol & kNewRate) != 0) row[kRate] = in.Get(RateBits(layout));
  for (int shift = 0; const int bits : kDetailFieldBits) {
    if ((symbol & kNewDetail) != 0 && in.GetFlag())
      row[kDetail] = (row[kDetail] & ~static_cast<Word>(LowBits(bits) << shift)) | in.Get(bits) << shift;
    shift += bits;
  }
  for (size_t i = 0; i < MontageWordsAmong(layout, words.size()); ++i) words[layout.MontageWord(i)] = row[i];
}

void PutWord(BitCursor& out, const Layout& layout, size_t place, Word before, Word after) {
  if (place < layout.first_tag_word) return PutIfChanged(out, before, after, layout.words[place].bits);
  for (uint64_t flips = before ^ after; flips != 0;) {
    const int gap = std::countr_zero(flips);
    out.PutFlag(true);
    out.PutUnsigned(static_cast<uint32_t>(gap), kTagGapOrder);
    flips >>= gap + 1;
  }
  out.PutFlag(false);
}

Word ReadTags(BitReader& in, int bits, Word tags) {
  for (uint64_t tag = 0; in.GetFlag(); ++tag) {
    tag += in.GetUnsigned(kTagGapOrder);
    tag < static_cast<uint64_t>(bits) ? void(tags ^= Word{1} << tag) : in.Fail();
  }
  return tags;
}

Word ReadWord(BitReader& in, const ActorType& type, size_t place, Word before) {
  const Layout::WordColumn& column = type.layout.words[place];
  if (place >= type.layout.first_tag_word) return ReadTags(in, column.bits, before);
  if (!in.GetFlag()) return before;
  const Word word = in.Get(column.bits);
  const auto* property = std::get_if<PropertyId>(&column.subject);
  if (property != nullptr && !IsValidWord(type.Property(*property), word)) in.Fail();
  return word;
}

}  // namespace

PrefixCode::Symbol MontageSymbolOf(const ActorType& type, Words before, Words after) {
  return static_cast<PrefixCode::Symbol>(
      SymbolOf(MontageRowOf(type.layout, before), MontageRowOf(type.layout, after), true));
}

size_t MaxWordChangeBytes(const ActorType& type) {
  const Layout& layout = type.layout;
  size_t bits = layout.words.size() / kWordsPerGroup + 1;
  for (size_t place = 0; place < layout.words.size(); ++place)
    bits += 1 + static_cast<size_t>(layout.words[place].bits) *
                    (place < layout.first_tag_word ? 1 : 2 + kTagGapOrder);
  return kMaxMontageBytes + (bits + 7) / 8;
}

void WriteWordChanges(BitWriter& writer, const ActorType& type, Words before, Words after,
                      const DeltaContext* delta) {
  constexpr size_t kMaxBytesOfWord = 18;
  const Layout& layout = type.layout;
  const OtherWords others(layout, after.size());
  writer.Write(kMaxMontageBytes + after.size() * kMaxBytesOfWord, [&](BitCursor& out) {
    if (others.Count() < after.size())
      PutMontage(out, layout, MontageRowOf(layout, before), MontageRowOf(layout, after), delta);
    for (size_t first = 0; first < others.Count(); first += kWordsPerGroup) {
      const size_t end = std::min(first + kWordsPerGroup, others.Count());
      bool has_changed = false;
      for (size_t i = first; i < end; ++i) has_changed |= before[others[i]] != after[others[i]];
      out.PutFlag(has_changed);
      for (size_t i = first; has_changed && i < end; ++i)
        PutWord(out, layout, others[i], before[others[i]], after[others[i]]);
    }
  });
}

size_t ReadWordChanges(BitReader& in, const ActorType& type, std::span<Word> words,
                       const DeltaContext* delta) {
  const OtherWords others(type.layout, words.size());
  const size_t start = in.Position();
  if (others.Count() < words.size()) ReadMontage(in, type.layout, words, delta);
  const size_t montage_bits = in.Position() - start;
  for (size_t first = 0; first < others.Count(); first += kWordsPerGroup) {
    if (!in.GetFlag()) continue;
    for (size_t i = first; i < std::min(first + kWordsPerGroup, others.Count()); ++i)
      words[others[i]] = ReadWord(in, type, others[i], words[others[i]]);
  }
  return montage_bits;
}

}  // namespace throng
