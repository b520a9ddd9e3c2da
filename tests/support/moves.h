// A game with a montage of each kind, and ways to read what a client made of them.
#pragma once

#include <cmath>

#include "common/base/overloaded.h"
#include "common/base/text.h"
#include "common/movement/geometry.h"
#include "tests/support/spells.h"

namespace throng {

inline constexpr const char* kMovesToml = R"(
  Abilities = ["Wave", "Dash", "Speech", "Dance", "Light", "Heavy", "Charge", "Evade", "Custom", "Slow"]
  Attributes = ["Health", "Stamina"]
  Movement = {}

  [Types.Dummy]
  Script = "player.lua"
  Abilities = ["Wave", "Dash", "Speech", "Light", "Evade", "Custom"]
  Attributes = ["Health", "Stamina"]
  Movement = {}

  [Attributes]
  Health = { Max = 1000, Default = 1000 }
  Stamina = { Max = 1000, Default = 1000 }

  [Effects]
  Stun = { Duration = 1, GrantedTags = ["State.Stunned"] }

  [Abilities]
  Wave = { Montage = "Wave" }
  Dash = { Montage = "Dash", Cooldown = 0.5, InterruptedBy = ["State.Stunned"] }
  Speech = { Montage = "Speech" }
  Dance = { Montage = "Dance" }
  Evade = { Montage = "Evade" }
  Light = { Attack = "First" }
  Heavy = { Attack = "Thrust" }
  Charge = { Attack = "Wound" }
  Custom = { InterruptedBy = ["State.Stunned"] }
  Slow = { Cooldown = 3 }

  [Attacks]
  First = { Kind = "Light", Montage = "First", Shape = { Reach = 1.5, Arc = 60 }, MaxTargets = 2, Cost.Stamina = 1, Damage.Health = 10, FollowUps = { Light = "Second", Heavy = "Thrust", Charge = "Wound" } }
  Second = { Kind = "Light", Montage = "Second", Shape = { Reach = 1.5, Arc = 60 }, Cost.Stamina = 10, Damage.Health = 20, FollowUps.Light = "Third" }
  Third = { Kind = "Light", Montage = "Third", Shape = { Reach = 1.5, Arc = 360 }, Cost.Stamina = 100, Damage.Health = 30 }
  Thrust = { Kind = "Heavy", Montage = "Third", Shape = { Reach = 3, Width = 0.2 }, Damage.Health = 50, TargetEffects = ["Stun"] }
  Wound = { Kind = "Charge", Montage = "Wound", Shape = { Reach = 1.5, Arc = 60 }, Damage.Health = 100, Charge = { Time = 1, Power = 3 } }

  [Montages]
  Wave = { Length = 1, BlendOut = 0.25, Actions = [{ Kind = "Event", Name = "Hello", Start = 0 }] }
  Evade = { Length = 1, Actions = [{ Kind = "Invulnerable", End = 0.5, Tags = ["State.Evading"] }] }
  First = { Length = 0.8, TimeSensitive = true, Actions = [{ Kind = "Hit", Start = 0.1, End = 0.2 }, { Kind = "Combo", Start = 0.4, End = 0.7 }] }
  Second = { Length = 0.8, TimeSensitive = true, Actions = [{ Kind = "Hit", Start = 0.1, End = 0.2 }, { Kind = "Combo", Start = 0.4, End = 0.7 }] }
  Third = { Length = 0.8, TimeSensitive = true, Actions = [{ Kind = "Hit", Start = 0.1, End = 0.2 }] }

  [Montages.Wound]
  Length = 1
  Sections = [{ Name = "Hold", Next = "Hold", OnRelease = "Strike" }, { Name = "Strike", Start = 0.5 }]
  Actions = [{ Kind = "Hit", Start = 0.6, End = 0.7 }]

  [Montages.Dash]
  Length = 1
  TimeSensitive = true
  Moves = [{ Forward = 6 }]
  Actions = [{ Kind = "Event", Name = "Off", Start = 0 }, { Kind = "Event", Name = "Mid", Start = 0.3 }, { Kind = "Event", Name = "Late", Start = 0.95 }]

  [Montages.Speech]
  Length = 3
  TimeSensitive = true
  Sections = [{ Name = "Intro" }, { Name = "Body", Start = 1 }]

