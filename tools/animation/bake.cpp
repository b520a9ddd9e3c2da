// `throng bake`: records a clip's root motion as a montage file, and checks the file by playing it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/base/text.h"
#include "common/movement/body.h"
#include "common/movement/geometry.h"
#include "server/config/game_files/game_loader.h"
#include "server/config/toml/table_reader.h"
#include "tools/animation/clip.h"
#include "tools/commands.h"
#include "tools/output_file.h"
#include "tools/report.h"

namespace throng {
namespace {

// The clip is also compared between steps, where a client draws a straight line.
constexpr int kComparisonsPerStep = 8;
// Vertical root motion turns gravity off, so an exporter's noise must not count as any.
constexpr double kLeastLift = 0.005;
// High enough that the ground stops no fall.
constexpr int32_t kPlaybackHeight = kWorldExtent / 2;

// "Armature|Roll 2" becomes Armature_Roll_2.
std::string MontageNameFor(const std::string& clip) {
  std::string name = IsPlainName(clip.substr(0, 1)) ? "" : "Clip";
  for (const char letter : clip) name += IsPlainName(std::string{'A', letter}) ? letter : '_';
  return name.substr(0, kMaxNameBytes);
}

class Recording {
 public:
  Recording(const Clip& clip, const BakeOptions& options)
      : clip_(clip),
        options_(options),
        steps_(std::max(1, static_cast<int>(std::ceil(clip.seconds * kFramesPerSecond - 1e-3)))) {
    for (int step = 1; step <= steps_ && !options.no_up; ++step)
      lifts_ |= std::abs(clip.at(1.0 * step / kFramesPerSecond).position[2]) > kLeastLift;
  }

  // Each step aims from where the rounded ones before it have led, so that their errors do not add up.
  Result<std::string> Record(const std::string& name) const {
    std::string text = fmt::format(
        "# The root motion of the node {} in the clip {}.\n"
        "[Montages.{}]\nTimeSensitive = true\n"
        "# For each sixtieth of a second: metres forward, left and up, and degrees to the left.\nRootMotion "
        "= [\n",
        Quote(clip_.root), Quote(clip_.name), name);
    Pose pose;
    for (int step = 1; step <= steps_; ++step) {
      const auto [position, turn] = At(step);
      const auto [x, y, z] = pose.position;
      const double gap =
          std::hypot(position[0] - ToMetres(x), position[1] - ToMetres(y), position[2] - ToMetres(z));
      if (std::isnan(gap) || std::isnan(turn))
        return Error{"the root, or a node above it, is scaled to nothing"};
      const auto yaw = static_cast<int16_t>(FromDegrees(turn) - pose.yaw);
      if (gap >= ToMetres(kMaxRootStep) || std::abs(yaw) > FromDegrees(kMaxTurnPerStep)) {
        return Error{
            fmt::format("at {:.2f} s the root moves {:.2f} m and turns {:.0f} degrees in one step, and the "
                        "most is {} m and {}; "
                        "glTF counts in metres",
                        1.0 * step / kFramesPerSecond, gap, ToDegrees(static_cast<Angle>(std::abs(yaw))),
                        ToMetres(kMaxRootStep), kMaxTurnPerStep)};
      }

      const Vec3 facing = DirectionOfYaw(pose.yaw);
      const Planar local = Unrotate({FromMetres(position[0]) - x, FromMetres(position[1]) - y}, facing);
      const Planar across = Rotate(local, facing);
      const int32_t up = FromMetres(position[2]) - z;
      text += fmt::format("  [{:.4f}, {:.4f}, {:.4f}, {:.3f}],\n", ToMetres(static_cast<int32_t>(local.x)),
                          ToMetres(static_cast<int32_t>(local.y)), ToMetres(up), yaw * ToDegrees(1));
      pose = {{ClampToWorld(x + across.x), ClampToWorld(y + across.y), z + up},
              static_cast<Angle>(pose.yaw + yaw)};
    }
    return text + "]\n";
  }

  // On a pawn, by the server's own step.
  Json PlayBack(const GameDefinition& game) const {
    const int32_t height = game.montages.front().lifts ? kPlaybackHeight : 0;
    Body body{{{{0, 0, height}}}};
    Apply(game, order::Play{}, body.playback);
    std::vector<Firing> fired;
    double worst_metres = 0;
    double worst_degrees = 0;
    double worst_step = 0;
    for (int step = 0; body.playback.IsLive(); ++step) {
      const Pose before = body.motion.pose;
      StepBody(game, game.types.front(), {}, true, body, fired);
      for (int part = 1; part <= kComparisonsPerStep; ++part) {
        const double when = step + 1.0 * part / kComparisonsPerStep;
        const auto [position, turn] = At(when);
        const Pose played = Between(before, body.motion.pose, part, kComparisonsPerStep);
        const auto [x, y, z] = played.position;
        const double metres = std::hypot(position[0] - ToMetres(x), position[1] - ToMetres(y),
                                         position[2] - ToMetres(z - height));
        if (metres > worst_metres) worst_step = when;
        worst_metres = std::max(worst_metres, metres);
        worst_degrees = std::max(worst_degrees, std::abs(std::remainder(turn - ToDegrees(played.yaw), 360)));
      }
    }
    const auto [x, y, z] = body.motion.pose.position;
    return {{"seconds", Round(1.0 * steps_ / kFramesPerSecond, 3)},
            {"travel_m", {{"forward", ToMetres(x)}, {"left", ToMetres(y)}, {"up", ToMetres(z - height)}}},
            {"max_error_m", Round(worst_metres, 5)},
            {"max_error_at_seconds", Round(worst_step / kFramesPerSecond, 3)},
            {"max_error_degrees", Round(worst_degrees, 3)}};
  }

 private:
  // Without what is left to the animation.
  RootPose At(double step) const {
    RootPose pose = clip_.at(step / kFramesPerSecond);
    if (!lifts_) pose.position[2] = 0;
    if (options_.no_turn) pose.turn = 0;
    return pose;
  }

  const Clip& clip_;
  const BakeOptions& options_;
  int steps_;
  bool lifts_ = false;
};

}  // namespace

Result<int> RunBake(const BakeOptions& options) {
  if (!options.name.empty() && !IsPlainName(options.name)) return Error{"--name: " + NameRule()};
  const Result<Clip> clip = ReadClip(options.file, options.clip, options.root);
  if (!clip) return clip.GetError();
  if (clip->seconds <= 0 || clip->seconds > 1.0 * kMaxMontageSteps / kFramesPerSecond) {
    return Error{fmt::format("{}: the clip takes {:g} s, and a montage takes more than 0 and at most {}",
                             options.file, clip->seconds, kMaxMontageSteps / kFramesPerSecond)};
  }

  const std::string name = options.name.empty() ? MontageNameFor(clip->name) : options.name;
  const std::string output = options.output.empty() ? name + ".toml" : options.output;
  if (std::error_code error; std::filesystem::exists(output, error) && !options.force)
    return Error{output + " exists, and may have sections and actions by now; --force replaces it"};

  const Recording recording(*clip, options);
  const Result<std::string> text = recording.Record(name);
  if (!text) return Error{options.file + ": " + text.GetError().message};
  if (const Result<> written = WriteOutputFile(output, *text); !written) return written.GetError();
  const Result<GameDefinition> game = LoadMontages(output);
  if (!game) return game.GetError();

  Json result{{"montage", name}, {"file", output}, {"root", clip->root}};
  result.update(recording.PlayBack(*game));
  PrintResult(result, options.json);
  return EXIT_SUCCESS;
}

}  // namespace throng
