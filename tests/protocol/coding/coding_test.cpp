// Properties of the codec: whatever is written reads back, and whatever is read is safe.
#include <rapidcheck.h>

#include <numeric>

#include "common/values/scalar.h"
#include "protocol/background/slice.h"
#include "protocol/messages/roster_codec.h"
#include "protocol/snapshots/prediction_batch.h"
#include "protocol/snapshots/snapshot_codec.h"
#include "server/config/game_files/game_loader.h"
#include "server/replication/ranking/membership.h"
#include "tests/support/catch.h"
#include "tests/support/stage.h"
#include "tests/support/vectors.h"

namespace throng {
namespace {

// Every magnitude is as likely as any other.
int32_t AnyMagnitude(Random& random) { return static_cast<int32_t>(random.Next()) >> random.Below(32); }

std::vector<uint8_t> Damaged(Bytes bytes, Random& random) {
  std::vector<uint8_t> damaged(bytes.begin(), bytes.end());
  for (int i = 0; i < 3 && !damaged.empty(); ++i) {
    damaged[random.Below(static_cast<uint32_t>(damaged.size()))] = static_cast<uint8_t>(random.Next());
  }
  return damaged;
}

// A snapshot's or a slice's view of one actor, stepped at random.
struct Specimen {
  bool present = false;
  ActorState state;
  std::vector<Word> words = std::vector<Word>(kMaxWords);

  void Step(Random& random, Level level) {
    if (random.Chance(present ? 0.05 : 0.3)) {
      present = !present;
      state = {static_cast<TypeId>(random.Below(2)), static_cast<uint8_t>(random.Below(16))};
    }
    const ActorType& type = TestGame().Type(state.type);
    if (random.Chance(0.4)) return;
    const auto move = [&](int32_t& cell) {
      cell = WrappingAdd(cell,
                         random.Chance(0.02) ? AnyMagnitude(random) : static_cast<int>(random.Below(4)) - 1);
    };
    move(state.pose.cell.x);
    move(state.pose.cell.y);
    if (random.Chance(0.2)) move(state.pose.cell.z);
    if (random.Chance(0.2))
      state.pose.yaw = static_cast<uint16_t>(random.Next() & LowBits(type.precision[level].yaw_bits));
    if (random.Chance(0.1))
      state.pose.pitch = static_cast<uint16_t>(random.Next() & LowBits(type.precision[level].pitch_bits));
    if (random.Chance(0.1))
      words[random.Below(static_cast<uint32_t>(MaxWords(TestGame(), level)))] = random.Below(2);
  }

