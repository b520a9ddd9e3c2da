#include "tests/support/spells.h"

namespace throng {
namespace {

// The owner's and another client's views of one pawn, in a game with these effects too.
struct Patient {
  explicit Patient(const std::string& effects) : stage(SpellGame({}, effects)), owner(stage), other(stage) {}

  void Apply(const std::string& effect, ActorId source = {}) {
    ApplyEffect(stage, owner.pawn, effect, source);
  }

  double After(Duration time, const std::string& attribute) {
    stage.Run(time);
    CHECK(other.Attribute(attribute, owner.pawn).value() == Approx(*owner.Attribute(attribute)).margin(0.5));
    return *owner.Attribute(attribute);
  }

  Stage stage;
  Wizard owner;
  Wizard other;
};

}  // namespace

TEST_CASE("Additions come before multiplications and an override beats both and all leave the base alone") {
  Patient patient(R"([Effects.Boots]
    Duration = 3
    Modifiers = [{ Attribute = "Speed", Add = 3 }]
    [Effects.Root]
    Duration = 0.5
    Modifiers = [{ Attribute = "Speed", Override = 0 }])");
  for (const char* effect : {"Root", "Braced", "Boots"}) patient.Apply(effect);
  CHECK(patient.After(250ms, "Speed") == 0);
  CHECK(patient.After(500ms, "Speed") == 4);
  CHECK(patient.After(500ms, "Speed") == 8);
  CHECK(patient.owner.client.GetAbilityComponent(patient.owner.pawn)
            ->Base(*patient.owner.client.Game().FindAttribute("Speed")) == ToAmount(5));
  CHECK(patient.After(2s, "Speed") == 5);
}

TEST_CASE("An attribute keeps within its range and its cap") {
  Patient patient(R"([Effects.Giant]
    Duration = 1
    Modifiers = [{ Attribute = "MaxHealth", Multiply = 1000 }]
    [Effects.Doom]
    Modifiers = [{ Attribute = "Health", Add = -9999 }])");
  patient.Apply("Heal");
  CHECK(patient.After(200ms, "Health") == 100);
  for (const char* effect : {"Giant", "Heal"}) patient.Apply(effect);
  CHECK(patient.After(200ms, "Health") == 130);
  CHECK(patient.After(0s, "MaxHealth") == 500);
  CHECK(patient.After(1s, "Health") == 100);
  patient.Apply("Giant");
  CHECK(patient.After(200ms, "Health") == 100);
  for (const char* effect : {"Doom", "Heal"}) patient.Apply(effect);
  CHECK(patient.After(200ms, "Health") == 30);
}

TEST_CASE("A periodic effect stacks by its rule") {
  const auto [rule, damage] =
      GENERATE(table<std::string, double>({{"", 7},
                                           {"MaxStacks = 2", 11},
                                           {"MaxStacks = 2\nStacking = 'KeepTime'", 5},
                                           {"MaxStacks = 2\nStacking = 'Independent'", 11},
                                           {"StacksBySource = true", 11}}));
  Patient patient(
      "[Effects.Bleed]\nDuration = 2\nPeriod = 0.5\nModifiers = [{ Attribute = 'Health', Add = -1 }]\n" +
      rule);
  patient.Apply("Bleed");
  patient.stage.Run(1600ms);
  patient.Apply("Bleed");
  patient.Apply("Bleed", patient.other.pawn);
  CHECK(100 - patient.After(4s, "Health") == damage);
}

TEST_CASE("Immunity and removal go by the effects' tags and those above them") {
  Patient patient("[Effects.Ward]\nDuration = 1\nImmuneTo = ['Harm']\nRemoves = ['Harm.Stun']");
  patient.Apply("Stun");
  patient.stage.Run(200ms);
  CHECK((patient.other.Has("State.Held.Stunned", patient.owner.pawn) &&
         patient.other.Has("State.Held", patient.owner.pawn)));
  for (const char* effect : {"Ward", "Hurt", "Stun"}) patient.Apply(effect);
  CHECK(patient.After(200ms, "Health") == 100);
  CHECK_FALSE(patient.owner.Has("State"));
  CHECK(patient.other.viewer.All<on::Cue>().empty());
  patient.stage.Run(1s);
  patient.Apply("Hurt", patient.other.pawn);
  CHECK(patient.After(200ms, "Health") == 90);
  CHECK(patient.other.viewer.All<on::Cue>().at(0).source == patient.other.pawn);
}

TEST_CASE("Each attribute reaches only its own level and a periodic effect costs its owner no traffic") {
  Stage stage(SpellGame(), WithCaps(1, 1));
  const std::array actors{stage.Spawn(At(1)), stage.Spawn(At(10)), stage.Spawn(At(99))};
  Wizard viewer(stage);
  for (size_t i = 0; i < actors.size(); ++i) {
    CHECK(viewer.Attribute("Speed", actors[i]).has_value() == (i < 1));
    CHECK(viewer.client.GetTags(actors[i]).has_value() == (i < 1));
    CHECK(viewer.Attribute("Health", actors[i]).has_value() == (i < 2));
    CHECK(viewer.Attribute("MaxHealth", actors[i]) == 100);
  }
  for (int i = 0; i < 3; ++i) {
    REQUIRE(viewer.Execute("Bolt", {{actors[0]}}) == "accepted");
    stage.Run(1s);
  }
  ApplyEffect(stage, viewer.pawn, "Flow");
  stage.Run(1s);
  const uint64_t before = stage.GetServer().Shards()[0]->BytesSent()[IndexOf(Channel::kEvents)];
  stage.Run(3050ms);
  CHECK(viewer.Attribute("Mana") == 10 + 40 * 1.5);
  CHECK(stage.GetServer().Shards()[0]->BytesSent()[IndexOf(Channel::kEvents)] == before);
}

}  // namespace throng
