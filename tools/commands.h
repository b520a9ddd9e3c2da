// The subcommands of `throng`. Each returns its exit status, or an error for main to print.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/base/embedded_file.h"
#include "common/base/result.h"

namespace throng {

inline constexpr const char* kDefaultServer = "127.0.0.1:7777";

// Enough clients with real decoders that no saving can come from sending less than was promised.
inline constexpr size_t kDecodingClients = 10;

// Spreads that many evenly over all the clients.
constexpr bool IsDecoder(size_t client, size_t clients, size_t decoders) {
  return decoders >= clients || client * decoders % clients < decoders;
}

struct TerminalOptions {
  std::string server = kDefaultServer;
  std::string token;
  std::string server_key;
};

Result<int> RunTerminalClient(const TerminalOptions& options);

struct TokenOptions {
  std::string key_file;
  std::string account;
  std::string audience = "throng";
  double seconds = 3600;
  std::string claims = "{}";
};

Result<int> RunMakeTokenKey(const std::string& file);
Result<int> RunMakeServerKey(const std::string& file);
Result<int> RunSignToken(const TokenOptions& options);

// For one use, from now on. Of the key file's keys, `key` is the first.
Result<std::string> MakeToken(const TokenOptions& options, const std::string& key);

struct BotsOptions {
  std::string server = kDefaultServer;
  std::string server_key;
  TokenOptions tokens;  // if they have a key file
  size_t count = 100;
  double seconds = 10;
  size_t decoding = kDecodingClients;
  bool together = false;
  int hz = 60;
  uint64_t seed = 1;
  bool json = false;
};
Result<int> RunBots(const BotsOptions& options);

struct BenchOptions {
  std::string workload = "plaza";
  std::string trace;
  std::string game;
  // The workload has defaults for these.
  std::optional<size_t> actors;
  std::optional<size_t> clients;
  std::optional<double> rtt_ms;
  std::optional<double> loss;
  std::optional<uint16_t> foreground_cap;
  std::optional<uint16_t> midground_cap;
  double seconds = 10;
  size_t threads = 1;
  uint64_t seed = 1;
  bool json = false;
};
Result<int> RunBench(const BenchOptions& options);

struct BakeOptions {
  std::string file;
  std::string clip;
  std::string root;
  std::string name;
  std::string output;
  bool no_up = false;
  bool no_turn = false;
  bool force = false;
  bool json = false;
};

Result<int> RunBake(const BakeOptions& options);

struct TimelineOptions {
  std::string path;
  std::string montage;
  std::string output;
  bool edit = false;
  int port = 0;
};

Result<int> RunTimeline(const TimelineOptions& options);
Result<int> RunTimelineEditor(const TimelineOptions& options);

struct TestOptions {
  std::string config;
  std::vector<std::string> flags;
  std::string filter;
  std::string junit;
  std::optional<int> seed;
};

Result<int> RunTests(const TestOptions& options);

struct ReplayCommandOptions {
  std::string file;
  std::string game;
  std::string trace;
  bool json = false;
};

inline constexpr int kReplayDiffers = 2;

Result<int> RunReplay(const ReplayCommandOptions& options);

// Made by the build. A template's files are in a folder of its name.
std::span<const EmbeddedFile> TemplateFiles();
std::span<const EmbeddedFile> EditorFiles();

Result<int> RunInit(const std::string& folder, const std::string& template_name);

Result<int> RunCheck(const std::string& config, const std::vector<std::string>& flags);

}  // namespace throng