  [Montages.Dance]
  Length = 3
  Sections = [{ Name = "Step", Next = "Step", Branches = ["Spin", "Bow"] }, { Name = "Spin", Start = 1, Next = "Spin" }, { Name = "Bow", Start = 2 }]
)";

// A script named Custom.lua is that ability's.
inline GameFiles MovesGame(const GameFiles& scripts = {}, const std::string& more_toml = "") {
  const std::string opening = "Custom = { ";
  return SmallGame(ReplaceAll(kMovesToml, opening,
                              opening + (scripts.contains("Custom.lua") ? "Script = 'Custom.lua', " : "")) +
                       more_toml,
                   scripts);
}

inline GameFiles WithOwnerMoving(GameFiles files) {
  files["game.toml"] = ReplaceAll(files["game.toml"], "Movement = {}", "Movement.Mover = 'Owner'");
  return files;
}

inline Link FarLink(double loss = 0, Duration jitter = {}) { return Link::Symmetric(200ms, loss, jitter); }

inline double MetresBetween(const Pose& a, const Pose& b) {
  return static_cast<double>(DistanceBetween(a.position, b.position)) / kUnitsPerMetre;
}

inline MoveInput Toward(double degrees, double share = 1) {
  const Vec3 way = DirectionOfYaw(FromDegrees(degrees));
  const auto tilt = [&](int32_t axis) {
    return static_cast<int16_t>(ToMetres(axis) * share * MoveInput::kFullTilt);
  };
  return {tilt(way.x), tilt(way.y), FromDegrees(degrees)};
}

inline Bodies& BodiesOf(Stage& stage) { return stage.GetServer().GetSimulation().GetBodies(); }

inline double AttributeOf(Stage& stage, ActorId actor, const std::string& name) {
  const AttributeId attribute = FindByName<AttributeId>(stage.GetWorld().Game().attributes, name).value();
  return FromAmount(stage.GetAbilities().Components().Of(actor).Current(attribute).value());
}

inline void ExecuteOnServer(Stage& stage, ActorId actor, const std::string& ability) {
  const AbilityId id = stage.GetWorld().Game().FindAbility(ability).value();
  REQUIRE(*stage.GetAbilities().ConfirmExecute({actor, id}) == Verdict::kAccepted);
}

// With its kit, and after its begin-play.
inline ActorId SpawnDummy(Stage& stage, const Pose& pose) {
  const TypeId type = stage.GetWorld().Game().FindType("Dummy").value();
  return *stage.GetServer().GetSimulation().GetLifecycle().Spawn({type, pose});
}

// One actor's montage events.
inline Lines StoryOf(const Viewer& viewer, ActorId actor) {
  const GameDefinition& game = viewer.client.Game();
  const auto section = [&](const MontageState& state) {
    return game.Montage(state.montage).sections[state.section].name;
  };
  const Overloaded tell{
      [&](const on::MontageStarted& e) { return "start " + game.Montage(e.state.montage).name; },
      [&](const on::MontageSectionChanged& e) { return "section " + section(e.state); },
      [&](const on::MontageActionFired& e) { return game.Montage(e.montage).actions[e.action].name; },
      [&](const on::MontageBlendingOut&) { return std::string("blend out"); },
      [&](const on::MontageEnded& e) { return std::string(e.completed ? "completed" : "stopped"); },
      [&](const on::MontageMissed& e) {
        return "missed " + (e.montage ? game.Montage(*e.montage).name : "one");
      },
      [&](const on::MontageHeldTooLong& e) { return "held " + game.Montage(e.montage).name; }};

  Lines story;
  for (const ClientEvent& event : viewer.log) {
    std::visit(
        [&](const auto& e) {
          if constexpr (requires { tell(e); }) {
            if (e.actor == actor && !tell(e).empty()) story.push_back(tell(e));
          }
        },
        event);
  }
  return story;
}

inline Lines StartsOf(const Viewer& viewer, ActorId actor) {
  Lines starts = StoryOf(viewer, actor);
  std::erase_if(starts, [](const std::string& line) { return !line.starts_with("start "); });
  for (std::string& line : starts) line.erase(0, line.find(' ') + 1);
  return starts;
}

}  // namespace throng
