#include "server/scripting/ability_scripts.h"

#include "server/scripting/api/montage_api.h"
#include "server/scripting/context.h"
#include "server/scripting/values/targets.h"
#include "server/scripting/values/values.h"

namespace throng {
namespace {

constexpr int64_t kExecutionCost = 200;
constexpr double kMaxWaitSeconds = 1e9;

struct ScriptExecution {
  static constexpr const char* kClass = "Execution";

  RunId run{};
  Duration sync_time{};
};

Abilities& AbilitiesOf(lua_State* lua) { return SimulationOf(lua).GetAbilities(); }
Run* RunOf(lua_State* lua) { return AbilitiesOf(lua).Find(CheckObject<ScriptExecution>(lua, 1).run); }

double SecondsSinceSync(lua_State* lua) {
  return ToSeconds(WorldOf(lua).Clock() - CheckObject<ScriptExecution>(lua, 1).sync_time);
}

int IndexAbility(lua_State* lua) {
  const AbilityId ability = CheckObject<ScriptAbility>(lua, 1).ability;
  const ScriptContext& context = ContextOf(lua);
  if (PushOwnField(lua) != LUA_TNIL ||
      context.modules.PushMember(lua, context.content.ability_scripts[IndexOf(ability)], TextAt(lua, 2)) !=
          LUA_TNIL)
    return 1;
  return IndexOwnFieldOrMethod(lua);
}

int GetAbilityName(lua_State* lua) {
  PushText(lua, ContextOf(lua).world.Game().Ability(CheckObject<ScriptAbility>(lua, 1).ability).name);
  return 1;
}

int DescribeAbility(lua_State* lua) {
  GetAbilityName(lua);
  PushText(lua, " of " + std::to_string(CheckObject<ScriptAbility>(lua, 1).actor.Packed()));
  lua_concat(lua, 2);
  return 1;
}

int GetCaster(lua_State* lua) {
  ContextOf(lua).objects.PushActor(lua, CheckObject<ScriptAbility>(lua, 1).actor);
  return 1;
}

int DescribeExecution(lua_State* lua) {
  PushText(lua, "Execution " + std::to_string(IndexOf(CheckObject<ScriptExecution>(lua, 1).run)));
  return 1;
}

template <Ending How>
int EndExecution(lua_State* lua) {
  AbilitiesOf(lua).End(CheckObject<ScriptExecution>(lua, 1).run, How);
  return 0;
}

}  // namespace

void AbilityScripts::Open(lua_State* lua) {
  DefineClass(lua, ScriptAbility::kClass,
              {{"__index", IndexAbility}, {"__newindex", AssignOwnField}, {"__tostring", DescribeAbility}},
              {{"GetOwner", GetCaster},
               {"GetName", GetAbilityName},
               {"ConfirmExecute", Confirm},
               {"IsOnClient", [](lua_State* l) { return GiveFlag(l, false); }}});

  // A moment that has come already is no wait, so a loop on it stays within one budget.
  const lua_CFunction wait_for_sync = [](lua_State* l) {
    if (RunOf(l) != nullptr && SecondsSinceSync(l) >= 0) return 0;
    return Wait(l, [](Run& run, Execution::Task task) { run.WaitForSync(std::move(task)); });
  };
  const lua_CFunction wait_for_release = [](lua_State* l) {
    if (RunOf(l) != nullptr && RunOf(l)->IsReleased()) return 0;
    return Wait(l, [](Run& run, Execution::Task task) { run.WaitForRelease(std::move(task)); });
  };
  const lua_CFunction wait_for_event = [](lua_State* l) {
    const std::string name = CheckEventName(l, 2);
    return Wait(l, [&name](Run& run, Execution::Task task) { run.WaitForEvent(name, std::move(task)); });
  };
  DefineClass(
      lua, ScriptExecution::kClass,
      {{"__index", IndexOwnFieldOrMethod}, {"__newindex", AssignOwnField}, {"__tostring", DescribeExecution}},
      {{"GetTimeSinceSyncTime", [](lua_State* l) { return GiveNumber(l, SecondsSinceSync(l)); }},
       {"GetRemainingSyncTime",
        [](lua_State* l) { return GiveNumber(l, std::max(0.0, -SecondsSinceSync(l))); }},
       {"WaitForSync", wait_for_sync},
       {"WaitForRelease", wait_for_release},
       {"WaitForDelay", WaitForDelay},
       {"WaitForEvent", wait_for_event},
       {"IsActive", [](lua_State* l) { return GiveFlag(l, RunOf(l) != nullptr); }},
       {"PlayMontageAndWait", PlayMontageAndWait},
       {"WaitForMontage", WaitForMontage},
       {"Finish", EndExecution<Ending::kFinished>},
       {"Cancel", EndExecution<Ending::kCancelled>}});
}

void AbilityScripts::Install() {
  for (size_t i = 0; i < context_.content.ability_scripts.size(); ++i) {
    const std::string& path = context_.content.ability_scripts[i];
    if (path.empty()) continue;
    AbilityHooks& hooks = context_.simulation.GetAbilities().HooksOf(static_cast<AbilityId>(i));
    hooks = {.on_end = std::bind_front(&AbilityScripts::OnEnd, this)};
    if (context_.invoker.Has(path, "CanExecute"))
      hooks.can_execute = std::bind_front(&AbilityScripts::CanExecute, this);
    if (context_.invoker.Has(path, "HandleExecute"))
      hooks.handle_execute = std::bind_front(&AbilityScripts::HandleExecute, this);
    if (context_.invoker.Has(path, "ExecuteRemote"))
      hooks.execute_remote = std::bind_front(&AbilityScripts::ExecuteRemote, this);
  }
}

Cast AbilityScripts::CheckCast(lua_State* lua, ActorId caster, AbilityId ability, int index) {
  Sandbox::Charge(lua, kExecutionCost);
  lua_settop(lua, index + 1);
  return {caster, ability, CheckTargetHandle(lua, index, WorldOf(lua).Game().Ability(ability).targeting),
          CheckRecord(lua, index + 1, "the parameters")};
}

int AbilityScripts::GiveVerdict(lua_State* lua, const Result<Verdict>& verdict) {
  GiveFlag(lua, OrFail(lua, verdict) == Verdict::kAccepted);
  if (*verdict == Verdict::kAccepted) return 1;
  PushText(lua, NameOf(*verdict));
  return 2;
}

int AbilityScripts::Confirm(lua_State* lua) {
  const auto [caster, ability] = CheckObject<ScriptAbility>(lua, 1);
  if (!WorldOf(lua).Contains(caster)) return GiveVerdict(lua, Verdict::kNotGranted);
  const Verdict verdict = OrFail(lua, AbilitiesOf(lua).ConfirmExecute(CheckCast(lua, caster, ability, 2)));
  ContextOf(lua).abilities.confirmed_ = verdict;
  return GiveVerdict(lua, verdict);
}

// The coroutine of an execution that has ended is never resumed.
int AbilityScripts::Wait(lua_State* lua, const std::function<void(Run&, Execution::Task)>& set_task,
                         lua_KFunction on_resume) {
  AbilityScripts& self = ContextOf(lua).abilities;
  const RunId id = CheckObject<ScriptExecution>(lua, 1).run;
  const auto script = self.scripts_.find(id);
  if (script == self.scripts_.end() || script->second->thread.lua != lua || lua_isyieldable(lua) == 0)
    Fail(lua, "an execution can wait only in its own ExecuteRemote");
  script->second->remainder = {};
  if (Run* run = RunOf(lua)) set_task(*run, [&self, id] { self.Continue(id, {}); });
  script->second->waits = true;
  return lua_yieldk(lua, 0, static_cast<lua_KContext>(id), on_resume);
}

int AbilityScripts::WaitForDelay(lua_State* lua) {
  const double frames = CheckNumber(lua, 2, "the delay", 0, kMaxWaitSeconds) * kFramesPerSecond;
  const auto& scripts = ContextOf(lua).abilities.scripts_;
  const auto script = scripts.find(CheckObject<ScriptExecution>(lua, 1).run);
  WaitRounding remainder = script != scripts.end() ? script->second->remainder : WaitRounding();
  return Wait(lua, [&](Run& run, Execution::Task task) {
    // The clock rounds each frame down to a microsecond.
    run.WaitForDelay(DurationOfFrames(remainder.RoundToAtLeastOne(frames)) - Duration{1}, std::move(task));
    script->second->remainder = remainder;
  });
}

// The callbacks are called outside the coroutine, which goes on after the last if the execution does.
int AbilityScripts::AwaitMontage(lua_State* lua, int index,
                                 const std::function<void(Run&, MontageHooks)>& set_hooks) {
  for (const char* name : {"OnBlendOut", "OnCompleted", "OnInterrupted", "OnCancelled"}) {
    if (lua_istable(lua, index) && lua_getfield(lua, index, name) != LUA_TNIL && !lua_isfunction(lua, -1))
      Fail(lua, std::string(name) + " must be a function");
  }
  AbilityScripts& self = ContextOf(lua).abilities;
  const auto set_task = [&](Run& run, const Execution::Task& resume) {
    const RunId id = run.id;
    lua_pushvalue(lua, index);
    self.scripts_.at(id)->callbacks = Reference(lua);
    const auto last = [&self, id, resume](const char* name, const char* outcome) {
      return [&self, id, resume, name, outcome] {
        self.CallBack(id, name);
        if (self.context_.simulation.GetAbilities().Find(id) == nullptr) return;
        self.scripts_.at(id)->outcome = outcome;
        resume();
      };
    };
    set_hooks(run, {[&self, id] { self.CallBack(id, "OnBlendOut"); }, last("OnCompleted", "completed"),
                    last("OnInterrupted", "interrupted"), last("OnCancelled", "cancelled")});
  };
  return Wait(lua, set_task, [](lua_State* l, int /*status*/, lua_KContext id) {
    lua_pushstring(l, ContextOf(l).abilities.scripts_.at(static_cast<RunId>(id))->outcome);
    return 1;
  });
}

int AbilityScripts::PlayMontageAndWait(lua_State* lua) {
  Sandbox::Charge(lua, kExecutionCost);
  const MontagePlay play = CheckMontagePlay(
      lua, Options(lua, 3,
                   {"Rate", "StartSection", "StartTime", "RootMotionScale", "StopWhenAbilityEnds",
                    "OnBlendOut", "OnCompleted", "OnInterrupted", "OnCancelled"}));
  return AwaitMontage(lua, 3, [&](Run& run, MontageHooks hooks) {
    OrFail(lua, run.PlayMontageAndWait(play, std::move(hooks)));
  });
}

int AbilityScripts::WaitForMontage(lua_State* lua) {
  const Options known(lua, 2, {"OnBlendOut", "OnCompleted", "OnInterrupted", "OnCancelled"});
  if (RunOf(lua) != nullptr && !RunOf(lua)->WaitForMontage({})) return 0;
  return AwaitMontage(lua, 2, [](Run& run, MontageHooks hooks) { run.WaitForMontage(std::move(hooks)); });
}

void AbilityScripts::CallBack(RunId id, const char* name) {
  const auto script = scripts_.find(id);
  if (script == scripts_.end()) return;
  const Sandbox::Unmetered unmetered(context_.sandbox);
  lua_State* lua = context_.sandbox.State();
  script->second->callbacks.Push(lua);
  lua_pushstring(lua, name);
  const bool exists = lua_istable(lua, -2) && lua_rawget(lua, -2) == LUA_TFUNCTION;
  const Reference callback(lua);
  lua_pop(lua, 1);
  if (exists &&
      !context_.invoker.Report(context_.sandbox.Call([&](lua_State* l) { callback.Push(l); }), name))
    context_.simulation.GetAbilities().End(id, Ending::kInterrupted);
}

bool AbilityScripts::CanExecute(const Cast& cast) {
  bool allowed = false;
  context_.invoker.Call(
      PathOf(cast.ability), "CanExecute", [&](lua_State* lua) { PushCast(lua, cast); },
      [&](lua_State* lua) { allowed = lua_gettop(lua) > 0 && lua_toboolean(lua, 1) != 0; });
  return allowed;
}

Verdict AbilityScripts::HandleExecute(const Cast& cast) {
  const std::optional<Verdict> callers = std::exchange(confirmed_, std::nullopt);
  const bool ran = context_.invoker.Call(PathOf(cast.ability), "HandleExecute",
                                         [&](lua_State* lua) { PushCast(lua, cast); });
  return std::exchange(confirmed_, callers).value_or(ran ? Verdict::kAccepted : Verdict::kCannotExecute);
}

void AbilityScripts::ExecuteRemote(const Run& run) {
  const std::shared_ptr<Script> script = ScriptOf(run);
  Continue(run.id, [&](lua_State* lua) {
    context_.modules.PushMember(lua, PathOf(run.ability), "ExecuteRemote");
    script->self.Push(lua);
    script->execution.Push(lua);
  });
}

void AbilityScripts::Continue(RunId id, const Sandbox::StackAccess& push) {
  const std::shared_ptr<Script> script = scripts_.at(id);
  Abilities& abilities = context_.simulation.GetAbilities();
  script->waits = false;
  script->running = true;
  const Result<> outcome = context_.sandbox.Continue(script->thread, push, script->waits);
  script->running = false;
  if (abilities.Find(id) == nullptr) scripts_.erase(id);
  if (!context_.invoker.Report(outcome, "ExecuteRemote")) abilities.End(id, Ending::kInterrupted);
}

void AbilityScripts::OnEnd(const Run& run, Ending ending) {
  if (context_.invoker.Has(PathOf(run.ability), "OnEnd")) {
    const std::shared_ptr<Script> script = ScriptOf(run);
    context_.invoker.Call(PathOf(run.ability), "OnEnd", [&](lua_State* lua) {
      script->self.Push(lua);
      script->execution.Push(lua);
      PushText(lua, NameOf(ending));
    });
  }
  const Sandbox::Unmetered unmetered(context_.sandbox);
  if (const auto script = scripts_.find(run.id); script != scripts_.end() && !script->second->running)
    scripts_.erase(script);
}

void AbilityScripts::PushCast(lua_State* lua, const Cast& cast) {
  context_.objects.PushAbility(lua, {cast.caster, cast.ability});
  PushTarget(lua, cast.target);
  PushValue(lua, cast.parameters);
}

std::shared_ptr<AbilityScripts::Script> AbilityScripts::ScriptOf(const Run& run) {
  std::shared_ptr<Script>& script = scripts_[run.id];
  if (script) return script;
  const Sandbox::Unmetered unmetered(context_.sandbox);
  lua_State* lua = context_.sandbox.State();
  PushObject(lua, ScriptExecution{run.id, run.sync_time}, 1);
  lua_newtable(lua);
  PushCast(lua, run);
  lua_setfield(lua, -4, "Parameters");
  lua_setfield(lua, -3, "Target");
  script = std::make_shared<Script>(Script{.self = Reference(lua)});
  lua_setiuservalue(lua, -2, 1);
  script->execution = Reference(lua);
  return script;
}

const std::string& AbilityScripts::PathOf(AbilityId ability) const {
  return context_.content.ability_scripts[IndexOf(ability)];
}

}  // namespace throng
