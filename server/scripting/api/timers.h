// The functions that scripts have asked to have called on later ticks.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "common/base/ids.h"
#include "common/base/time.h"
#include "server/scripting/api/wait_rounding.h"
#include "server/scripting/binding.h"

namespace throng {

struct ScriptContext;

class Timers {
 public:
  static constexpr size_t kMaxTimers = size_t{1} << 18;

  // After(seconds, function) and Every(seconds, function), from the argument at `first`. A timer with an
  // actor ends with it. Pushes the Timer.
  static int Start(lua_State* lua, int first, bool repeats, ActorId actor = {});
  static void Open(lua_State* lua);

  // As many as this tick has time for.
  void RunDue(ScriptContext& context, TickNumber now);

  void CancelAllOf(ActorId actor);

 private:
  struct Timer {
    Reference function;
    TickNumber due;
    TickNumber turn;               // in the schedule, which is later once the tick has had no time for it
    std::optional<double> period;  // in ticks; 0 is each tick that has time
    WaitRounding remainder;
    ActorId actor;
  };

  // Pushes the function of the timer whose turn is first, and ends it or sets it again.
  void PushDue(lua_State* lua, TickNumber now);
  void Cancel(int64_t id);

  std::map<int64_t, Timer> timers_;
  std::set<std::pair<TickNumber, int64_t>> schedule_;
  std::set<std::pair<ActorId, int64_t>> by_actor_;
  int64_t last_id_ = 0;
  WaitRounding carried_;  // from the After that is running, to those that it starts
};

}  // namespace throng
