// `throng replay`: runs a recording again, and says whether and where it differs.
#include "server/recording/replay.h"

#include <fmt/format.h>

#include <iostream>

#include "server/recording/recording_codec.h"
#include "tools/commands.h"
#include "tools/report.h"

namespace throng {

Result<int> RunReplay(const ReplayCommandOptions& options) {
  Progress progress;
  const auto log = [](FrameNumber frame, Severity /*severity*/, const std::string& line) {
    std::cerr << fmt::format("tick {}: {}\n", TickAtOrBefore(frame).value, line);
  };
  const auto on_frame = [&](FrameNumber frame) {
    if (progress.IsDue()) progress.Show(fmt::format("replayed {} s", frame.value / kFramesPerSecond));
  };
  const Result<ReplayOutcome> outcome =
      ReplayRecording(options.file, {options.game, options.trace, log, on_frame});
  if (!outcome) return outcome.GetError();

  const std::optional<FrameNumber>& difference = outcome->first_difference;
  Json result{{"matches", outcome->is_comparable ? Json(!difference) : Json()},
              {"comparable", outcome->is_comparable},
              {"first_differing_tick", difference ? Json(TickAtOrBefore(*difference).value) : Json()},
              {"first_differing_frame", difference ? Json(difference->value) : Json()},
              {"frames", outcome->frames},
              {"seconds", Round(ToSeconds(DurationOfFrames(outcome->frames)), 2)},
              {"hash", fmt::format("{:016x}", outcome->hash)},
              {"cut_short", outcome->was_cut_short},
              {"recorded_by", outcome->server_version},
              {"rules", outcome->rules}};
  if (!outcome->is_comparable) {
    result["note"] = fmt::format(
        "it was played to its end, but its hashes cannot be compared: it was recorded under revision {} of "
        "the rules, and this Throng has revision {}",
        outcome->rules, kRulesRevision);
  }
  PrintResult(result, options.json);
  return difference ? kReplayDiffers : EXIT_SUCCESS;
}

}  // namespace throng
