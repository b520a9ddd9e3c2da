// One of a game's tests, in a world of its own. The test is a coroutine among the game's scripts, which goes
// on once a frame.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "server/config/settings/settings.h"
#include "tools/harness/harness.h"

namespace throng {

// What a test says of itself.
struct TestHeading {
  std::string name;
  std::string place;  // "file:line: "
  Record settings;
  std::vector<std::string> services;
};

struct TestSetup {
  GameContent game;  // whose scripts include the test's file
  Settings settings;
  std::vector<Value> game_settings;
  uint64_t seed = 0;
  std::string file;
};

// A client, and what it has been told.
struct TestPlayer {
  Harness::Player& machine;
  std::vector<on::Called> calls;
  std::vector<on::CallRefused> refusals;
  std::map<AbilityId, Verdict> verdicts;  // of the last request for each
  std::optional<Farewell> farewell;
};

class TestRun {
 public:
  static constexpr int64_t kMaxFrames = int64_t{3600} * kFramesPerSecond;
  static constexpr size_t kMaxPlayers = 1000;
  static constexpr size_t kMaxLogLines = 40;

  // Starts the game and runs the file, which declares its tests.
  TestRun(const TestSetup& setup, const TestHeading& heading);

  void Run(size_t index);

  const std::vector<TestHeading>& Headings() const { return headings_; }
  // The first.
  const std::optional<std::string>& Failure() const { return failure_; }
  // The last lines that the scripts have logged.
  const std::deque<std::string>& Log() const { return log_; }
  Duration Played() const { return DurationOfFrames(frames_); }

 private:
  friend class TestApi;

  Result<HarnessOptions> OptionsFor(const TestSetup& setup, const TestHeading& heading);
  void NoteLine(Severity severity, const std::string& line);
  void NoteFailure(const Result<>& outcome);
  static void NoteEvents(TestPlayer& player);

  const std::string token_key_ = "the key of throng test";
  std::vector<TestHeading> headings_;
  std::string place_;  // of the test
  std::optional<std::string> failure_;
  std::deque<std::string> log_;
  std::vector<BackendRequest> requests_;
  std::vector<BackendReply> replies_;
  int64_t frames_ = 0;
  std::deque<TestPlayer> players_;
  std::unique_ptr<Harness> harness_;
};

}  // namespace throng
