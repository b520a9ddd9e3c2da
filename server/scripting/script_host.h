// Runs a game's Lua: it loads and reloads the scripts, and is what the simulation's hooks call.
#pragma once

#include <memory>
#include <vector>

#include "server/content/script_options.h"
#include "server/gameplay/simulation.h"
#include "server/scripting/sandbox/call_timer.h"
#include "server/scripting/script_report.h"

namespace throng {

struct ScriptContext;

class ScriptHost {
 public:
  ScriptHost(const GameContent& content, World& world, Simulation& simulation, ScriptOptions options,
             uint64_t seed);
  ScriptHost(const ScriptHost&) = delete;
  ScriptHost& operator=(const ScriptHost&) = delete;
  ~ScriptHost();

  // All of the scripts take over, or none. Actors, timers and the fields of every `self` carry on.
  Result<> Load(const ScriptSources& sources);

  // As Load, but it logs the outcome.
  void Reload(const ScriptSources& sources);

  void Start();
  void ChangeSettings(const std::vector<Value>& settings);
  void Stop();

  // A reply's callback runs on a tick. A message is handed over at once.
  void Receive(BackendReply reply);
  void Receive(const OperatorMessage& message);

  CallTimer& Timer();
  // For a tool that adds to the scripts' API.
  ScriptContext& Context();
  ScriptReport Report() const;

  // Calls that ended in an error.
  uint64_t Failures() const;
  double BudgetsSpent() const;
  std::chrono::nanoseconds TimeSpent() const;
  std::span<const ServiceStats> Services() const;

 private:
  class Dispatcher;
  std::unique_ptr<Dispatcher> dispatcher_;
};

}  // namespace throng
