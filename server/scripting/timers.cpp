#include "server/scripting/timers.h"

#include <algorithm>
#include <cmath>

#include "server/scripting/context.h"

namespace throng {
namespace {

constexpr double kMaxDelaySeconds = 1e9;

struct TimerHandle {
  static constexpr const char* kClass = "Timer";
  int64_t id = 0;
};

}  // namespace

int Timers::Start(lua_State* lua, int first, bool repeats, ActorId actor) {
  const TickNumber now = TickAtOrAfter(WorldOf(lua).Now());
  const double seconds = CheckNumber(lua, first, "the delay", 0, kMaxDelaySeconds);
  const auto ticks = std::max<int64_t>(1, TicksOf(seconds));
  luaL_checktype(lua, first + 1, LUA_TFUNCTION);
  Timers& self = ContextOf(lua).timers;
  if (self.timers_.size() == kMaxTimers)
    Fail(lua, "there are " + std::to_string(kMaxTimers) + " timers already");

  const int64_t id = ++self.last_id_;
  PushObject(lua, TimerHandle{id});
  lua_pushvalue(lua, first + 1);
  self.timers_.emplace(id, Timer{Reference(lua), now + ticks, repeats ? ticks : 0, actor});
  self.schedule_.emplace(now + ticks, id);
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

void Timers::PushDue(lua_State* lua, TickNumber now) {
  const int64_t id = schedule_.begin()->second;
  Timer& timer = timers_.at(id);
  timer.function.Push(lua);
  if (timer.period == 0) return Cancel(id);
  schedule_.erase(schedule_.begin());
  timer.due = std::max(timer.due + timer.period, now + 1);
  schedule_.emplace(timer.due, id);
}

void Timers::CancelAllOf(ActorId actor) {
  for (auto entry = by_actor_.lower_bound({actor, 0}); entry != by_actor_.end() && entry->first == actor;)
    Cancel((entry++)->second);
}

void Timers::Cancel(int64_t id) {
  const auto timer = timers_.extract(id);
  if (!timer) return;
  schedule_.erase({timer.mapped().due, id});
  by_actor_.erase({timer.mapped().actor, id});
}

}  // namespace throng
