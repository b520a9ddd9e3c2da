// Times the calls into Lua, and stops one that takes far longer than its count of instructions explains.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

namespace throng {

// Where the clock stopped a call. It is an input of the run, as the scheduler's cutoffs are.
struct StoppedCall {
  uint32_t call = 0;   // how many calls the frame had begun
  uint32_t check = 0;  // how often that call had been checked
};

// A call here includes all those that it leads to. Only a frame's calls are stopped, so not those that start
// the game, reload it or shut it down.
class CallTimer {
 public:
  using Time = std::chrono::nanoseconds;

  // Any call may take this long. The tick catches up with it without losing a frame.
  static constexpr Time kLongestCall = std::chrono::milliseconds(50);
  // Or it may take what its work has earned, if that is more. A late frame is better than half of a long job,
  // so each is about four times the slowest ordinary case.
  static constexpr Time kPerInstruction = std::chrono::nanoseconds(100);
  static constexpr Time kPerChargedInstruction = std::chrono::nanoseconds(500);  // for work done in C++
  static constexpr Time kPerNestedCall = std::chrono::microseconds(50);

  // More than this between two checks is a stall of the machine or a garbage collection, and does not count.
  static constexpr Time kLongestInterval = std::chrono::milliseconds(2);
  static constexpr int64_t kInstructionsPerCheck = 200;

  explicit CallTimer(Time (*stopwatch)()) : stopwatch_(stopwatch) {}

  // Without a stopwatch it stops the recorded calls. With one it finds its own, which EndFrame returns.
  void BeginFrame(std::vector<StoppedCall> recorded);
  std::vector<StoppedCall> EndFrame();

  void BeginCall();
  void EndCall();
  void CountNestedCall() { earned_ += kPerNestedCall; }

  // Counts work that the call has done. Returns whether it must stop, and from then on always does.
  bool Count(int64_t instructions, Time each) {
    earned_ += instructions * each;
    instructions_ += instructions;
    if (instructions_ >= next_check_ && !is_stopped_) Check();
    return is_stopped_;
  }

  bool HasStopwatch() const { return stopwatch_ != nullptr; }
  // As of its last reading, or of now within a call.
  Time TimeSpent() const { return time_spent_; }
  Time TimeSpentByNow() const { return time_spent_ + stopwatch_() - last_reading_; }

 private:
  void Check();
  Time ReadInterval();

  Time (*stopwatch_)();
  Time time_spent_{};
  Time last_reading_{};

  bool is_in_frame_ = false;
  std::vector<StoppedCall> stopped_;  // in rising order of calls
  StoppedCall here_;

  Time counted_{};
  Time earned_{};
  int64_t instructions_ = 0;
  int64_t next_check_ = 0;
  bool is_stopped_ = false;
};

}  // namespace throng
