#include <numbers>

#include "tests/support/arena.h"
#include "tests/support/moves.h"

namespace throng {
namespace {

enum class Style : uint8_t { kMasher, kTurtle, kMixed };

// A scripted player of arena. It knows only what its client shows, and takes a human's time to react to that.
class Duellist {
 public:
  Duellist(Stage& stage, Style style, uint64_t seed)
      : me(stage, Link::Symmetric(60ms, 0.01, 5ms)), style_(style), random_(seed) {}

  void Play(ActorId foe) {
    Look(foe);
    if (style_ == Style::kMasher) Mash();
    if (style_ == Style::kTurtle) Defend();
    if (style_ == Style::kMixed) Mix();
  }

  Wizard me;

 private:
  static constexpr double kStrikingDistance = 2.3;
  static constexpr double kTangled = 0.6;  // so close that the foe may step behind a guard

  void Look(ActorId foe) {
    const Vec3 here = me.client.GetPose(me.pawn).value().position;
    const Vec3 there = me.client.GetPose(foe).value().position;
    bearing_ = std::atan2(there.y - here.y, there.x - here.x) * 180 / std::numbers::pi;
    distance_ = MetresBetween({here}, {there});

    const std::optional<MontageState> state = me.client.GetMontage(foe);
    const int play = state ? state->play * 32 + state->section : -1;
    if (std::exchange(seen_play_, play) != play) reacts_in_ = 9 + static_cast<int>(random_.Below(8));
    until_hit_.reset();
    open_for_ = 0;
    is_reeling_ = false;
    foe_plays_.clear();
    if (!state || --reacts_in_ > 0) return;

    const MontageDefinition& montage = me.client.Game().Montage(state->montage);
    foe_plays_ = montage.name;
    const auto hit = std::ranges::find(montage.actions, ActionKind::kHit, &MontageAction::kind);
    const double left = montage.length / 60.0 - state->position;
    is_reeling_ = montage.name == "Stagger" || montage.name == "Recoil";
    if (is_reeling_ || (hit != montage.actions.end() && state->position > hit->end / 60.0)) {
      open_for_ = left;
    } else if (hit != montage.actions.end()) {
      until_hit_ = hit->start / 60.0 - state->position;
    }
  }

  void Walk(double share) const { me.client.SetInput(Toward(bearing_, share)); }

  void Release(const std::string& ability) const { REQUIRE(me.client.ReleaseAbility(me.Id(ability))); }

  std::string Playing() const {
    const std::optional<MontageState> state = me.client.GetMontage(me.pawn);
    return state ? me.client.Game().Montage(state->montage).name : "";
  }

  void Mash() {
    Walk(distance_ > 1.5 ? 1 : 0);
    if (distance_ < kStrikingDistance && random_.Chance(0.15)) me.Execute("LightAttack");
  }

  // It waits, tries to parry, blocks what it cannot, and strikes back at one whom that leaves open.
  void Defend() {
    Walk(is_reeling_ && distance_ > 1.5 ? 1 : 0);
    if (until_hit_ && *until_hit_ < 0.17 && distance_ < 4.5) me.Execute("Block");
    if (Playing() == "Block" && !until_hit_ && !foe_plays_.empty()) Release("Block");
    if (Playing() == "Block" && seen_play_ < 0) Release("Block");
    if ((is_reeling_ || Playing() == "Slash") && distance_ < kStrikingDistance) me.Execute("LightAttack");
  }

  // It keeps just out of reach, guards against a light blow, dodges a heavy one, strikes at an opening
  // without finishing its combo, and makes an opening if none comes.
  void Mix() {
    const double stamina = me.Attribute("Stamina").value();
    const std::string playing = Playing();
    const bool is_threatened = until_hit_ && distance_ < 3;
    idle_ = playing.empty() && seen_play_ < 0 ? idle_ + 1 : 0;
    was_foiled_ |= playing == "Stagger" || playing == "Recoil";
    if (idle_ == 0) patience_ = 30 + static_cast<int>(random_.Below(60));
    if (playing == "Lunge") {
      if (random_.Chance(0.02)) Release("ChargeAttack");
    } else if (playing == "Block") {
      Walk(0);
      if (open_for_ > 0.5 || seen_play_ < 0) Release("Block");
    } else if (distance_ < kTangled) {
      Disengage();
    } else if (open_for_ > 0.5 && stamina > 25) {
      Walk(1);
      if (distance_ < kStrikingDistance + 0.3 && (playing.empty() || open_for_ > 0.9))
        me.Execute("LightAttack");
    } else if (is_threatened) {
      Evade();
    } else if (idle_ > patience_ && stamina > 60) {
      MakeOpening();
    } else {
      KeepDistance();
    }
  }

  void Evade() {
    Walk(-1);
    if (foe_plays_ == "Slash" || foe_plays_ == "Backslash") {
      me.Execute("Block");
    } else {
      me.Execute("Dodge", TargetHandle::OfDirection(DirectionOfYaw(FromDegrees(bearing_ + 180))));
    }
  }

