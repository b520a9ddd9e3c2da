// Runs the real binaries for end-to-end tests.
#pragma once

#include <nlohmann/json.hpp>
#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/scratch_folder.h"

namespace throng {

// A wait fails the test only after a time that no slow machine needs.
class Process {
 public:
  // `arguments[0]` names a binary of this build. The environment is only what is given, as NAME=VALUE.
  explicit Process(std::vector<std::string> arguments, std::vector<std::string> environment = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void Type(const std::string& text) const;
  void Signal(int signal) const;

  // The next line of standard output that has `text` in it.
  std::string Await(const std::string& text);
  nlohmann::json AwaitEvent(const std::string& name) {
    return nlohmann::json::parse(Await(R"("event":")" + name + '"'));
  }

  // Closes standard input, and returns the exit status, or minus the signal.
  int Finish();

  std::string Output() const;
  std::string Errors() const;

 private:
  ScratchFolder folder_;
  pid_t pid_ = -1;
  int input_ = -1;
  size_t read_up_to_ = 0;
  std::optional<int> status_;
};

// Asks a terminal client for an actor until it is as wanted. If it never is, returns the last answer.
nlohmann::json AwaitActor(Process& client, const nlohmann::json& id,
                          const std::function<bool(const nlohmann::json&)>& wanted);

// throngd on the demo game and a free loopback port, with a settings file of its own. It sheds no load unless
// a flag says so, since no test may depend on the machine's speed.
struct Daemon {
  explicit Daemon(const std::string& settings = "", const std::vector<std::string>& flags = {});

  std::vector<std::string> Tool(const std::string& command, const std::vector<std::string>& more = {}) const;

  ScratchFolder folder;
  Process process;
  std::string port;
};

inline constexpr const char* kArenaFlag = "--set=Game.Path=" THRONG_SOURCE_DIR "/config/arena";

// A game with no actors of its own.
inline constexpr const char* kTestGameFlag = "--set=Game.Path=" THRONG_SOURCE_DIR "/tests/support/game";

}  // namespace throng
