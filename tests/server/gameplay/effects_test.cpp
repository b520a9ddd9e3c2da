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
            ->Base(*FindByName<AttributeId>(patient.owner.client.Game().attributes, "Speed")) == ToAmount(5));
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
  const uint64_t before = stage.GetHarness().Shards()[0]->BytesSent()[IndexOf(Channel::kEvents)];
  stage.Run(3050ms);
  CHECK(viewer.Attribute("Mana") == 10 + 40 * 1.5);
  CHECK(stage.GetHarness().Shards()[0]->BytesSent()[IndexOf(Channel::kEvents)] == before);
}

TEST_CASE("A periodic effect acts once for each period that fits in its duration") {
  const auto [timing, times] =
      GENERATE(table<std::string, double>({{"Duration = 5\nPeriod = 0.25", 20},
                                           {"Duration = 3\nPeriod = 0.04", 75},
                                           {"Duration = 0.75\nPeriod = 0.01", 75},
                                           {"Duration = 1.01\nPeriod = 0.34", 2},
                                           {"Duration = 2\nPeriod = 0.6666666667", 3},
                                           {"Duration = 2\nPeriod = 0.2857142857142857", 7},
                                           {"Duration = 0.05\nPeriod = 0.000001", 50}}));
  Patient patient("[Effects.Burn]\nModifiers = [{ Attribute = 'Health', Add = -1 }]\n" + timing);
  patient.Apply("Burn");
  CAPTURE(timing);
  CHECK(100 - patient.After(6s, "Health") == times);
}

TEST_CASE("An effect that is applied more often than it acts keeps its beat") {
  const auto [rule, damage] =
      GENERATE(table<std::string, double>({{"", 5},
                                           {"Stacking = 'KeepTime'", 5},
                                           {"Stacking = 'Independent'", 5},
                                           {"Stacking = 'Independent'\nMaxStacks = 3", 15},
                                           {"Stacking = 'Independent'\nStacksBySource = true", 5},
                                           {"Tags = ['Venom']\nRemoves = ['Venom']", 5}}));
  Patient patient(
      "[Effects.Bleed]\nDuration = 6\nPeriod = 1\nModifiers = [{ Attribute = 'Health', Add = -1 }]\n" + rule);
  for (int time = 0; time < 29; ++time) {
    patient.Apply("Bleed");
    patient.stage.Run(200ms);
  }
  CAPTURE(rule);
  CHECK(100 - patient.After(0s, "Health") == damage);
}

TEST_CASE("Damage takes the base and then a bonus") {
  Patient patient(R"([Effects.Room]
    Duration = "Infinite"
    Modifiers = [{ Attribute = "MaxHealth", Add = 400 }]
    [Effects.Courage]
    Duration = 2
    Modifiers = [{ Attribute = "Health", Add = 50 }]
    [Effects.Boulder]
    Modifiers = [{ Attribute = "Health", Add = -120 }]
    [Effects.Halve]
    Modifiers = [{ Attribute = "Health", Multiply = 0.5 }])");
  for (const char* effect : {"Room", "Courage", "Boulder"}) patient.Apply(effect);
  CHECK(patient.After(200ms, "Health") == 30);
  patient.Apply("Halve");
  CHECK(patient.After(200ms, "Health") == 30);
  patient.Apply("Boulder");
  CHECK(patient.After(200ms, "Health") == 0);
  patient.Apply("Heal");
  CHECK(patient.After(200ms, "Health") == 30);
  CHECK(patient.After(2s, "Health") == 0);
  patient.Apply("Heal");
  CHECK(patient.After(200ms, "Health") == 30);
}

TEST_CASE("Damage takes an attribute to its minimum under any bonus") {
  const std::string min = GENERATE("-20", "0", "1");
  const std::string bonus =
      GENERATE("{ Attribute = 'Life', Add = 50 }", "{ Attribute = 'Life', Multiply = 1.7 }",
               "{ Attribute = 'Life', Add = 7 }, { Attribute = 'Life', Multiply = 3 }");
  const std::string toml = R"(Attributes = ["Life"]
    [Attributes]
    Life = { Min = MIN, Default = 100 }
    [Effects]
    Rot = { Duration = 1, Period = 0.1, Modifiers = [{ Attribute = "Life", Add = -33 }] }
    Bonus = { Duration = 9, MaxStacks = 2, Modifiers = [BONUS] })";
  Stage stage(SmallGame(ReplaceAll(ReplaceAll(toml, "MIN", min), "BONUS", bonus)));
  const Wizard owner(stage);
  for (const char* effect : {"Bonus", "Bonus", "Rot"}) ApplyEffect(stage, owner.pawn, effect);
  stage.Run(2s);
  CAPTURE(bonus);
  CHECK(owner.Attribute("Life") == std::stod(min));
}

TEST_CASE("An effect that sets an attribute to its minimum takes its bonus too") {
  const auto [modifier, health] =
      GENERATE(table<std::string, double>({{"Override = 0", 0}, {"Multiply = 0", 0}, {"Override = 10", 60}}));
  Patient patient(
      "[Effects.Courage]\nDuration = 9\nModifiers = [{ Attribute = 'Health', Add = 50 }]\n"
      "[Effects.Doom]\nModifiers = [{ Attribute = 'Health', " +
      modifier + " }]");
  for (const char* effect : {"Courage", "Doom"}) patient.Apply(effect);
  CHECK(patient.After(200ms, "Health") == health);
}

