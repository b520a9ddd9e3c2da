// Two scripted fighters on rough ground, among blocks, a mesh and a moving platform, by the rules of common/
// alone. It exits with a failure unless every step gives the pinned hash. scripts/check-determinism builds it
// with each compiler, optimised and not.
#include <cstdlib>
#include <iostream>
#include <stdexcept>

#include "common/abilities/validation.h"
#include "common/base/random.h"
#include "common/collision/colliders.h"
#include "common/movement/geometry.h"

namespace throng {
namespace {

// A change to the rules that moves this hash is a change to the protocol: clients predict with them.
constexpr uint64_t kPinnedHash = 0x3563a5d9b2aa7fc6;
constexpr int kSteps = 180 * kFramesPerSecond;

constexpr AttributeId kHealth{0};
constexpr AttributeId kStamina{1};
constexpr AbilityId kDodge{0};
constexpr AbilityId kLight{1};
constexpr AbilityId kCharge{2};

MontageDefinition Swing(const char* name, RootStep root) {
  return {.name = name,
          .length = 45,
          .blend_out = 6,
          .control = 200,
          .sections = {{"All", 0, 45}},
          .actions = {{"", ActionKind::kHit, 15, 22}, {"", ActionKind::kCombo, 25, 40}},
          .root_motion = std::vector(45, root)};
}

GameDefinition MakeGame() {
  GameDefinition game;
  game.name = "Fight";
  game.attributes = {{"Health", 0, ToAmount(1e6)}, {"Stamina", 0, ToAmount(100)}};
  game.effects = {{.name = "Breath",
                   .duration = EffectDefinition::kInfinite,
                   .period = 7 * kTickLength,
                   .modifiers = {{kStamina, Operation::kAdd, ToAmount(3.3)},
                                 {kHealth, Operation::kMultiply, ToAmount(0.9999)}}}};
  game.montages = {Swing("Slash", {130, 0, 0, 0}), Swing("Whirl", {90, 40, 0, 1456}),
                   Swing("Roll", {700, -35, 3, -20}), Swing("Wound", {10})};
  game.montages[2].actions = {{"", ActionKind::kInvulnerable, 0, 20}};
  game.montages[3].sections = {{"Hold", 0, 10, 0, 1}, {"Strike", 10, 45}};

  const auto attack = [](const char* name, AttackKind kind, uint16_t montage, Scale rate, HitShape shape) {
    return AttackDefinition{name,
                            kind,
                            {static_cast<MontageId>(montage), rate},
                            shape,
                            1,
                            {{kStamina, ToAmount(12)}},
                            {{kHealth, ToAmount(7.7)}}};
  };
  game.attacks = {attack("Slash", AttackKind::kLight, 0, 1000, {16'000, FromDegrees(50), 0, 20'000}),
                  attack("Whirl", AttackKind::kLight, 1, 1370, {18'000, kHalfTurn, 0, 20'000}),
                  attack("Wound", AttackKind::kCharge, 3, 830, {25'000, 0, 9000, 20'000})};
  game.attacks[0].follow_ups = {AttackId{1}, std::nullopt, AttackId{2}};
  game.attacks[2].charge_steps = 50;
  game.attacks[2].full_power = ToAmount(2.5);
  game.abilities = {
      {.name = "Dodge", .cooldown = 40 * kTickLength, .montage = MontagePlay{MontageId{2}, 1100, 0, 3, 900}},
      {.name = "Light", .attack = AttackId{0}},
      {.name = "Charge", .attack = AttackId{2}}};
  for (AbilityDefinition& ability : game.abilities) ability.parameters.name = "Parameters";

  Geometry& ground = game.map_geometries.emplace_back(Geometry{"Ground", {{-80'000, -80'000, 0}, 20'000, 9}});
  Random random(7);
  for (int point = 0; point < 81; ++point)
    ground.field.heights.push_back(static_cast<int32_t>(random.Below(17'000)));
  ground.blocks = {{{20'000, 10'000, 0}, {15'000, 15'000, 40'000}, 5000},
                   {{-25'000, 0, 0}, {50'000, 30'000, 30'000}, 40'000, true},
                   {{0, -40'000, 5000}, {30'000, 20'000, 4000}, 3000, false, 2500, 900}};
  for (uint32_t corner = 0; corner < 90; ++corner) {
    const auto near = [&](int32_t middle, uint32_t width) {
      return middle + static_cast<int32_t>(random.Below(width));
    };
    const auto place = static_cast<int32_t>(corner / 3);
    ground.mesh.vertices.push_back({near(place % 6 * 20'000 - 60'000, 15'000),
                                    near(place / 6 * 24'000 - 60'000, 15'000), near(6000, 12'000)});
    ground.mesh.indices.push_back(corner);
  }
  game.collider_geometries = {{.name = "Platform", .blocks = {{{}, {40'000, 30'000, 2000}}}}};
  game.bounds = {{-70'000, -70'000, -kWorldExtent}, {70'000, 70'000, kWorldExtent}};
  game.types = {{.name = "Fighter",
                 .movement = MovementTuning{50'000, 200'000, 45'000, 98'100},
                 .kit = {.attributes = {{kHealth, ToAmount(1e6)}, {kStamina, ToAmount(100)}}}}};

  Result<GameDefinition> laid_out = LayOut(std::move(game));
  if (!laid_out) throw std::logic_error(laid_out.GetError().message);
  return std::move(*laid_out);
}

class Fighter {
 public:
  Fighter(const GameDefinition& game, const Colliders& colliders, int32_t y, uint64_t seed)
      : game_(game), random_(seed) {
    body_.motion = {{{0, y, 30'000}}, {}, false};
    body_.loaded_maps = 1;
    body_.colliders = &colliders;
    for (const AbilityId ability : {kDodge, kLight, kCharge}) component_.SetGranted(ability, true);
    component_.Apply(EffectId{0}, {});
  }

  void Step(FrameNumber frame, Fighter& foe) {
    component_.Advance(TickAtOrBefore(frame));
    const Vec3 way = DirectionBetween(body_.motion.pose.position, foe.body_.motion.pose.position);
    constexpr std::array kChoices{kDodge, kLight, kLight, kLight, kLight, kCharge};
    if (const uint32_t choice = random_.Below(100); choice < kChoices.size()) Press(kChoices[choice], frame);
    if (random_.Below(40) == 0) Apply(game_, order::Release{body_.playback.key}, body_.playback);

    std::vector<Firing> fired;
    const MoveInput input{static_cast<int16_t>(3 * way.x), static_cast<int16_t>(3 * way.y),
                          YawOf(way).value_or(0), random_.Below(90) == 0};
    if (StepBody(game_, Type(), input, true, body_, fired).strikes) Strike(foe);
  }

  void AddTo(uint64_t& hash) const {
    const auto& [pose, velocity, grounded] = body_.motion;
    for (const int64_t number : std::initializer_list<int64_t>{
             pose.position.x, pose.position.y, pose.position.z, pose.yaw, velocity.x, velocity.y, velocity.z,
             body_.playback.position, Checksum(Type(), body_), component_.Current(kHealth).value_or(0),
             component_.Current(kStamina).value_or(0), Sight()})
      hash = Random(hash ^ static_cast<uint64_t>(number)).Next();
  }

  int Hits() const { return hits_; }

 private:
  const ActorType& Type() const { return game_.types.front(); }

  // How far a thrown ball would get.
  int64_t Sight() const {
    const Pose& pose = body_.motion.pose;
    const Sweep sweep{ToReal(Shifted(pose.position, 0, 0, 15'000)),
                      ToReal(DirectionOfLook({{}, pose.yaw, FromDegrees(-10)})) * 20,
                      body_.steps % 2 * 1000.0};
    return RoundToInteger(CastThrough(TerrainOf(game_, body_), sweep).value_or(CastHit{}).share * 1e15);
  }

  void Press(AbilityId ability, FrameNumber frame) {
    const BodyStatus status = BodyStatusFor(game_, ability, body_);
    if (CheckCaster(component_, ability, TickAtOrAfter(frame), status) != Verdict::kAccepted) return;
    Commit(component_, ability, TickAtOrAfter(frame), {}, status.attack);
    const MontagePlay play = MontageOf(game_, ability, status).value_or(MontagePlay{});
    Apply(game_, order::Play{FirstKeyOfRequest(++requests_), play, {}, status.attack}, body_.playback);
  }

  void Strike(Fighter& foe) {
    const AttackDefinition& attack = game_.Attack(body_.playback.attack.value_or(AttackId{}));
    const Vec3 target = foe.body_.motion.pose.position;
    if (struck_ == requests_ || IsOpen(game_, foe.body_.playback, ActionKind::kInvulnerable) ||
        !PlacedShape(attack.shape, body_.motion.pose).Touches(target, 3500, 18'000))
      return;
    struck_ = requests_;
    ++hits_;
    foe.component_.Modify({kHealth, Operation::kAdd,
                           -Times(attack.damage.front().amount, PowerOf(attack, body_.playback.held))});
    const Vec3 away = DirectionBetween(body_.motion.pose.position, target);
    AddImpulse(Type(), {6 * away.x, 6 * away.y, 15'000}, foe.body_);
  }

  const GameDefinition& game_;
  Random random_;
  Body body_;
  AbilityComponent component_{game_, Type(), TickNumber{}};
  uint32_t requests_ = 0;
  uint32_t struck_ = 0;
  int hits_ = 0;
};

bool FightGivesPinnedHash() {
  const GameDefinition game = MakeGame();
  Colliders colliders;
  const Pose dock{{-30'000, 40'000, 9000}};
  colliders.Set(
      {.actor = {0, 1}, .loops = true, .path = {{dock}, {{{30'000, 0, 20'000}, 20'000}, 300}, {dock, 700}}},
      game.collider_geometries.front());
  Fighter first(game, colliders, -30'000, 1);
  Fighter second(game, colliders, 30'000, 2);
  uint64_t hash = 0;
  for (FrameNumber frame; frame.value < kSteps; frame = frame + 1) {
    first.Step(frame, second);
    second.Step(frame, first);
    first.AddTo(hash);
    second.AddTo(hash);
  }
  std::cout << first.Hits() << " hits to " << second.Hits() << ", hash 0x" << std::hex << hash << '\n';
  return hash == kPinnedHash;
}

}  // namespace
}  // namespace throng

int main() {
  try {
    return throng::FightGivesPinnedHash() ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
