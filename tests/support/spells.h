// A game with an ability of each kind, and a client's hooks that write down what they are told.
#pragma once

#include "client/abilities/ability.h"
#include "tests/support/games.h"

namespace throng {

inline constexpr const char* kSpellsToml = R"(
  Abilities = ["Bolt", "Stance", "Strike", "Nova", "Shout", "Charge", "Dash", "Mark", "Mend", "Quiet"]
  Attributes = ["Health", "MaxHealth", "Mana", "Speed"]
  Inventory = { Slots = 3, Items = ["Wand", "Torch"] }
  Movement = {}

  [Types.Rock]
  Tags = ["Thing.Hard"]
  Abilities = ["Mark", "Spark"]

  [Attributes]
  Health = { Max = 500, Default = 100, CappedBy = "MaxHealth", Level = "Midground" }
  MaxHealth = { Max = 500, Default = 100, Level = "Background", Step = 10 }
  Mana = { Max = 100, Default = 100, Level = "Owner" }
  Speed = { Max = 20, Default = 5 }

  [Effects]
  Hurt = { Tags = ["Harm.Cut"], Cue = "Blood", Modifiers = [{ Attribute = "Health", Add = -10 }] }
  Heal = { Modifiers = [{ Attribute = "Health", Add = 30 }] }
  Braced = { Duration = 1, GrantedTags = ["State.Braced"], Cue = "Glow", Modifiers = [{ Attribute = "Speed", Multiply = 0.5 }] }
  Stun = { Duration = 1, Tags = ["Harm.Stun"], GrantedTags = ["State.Held.Stunned"] }
  Charging = { Duration = "Infinite", GrantedTags = ["State.Charging"] }
  Flow = { Duration = "Infinite", Period = 0.1, Modifiers = [{ Attribute = "Mana", Add = 1.5 }] }

  [Items]
  Wand = { Abilities = ["Spark"] }
  Torch = {}

  [Abilities]
  Bolt = { Cooldown = 1, Cost.Mana = 30, Targeting = "Actor", Range = 10, MaxTargets = 2, TargetEffects = ["Hurt"], TargetFilter = { Types = ["Player"], BlockingTags = ["State.Braced"] }, CanExecute.BlockingTags = ["State.Held"] }
  Stance = { Cooldown = 2, Cost.Mana = 10, Effects = ["Braced"] }
  Strike = { Cooldown = 3, Cost.Mana = 5, CanExecute.RequiredTags = ["State.Braced"] }
  Nova = { SyncDelay = 0.5, Targeting = "Self", TargetEffects = ["Hurt"], Reach = "Midground" }
  Shout = { Reach = "Everyone", Parameters = { Words = { Type = "string" }, At = { Type = "actor" } } }
  Charge = { WhileActive = ["Charging"], InterruptedBy = ["State.Held"] }
  Dash = { Targeting = "Direction" }
  Mark = { Targeting = "Actor" }
  Mend = { Targeting = "Point", Range = 5 }
  Quiet = { Cooldown = 1, Cost.Mana = 20, Effects = ["Braced"], Predicted = ["Cooldown"] }
  Spark = { Cooldown = 0.5 }
)";

// A script is for the ability of its name.
inline GameFiles SpellGame(const GameFiles& scripts = {}, const std::string& more_toml = "") {
  std::string toml = kSpellsToml;
  for (const auto& [file, body] : scripts) {
    const std::string opening = "\n  " + file.substr(0, file.find('.')) + " = { ";
    toml = ReplaceAll(toml, opening, opening + "Script = '" + file + "', ");
  }
  return SmallGame(toml + more_toml, scripts);
}

// A client whose abilities keep a diary of their hooks.
struct Wizard {
  explicit Wizard(Stage& stage, Link link = GoodLink())
      : viewer(stage.Connect(std::move(link))), client(viewer.client) {
    client.SetAbilityFactory([this](AbilityId) { return std::make_unique<Spell>(*this); });
    stage.RunUntil([&] { return client.State() == ClientState::kReady; });
    pawn = client.Pawn();
    diary.clear();
  }

  AbilityId Id(const std::string& ability) const { return client.Game().FindAbility(ability).value(); }
  std::string Execute(const std::string& ability, const TargetHandle& target = {}) const {
    const Result<Verdict> verdict = client.ExecuteAbility(ability, target);
    return verdict ? std::string(NameOf(*verdict)) : ErrorOf(verdict);
  }
  std::string LastVerdict() const {
    return std::string(NameOf(viewer.All<on::AbilityJudged>().back().verdict));
  }
  std::optional<double> Attribute(const std::string& name, ActorId actor = {}) const {
    return client.GetAttribute(actor ? actor : pawn,
                               FindByName<AttributeId>(client.Game().attributes, name).value());
  }
  bool Has(const std::string& tag, ActorId actor = {}) const {
    return client.GetTags(actor ? actor : pawn)
        .value()[IndexOf(FindByName<TagId>(client.Game().tags, tag).value())];
  }
  Lines TakeDiary() { return std::exchange(diary, {}); }

  Viewer& viewer;
  Client& client;
  ActorId pawn;
  Lines diary;
  bool willing = true;
  bool confirms = true;
  std::function<void(Execution&)> on_execute = [](Execution&) {};

 private:
  class Spell : public Ability {
   public:
    explicit Spell(Wizard& wizard) : wizard_(wizard) {}

    void OnAbilityGranted() override { Note("granted"); }
    void OnAbilityLost() override { Note("lost"); }
    void HandleActivate() override { Note("activate"); }
    void HandleDeactivate() override { Note("deactivate"); }
    bool CanExecute(const TargetHandle& /*target*/) override { return wizard_.willing; }
    Result<Verdict> HandleExecute(const TargetHandle& target) override {
      if (wizard_.confirms) return Ability::HandleExecute(target);
      Note("aiming");
      return Verdict::kAccepted;
    }
    void ExecuteOwner(Execution& execution) override {
      Note("owner");
      wizard_.on_execute(execution);
    }
    void ExecuteRemote(Execution& execution) override {
      Note("remote");
      wizard_.on_execute(execution);
    }
    void Rollback(const Execution& /*execution*/, Verdict verdict) override {
      Note("rollback " + std::string(NameOf(verdict)));
    }
    void OnEnd(const Execution& /*execution*/, Ending ending) override { Note(std::string(NameOf(ending))); }

   private:
    void Note(const std::string& what) const {
      wizard_.diary.push_back(wizard_.client.Game().Ability(GetId()).name + " " + what);
    }

    Wizard& wizard_;
  };
};

inline void ApplyEffect(Stage& stage, ActorId actor, const std::string& effect, ActorId source = {}) {
  stage.GetAbilities().Components().ApplyEffect(
      actor, FindByName<EffectId>(stage.GetWorld().Game().effects, effect).value(), {source});
}

}  // namespace throng
