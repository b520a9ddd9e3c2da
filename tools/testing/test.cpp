// `throng test`: runs a game's own tests against the real server and real clients, on virtual time.
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <iostream>

#include "common/base/text.h"
#include "server/base/clock.h"
#include "server/config/game_files/game_loader.h"
#include "server/config/settings/live_settings.h"
#include "tools/commands.h"
#include "tools/output_file.h"
#include "tools/testing/test_results.h"
#include "tools/testing/test_run.h"

namespace throng {
namespace {

constexpr size_t kMaxShownPathBytes = 1000;

Result<TestSetup> LoadSetup(const TestOptions& options) {
  Result<LiveSettings> live = LiveSettings::Start({options.config, options.flags, ReadEnvironment()});
  if (!live) return live.GetError();
  Result<GameContent> game = LoadGame(live->Current().game_path);
  if (!game) return game.GetError();
  if (const Result<> declared = live->Declare(game->settings); !declared) return declared.GetError();
  return TestSetup{std::move(*game), live->Current(), live->GameValues(),
                   static_cast<uint64_t>(options.seed.value_or(std::max(live->Current().seed, 1)))};
}

TestResult ResultOf(const TestSetup& setup, const std::string& name, const TestRun& run, Instant start) {
  TestResult result{Printable(setup.file, kMaxShownPathBytes), name, ToSeconds(ReadClock() - start),
                    ToSeconds(run.Played())};
  const std::optional<std::string>& failure = run.Failure();
  if (!failure) return result;
  result.failure = {*failure, fmt::format("seed {}", setup.seed)};
  for (const std::string& line : run.Log()) result.failure.push_back("log: " + line);
  return result;
}

// The file is run once to learn of its tests, and then anew for each.
void RunTestFile(const TestSetup& setup, const std::string& filter, std::vector<TestResult>& results) {
  Instant start = ReadClock();
  const TestRun listing(setup, {});
  if (listing.Failure())
    return PrintTestResult(results.emplace_back(ResultOf(setup, "(loading)", listing, start)));
  for (size_t i = 0; i < listing.Headings().size(); ++i) {
    const TestHeading& heading = listing.Headings()[i];
    if (Fold(setup.file + ": " + heading.name).find(Fold(filter)) == std::string::npos) continue;
    start = ReadClock();
    TestRun run(setup, heading);
    run.Run(i);
    PrintTestResult(results.emplace_back(ResultOf(setup, heading.name, run, start)));
  }
}

}  // namespace

Result<int> RunTests(const TestOptions& options) {
  Result<TestSetup> setup = LoadSetup(options);
  if (!setup) return setup.GetError();
  const std::filesystem::path folder = std::filesystem::path(options.config).parent_path() / "tests";
  const Error none{folder.string() + " has no tests; write them in files named *_test.lua"};
  if (std::error_code error; !std::filesystem::is_directory(folder, error)) return none;
  const Result<FileTexts> scripts = ReadScripts(folder);
  if (!scripts) return scripts.GetError();

  // A test may require any of the others, which hold what tests share.
  FileTexts tests;
  for (const auto& [name, text] : *scripts)
    (name.ends_with("_test.lua") ? tests : setup->game.sources)["tests/" + name] = text;
  spdlog::set_level(spdlog::level::err);
  std::vector<TestResult> results;
  for (const auto& [file, text] : tests) {
    setup->game.sources[setup->file = file] = text;
    RunTestFile(*setup, options.filter, results);
    setup->game.sources.erase(file);
  }
  if (results.empty())
    return options.filter.empty() ? none : Error{"no test has " + Quote(options.filter) + " in its name"};

  const auto failed =
      std::ranges::count_if(results, [](const TestResult& result) { return !result.failure.empty(); });
  std::cout << fmt::format("{} passed, {} failed\n", std::ssize(results) - failed, failed);
  if (const Result<> written =
          options.junit.empty() ? Result<>() : WriteOutputFile(options.junit, WriteJunit(results));
      !written)
    return written.GetError();
  return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace throng
