// The functions that scripts have asked to have called on later ticks.
#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "common/ids.h"
#include "common/time.h"
#include "server/scripting/binding.h"

namespace throng {

class Timers {
 public:
  static constexpr size_t kMaxTimers = size_t{1} << 18;

  // After(seconds, function) and Every(seconds, function), from the argument at `first`. A timer with an
  // actor ends with it. Pushes the Timer.
  static int Start(lua_State* lua, int first, bool repeats, ActorId actor = {});
  static void Open(lua_State* lua);

  bool IsDue(TickNumber now) const { return !schedule_.empty() && schedule_.begin()->first <= now; }

  // Pushes the function of the timer that is due first, and ends it or sets it again.
  void PushDue(lua_State* lua, TickNumber now);

  void CancelAllOf(ActorId actor);

 private:
  struct Timer {
    Reference function;
    TickNumber due;
    int64_t period = 0;  // in ticks, or 0
    ActorId actor;
  };

  void Cancel(int64_t id);

  std::map<int64_t, Timer> timers_;
  std::set<std::pair<TickNumber, int64_t>> schedule_;
  std::set<std::pair<ActorId, int64_t>> by_actor_;
  int64_t last_id_ = 0;
};

}  // namespace throng
