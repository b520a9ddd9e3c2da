#include "tools/animation/montage_preview.h"

#include "common/base/text.h"
#include "common/montages/playback.h"

namespace throng {

RootPath RootPathOf(const GameDefinition& game, MontageId id) {
  GameDefinition alone;
  MontageDefinition& montage = alone.montages.emplace_back(game.Montage(id));
  montage.sections = {{"Whole", 0, montage.length}};
  Playback playback;
  Apply(alone, order::Play{}, playback);
  RootPath path{{Triple{}}, {0}};
  for (std::vector<Firing> fired; playback.IsLive();) {
    const auto [x, y, z] = Advance(alone, kPositionsPerStep, playback, fired).shift;
    const Triple last = path.points.back();
    path.points.push_back({last[0] + ToMetres(x), last[1] + ToMetres(y), last[2] + ToMetres(z)});
    path.yaws.push_back(ToDegrees(playback.heading.value_or(0)));
  }
  return path;
}

Result<MontageId> ChooseMontage(const GameDefinition& game, const std::string& name) {
  if (game.montages.empty()) return Error{"there is no montage in it"};
  if (name.empty() && game.montages.size() == 1) return MontageId{};
  if (const std::optional<MontageId> id = game.FindMontage(name)) return *id;
  std::string known;
  for (const MontageDefinition& montage : game.montages) known += (known.empty() ? "" : ", ") + montage.name;
  return Error{(name.empty() ? "name a montage" : "there is no montage " + Quote(name)) + "; it has " +
               known};
}

}  // namespace throng