  void Disengage() {
    Walk(-1);
    me.Execute("Dodge", TargetHandle::OfDirection(DirectionOfYaw(FromDegrees(bearing_ + 180))));
  }

  void MakeOpening() {
    Walk(1);
    const double choice = was_foiled_ ? random_.Between(0.45, 2) : random_.Fraction();
    const char* slow_attack = choice < 0.65 ? "HeavyAttack" : "ChargeAttack";
    if (distance_ < kStrikingDistance) me.Execute(choice < 0.5 ? "LightAttack" : slow_attack);
  }

  void KeepDistance() {
    if (distance_ < 2.8) return Walk(-0.7);
    Walk(distance_ > 3.2 ? 1 : 0);
  }

  Style style_;
  Random random_;
  double bearing_ = 0;
  double distance_ = 0;
  int seen_play_ = -1;
  int reacts_in_ = 0;
  bool was_foiled_ = false;  // so it prefers the charge
  int idle_ = 0;
  int patience_ = 60;
  std::string foe_plays_;
  std::optional<double> until_hit_;
  double open_for_ = 0;
  bool is_reeling_ = false;
};

struct Duel {
  int winner = -1;
  int exchanges = 0;  // runs of hits with less than a second between them
  double worst_exchange = 0;
};

Duel Fight(Style first, Style second, uint64_t seed) {
  Arena arena(WithCaps(50, 500, seed));
  std::array fighters{Duellist(arena, first, seed), Duellist(arena, second, ~seed)};
  for (int side = 0; side < 2; ++side)
    arena.GetServer().GetSimulation().Teleport(fighters[side].me.pawn, At(1000 + 6 * side));
  arena.Run(1s);

  Duel duel;
  std::array health{100.0, 100.0};
  std::array at_exchange = health;
  for (int frame = 0, last_hit = -100; frame < 180 * kFramesPerSecond && duel.winner < 0; ++frame) {
    for (int side = 0; side < 2; ++side) fighters[side].Play(fighters[1 - side].me.pawn);
    arena.Step();
    for (int side = 0; side < 2; ++side) {
      const double now = AttributeOf(arena, fighters[side].me.pawn, "Health");
      if (now == health[side]) continue;
      if (frame - std::exchange(last_hit, frame) > kFramesPerSecond) {
        ++duel.exchanges;
        at_exchange = health;
      }
      health[side] = now;
      duel.worst_exchange = std::max(duel.worst_exchange, at_exchange[side] - now);
      if (now == 0) duel.winner = 1 - side;
    }
  }
  CHECK(arena.log == "");
  return duel;
}

// Two players face each other, a metre and a half apart.
struct Sparring : Arena {
  Sparring() {
    GetServer().GetSimulation().Teleport(attacker.pawn, At(10));
    GetServer().GetSimulation().Teleport(defender.pawn, At(11.8));
    defender.client.SetInput({.yaw = kHalfTurn});
    Run(500ms);
  }

  double Health() { return AttributeOf(*this, defender.pawn, "Health"); }

  Wizard attacker{*this};
  Wizard defender{*this};
};

}  // namespace

TEST_CASE("Mixed play beats both button mashing and pure defence over several exchanges", "[long]") {
  const Style foe = GENERATE(Style::kMasher, Style::kTurtle);
  int wins = 0;
  for (uint64_t seed = 1; seed <= 10; ++seed) {
    const Duel duel = Fight(Style::kMixed, foe, seed);
    CAPTURE(foe, seed, duel.winner, duel.exchanges, duel.worst_exchange);
    CHECK(duel.exchanges >= 4);
    CHECK(duel.worst_exchange < 50);
    wins += duel.winner == 0 ? 1 : 0;
  }
  CAPTURE(foe);
  CHECK(wins >= 9);
}

TEST_CASE("One exchange does not decide an even fight", "[long]") {
  std::array wins{0, 0};
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    const Duel duel = Fight(Style::kMixed, Style::kMixed, seed);
    CHECK(duel.exchanges >= 4);
    CHECK(duel.worst_exchange < 50);
    if (duel.winner >= 0) ++wins[duel.winner];
  }
  CHECK(std::min(wins[0], wins[1]) >= 4);
}

TEST_CASE("Arena's dodge and block and parry each meet a swing in their own way") {
  const auto [defence, lead, health, staggers] =
      GENERATE(table<std::string, Duration, double, bool>({{"Wave", 0ms, 93, false},
                                                           {"Block", 0ms, 99.3, false},
                                                           {"Block", 320ms, 100, true},
                                                           {"Dodge", 300ms, 100, false}}));
  Sparring ring;
  REQUIRE(ring.attacker.Execute("LightAttack") == "accepted");
  ring.Run(lead);
  REQUIRE(ring.defender.Execute(defence) == "accepted");
  ring.Run(600ms);
  CHECK(ring.Health() == health);
  CHECK(ring.attacker.Has("State.Down.Staggered") == staggers);
}

