#include <rapidcheck.h>

#include <bit>
#include <cmath>

#include "common/base/random.h"
#include "common/values/scalar.h"
#include "server/config/settings/game_settings.h"
#include "tests/support/spells.h"

namespace throng {
namespace {

// As a designer writes them, in hundredths. Many have about as many steps as one byte or two can count.
ValueType AnyRange(Random& random) {
  const int64_t step = 1 + random.Below(random.Chance(0.5) ? 10 : 300);
  const int64_t steps = std::array{0, 0, 12, 253, 65'533}[random.Below(5)] + int64_t{random.Below(4)};
  const int64_t span = steps * step + (random.Chance(0.5) ? 0 : random.Below(static_cast<uint32_t>(step)));
  const int64_t min = 3 - int64_t{random.Below(static_cast<uint32_t>(span) + 7)};
  const auto written = [](int64_t hundredths) { return static_cast<double>(hundredths) / 100; };
  return {.kind = ValueKind::kFloat,
          .min = written(min),
          .max = written(min + span),
          .resolution = written(step)};
}

double AsStored(const ValueType& type, double number) {
  const Packed packed = *Store(type, number);
  RC_ASSERT(IsValid(type, packed));
  const double loaded = std::get<double>(Load(type, packed));
  RC_ASSERT(std::get<double>(Load(type, *Store(type, loaded))) == loaded);
  return loaded;
}

// The last word of Min plus whole steps, and the bytes that it takes.
Word LastStepOf(const ValueType& type) {
  return static_cast<Word>(std::lround((type.max - type.min) / type.resolution));
}
size_t BytesFor(Word word) { return (static_cast<size_t>(std::bit_width(word | 1)) + 7) / 8; }
bool FillsItsBytes(const ValueType& type) {
  return BytesFor(LastStepOf(type) + 2) > BytesFor(LastStepOf(type));
}

}  // namespace

TEST_CASE("Any quantised range holds zero and its ends exactly and the rest within half its resolution") {
  CHECK(rc::check([](uint64_t seed) {
    Random random(seed);
    for (int round = 0; round < 50; ++round) {
      const ValueType type = AnyRange(random);
      const double rest = std::clamp(0.0, type.min, type.max);
      RC_ASSERT(std::get<double>(Load(type, ZeroOf(type))) == rest);
      for (const double exact : {type.min, rest, type.max}) {
        RC_ASSERT(AsStored(type, exact) == exact);
        const double near = std::clamp(exact + random.Between(-2, 2) * type.resolution, type.min, type.max);
        RC_ASSERT(std::abs(AsStored(type, near) - near) <=
                  type.resolution * (FillsItsBytes(type) ? 1 : 0.50001));
      }
    }
  }));
}

// Recordings of format 1 hold clients' edits, calls and requests with these words.
TEST_CASE("A word that counts steps from Min keeps its size and its meaning") {
  CHECK(rc::check([](uint64_t seed) {
    Random random(seed);
    for (int round = 0; round < 50; ++round) {
      const ValueType type = AnyRange(random);
      const Word last = LastStepOf(type);
      RC_ASSERT(MaxPackedBytes(type) == BytesFor(last));
      const auto by_zero =
          static_cast<Word>(std::lround(std::clamp(-type.min / type.resolution, 0.0, 1.0 * last)));
      for (const Word word : {Word{0}, random.Below(last + 1), by_zero, last}) {
        const Packed packed = FromWords(type, {&word, 1});
        RC_ASSERT(IsValid(type, packed));
        const double meant = std::min(type.min + word * type.resolution, type.max);
        RC_ASSERT(std::abs(std::get<double>(Load(type, packed)) - meant) <
                  type.resolution * (FillsItsBytes(type) ? 1 : 1e-5));
      }
    }
  }));
}

TEST_CASE("A range of as many steps as a word can count holds zero and its ends") {
  const ValueType type{
      .kind = ValueKind::kFloat, .min = -2'147'483'647.5, .max = 2'147'483'647.5, .resolution = 1};
  REQUIRE(CheckType(type));
  for (const double exact : {type.min, 0.0, type.max}) CHECK(Load(type, *Store(type, exact)) == Value{exact});
}

TEST_CASE("Clients and scripts read zero and the ends of a range exactly wherever it is declared") {
  const double number = GENERATE(-1.0, 0.0, 0.92);
  const std::string range = "Min = -1, Max = 0.92, Step = 0.3";
  Stage stage(SmallGame(ReplaceAll(R"(Abilities = ["Turn"]
    Attributes = ["Mood"]
    Properties.Rudder = { Type = "float", RANGE, Writer = "Owner", Level = "Background" }
    Properties.Drift = { Type = "vector", RANGE }
    Rpcs.Steer = { Kind = "Server", Arguments = [{ Name = "To", Type = "float", RANGE }] }
    [Attributes]
    Mood = { RANGE, Default = 0.5 }
    [Abilities.Turn]
    Parameters.By = { Type = "float", RANGE })",
                                   "RANGE", range),
                        {{"player.lua", R"(function T:Steer(_, to)
      self.Drift = Vector(to, to, to)
      self:SetAttributeBase("Mood", to)
      assert(self:ExecuteAbility("Turn", nil, { By = to }))
    end)"}}));
  const Wizard owner(stage);
  const Wizard other(stage);
  REQUIRE(owner.viewer.Write(owner.pawn, "Rudder", number));
  REQUIRE(owner.viewer.Call(owner.pawn, "Steer", {number}));
  stage.Run(1s);
  CHECK(stage.log.empty());
  CHECK(other.viewer.Read(owner.pawn, "Rudder") == Value{number});
  CHECK(other.viewer.Read(owner.pawn, "Drift") == Value{Triple{number, number, number}});
  CHECK(other.Attribute("Mood", owner.pawn) == number);
  CHECK(other.viewer.All<on::AbilityExecuted>().at(0).parameters.at(0).value == Value{number});
}

TEST_CASE("A float or a setting holds zero and the ends of its range with a step or without") {
  ValueType type{.name = "Tide",
                 .kind = ValueKind::kFloat,
                 .min = -0.7,
                 .max = 0.123456789,
                 .resolution = GENERATE(0.0, 0.1)};
  for (const double exact : {type.min, 0.0, type.max}) {
    type.initial = *Store(type, exact);
    CHECK(Load(type, type.initial) == Value{exact});
    CHECK(ResolveGameSettings({&type, 1}, {})->at(0) == Value{exact});
  }
}

}  // namespace throng
