// One use of an ability on one machine, and the tasks through which it outlives the call that began it.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/abilities/target.h"
#include "common/time.h"
#include "common/value.h"

namespace throng {

// The numbers are part of the wire protocol.
enum class Ending : uint8_t { kFinished, kCancelled, kInterrupted, kOwnerDestroyed, kRejected };

constexpr std::string_view NameOf(Ending ending) {
  constexpr std::array<std::string_view, 5> kNames{"finished", "cancelled", "interrupted", "owner_destroyed",
                                                   "rejected"};
  return IndexOf(ending) < kNames.size() ? kNames[IndexOf(ending)] : "unknown";
}

// What all machines know of it.
struct Cast {
  ActorId caster;
  AbilityId ability{};
  TargetHandle target;
  Record parameters;
  Duration sync_time{};  // on the server's clock; with no SyncDelay, when it arrived here
};

class Execution : public Cast {
 public:
  // A task runs once, unless the execution ends first.
  using Task = std::function<void()>;

  // `now` is this machine's reading of the server's clock, and outlives the execution.
  Execution(Cast cast, const Duration& now) : Cast(std::move(cast)), now_(&now) {}

  Duration GetRemainingSyncTime() const { return std::max(sync_time - *now_, Duration::zero()); }

  // Negative before it.
  Duration GetTimeSinceSyncTime() const { return *now_ - sync_time; }

  bool IsReleased() const { return released_; }

  // If that moment has passed, the task runs as soon as the present hook returns.
  void WaitForSync(Task task) { waits_.push_back({Wait::kTime, sync_time, {}, std::move(task)}); }
  void WaitForRelease(Task task) { waits_.push_back({Wait::kRelease, {}, {}, std::move(task)}); }

  // These two never run before the next frame or event, so a task can safely set itself again.
  void WaitForDelay(Duration delay, Task task) {
    waits_.push_back({Wait::kTime, *now_ + std::max(delay, Duration{1}), {}, std::move(task)});
  }
  void WaitForEvent(std::string name, Task task) {
    waits_.push_back({Wait::kEvent, {}, std::move(name), std::move(task)});
  }

 private:
  friend class Abilities;
  friend class AbilityClient;

  struct Wait {
    enum Kind : uint8_t { kTime, kRelease, kEvent };

    Kind kind{};
    Duration until{};
    std::string event;
    Task task;
  };

  // The release of the input is the event without a name.
  void Signal(std::string_view event) {
    released_ |= event.empty();
    for (Wait& wait : waits_) {
      if (wait.kind == Wait::kEvent && wait.event == event)
        wait = {Wait::kTime, Duration::min(), {}, std::move(wait.task)};
    }
  }

  // The first task that is due, or none.
  Task TakeDue() {
    const auto due = std::ranges::find_if(waits_, [&](const Wait& wait) {
      return wait.kind == Wait::kTime ? wait.until <= *now_ : wait.kind == Wait::kRelease && released_;
    });
    if (due == waits_.end()) return nullptr;
    Task task = std::move(due->task);
    waits_.erase(due);
    return task ? task : [] {};
  }

  const Duration* now_;
  std::vector<Wait> waits_;
  bool released_ = false;
};

}  // namespace throng
