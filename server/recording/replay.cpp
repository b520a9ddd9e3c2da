#include "server/recording/replay.h"

#include "common/base/text.h"
#include "server/config/game_files/game_loader.h"
#include "server/crowd/crowd.h"
#include "server/recording/recording_codec.h"
#include "server/recording/records.h"
#include "server/recording/state_hash.h"
#include "server/server.h"

namespace throng {
namespace {

// Another game may declare other settings, so they go by name.
std::vector<Value> SettingsFor(const GameContent& game, const std::vector<std::string>& names,
                               const std::vector<Value>& values) {
  std::vector<Value> settings;
  for (const ValueType& declared : game.settings) {
    const auto place = static_cast<size_t>(std::ranges::find(names, declared.name) - names.begin());
    settings.push_back(place < std::min(names.size(), values.size()) ? values[place]
                                                                     : Load(declared, declared.initial));
  }
  return settings;
}

Result<RunStart> ReadStart(RecordReader& reader) {
  const Result<std::optional<Bytes>> record = reader.Next();
  if (!record) return record.GetError();
  const std::optional<Bytes>& bytes = *record;
  if (!bytes) return Error{"the recording is cut short before its game"};
  std::optional<RunStart> start = DecodeRunStart(*bytes);
  if (!start) return Error{"the start of the recording is malformed"};
  return std::move(*start);
}

Result<ReplayOutcome> RunFrames(RecordReader& reader, const RunStart& start, const GameContent& game,
                                const ReplayOptions& options) {
  Result<std::unique_ptr<Workload>> workload = MakeWorkload(
      start.crowd, options.trace.empty() ? std::filesystem::path(start.trace) : options.trace, 1);
  if (!workload)
    return Error{"the run had a LoadTest.Trace; give it with --trace: " + workload.GetError().message};

  ReplayOutcome outcome{start.server_version, start.rules};
  const auto log = [&](Severity severity, const std::string& line) {
    options.log({outcome.frames}, severity, line);
  };
  Server server(game,
                {.seed = start.seed,
                 .scripts = {start.limits,
                             SettingsFor(game, start.setting_names, start.game_settings),
                             log,
                             {start.services, start.max_pending}}},
                {});
  if (const Result<> started = server.Start(); !started) return started.GetError();
  Crowd crowd(server.GetWorld(), std::move(*workload));
  crowd.Spawn(crowd.Vacancies());

  for (StateHash hash;; options.on_frame({++outcome.frames})) {
    const Result<std::optional<Bytes>> record = reader.Next();
    const std::string after = ", after " + std::to_string(outcome.frames) +
                              (outcome.is_comparable ? " frames that matched" : " frames");
    if (!record) return Error{record.GetError().message + after};
    const std::optional<Bytes>& bytes = *record;
    outcome.was_cut_short = reader.WasCutShort();
    if (!bytes) return outcome;
    std::optional<RecordedFrame> recorded = DecodeRecordedFrame(*bytes);
    if (!recorded) return Error{"a record is malformed" + after};

    FrameInputs& inputs = recorded->inputs;
    if (!options.game.empty()) {
      inputs.scripts.reset();
      inputs.tuning.reset();
    }
    if (inputs.game_settings)
      inputs.game_settings = SettingsFor(game, start.setting_names, *inputs.game_settings);
    server.Simulate(inputs);
    crowd.Step();
    const PublishedFrame frame = server.GetSimulation().Publish();
    const uint64_t played = hash.Add(server.Game(), *frame.state, frame.events);
    if (played != recorded->hash && start.rules == kRulesRevision) {
      outcome.first_difference = frame.state->number;
      return outcome;
    }
    outcome.is_comparable &= played == recorded->hash;
    outcome.hash = played;
  }
}

}  // namespace

Result<ReplayOutcome> ReplayRecording(const std::filesystem::path& file, const ReplayOptions& options) {
  const auto named = [&](const Error& error) { return Error{file.string() + ": " + error.message}; };
  Result<RecordReader> reader = RecordReader::Open(file);
  if (!reader) return named(reader.GetError());
  const Result<RunStart> start = ReadStart(*reader);
  if (!start) return named(start.GetError());
  const Result<GameContent> game =
      options.game.empty() ? LoadGame(file, start->game) : LoadGame(options.game);
  if (!game) return game.GetError();
  Result<ReplayOutcome> outcome = RunFrames(*reader, *start, *game, options);
  return outcome ? outcome : named(outcome.GetError());
}

}  // namespace throng
