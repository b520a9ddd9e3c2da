// A Lua state in which no call can run for ever or take all memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "common/base/time.h"
#include "server/content/script_options.h"
#include "server/scripting/binding.h"
#include "server/scripting/sandbox/call_timer.h"
#include "server/scripting/sandbox/profile.h"

namespace throng {

// Gives a flag a value while it lasts.
class ScopedFlag {
 public:
  ScopedFlag(bool& flag, bool value) : flag_(flag), was_(std::exchange(flag, value)) {}
  ScopedFlag(const ScopedFlag&) = delete;
  ScopedFlag& operator=(const ScopedFlag&) = delete;
  ~ScopedFlag() { flag_ = was_; }

 private:
  bool& flag_;
  bool was_;
};

class Sandbox {
 public:
  // Lua compares and converts strings in single instructions, so their length must be bounded too.
  static constexpr size_t kMaxTextBytes = size_t{64} << 10;
  static constexpr size_t kMaxTracebackLineBytes = 300;

  // A call that leads to others, as a spawn leads to begin-play, gives each a budget of its own, within
  // these.
  static constexpr int kMaxNestedBudgets = 64;
  static constexpr size_t kMaxDepth = 48;

  // Once this many of them have run out, the rest get a hundredth, so a map full of endless loops costs
  // little.
  static constexpr int kMaxRunaways = 4;

  // A full collection stalls the tick. After one that did not help, the next waits this long.
  static constexpr int kTicksBetweenVainCollections = 5 * kTicksPerSecond;

  Sandbox(ScriptLimits limits, std::chrono::nanoseconds (*stopwatch)());
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox() = default;

  static Sandbox& Of(lua_State* lua);
  lua_State* State() const { return state_.get(); }

  // `push` puts a function and its arguments on an empty stack, and `take` finds the results there. Neither
  // is metered, and neither may raise an error. An error starts with the file and line.
  using StackAccess = std::function<void(lua_State*)>;
  Result<> Call(const StackAccess& push, const StackAccess& take = {});

  struct Thread {
    lua_State* lua = nullptr;
    Reference anchor;
  };

  // A call on a thread of the caller's, which `push` starts. It may yield if it has set `may_yield`, and then
  // goes on, with a new budget, when this is called without `push`.
  Result<> Continue(Thread& thread, const StackAccess& push, const bool& may_yield);

  void Tick() { ticks_until_collection_ = std::max(ticks_until_collection_ - 1, 0); }

  // Runs `replace` with all of the memory again, since what is in use may be about to go.
  void WithFreshMemory(const std::function<void()>& replace);

  // Lifts the memory cap while it lasts, for the host's own work outside a protected call.
  struct Unmetered : ScopedFlag {
    explicit Unmetered(Sandbox& sandbox) : ScopedFlag(sandbox.metered_, false) {}
  };

  // For memory of Lua's that the host keeps alive for its own ends, which is outside the cap meanwhile.
  void StopCounting(size_t bytes) { used_bytes_ -= bytes; }
  void CountAgain(size_t bytes) { used_bytes_ += bytes; }

  // The tables that are made while one of these lasts are constants.
  struct MakingConstants : ScopedFlag {
    explicit MakingConstants(Sandbox& sandbox) : ScopedFlag(sandbox.making_constants_, true) {}
  };
  static bool IsConstant(lua_State* lua, int index);

  // For work done in C. It fails the call if that uses up the budget.
  static void Charge(lua_State* lua, int64_t instructions) {
    Spend(lua, instructions, CallTimer::kPerChargedInstruction);
  }
  int64_t InstructionsLeft() const { return deadline_ - spent_; }

  // It is the same in every run with the same inputs.
  double BudgetsSpent() const {
    return static_cast<double>(spent_ - spent_by_chance_) / static_cast<double>(limits_.instructions);
  }

  CallTimer& Timer() { return timer_; }
  Profile& GetProfile() { return profile_; }

  // Of the call that has just failed: a line for each function that was running, the innermost first.
  std::vector<std::string> TakeTraceback() { return std::exchange(traceback_, {}); }
  // If nothing catches that error, the traceback begins with the coroutine's.
  void NoteFailedCoroutine(lua_State* coroutine, const void* error);

  // How many tables and functions were made before this table or Lua function. It stands in for the address.
  static uint64_t SerialOf(lua_State* lua, int index);

  // After each call that no other has led to.
  std::function<void()> on_return = [] {};

 private:
  enum class Breach : uint8_t { kNone, kMemory, kText };

  struct Closer {
    void operator()(lua_State* lua) const { lua_close(lua); }
  };

  static void* Allocate(void* self, void* block, size_t old_size, size_t size);
  static void Spend(lua_State* lua, int64_t instructions, CallTimer::Time each);
  static void OnInstructions(lua_State* lua, lua_Debug* frame);
  bool MayGrow(size_t by, size_t type);
  void CheckMemory(lua_State* lua);
  std::string OutOfMemory() const;
  Result<> CheckDepth();
  int Resume(lua_State* thread, int arguments);
  Error Explain(lua_State* thread, int status) const;

  ScriptLimits limits_;
  CallTimer timer_;
  Profile profile_;
  std::vector<std::string> traceback_;
  const void* traced_error_ = nullptr;
  size_t used_bytes_ = 0;
  uint64_t serials_ = 0;
  bool making_constants_ = false;
  bool metered_ = false;
  size_t cap_bytes_ = limits_.bytes;
  Breach breach_ = Breach::kNone;
  int ticks_until_collection_ = 0;

  // Instructions since the start, and the counts at which this call and the outermost one fail.
  int64_t spent_ = 0;
  int64_t deadline_ = 0;
  int64_t last_deadline_ = 0;
  int64_t spent_by_chance_ = 0;  // on allocations that depend on where Lua's hashes fall
  int runaways_ = 0;
  uintptr_t stack_base_ = 0;

  std::unique_ptr<lua_State, Closer> state_;
  std::vector<Thread> threads_{kMaxDepth + 1};  // by depth, for Call
  std::array<lua_State*, kMaxDepth> running_{};
  size_t depth_ = 0;
};

}  // namespace throng
