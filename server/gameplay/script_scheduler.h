// Shares a frame's time among the kinds of work that run scripts, so that the frame ends on time.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <vector>

namespace throng {

enum class Work : uint8_t {
  kOwnerWrites,
  kEffects,
  kAbilityRequests,
  kDrains,
  kHits,
  kCalls,
  kJoins,  // and leaves
  kTimers,
  kReplies,
  kGameTick,
  kActorTicks,
  kImpacts,
  kTriggers,
  kMoveEnds,
  kFalls,
  kTasks,
};

// A count of instructions says little of the time that a script takes, so work is also cut off by the clock.
// That makes the cutoffs inputs of the run: a recording keeps them, and a replay follows them with no clock.
class ScriptScheduler {
 public:
  using Time = std::chrono::nanoseconds;

  // For each time that the clock stopped some work: how often the frame had asked whether to go on.
  using Cutoffs = std::vector<uint32_t>;

  // For all kinds together. The rest of the frame is for moving and publishing.
  static constexpr Time kPerFrame = std::chrono::milliseconds(10);
  // Each kind has this much, whatever the others took.
  static constexpr Time kLeastShare = std::chrono::microseconds(400);

  // A call cannot be paused. What a turn takes beyond the longest is a debt, and a kind that owes more than
  // the tick can catch up sits out its turns. One long turn never comes to that.
  static constexpr Time kLongestTurn = std::chrono::milliseconds(20);
  static constexpr Time kMaxDebt = std::chrono::milliseconds(50);

  // All the work that the scripts have done, in budgets of one call.
  std::function<double()> work_done = [] { return 0.0; };
  Time (*stopwatch)() = nullptr;

  // Without a stopwatch it follows these cutoffs. With one it makes its own, which EndFrame returns.
  void BeginFrame(Cutoffs recorded);
  Cutoffs EndFrame();

 private:
  friend class ScriptBudget;

  std::array<Time, static_cast<size_t>(Work::kTasks) + 1> debts_{};
  Cutoffs cutoffs_;
  uint32_t questions_ = 0;
  Time used_{};
  // How many kinds were cut off on the last frame and on the one before, which is like this one in whether it
  // ran a tick.
  std::array<size_t, 2> hungry_{};
};

// One turn of one kind of work. What does not fit waits for the next, so no flood of slow calls stalls the
// world, and no kind starves another.
class ScriptBudget {
 public:
  static constexpr double kBudgets = 2;

  ScriptBudget(ScriptScheduler& scheduler, Work work);
  ScriptBudget(const ScriptBudget&) = delete;
  ScriptBudget& operator=(const ScriptBudget&) = delete;
  ~ScriptBudget();

  bool IsLeft() const;

 private:
  bool IsTimeUp(double work_done) const;

  ScriptScheduler& scheduler_;
  ScriptScheduler::Time& debt_;
  double first_work_;
  ScriptScheduler::Time start_{};
  ScriptScheduler::Time share_{};
  mutable double timed_work_ = first_work_;  // when the stopwatch was last read
  mutable bool is_cut_off_ = false;
};

}  // namespace throng
