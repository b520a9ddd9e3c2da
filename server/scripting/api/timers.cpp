#include "server/scripting/api/timers.h"

#include <algorithm>
#include <cmath>

#include "server/scripting/context.h"

namespace throng {
namespace {

constexpr double kMaxDelaySeconds = 1e9;

// A shorter period means every tick.
constexpr double kMinPeriodSeconds = 0.001;

// A repeating timer that has fallen further behind gives up the calls that it has missed.
constexpr int64_t kMaxTicksOwed = kTicksPerSecond;

struct TimerHandle {
  static constexpr const char* kClass = "Timer";
  int64_t id = 0;
};

}  // namespace

int Timers::Start(lua_State* lua, int first, bool repeats, ActorId actor) {
  const TickNumber now = TickAtOrAfter(WorldOf(lua).Now());
  const double seconds = CheckNumber(lua, first, "the delay", 0, kMaxDelaySeconds);
  luaL_checktype(lua, first + 1, LUA_TFUNCTION);
  Timers& self = ContextOf(lua).timers;
  if (self.timers_.size() == kMaxTimers)
    Fail(lua, "there are " + std::to_string(kMaxTimers) + " timers already");

  const int64_t id = ++self.last_id_;
  PushObject(lua, TimerHandle{id});
  lua_pushvalue(lua, first + 1);
  Timer& timer = self.timers_[id] = {.function = Reference(lua), .actor = actor};
  const double ticks = seconds * kTicksPerSecond;
  if (repeats) {
    timer.period = seconds < kMinPeriodSeconds ? 0 : ticks;
    timer.due = now + std::max<int64_t>(timer.remainder.Round(*timer.period), 1);
  } else {
    timer.remainder = self.carried_;
    timer.due = now + timer.remainder.RoundToAtLeastOne(ticks);
  }
  timer.turn = timer.due;
  self.schedule_.emplace(timer.turn, id);
  if (actor) self.by_actor_.emplace(actor, id);
  return 1;
}

void Timers::Open(lua_State* lua) {
  const lua_CFunction describe = [](lua_State* l) {
    PushText(l, "Timer " + std::to_string(CheckObject<TimerHandle>(l, 1).id));
    return 1;
  };
  const lua_CFunction cancel = [](lua_State* l) {
    ContextOf(l).timers.Cancel(CheckObject<TimerHandle>(l, 1).id);
    return 0;
  };
  DefineClass(lua, TimerHandle::kClass, {{"__tostring", describe}}, {{"Cancel", cancel}});
}

void Timers::RunDue(ScriptContext& context, TickNumber now) {
  for (const ScriptBudget budget(context.GetScriptScheduler(), Work::kTimers);
       !schedule_.empty() && schedule_.begin()->first <= now && budget.IsLeft(); carried_ = {})
    context.invoker.Report(context.sandbox.Call([&](lua_State* lua) { PushDue(lua, now); }), "a timer");
}

void Timers::PushDue(lua_State* lua, TickNumber now) {
  const int64_t id = schedule_.begin()->second;
  Timer& timer = timers_.at(id);
  timer.function.Push(lua);
  if (!timer.period) {
    carried_ = timer.remainder;
    return Cancel(id);
  }
  schedule_.erase(schedule_.begin());
  if (*timer.period == 0) {
    timer.due = now + 1;
  } else {
    timer.due = (now - timer.due > kMaxTicksOwed ? now : timer.due) + timer.remainder.Round(*timer.period);
  }
  // While timers wait for their turns, none has a second one in a tick.
  timer.turn = std::max(timer.due, timer.turn < now ? now + 1 : now);
  schedule_.emplace(timer.turn, id);
}

void Timers::CancelAllOf(ActorId actor) {
  for (auto entry = by_actor_.lower_bound({actor, 0}); entry != by_actor_.end() && entry->first == actor;)
    Cancel((entry++)->second);
}

void Timers::Cancel(int64_t id) {
  const auto timer = timers_.extract(id);
  if (!timer) return;
  schedule_.erase({timer.mapped().turn, id});
  by_actor_.erase({timer.mapped().actor, id});
}

}  // namespace throng