TEST_CASE("Arena's guard breaks when its stamina is gone") {
  Sparring ring;
  REQUIRE(ring.defender.Execute("Block") == "accepted");
  for (int smash = 0; smash < 3; ++smash) {
    CHECK(ring.defender.Has("Guard.Blocking"));
    ring.GetServer().GetSimulation().Teleport(ring.attacker.pawn, At(10));
    REQUIRE(ring.attacker.Execute("HeavyAttack") == "accepted");
    ring.Run(1400ms);
  }
  CHECK(StartsOf(ring.defender.viewer, ring.defender.pawn) == Lines{"Block", "Stagger"});
  CHECK(ring.Health() == Approx(100 - 1.7 - 1.7 - 17));
}

TEST_CASE("No one in arena is stun-locked and the dead come back") {
  Arena arena;
  const Wizard victim(arena);
  std::deque<Wizard> mob;
  for (int i = 0; i < 2; ++i) mob.emplace_back(arena);
  arena.GetServer().GetSimulation().Teleport(victim.pawn, At(20));

  int staggered = 0;
  int frames = 0;
  for (; !victim.Has("State.Down.Dead"); ++frames) {
    REQUIRE(frames < 1200);
    for (size_t i = 0; i < mob.size(); ++i) {
      Pose behind = arena.GetWorld().PoseOf(victim.pawn);
      behind.position.y += FromMetres(i == 0 ? -1.5 : 1.5);
      arena.GetWorld().SetPose(mob[i].pawn, behind);
      mob[i].client.SetInput({.yaw = FromDegrees(i == 0 ? 90 : 270)});
      arena.GetAbilities().Components().ApplyEffect(
          mob[i].pawn, FindByName<EffectId>(arena.GetWorld().Game().effects, "Revived").value(), {});
      if (frames > 30) mob[i].Execute("HeavyAttack");
    }
    arena.Step();
    staggered += victim.Has("State.Down.Staggered") ? 1 : 0;
  }
  CHECK(staggered == Approx(78).margin(6));
  CHECK(frames > 180);
  CHECK(victim.Execute("Dodge") == "blocked");

  arena.Run(3500ms);
  CHECK(victim.Attribute("Health") == 100);
  CHECK(victim.client.GetPose(victim.pawn)->position == Vec3{});
  CHECK(victim.Execute("Dodge") == "accepted");
  CHECK(arena.log == "");
}

TEST_CASE("Arena's brute roars before it strikes and keeps to its pit and falls to players together") {
  Arena arena;
  std::deque<Wizard> party;
  for (int i = 0; i < 3; ++i) party.emplace_back(arena);
  const ActorId brute = party[0].viewer.Find("Brute");
  const Pose home = arena.GetWorld().PoseOf(brute);
  arena.GetServer().GetSimulation().Teleport(party[0].pawn, At(-62, 35));
  arena.RunUntil([&] { return party[0].Attribute("Health") < 100; });
  const Lines starts = StartsOf(party[0].viewer, brute);
  CHECK(starts.at(0) == "Roar");
  CHECK(std::set<std::string>{"Slash", "Smash", "Lunge"}.contains(starts.at(1)));

  party[0].client.SetInput(Toward(0));
  arena.Run(10s);
  CHECK(MetresBetween(arena.GetWorld().PoseOf(brute), home) < 2.5);

  for (int frame = 0; !party[0].Has("State.Down.Dead", brute); ++frame) {
    REQUIRE(frame < 60 * kFramesPerSecond);
    for (size_t i = 0; i < party.size(); ++i) {
      const double yaw = 120.0 * static_cast<double>(i);
      const Vec3 at = arena.GetWorld().PoseOf(brute).position;
      const Vec3 way = DirectionOfYaw(FromDegrees(yaw));
      if (frame % 60 == 0) arena.GetWorld().SetPose(party[i].pawn, {{at.x - 2 * way.x, at.y - 2 * way.y, 0}});
      party[i].client.SetInput(Toward(yaw, 0));
      if (frame % 60 == 20) party[i].Execute("LightAttack");
    }
    arena.Step();
  }
  arena.Run(3500ms);
  CHECK(party[0].Attribute("Health", brute) == 100);
  CHECK(arena.log == "");
}

TEST_CASE("No cancel and no other ability cuts an arena fighter's recovery short") {
  const std::string move = GENERATE("LightAttack", "Dodge", "Block");
  Sparring ring;
  REQUIRE(ring.attacker.Execute(move) == "accepted");
  ring.Run(100ms);
  CHECK(ErrorOf(ring.attacker.client.CancelAbility(ring.attacker.Id(move))) == move + " is not Cancellable");
  REQUIRE(ring.attacker.client.Equip(1));
  for (const char* other : {"Dodge", "Wave", "ForcePush", "Blink"})
    CHECK(ring.attacker.Execute(other) == "blocked");
}

}  // namespace throng
