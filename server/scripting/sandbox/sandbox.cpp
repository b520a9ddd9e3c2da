// Each call runs on a coroutine of its own. One that fails keeps its stack, which gives the line, and is then
// thrown away: Lua turns hooks off while one raises an error, so no handler of the script's may run there.
#include "server/scripting/sandbox/sandbox.h"

#include <algorithm>
#include <cstring>

#include "common/base/text.h"

namespace throng {
namespace {

constexpr int kInstructionsPerCheck = 200;
constexpr size_t kBytesPerInstruction = 64;
constexpr size_t kSerialBytes = sizeof(uint64_t);     // before each block
constexpr uint64_t kConstantBit = uint64_t{1} << 63;  // of a serial
constexpr size_t kTextHeaderBytes = 25;
constexpr size_t kMaxSharedTextBytes = 40;  // Lua allocates such a string only if it has none like it

// Lua's own small blocks never fail a call, so that a script can still run to let go of its memory.
constexpr size_t kMaxCallFrameBytes = 4096;

// Growing a table holds its old part and one of twice the size.
constexpr size_t kCapsBeforeRefusal = 3;

// Lua bounds the native stack of one call, but cannot see those that led to it.
constexpr uintptr_t kMaxStackBytes = 1 << 20;

// Lua gives a table's or a closure's own block as its pointer.
uint64_t MarkedSerialOf(lua_State* lua, int index) {
  uint64_t serial = 0;
  std::memcpy(&serial, static_cast<const char*>(lua_topointer(lua, index)) - kSerialBytes, kSerialBytes);
  return serial;
}

void AddTraceback(lua_State* thread, std::vector<std::string>& lines) {
  constexpr int kMaxLevels = 16;
  lua_Debug frame{};
  for (int level = 0; lua_getstack(thread, level, &frame) != 0; ++level) {
    if (level == kMaxLevels || lines.size() >= kMaxLevels) {
      if (lines.empty() || lines.back() != "...") lines.emplace_back("...");
      break;
    }
    lua_getinfo(thread, "Sln", &frame);
    if (!IsInScript(frame)) continue;
    const std::string place = std::string(frame.source + 1) + ":" + std::to_string(frame.currentline);
    lines.push_back(Printable(frame.name != nullptr ? place + " in " + frame.name : place,
                              Sandbox::kMaxTracebackLineBytes));
  }
}

}  // namespace

Sandbox::Sandbox(ScriptLimits limits, std::chrono::nanoseconds (*stopwatch)())
    : limits_(limits), timer_(stopwatch), state_(lua_newstate(Allocate, this)) {
  if (!state_) throw std::bad_alloc();
}

Sandbox& Sandbox::Of(lua_State* lua) {
  void* self = nullptr;
  lua_getallocf(lua, &self);
  return *static_cast<Sandbox*>(self);
}

Result<> Sandbox::Call(const StackAccess& push, const StackAccess& take) {
  const Unmetered unmetered(*this);
  Thread& thread = threads_[depth_];
  Result<> outcome = Continue(thread, push, false);
  if (!outcome) return outcome;
  if (take) take(thread.lua);
  lua_settop(thread.lua, 0);
  return {};
}

Result<> Sandbox::Continue(Thread& thread, const StackAccess& push, const bool& may_yield) {
  if (Result<> room = CheckDepth(); !room) return room;
  const Unmetered unmetered(*this);
  if (thread.lua == nullptr) {
    thread.lua = lua_newthread(State());
    thread.anchor = Reference(State());
  }
  if (push) {
    lua_checkstack(thread.lua, 2 * LUA_MINSTACK);
    push(thread.lua);
  }
  const int status = Resume(thread.lua, push ? lua_gettop(thread.lua) - 1 : 0);
  const void* const traced = std::exchange(traced_error_, nullptr);
  if (status == LUA_OK || (status == LUA_YIELD && may_yield)) return {};
  if (traced == nullptr || status == LUA_YIELD || traced != lua_topointer(thread.lua, -1)) traceback_.clear();
  Error error = Explain(thread.lua, status);
  AddTraceback(thread.lua, traceback_);
  thread = {};
  return error;
}

void Sandbox::NoteFailedCoroutine(lua_State* coroutine, const void* error) {
  if (std::exchange(traced_error_, error) != error) traceback_.clear();
  AddTraceback(coroutine, traceback_);
}

void Sandbox::WithFreshMemory(const std::function<void()>& replace) {
  cap_bytes_ = limits_.bytes + used_bytes_;
  replace();
  cap_bytes_ = limits_.bytes;
  ticks_until_collection_ = 0;
}

// Calls that lead this deep would never end, so all of them fail.
Result<> Sandbox::CheckDepth() {
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (depth_ == 0) stack_base_ = here;
  if (depth_ < kMaxDepth && stack_base_ - here < kMaxStackBytes) return {};
  traceback_.clear();
  deadline_ = last_deadline_ = spent_ - 1;
  return Error{PlaceOf(running_[depth_ - 1]) + "hooks have led to one another " + std::to_string(depth_) +
               " deep"};
}

inline int Sandbox::Resume(lua_State* thread, int arguments) {
  if (depth_ == 0) {
    last_deadline_ = spent_ + kMaxNestedBudgets * limits_.instructions;
    runaways_ = 0;
    timer_.BeginCall();
  } else {
    timer_.CountNestedCall();
  }
  const int64_t callers_left = InstructionsLeft();
  deadline_ = std::min(spent_ + limits_.instructions / (runaways_ < kMaxRunaways ? 1 : 100), last_deadline_);
  lua_sethook(thread, OnInstructions, LUA_MASKCOUNT, kInstructionsPerCheck);

  lua_State* caller = depth_ > 0 ? running_[depth_ - 1] : nullptr;
  int results = 0;
  const bool is_timed = timer_.HasStopwatch();
  FunctionTime* const calling =
      is_timed ? profile_.Enter(thread, depth_ == 0 ? timer_.TimeSpent() : timer_.TimeSpentByNow()) : nullptr;
  running_[depth_++] = thread;
  metered_ = true;
  const int status = lua_resume(thread, caller, arguments, &results);
  metered_ = false;
  --depth_;
  if (depth_ == 0) timer_.EndCall();
  if (is_timed) profile_.Leave(calling, depth_ == 0 ? timer_.TimeSpent() : timer_.TimeSpentByNow());
  if (depth_ == 0) on_return();
  breach_ = Breach::kNone;
  runaways_ += InstructionsLeft() < 0 ? 1 : 0;

  // The instructions since the last check are not known, so a call costs half of that.
  spent_ += kInstructionsPerCheck / 2;
  deadline_ = std::min(spent_ + callers_left, last_deadline_);
  return status;
}

Error Sandbox::Explain(lua_State* thread, int status) const {
  std::string cause(status == LUA_YIELD ? "a hook cannot yield" : TextAt(thread, -1));
  if (cause.empty()) cause = std::string("an error with a ") + luaL_typename(thread, -1) + " for its message";
  if (status == LUA_ERRMEM) cause = OutOfMemory();
  const size_t colon = cause.find(':');
  const bool has_place =
      colon != std::string::npos && cause.find_first_not_of("0123456789", colon + 1) > colon + 1;
  return {has_place ? cause : PlaceOf(thread) + cause};
}

void Sandbox::Spend(lua_State* lua, int64_t instructions, CallTimer::Time each) {
  Sandbox& self = Of(lua);
  instructions = std::clamp<int64_t>(instructions, 0, std::max<int64_t>(self.InstructionsLeft(), 0) + 1);
  self.spent_ += instructions;
  const bool is_too_slow = self.timer_.Count(instructions, each);
  if (is_too_slow) self.deadline_ = self.last_deadline_ = self.spent_ - 1;
  if (self.InstructionsLeft() >= 0) return;

  // From here on every instruction fails, so no pcall can keep the call alive.
  lua_sethook(lua, OnInstructions, LUA_MASKCOUNT, 1);
  if (is_too_slow) {
    Fail(lua, "the call has taken more than " +
                  std::to_string(CallTimer::kLongestCall / std::chrono::milliseconds(1)) + " ms");
  }
  if (self.deadline_ == self.last_deadline_)
    Fail(lua, "the hooks that one call led to have done too much work");
  Fail(lua, "the call has used up its " + std::to_string(self.limits_.instructions) +
                " instructions (Scripts.MaxInstructions)");
}

void Sandbox::OnInstructions(lua_State* lua, lua_Debug* /*frame*/) {
  const int count = lua_gethookcount(lua);
  if (count != kInstructionsPerCheck) lua_sethook(lua, OnInstructions, LUA_MASKCOUNT, kInstructionsPerCheck);
  Spend(lua, count, CallTimer::kPerInstruction);
  Sandbox& self = Of(lua);
  if (self.timer_.HasStopwatch()) self.profile_.Sample(lua, self.timer_.TimeSpent());
  self.CheckMemory(lua);
}

void Sandbox::CheckMemory(lua_State* lua) {
  const Breach breach = std::exchange(breach_, Breach::kNone);
  if (breach == Breach::kNone) return;
  const Unmetered unmetered(*this);
  if (breach == Breach::kText)
    Fail(lua, "a string is longer than " + std::to_string(kMaxTextBytes) + " bytes");
  if (ticks_until_collection_ == 0) {
    lua_gc(lua, LUA_GCCOLLECT);
    if (used_bytes_ > cap_bytes_ - cap_bytes_ / 8) ticks_until_collection_ = kTicksBetweenVainCollections;
  }
  if (used_bytes_ > cap_bytes_) Fail(lua, OutOfMemory());
}

std::string Sandbox::OutOfMemory() const {
  return "the scripts have used up their " + std::to_string(limits_.bytes >> 20) +
         " MB (Scripts.MaxMegabytes)";
}

uint64_t Sandbox::SerialOf(lua_State* lua, int index) { return MarkedSerialOf(lua, index) & ~kConstantBit; }

bool Sandbox::IsConstant(lua_State* lua, int index) {
  return (MarkedSerialOf(lua, index) & kConstantBit) != 0;
}

// For a new block, `old_size` is the type of what it will hold.
[[gnu::flatten]] void* Sandbox::Allocate(void* self, void* block, size_t old_size, size_t size) {
  Sandbox& sandbox = *static_cast<Sandbox*>(self);
  const size_t type = block == nullptr ? std::exchange(old_size, 0) : LUA_TNIL;
  char* whole = block == nullptr ? nullptr : static_cast<char*>(block) - kSerialBytes;
  if (size == 0) {
    sandbox.used_bytes_ -= old_size;
    std::free(whole);
    return nullptr;
  }
  if (sandbox.metered_ && size > old_size && !sandbox.MayGrow(size - old_size, type)) return nullptr;
  char* moved = static_cast<char*>(whole == nullptr ? std::malloc(size + kSerialBytes)  // which is quicker
                                                    : std::realloc(whole, size + kSerialBytes));
  if (moved == nullptr) return nullptr;
  sandbox.used_bytes_ += size - old_size;
  if (type == LUA_TTABLE || type == LUA_TFUNCTION) {
    const uint64_t serial = ++sandbox.serials_ | (sandbox.making_constants_ ? kConstantBit : 0);
    std::memcpy(moved, &serial, kSerialBytes);
  }
  return moved + kSerialBytes;
}

// Lua answers each refusal with a full collection. So the allocation that breaks a limit is granted, unless
// it is far beyond it, and the next instruction fails instead.
bool Sandbox::MayGrow(size_t by, size_t type) {
  if (by > kCapsBeforeRefusal * cap_bytes_ - std::min(used_bytes_, kCapsBeforeRefusal * cap_bytes_)) {
    spent_ += static_cast<int64_t>(used_bytes_ / kBytesPerInstruction);
    return false;
  }
  const auto cost = static_cast<int64_t>(by / kBytesPerInstruction);
  spent_ += cost;
  if (type == LUA_TNIL || (type == LUA_TSTRING && by <= kMaxSharedTextBytes + kTextHeaderBytes))
    spent_by_chance_ += cost;
  if (type == LUA_TSTRING && by > kMaxTextBytes + kTextHeaderBytes) breach_ = Breach::kText;
  const bool counts = type != LUA_TNIL || by > kMaxCallFrameBytes;
  if (breach_ == Breach::kNone && counts && used_bytes_ + by > cap_bytes_) breach_ = Breach::kMemory;
  if (breach_ != Breach::kNone) lua_sethook(running_[depth_ - 1], OnInstructions, LUA_MASKCOUNT, 1);
  return true;
}

}  // namespace throng