TEST_CASE("An ability that swaps one bonus for another with a list of effects loses nothing") {
  const std::string toml = R"(Attributes = { Health = 150, MaxHealth = 100 }
    Effects = ["Snack"]
    Abilities = ["Dine"]
    [Attributes]
    Health = { CappedBy = "MaxHealth" }
    MaxHealth = {}
    [Effects]
    Snack = { Duration = 9, Tags = ["Meal"], Modifiers = [{ Attribute = "MaxHealth", Add = 50 }] }
    Purge = { Removes = ["Meal"] }
    Feast = { Duration = 9, Modifiers = [{ Attribute = "MaxHealth", Add = 100 }] }
    [Abilities.Dine]
    Targeting = "Self"
  )";
  Stage stage(SmallGame(toml + GENERATE("Effects", "TargetEffects") + " = ['Purge', 'Feast']"));
  const Wizard owner(stage);
  REQUIRE(owner.client.ExecuteAbility("Dine"));
  stage.Run(1s);
  CHECK(owner.Attribute("MaxHealth") == 200);
  CHECK(owner.Attribute("Health") == 150);
}

TEST_CASE(
    "An effect shorter than its period acts for as long as it is kept up under every kind of stacking") {
  const std::string stacking = GENERATE("Refresh", "Independent");
  Patient patient(
      "[Effects.Mire]\nDuration = 0.5\nPeriod = 1\nMaxStacks = 5\n"
      "Modifiers = [{ Attribute = 'Health', Add = -1 }]\nStacking = '" +
      stacking + "'");
  for (int i = 0; i < 12; ++i) {
    patient.Apply("Mire");
    patient.stage.Run(200ms);
  }
  CHECK(patient.After(1s, "Health") == (stacking == "Refresh" ? 90 : 96));
}

TEST_CASE("One application is clamped once at its end") {
  const auto [effect, health] = GENERATE(table<std::string, double>(
      {{"Duration = 9\nRemoves = ['Meal']\nModifiers = [{ Attribute = 'MaxHealth', Add = 100 }]", 150},
       {"Duration = 9\nRemoves = ['Meal']\nModifiers = [{ Attribute = 'MaxHealth', Add = 20 }]", 120},
       {"Removes = ['Meal']\nModifiers = [{ Attribute = 'MaxHealth', Add = 50 }]", 150},
       {"Modifiers = [{ Attribute = 'Health', Add = 40 }, { Attribute = 'MaxHealth', Add = 40 }]", 190},
       {"Modifiers = [{ Attribute = 'Health', Add = -200 }, { Attribute = 'Health', Add = 80 }]", 30},
       {"Duration = 0.1\nPeriod = 0.1\n"
        "Modifiers = [{ Attribute = 'Health', Add = 40 }, { Attribute = 'MaxHealth', Add = 40 }]",
        190}}));
  Patient patient(
      "[Effects.Snack]\nDuration = 9\nTags = ['Meal']\nModifiers = [{ Attribute = 'MaxHealth', Add = 50 }]\n"
      "[Effects.Next]\n" +
      effect);
  for (const char* name : {"Snack", "Heal", "Heal", "Next"}) patient.Apply(name);
  CAPTURE(effect);
  CHECK(patient.After(400ms, "Health") == health);
}

TEST_CASE("A starting value waits for the type's own effects to raise its cap") {
  Stage stage(SmallGame(R"(Attributes = { Health = 150, MaxHealth = 100 }
    Effects = ["Calm", "Tough", "Scar"]
    [Attributes]
    Health = { CappedBy = "MaxHealth" }
    MaxHealth = {}
    [Effects]
    Calm = { Duration = "Infinite" }
    Tough = { Duration = "Infinite", Modifiers = [{ Attribute = "MaxHealth", Add = 40 }] }
    Scar = { Modifiers = [{ Attribute = "Health", Add = -1 }] })"));
  CHECK(Wizard(stage).Attribute("Health") == 139);
}

TEST_CASE("A cost of an attribute and of its cap is paid once and no cost takes a bonus") {
  Stage stage(SmallGame(R"(Attributes = ["MaxMana", "Mana"]
    Abilities = ["Pact", "Spark", "Free"]
    [Attributes]
    MaxMana = { Default = 100 }
    Mana = { Default = 100, CappedBy = "MaxMana" }
    [Effects]
    Focus = { Duration = 9, Modifiers = [{ Attribute = "Mana", Add = 50 }] }
    Drain = { Modifiers = [{ Attribute = "Mana", Add = -100 }] }
    [Abilities]
    Pact = { Cost = { MaxMana = 10, Mana = 10 } }
    Spark = { Cost.Mana = 1 }
    Free = { Cost.Mana = 0 })"));
  const Wizard caster(stage);
  REQUIRE(caster.Execute("Pact") == "accepted");
  CHECK(caster.Attribute("Mana") == 90);
  stage.Run(200ms);
  for (const char* effect : {"Focus", "Drain"}) ApplyEffect(stage, caster.pawn, effect);
  stage.Run(200ms);
  CHECK(caster.Attribute("Mana") == 40);
  CHECK(caster.Execute("Spark") == "cost");
  CHECK(caster.Execute("Free") == "accepted");
}

}  // namespace throng
