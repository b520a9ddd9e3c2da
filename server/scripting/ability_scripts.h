// Runs the scripts of abilities. ExecuteRemote is a coroutine, which each wait of its execution suspends.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "server/gameplay/abilities.h"
#include "server/scripting/api/wait_rounding.h"
#include "server/scripting/sandbox/sandbox.h"

namespace throng {

struct ScriptContext;

class AbilityScripts {
 public:
  explicit AbilityScripts(ScriptContext& context) : context_(context) {}

  // The Ability and Execution classes.
  static void Open(lua_State* lua);

  // Sets the hooks that the loaded scripts have.
  void Install();

  // For ExecuteAbility and ConfirmExecute: the target at `index`, and the parameters after it.
  static Cast CheckCast(lua_State* lua, ActorId caster, AbilityId ability, int index);

  // As true, or as false and the reason.
  static int GiveVerdict(lua_State* lua, const Result<Verdict>& verdict);

 private:
  struct Script {
    Reference self;
    Reference execution;
    Sandbox::Thread thread;
    bool running = false;
    bool waits = false;        // it has yielded to a task
    Reference callbacks;       // the options of the montage that it waits for
    const char* outcome = "";  // of that montage
    WaitRounding remainder;    // of the delays that it has waited for in a row
  };

  static int Confirm(lua_State* lua);
  static int Wait(lua_State* lua, const std::function<void(Run&, Execution::Task)>& set_task,
                  lua_KFunction on_resume = nullptr);
  static int WaitForDelay(lua_State* lua);
  // The table of callbacks is at `index`.
  static int AwaitMontage(lua_State* lua, int index,
                          const std::function<void(Run&, MontageHooks)>& set_hooks);
  static int PlayMontageAndWait(lua_State* lua);
  static int WaitForMontage(lua_State* lua);
  void CallBack(RunId id, const char* name);

  bool CanExecute(const Cast& cast);
  Verdict HandleExecute(const Cast& cast);
  void Continue(RunId id, const Sandbox::StackAccess& push);
  void ExecuteRemote(const Run& run);
  void OnEnd(const Run& run, Ending ending);
  void PushCast(lua_State* lua, const Cast& cast);
  std::shared_ptr<Script> ScriptOf(const Run& run);
  const std::string& PathOf(AbilityId ability) const;

  ScriptContext& context_;
  std::map<RunId, std::shared_ptr<Script>> scripts_;
  std::optional<Verdict> confirmed_;  // by the last ConfirmExecute
};

}  // namespace throng
