// One use of an ability on one machine, and the tasks through which it outlives the call that began it.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/abilities/outcomes.h"
#include "common/abilities/target.h"
#include "common/base/result.h"
#include "common/base/time.h"
#include "common/montages/phase.h"
#include "common/montages/play_options.h"
#include "common/values/value.h"

namespace throng {

// What all machines know of it.
struct Cast {
  ActorId caster;
  AbilityId ability{};
  TargetHandle target;
  Record parameters;
  Duration sync_time{};  // on the server's clock; with no SyncDelay, when it arrived here
};

// Each is optional, and runs at most once. Exactly one of the last three runs, unless the montage outlives
// the execution.
struct MontageHooks {
  std::function<void()> on_blend_out;
  std::function<void()> on_completed;
  std::function<void()> on_interrupted;
  std::function<void()> on_cancelled;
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
  bool IsActive() const { return !ended_; }

  // If that moment has passed, the task runs as soon as the present hook returns.
  void WaitForSync(Task task) { waits_.push_back({Wait::kTime, sync_time, {}, std::move(task)}); }
  void WaitForRelease(Task task) { waits_.push_back({Wait::kRelease, {}, {}, std::move(task)}); }
  // These two never run before the next frame or event, so a task can safely set itself again. A delay that
  // follows another makes up for that one's lateness, so a row of them takes their sum.
  void WaitForDelay(Duration delay, Task task) {
    waits_.push_back(
        {Wait::kTime, *now_ + std::max(delay - lateness_, Duration{1}), {}, std::move(task), true});
  }
  void WaitForEvent(std::string name, Task task) {
    waits_.push_back({Wait::kEvent, {}, std::move(name), std::move(task)});
  }

  // On the server, or on an owner that predicts the execution.
  Result<> PlayMontageAndWait(const MontagePlay& play, MontageHooks hooks = {}) {
    if (ended_) return Error{"the execution has ended"};
    if (!play_) return Error{"only the server and an owner that predicts the execution play its montages"};
    return play_(play, std::move(hooks));
  }
  // For the montage that this execution is playing, such as its ability's own. Returns false if there is
  // none.
  bool WaitForMontage(MontageHooks hooks) {
    if (montage_) montage_->hooks.push_back(std::move(hooks));
    return montage_.has_value();
  }

 private:
  friend class Abilities;
  friend class AbilityClient;

  // More tasks that are due at once wait for the next frame.
  static constexpr int kMaxTasksAtOnce = 64;
  // More than this is a stall, which would otherwise cut the next delay short.
  static constexpr Duration kMaxLateness = DurationOfFrames(kFramesPerTick);

  struct Wait {
    enum Kind : uint8_t { kTime, kRelease, kEvent, kMontage };

    Kind kind{};
    Duration until{};
    std::string event;
    Task task;
    bool is_delay = false;
  };

  struct Montage {
    PlayKey key{};
    bool stops_with_execution = true;
    std::vector<MontageHooks> hooks;
  };

  // The release of the input is the event without a name.
  void Signal(std::string_view event) {
    released_ |= event.empty();
    for (Wait& wait : waits_) {
      if (wait.kind == Wait::kEvent && wait.event == event)
        wait = {Wait::kTime, Duration::min(), {}, std::move(wait.task)};
    }
  }

  // Whatever waits for the sync time goes with it.
  void MoveSyncTime(Duration to) {
    for (Wait& wait : waits_) {
      if (wait.kind == Wait::kTime && wait.until == sync_time) wait.until = to;
    }
    sync_time = to;
  }

  // For a montage that is about to be played. Returns the key to play it under.
  PlayKey Await(const MontagePlay& play, MontageHooks hooks) {
    if (montage_) Receive(montage_->key, MontagePhase::kStopped);
    montage_ = {next_key_, play.stop_when_ability_ends, {std::move(hooks)}};
    cut_short_ = false;
    return std::exchange(next_key_, KeyAfter(next_key_));
  }

  // Of any play of the caster's that has reached this phase. One that was played over has stopped.
  void Receive(PlayKey key, MontagePhase phase) {
    if (!montage_ || montage_->key != key || phase < MontagePhase::kBlendingOut) return;
    cut_short_ = phase == MontagePhase::kStopped;
    if (!cut_short_) Queue(&MontageHooks::on_blend_out);
    if (phase == MontagePhase::kBlendingOut) return;
    Queue(cut_short_ ? &MontageHooks::on_interrupted : &MontageHooks::on_completed);
    montage_.reset();
  }

  void Queue(Task MontageHooks::* hook) {
    if (!montage_) return;
    for (MontageHooks& hooks : montage_->hooks) {
      if (hooks.*hook) waits_.push_back({Wait::kMontage, {}, {}, std::exchange(hooks.*hook, nullptr)});
    }
  }

  // A task may end the execution, which leaves no other.
  void RunDueTasks() {
    for (int tasks = 0; tasks < kMaxTasksAtOnce; ++tasks) {
      const auto due = std::ranges::find_if(waits_, [&](const Wait& wait) {
        return wait.kind == Wait::kTime
                   ? wait.until <= *now_
                   : wait.kind == Wait::kMontage || (wait.kind == Wait::kRelease && released_);
      });
      if (due == waits_.end() || ended_) return;
      const Task task = std::move(due->task);
      if (due->is_delay) lateness_ = std::min(*now_ - due->until, kMaxLateness);
      waits_.erase(due);
      if (task) task();
      lateness_ = {};
    }
  }

  // How it ends once it has nothing left to wait for.
  Ending NaturalEnding() const { return cut_short_ ? Ending::kInterrupted : Ending::kFinished; }

  // Drops its tasks. The caller stops the montage that this names, and then runs the hooks that are owed.
  struct Remains {
    std::optional<PlayKey> to_stop;
    std::vector<Task> hooks;
  };
  Remains Close(Ending ending) {
    Remains remains;
    if (montage_ && (ending != Ending::kFinished || montage_->stops_with_execution)) {
      remains.to_stop = montage_->key;
      Queue(ending == Ending::kCancelled ? &MontageHooks::on_cancelled : &MontageHooks::on_interrupted);
    }
    for (Wait& wait : std::exchange(waits_, {})) {
      if (wait.kind == Wait::kMontage) remains.hooks.push_back(std::move(wait.task));
    }
    montage_.reset();
    ended_ = true;
    return remains;
  }

  const Duration* now_;
  std::vector<Wait> waits_;
  Duration lateness_{};  // of the delay whose task is running
  bool released_ = false;
  bool ended_ = false;
  bool busy_ = false;  // in a hook or a task

  std::function<Result<>(const MontagePlay&, MontageHooks)> play_;
  PlayKey next_key_{};
  std::optional<Montage> montage_;
  bool cut_short_ = false;  // its last montage was
};

}  // namespace throng
