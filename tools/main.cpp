// throng, the tool that goes with the server.
#include <CLI/CLI.hpp>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <iostream>

#include "common/base/secrets.h"
#include "common/base/text.h"
#include "tools/commands.h"
#include "tools/schemas/schemas.h"

namespace throng {
namespace {

// CLI11's own Range lets NaN through.
CLI::Validator Between(double min, double max) {
  const std::string range = FormatNumber(min) + " to " + FormatNumber(max);
  const auto check = [=](const std::string& text) {
    const std::optional<double> number = ParseNumber(text);
    return number && *number >= min && *number <= max ? "" : "must be from " + range + ", not " + Quote(text);
  };
  return {check, range};
}

void AddServerOptions(CLI::App& command, std::string& server, std::string& key) {
  command.add_option("--server", server, "The server's address, or its WebSocket's as ws://HOST:PORT")
      ->type_name("HOST:PORT");
  command.add_option("--server-key", key, "The server's public key, which is then the only one accepted")
      ->type_name("HEX");
}

CLI::Option* AddSigningOptions(CLI::App& command, TokenOptions& options) {
  command.add_option("--audience", options.audience, "The server's Auth.Audience");
  command.add_option("--claims", options.claims, "Further claims")->type_name("JSON");
  return command.add_option("--token-key-file", options.key_file, "The first key in it signs")
      ->type_name("FILE");
}

void AddTokenCommands(CLI::App& token, TokenOptions& options, Result<int>& status) {
  token.require_subcommand(1);
  CLI::App* key = token.add_subcommand("key", "Make a file with a new secret for signing tokens");
  key->add_option("FILE", options.key_file)->required();
  key->callback([&] { status = RunMakeTokenKey(options.key_file); });

  CLI::App* server_key = token.add_subcommand(
      "server-key", "Print a server key's public half, making the file if there is none");
  server_key->add_option("FILE", options.key_file)->required();
  server_key->callback([&] { status = RunMakeServerKey(options.key_file); });

  CLI::App* sign = token.add_subcommand("sign", "Print a token for one use");
  sign->add_option("ACCOUNT", options.account, "Its sub")->required();
  AddSigningOptions(*sign, options)->required();
  sign->add_option("--seconds", options.seconds, "Until it expires")->check(Between(1, 31'536'000));
  sign->callback([&] { status = RunSignToken(options); });
}

void AddBotsOptions(CLI::App& command, BotsOptions& options) {
  AddServerOptions(command, options.server, options.server_key);
  AddSigningOptions(command, options.tokens);
  command.add_option("--count", options.count, "How many bots")->check(Between(1, 50'000));
  command.add_option("--seconds", options.seconds, "How long they play once all have joined")
      ->check(Between(0.1, 86'400));
  command
      .add_option("--decoding", options.decoding, "How many decode the world; the rest only acknowledge it")
      ->check(Between(1, 50'000));
  command.add_option("--hz", options.hz, "How often they read and send, once all have begun to connect")
      ->check(CLI::IsMember({1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30, 60}));
  command.add_flag("--together", options.together, "All connect first, and then enter the world at once");
  command.add_option("--seed", options.seed, "For their movement");
  command.add_flag("--json", options.json, "Print the result as one JSON object");
}

void AddBenchOptions(CLI::App& command, BenchOptions& options) {
  CLI::Option* workload =
      command.add_option("--workload", options.workload, "How the actors move")
          ->check(CLI::IsMember({"plaza", "festival", "erratic", "huddle", "sine-y", "sine-xyz", "wander"}));
  command.add_option("--trace", options.trace, "A trace file to follow instead")
      ->type_name("FILE")
      ->excludes(workload);
  command.add_option("--game", options.game, "A game folder, which the clients play as bots")
      ->type_name("DIR")
      ->excludes(workload);
  command
      .add_option("--threads", options.threads,
                  "Shards, each with its clients on a thread, and threads for the tick")
      ->check(Between(1, 64));
  command.add_option("--actors", options.actors, "Actors, the clients' pawns included")
      ->check(Between(1, 60'000))
      ->default_str("10000");
  command.add_option("--clients", options.clients, "Clients")->check(Between(1, 50'000))->default_str("100");
  command.add_option("--seconds", options.seconds, "Virtual time to measure")->check(Between(0.1, 3600));
  command.add_option("--rtt-ms", options.rtt_ms, "Round-trip time")
      ->check(Between(0, 1000))
      ->default_str("100");
  command.add_option("--loss", options.loss, "The share of datagrams lost each way")
      ->check(Between(0, 0.5))
      ->default_str("0.01");
  command.add_option("--foreground", options.foreground_cap, "NumInForeground")
      ->check(Between(0, 10'000))
      ->default_str("50");
  command.add_option("--midground", options.midground_cap, "NumInMidground")
      ->check(Between(0, 20'000))
      ->default_str("500");
  command.add_option("--seed", options.seed, "For the workload and the network");
  command.add_flag("--json", options.json, "Print the result as one JSON object");
}

void AddBakeOptions(CLI::App& command, BakeOptions& options) {
  command.add_option("FILE", options.file, "A .gltf or .glb file")->required();
  command.add_option("--clip", options.clip, "The animation, if the file has several");
  command.add_option("--root", options.root,
                     "The node to follow; by default the moving one that carries the most");
  command.add_option("--name", options.name, "Of the montage; by default the animation's");
  command.add_option("-o,--output", options.output, "The montage file; by default NAME.toml")
      ->type_name("FILE");
  command.add_flag("--no-up", options.no_up, "Leave vertical motion to the animation");
  command.add_flag("--no-turn", options.no_turn, "Leave turning to the animation");
  command.add_flag("--force", options.force, "Replace the montage file if it exists");
  command.add_flag("--json", options.json, "Print the result as one JSON object");
}

void AddTimelineOptions(CLI::App& command, TimelineOptions& options) {
  command.add_option("PATH", options.path, "A game folder, or one of its files")->required();
  command.add_option("MONTAGE", options.montage, "Its name, if there are several");
  CLI::Option* output =
      command.add_option("-o,--output", options.output, "An .svg file, instead of standard output")
          ->type_name("FILE");
  CLI::Option* edit =
      command.add_flag("--edit", options.edit, "Serve a page on which to edit it")->excludes(output);
  command.add_option("--port", options.port, "Of that page; 0 picks a free one")
      ->check(Between(0, 65'535))
      ->needs(edit);
}

void AddSettingsOptions(CLI::App& command, std::string& config, std::vector<std::string>& flags) {
  command.add_option("CONFIG", config, "The settings file")->required();
  command.add_option("--set", flags, "Overrides one setting, as for throngd")
      ->type_name("Key.Path=VALUE")
      ->allow_extra_args(false)
      ->default_str("");
}

void AddTestOptions(CLI::App& command, TestOptions& options) {
  AddSettingsOptions(command, options.config, options.flags);
  command.add_option("--filter", options.filter,
                     "Only the tests with this in their names, or in their files'");
  command.add_option("--junit", options.junit, "Also writes the results there, as JUnit XML")
      ->type_name("FILE");
  command.add_option("--seed", options.seed, "For the scripts and the network; by default Game.Seed, or 1")
      ->check(Between(1, INT32_MAX));
}

void AddReplayOptions(CLI::App& command, ReplayCommandOptions& options) {
  command.add_option("FILE", options.file, "From the daemon's Recording.Folder")->required();
  command.add_option("--game", options.game, "A game folder to run instead of the recorded one")
      ->type_name("DIR");
  command.add_option("--trace", options.trace, "Where the run's LoadTest.Trace is now")->type_name("FILE");
  command.add_flag("--json", options.json, "Print the result as one JSON object");
}

int Main(int argc, char** argv) {
  CLI::App app{
      "Starts, checks and tests a Throng game; plays against, loads, measures and replays its server; helps "
      "to make "
      "montages.",
      "throng"};
  app.failure_message([](const CLI::App* failed, const CLI::Error& error) {
    return HideSecrets(CLI::FailureMessage::simple(failed, error));
  });
  app.set_version_flag("--version", "throng " THRONG_VERSION);
  app.option_defaults()->always_capture_default();
  app.require_subcommand(1);
  Result<int> status = EXIT_SUCCESS;

  TerminalOptions terminal_options;
  CLI::App* client = app.add_subcommand("client", "Play from the terminal: commands in, JSON events out");
  AddServerOptions(*client, terminal_options.server, terminal_options.server_key);
  client->add_option("--token", terminal_options.token, "For a server that wants one")->type_name("JWT");
  client->callback([&] { status = RunTerminalClient(terminal_options); });

  BotsOptions bots_options;
  CLI::App* bots = app.add_subcommand("bots", "Load a server with players over real UDP or WebSockets");
  AddBotsOptions(*bots, bots_options);
  bots->callback([&] { status = RunBots(bots_options); });

  BenchOptions bench_options;
  CLI::App* bench = app.add_subcommand("bench", "Measure replication in one process, on virtual time");
  AddBenchOptions(*bench, bench_options);
  bench->callback([&] { status = RunBench(bench_options); });

  std::string config;
  std::vector<std::string> flags;
  CLI::App* check = app.add_subcommand("check", "Validate a settings file and its game folder");
  AddSettingsOptions(*check, config, flags);
  check->callback([&] { status = RunCheck(config, flags); });

  TestOptions test_options;
  CLI::App* test = app.add_subcommand("test", "Run a game's tests/*_test.lua on virtual time");
  AddTestOptions(*test, test_options);
  test->callback([&] { status = RunTests(test_options); });

  std::string schema_name;
  CLI::App* schema =
      app.add_subcommand("schema", "Print the JSON Schema of the settings, or of a game's files");
  schema->add_option("KIND", schema_name)->required()->check(CLI::IsMember({"settings", "game"}));
  schema->callback(
      [&] { std::cout << (schema_name == "game" ? GameFileSchema() : SettingsSchema()).dump(2) << '\n'; });

  std::string new_folder;
  std::string template_name = "starter";
  CLI::App* init = app.add_subcommand("init", "Start a new game: a settings file, a game folder and tests");
  init->add_option("FOLDER", new_folder, "Where; it is made if need be")->required();
  init->add_option("--template", template_name, "The game to start from")
      ->check(CLI::IsMember({"starter", "concert", "shooter", "coop"}));
  init->callback([&] { status = RunInit(new_folder, template_name); });

  ReplayCommandOptions replay_options;
  CLI::App* replay =
      app.add_subcommand("replay", "Run a recording again, and name the first tick that differs");
  AddReplayOptions(*replay, replay_options);
  replay->callback([&] { status = RunReplay(replay_options); });

  TokenOptions token_options;
  AddTokenCommands(*app.add_subcommand("token", "Make keys and tokens"), token_options, status);

  BakeOptions bake_options;
  CLI::App* bake = app.add_subcommand("bake", "Record a glTF clip's root motion as a montage file");
  AddBakeOptions(*bake, bake_options);
  bake->callback([&] { status = RunBake(bake_options); });

  TimelineOptions timeline_options;
  CLI::App* timeline =
      app.add_subcommand("timeline", "Draw a montage's sections, actions and path as SVG, or edit it");
  AddTimelineOptions(*timeline, timeline_options);
  timeline->callback([&] { status = RunTimeline(timeline_options); });

  // Standard output is for results alone.
  spdlog::set_default_logger(spdlog::stderr_logger_st("throng"));
  CLI11_PARSE(app, argc, argv);
  if (!status) std::cerr << status.GetError().message << '\n';
  return status ? *status : EXIT_FAILURE;
}

}  // namespace
}  // namespace throng

int main(int argc, char** argv) {
  try {
    return throng::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "throng: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