  Words WordsAt(Level level) const {
    return Words(words).first(TestGame().Type(state.type).layout.word_count[level]);
  }
};

SliceContents ContentsOf(const std::vector<Specimen>& subjects, FrameNumber frame) {
  SliceContents contents(TestGame());
  contents.frame = frame;
  for (size_t row = 0; row < subjects.size(); ++row) {
    if (!subjects[row].present) continue;
    contents.rows[row] = {true, subjects[row].state};
    std::ranges::copy(subjects[row].WordsAt(Level::kBackground), contents.WordsOf(row).begin());
  }
  return contents;
}

}  // namespace

TEST_CASE("Any run of bit fields and Exp-Golomb numbers reads back") {
  CHECK(rc::check([](const std::vector<std::pair<uint32_t, uint8_t>>& fields) {
    BitWriter out;
    for (const auto& [value, shape] : fields) {
      out.Put(value & LowBits(shape % 33), shape % 33);
      out.PutUnsigned(value, shape % 8);
      out.PutSigned(static_cast<int32_t>(value));
    }
    BitReader in(out.Written());
    for (const auto& [value, shape] : fields) {
      RC_ASSERT(in.Get(shape % 33) == (value & LowBits(shape % 33)));
      RC_ASSERT(in.GetUnsigned(shape % 8) == value);
      RC_ASSERT(in.GetSigned() == static_cast<int32_t>(value));
    }
    RC_ASSERT(in.Ok());
    in.Get(8);
    RC_ASSERT(!in.Ok());
  }));
}

TEST_CASE("The range coder reads back any bits and comes close to their entropy") {
  CHECK(rc::check([](uint64_t seed) {
    Random random(seed);
    const double chance = std::pow(random.Fraction(), 3);
    std::vector<bool> bits(*rc::gen::inRange(0, 20'000));
    for (auto&& bit : bits) bit = random.Chance(chance);

    RangeEncoder encoder;
    Probability learnt;
    for (const bool bit : bits) encoder.Put(learnt, bit);
    const Bytes code = encoder.Finish();
    RangeDecoder decoder(code);
    learnt = {};
    RC_ASSERT(std::ranges::all_of(bits, [&](bool bit) { return decoder.Get(learnt) == bit; }));

    const double entropy = -chance * std::log2(chance) - (1 - chance) * std::log2(1 - chance);
    RC_ASSERT(8.0 * static_cast<double>(code.size()) <
              (entropy + 0.05) * static_cast<double>(bits.size()) + 250);
  }));
}

TEST_CASE("Any residual reads back under any code once that code has crossed the wire") {
  CHECK(rc::check([](uint64_t seed) {
    Random random(seed);
    const auto draw = [&] {
      const auto axis = [&] {
        return random.Chance(0.9) ? AnyMagnitude(random) >> 24 : AnyMagnitude(random);
      };
      return Residual{{axis(), axis(), axis(), axis()}, random.Chance(0.1) ? axis() : 0, random.Chance(0.1)};
    };
    std::vector<uint32_t> counts(PrefixCode::kAlphabetSize);
    for (int i = *rc::gen::inRange(0, 1000); i > 0; --i) counts[SymbolOf(draw())] += 1U << random.Below(20);
    const PrefixCode code = PrefixCode::FromCounts(counts);

    BitWriter out;
    code.Write(out);
    std::vector<Residual> residuals{{}, {{INT32_MIN, INT32_MAX, -64, 64}}};
    while (residuals.size() < 200) residuals.push_back(draw());
    for (const Residual& residual : residuals) WriteResidual(out, code, residual);

    BitReader in(out.Written());
    const PrefixCode received = PrefixCode::Read(in).value();
    RC_ASSERT(
        std::ranges::all_of(residuals, [&](const Residual& r) { return ReadResidual(in, received) == r; }));
    RC_ASSERT(in.Ok());
  }));
}

TEST_CASE("A slice follows any chain of deltas, at any slowness and with odds that have crossed the wire") {
  CHECK(rc::check([](uint64_t seed) {
    Random random(seed);
    std::vector<Specimen> subjects(*rc::gen::inRange<size_t>(0, kSliceSlots + 1));
    std::optional<SliceContents> last;
    MotionHistory history;
    std::vector<MotionOdds::Count> counts(MotionOdds::kCount);
    Slice client(TestGame());
    FrameNumber frame{int64_t{random.Below(1000)} << random.Below(30)};
    MotionOdds odds;
    MotionOdds received;
    for (int round = 0; round < 8; ++round) {
      for (Specimen& subject : subjects) subject.Step(random, Level::kBackground);
      frame = frame + 10 * (random.Chance(0.8) ? 1 : 1 + int64_t{random.Below(5000)});
      const SliceContents contents = ContentsOf(subjects, frame);
      widest_allowed = kAllVectors[random.Below(3)];
      const std::vector<uint8_t> delta = EncodeDelta(TestGame(), last ? &*last : nullptr, contents, history,
                                                     {static_cast<int>(random.Below(kMaxSlowness + 1)),
                                                      round == 0 || random.Chance(0.2), &odds, counts});
      widest_allowed = kAllVectors.back();
      BitCounts bits;
      const bool applied = client.Apply(delta, received, bits);
      RC_ASSERT(applied);
      RC_ASSERT(client.Contents().frame.value == frame.value);
      RC_ASSERT(std::ranges::equal(client.Contents().rows, contents.rows));
      last = contents;
      if (round != 3) continue;
      odds = MotionOdds::FromCounts(counts, 1);
      BitWriter written;
      odds.Write(written);
      received = MotionOdds::Read(written.Written()).value();
    }
  }));
}

TEST_CASE("Any change of an actor's words reads back, as a delta or from nothing, and within its bound") {
  const GameContent arena = *LoadGame(THRONG_SOURCE_DIR "/config/arena");
  CHECK(rc::check([&](uint64_t seed) {
    Random random(seed);
    const ActorType& type = arena.definition.Type(arena.definition.pawn_type);
    const double share = random.Fraction();
    std::vector<Word> before(type.layout.word_count[kLevels[random.Below(3)]]);
    std::vector<Word> after = before;
    for (size_t i = 0; i < before.size(); ++i) {
      const auto any = [&] {
        return static_cast<Word>(AnyMagnitude(random) & LowBits(type.layout.words[i].bits));
      };
      before[i] = any();
      after[i] = random.Chance(share) ? any() : before[i];
    }
    std::vector<uint32_t> counts(PrefixCode::kAlphabetSize);
    counts[random.Chance(0.5) ? MontageSymbolOf(type, before, after) : 0] = 99;
    const PrefixCode code = PrefixCode::FromCounts(counts);
    const DeltaContext context{code, {static_cast<int64_t>(random.Next() >> 30)}};
    for (const DeltaContext* delta : {&context, static_cast<const DeltaContext*>(nullptr)}) {
      BitWriter out;
      WriteWordChanges(out, type, before, after, delta);
      BitReader in(out.Written());
      std::vector<Word> read = before;
      ReadWordChanges(in, type, read, delta);
      RC_ASSERT(read == after && in.Position() == out.BitCount());
      RC_ASSERT(out.ByteCount() <= MaxWordChangeBytes(type));
    }
  }));
}

TEST_CASE("Rosters and spawns read back") {
  CHECK(rc::check([](uint64_t seed) {
    Random random(seed);
    std::vector<RosterEntry> roster;
    std::vector<SpawnEntry> spawns;
    Specimen subject;
    for (size_t slot = random.Below(3); slot < kMaxActors;
         slot += 1 + (random.Below(9000) >> random.Below(14))) {
      subject.Step(random, Level::kBackground);
      const ActorId id{static_cast<Slot>(slot), static_cast<uint16_t>(1 + random.Below(UINT16_MAX))};
      const Words words = subject.WordsAt(Level::kBackground);
      roster.push_back({id, subject.state.type});
      spawns.push_back({id, subject.state, {words.begin(), words.end()}});
    }
    BitWriter out;
    WriteRoster(out, TestGame(), roster);
    RC_ASSERT(std::ranges::equal(ReadRoster(out.Written(), TestGame()).value(), roster));
    out.Clear();
    WriteSpawns(out, TestGame(), spawns);
    RC_ASSERT(std::ranges::equal(ReadSpawns(out.Written(), TestGame()).value(), spawns));
  }));
}

TEST_CASE("Any pose is its prediction corrected by its miss whichever processor takes which side") {
  CHECK(rc::check([](uint64_t seed) {
    Random random(seed);
    const PosePrecision precision{1, static_cast<uint8_t>(random.Below(17)),
                                  static_cast<uint8_t>(random.Below(17))};
    const auto near = [&](const QuantisedPose& pose) {
      const auto moved = [&](int32_t cell) {
        return WrappingAdd(cell, AnyMagnitude(random) >> (random.Chance(0.8) ? 26 : 0));
      };
      const auto angle = [&](int bits) { return static_cast<uint16_t>(random.Next() & LowBits(bits)); };
      return QuantisedPose{{moved(pose.cell.x), moved(pose.cell.y), moved(pose.cell.z)},
                           angle(precision.yaw_bits),
                           angle(precision.pitch_bits)};
    };
    for (int round = 0; round < 9; ++round) {
      const Baseline baseline{static_cast<uint8_t>(1 + random.Below(62)),
                              static_cast<uint8_t>(random.Chance(0.2) ? 0 : 1 + random.Below(12))};
      PredictionBatch encoder;
      PredictionBatch decoder;
      std::vector<QuantisedPose> actual(1 + random.Below(PredictionBatch::kCapacity));
      for (size_t lane = 0; lane < actual.size(); ++lane) {
        const QuantisedPose older = near({});
        const QuantisedPose base = random.Chance(0.1) ? older : near(older);
        encoder.Set(lane, base, older, actual[lane] = near(base), AngleBitsOf(precision));
        decoder.SetPast(lane, base, older, AngleBitsOf(precision));
      }
      widest_allowed = kAllVectors[round % 3];
      encoder.FindMisses(actual.size(), Prediction::RatioOf(baseline));
      for (size_t lane = 0; lane < actual.size(); ++lane) decoder.SetMiss(lane, encoder.MissOf(lane));
      widest_allowed = kAllVectors[round / 3];
      decoder.FindContexts(actual.size(), Prediction::RatioOf(baseline));
      decoder.FindPoses(actual.size(), Prediction::RatioOf(baseline));
      widest_allowed = kAllVectors.back();

      for (size_t lane = 0; lane < actual.size(); ++lane) {
        const bool reads_back = decoder.PoseOf(lane) == actual[lane];
        RC_ASSERT(reads_back && decoder.ContextOf(lane) == encoder.ContextOf(lane));
        RC_ASSERT(static_cast<size_t>(encoder.ContextOf(lane)) < kMotionContexts);
        const PrefixCode::Symbol symbol = encoder.SymbolOf(lane);
        RC_ASSERT(symbol == PrefixCode::kEscape || symbol == SymbolOf(encoder.MissOf(lane)));
      }
    }
  }));
}

TEST_CASE("A runner who turns the way that it faces is foreseen to within two cells") {
  const PosePrecision precision = kDefaultPrecision.foreground;
  const auto at = [&](int frame) {
    const double angle = frame / 30.0;
    return Quantise({{FromMetres(2.5 * std::sin(angle)), FromMetres(-2.5 * std::cos(angle))},
                     FromDegrees(angle * 180 / std::numbers::pi)},
                    precision);
  };
  for (int frame = 0; frame < 200; ++frame) {
    PredictionBatch batch;
    batch.Set(0, at(frame + 6), at(frame), at(frame + 12), AngleBitsOf(precision));
    batch.FindMisses(1, Prediction::RatioOf({6, 6}));
    const Residual miss = batch.MissOf(0);
    REQUIRE(std::ranges::all_of(miss.axes, [](int32_t axis) { return std::abs(axis) <= 2; }));
  }
}

TEST_CASE(
    "A level's members follow from any earlier frame's through any changes and in any number of parts") {
  int split = 0;
  CHECK(rc::check([&](uint64_t seed) {
    Random random(seed);
    constexpr Level kLevel = Level::kMidground;
    InlineVector<Slot, 4> room;
    Membership membership(room);
    std::vector<Departure> scratch;
    std::vector<std::vector<Slot>> history;
    Slot next = 0;
    for (int64_t frame = 0; frame < 6; ++frame) {
      MemberChange change;
      const double leaving = std::pow(random.Fraction(), 2);
      for (size_t place = 0; place < membership.Members().size(); ++place) {
        if (random.Chance(leaving)) change.left.push_back(static_cast<uint16_t>(place));
      }
      for (uint32_t i = random.Below(3000) >> random.Below(10); i > 0; --i) change.joined.push_back(next++);
      membership.Change(change, {frame}, {0}, scratch);
      history.emplace_back(membership.Members().begin(), membership.Members().end());
    }

    // Everyone is at rest, so only joiners have records.
    const size_t frame = random.Below(6);
    Snapshot base{.stride = MaxWords(TestGame(), kLevel)};
    for (const Slot slot : history[frame]) base.members.push_back({slot});
    base.words.resize(base.members.size() * base.stride);
    const auto [kept, departures] = membership.FateOf({static_cast<int64_t>(frame)});
    SnapshotWriter writer(TestGame(), kMaxStateBodyBytes);
    writer.Begin({kept, kept, history.back().size(), departures, 16});

    std::vector<EncodedRecord> records(next);
    std::vector<EncodedRecord::Piece> pieces;
    for (size_t place = 0; const Slot slot : history.back()) {
      BitWriter record;
      if (place++ >= kept) {
        record.Put(slot, 16);
        WriteAbsolute(record, TestGame(), kLevel, {}, std::vector<Word>(kMaxWords));
      }
      records[slot] = EncodedRecord::Of(record, false, pieces);
    }

    std::vector<Slot> decoded;
    for (MemberRange range{0, 0}; range.end != kMaxActors;) {
      while (writer.HasRoom())
        writer.Add(std::span(history.back()).subspan(writer.Next()), records.data(), pieces.data());
      const SnapshotWriter::Part part = writer.FinishPart();
      range = part.range;
      split += range.first > 0 ? 1 : 0;
      BitCounts bits;
      Snapshot read;
      const bool fits_and_reads =
          part.body.size() <= kMaxStateBodyBytes &&
          ReadSnapshot(part.body, range, {TestGame(), {}, kLevel, {2, 2}, base, base}, read, bits);
      RC_ASSERT(fits_and_reads);
      for (const Snapshot::Member& member : read.members) decoded.push_back(member.slot);
    }
    RC_ASSERT(decoded == history.back());
  }));
  CHECK(split > 0);
}

TEST_CASE("Records of any length are gathered in order and every part fits") {
  int split = 0;
  CHECK(rc::check([&](uint64_t seed) {
    Random random(seed);
    const uint32_t longest = std::array{4U, 12U, 24U, 300U}[random.Below(4)];
    const double wake_share = std::pow(random.Fraction(), 4);
    std::vector<Slot> slots(1 + random.Below(3000));
    std::iota(slots.rbegin(), slots.rend(), Slot{0});
    std::vector<EncodedRecord> records(slots.size());
    std::vector<EncodedRecord::Piece> pieces;
    std::vector<std::vector<bool>> bits(slots.size());
    for (const Slot slot : slots) {
      BitWriter record;
      for (uint32_t count = random.Below(random.Chance(0.03) ? 300 : longest); count > 0; --count)
        record.PutFlag(bits[slot].emplace_back(random.Chance(0.5)));
      records[slot] = EncodedRecord::Of(record, random.Chance(wake_share), pieces);
    }

    widest_allowed = kAllVectors[random.Below(3)];
    SnapshotWriter writer(TestGame(), kMaxStateBodyBytes);
    writer.Begin({slots.size(), slots.size(), slots.size()});
    for (MemberRange range{0, 0}; range.end != kMaxActors;) {
      writer.Add(std::span(slots).subspan(writer.Next()), records.data(), pieces.data());
      BitWriter expected;
      for (size_t place = range.end; place < writer.Next(); ++place) {
        for (const bool bit : bits[slots[place]]) expected.PutFlag(bit);
      }
      const SnapshotWriter::Part part = writer.FinishPart();
      range = part.range;
      split += range.first > 0 ? 1 : 0;
      const bool fits_and_agrees =
          part.body.size() <= kMaxStateBodyBytes && part.body.size() > expected.ByteCount() &&
          std::ranges::equal(part.body.last(expected.ByteCount()), expected.Written());
      RC_ASSERT(fits_and_agrees);
    }
  }));
  widest_allowed = kAllVectors.back();
  CHECK(split > 0);
}

TEST_CASE("A damaged snapshot is refused or yields members with valid values") {
  int refused = 0;
  CHECK(rc::check([&](uint64_t seed) {
    Random random(seed);
    constexpr Level kLevel = Level::kForeground;
    SnapshotWriter writer(TestGame(), kMaxStateBodyBytes);
    writer.Begin({.members = 1000, .slot_bits = 12});
    Specimen subject;
    while (writer.HasRoom()) {
      subject.Step(random, kLevel);
      BitWriter record;
      record.Put(random.Below(4096), 12);
      WriteAbsolute(record, TestGame(), kLevel, subject.state, subject.WordsAt(kLevel));
      std::vector<EncodedRecord::Piece> pieces;
      const EncodedRecord ready = EncodedRecord::Of(record, false, pieces);
      writer.Add(std::array<Slot, 1>{}, &ready, pieces.data());
    }
    const auto [range, body] = writer.FinishPart();
    RC_ASSERT(body.size() <= kMaxStateBodyBytes);
    const Codebook codebook;
    Snapshot base;
    BitCounts bits;
    const bool reads = ReadSnapshot(body, range, {TestGame(), codebook, kLevel, {}, {}, {}}, base, bits);
    RC_ASSERT(reads);

    for (const Snapshot& baseline : {Snapshot{}, base}) {
      Snapshot read;
      if (!ReadSnapshot(Damaged(body, random), {}, {TestGame(), codebook, kLevel, {2, 2}, baseline, baseline},
                        read, bits)) {
        ++refused;
        continue;
      }
      for (size_t i = 0; i < read.members.size(); ++i) {
        const ActorType& type = TestGame().Type(read.members[i].state.type);
        for (size_t w = Layout::kTeleportWord + 1; w < type.layout.words.size(); ++w) {
          RC_ASSERT(IsValidWord(type.Property(std::get<PropertyId>(type.layout.words[w].subject)),
                                read.WordsOf(i)[w]));
        }
      }
    }
  }));
  CHECK(refused > 0);
}

TEST_CASE("A damaged delta of a slice is refused or yields known types") {
  int refused = 0;
  CHECK(rc::check([&](uint64_t seed) {
    Random random(seed);
    std::vector<Specimen> subjects(100);
    for (Specimen& subject : subjects) subject.Step(random, Level::kBackground);
    const SliceContents first = ContentsOf(subjects, {10});
    for (Specimen& subject : subjects) subject.Step(random, Level::kBackground);
    MotionHistory history;
    Slice client(TestGame());
    BitCounts bits;
    const auto applies = [&](const SliceContents* from, const SliceContents& to) {
      return client.Apply(Damaged(EncodeDelta(TestGame(), from, to, history, {}), random), {}, bits);
    };
    if (!applies(nullptr, first) || !applies(&first, ContentsOf(subjects, {20}))) ++refused;
    RC_ASSERT(std::ranges::all_of(client.Contents().rows, [](const auto& row) {
      return IndexOf(row.state.type) < TestGame().types.size();
    }));
  }));
  CHECK(refused > 0);
}

}  // namespace throng
