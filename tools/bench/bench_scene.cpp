#include "tools/bench/bench_scene.h"

#include <map>

#include "server/config/game_files/game_loader.h"
#include "server/crowd/crowd.h"
#include "server/crowd/drifters.h"
#include "server/crowd/plaza.h"

namespace throng {
namespace {

constexpr double kHuddleSide = 20;
constexpr PropertyId kHat{1};
constexpr PropertyId kEmote{2};
constexpr uint32_t kChoices = 16;

// The demo game's pawn and its Wave, at the reference precision. The workload moves it, not inputs.
GameDefinition BenchGame() {
  const auto property = [](ValueType type, Level level) {
    type.initial = ZeroOf(type);
    return PropertyDefinition{std::move(type), level};
  };
  constexpr int32_t kWaveSteps = StepsOf(1.2);
  GameDefinition game;
  game.name = "Bench";
  game.types = {
      {.name = "Player",
       .properties =
           {property({.name = "Name", .kind = ValueKind::kString, .max_length = 32}, Level::kForeground),
            property({.name = "Hat", .kind = ValueKind::kInt, .max = kChoices - 1}, Level::kMidground),
            property({.name = "Emote", .kind = ValueKind::kInt, .max = kChoices - 1}, Level::kBackground)},
       .kit = {.abilities = {AbilityId{0}}}}};
  game.abilities = {{.name = "Wave", .cooldown = ToExactTime(0.5), .montage = MontagePlay{}}};
  game.montages = {{.name = "Wave",
                    .length = kWaveSteps,
                    .blend_in = 6,
                    .blend_out = 6,
                    .sections = {{"Wave", 0, kWaveSteps}}}};
  return game;
}

std::optional<Drift> DriftOf(const std::string& workload) {
  const std::map<std::string, Drift> drifts{
      {"sine-y", Drift::kSineY}, {"sine-xyz", Drift::kSineXyz}, {"wander", Drift::kWander}};
  const auto found = drifts.find(workload);
  return found != drifts.end() ? std::optional(found->second) : std::nullopt;
}

Result<std::unique_ptr<Workload>> ChooseWorkload(const BenchOptions& options, size_t actors) {
  if (!options.trace.empty()) return MakeWorkload(actors, options.trace, options.seed);
  if (const std::optional<Drift> drift = DriftOf(options.workload))
    return {std::make_unique<Drifters>(actors, options.seed, *drift)};
  const PlazaShape shape{.side = options.workload == "huddle" ? kHuddleSide : 0,
                         .erratic = options.workload == "erratic"};
  return {std::make_unique<Plaza>(actors, options.seed, shape)};
}

Result<GameContent> ChooseGame(const BenchOptions& options) {
  if (!options.game.empty()) return LoadGame(options.game);
  GameDefinition game = BenchGame();
  if (DriftOf(options.workload)) game.types.front().precision.midground = {FromMetres(0.001), 10, 10};
  Result<GameDefinition> laid_out = LayOut(std::move(game));
  if (!laid_out) return laid_out.GetError();
  return GameContent{std::move(*laid_out)};
}

}  // namespace

Result<BenchScene> MakeBenchScene(const BenchOptions& options) {
  // The public workloads have settings of their own: one client has them all in its midground, over a perfect
  // link.
  const bool is_public = DriftOf(options.workload).has_value();
  BenchScene scene{.actors = options.actors.value_or(is_public ? 500 : 10'000),
                   .is_festive = options.workload == "festival"};
  scene.clients = options.clients.value_or(is_public ? 1 : std::min<size_t>(scene.actors, 100));
  scene.pawns = options.game.empty() ? BenchScene::Pawns::kInCrowd : BenchScene::Pawns::kPlayed;
  if (is_public) scene.pawns = BenchScene::Pawns::kOnlookers;
  const size_t all = std::min<size_t>(scene.actors + scene.clients, kMaxMidgroundCap);
  scene.caps = {options.foreground_cap.value_or(is_public ? 0 : 50),
                options.midground_cap.value_or(is_public ? all : 500)};
  scene.link = Link::Symmetric(FromSeconds(options.rtt_ms.value_or(is_public ? 0 : 100) / 1000),
                               options.loss.value_or(is_public ? 0 : 0.01));
  if (!is_public && scene.clients > scene.actors)
    return Error{"--clients exceeds --actors, which counts each client's pawn"};

  Result<GameContent> game = ChooseGame(options);
  if (!game) return game.GetError();
  scene.game = std::move(*game);
  Result<std::unique_ptr<Workload>> workload = ChooseWorkload(options, scene.actors);
  if (!workload) return workload.GetError();
  scene.workload = std::move(*workload);
  return scene;
}

uint64_t Celebrate(World& world, Abilities& abilities, std::span<const ActorId> actors, Random& random) {
  const auto once_every = [&](double seconds) { return random.Chance(1 / (seconds * kFramesPerSecond)); };
  const auto change = [&](ActorId actor, PropertyId property) {
    const int64_t other =
        (std::get<int64_t>(world.Read(actor, property)) + 1 + random.Below(kChoices - 1)) % kChoices;
    world.Write(actor, property, *MakeEdit(world.TypeOf(actor).Property(property), other));
  };
  uint64_t waves = 0;
  for (const ActorId actor : actors) {
    // One that comes within the cooldown is refused, so they try a little more often than every ten seconds.
    if (once_every(9.5))
      waves += *abilities.ExecuteAbility({.caster = actor, .sync_time = world.Clock()}) == Verdict::kAccepted
                   ? 1
                   : 0;
    if (once_every(20)) change(actor, kEmote);
    if (once_every(60)) change(actor, kHat);
  }
  return waves;
}

}  // namespace throng
