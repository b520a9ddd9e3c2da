// Each call runs on a coroutine of its own. One that fails keeps its stack, which gives the line even of an
// allocation that was refused, and is then thrown away: Lua turns hooks off while one raises an error, so no
// handler of the script's may run there.
#include "server/scripting/sandbox.h"

#include <algorithm>
#include <cstring>

namespace throng {
namespace {

constexpr int kInstructionsPerCheck = 200;
constexpr size_t kBytesPerInstruction = 64;
constexpr size_t kSerialBytes = sizeof(uint64_t);  // before each block
constexpr size_t kTextHeaderBytes = 25;

}  // namespace

Sandbox::Sandbox(ScriptLimits limits) : limits_(limits), state_(lua_newstate(Allocate, this)) {
  if (!state_) throw std::bad_alloc();
}

Sandbox& Sandbox::Of(lua_State* lua) {
  void* self = nullptr;
  lua_getallocf(lua, &self);
  return *static_cast<Sandbox*>(self);
}

Result<> Sandbox::Call(const Step& push, const Step& take) {
  if (depth_ == kMaxDepth) {
    return Error{PlaceOf(threads_.back().lua) + "hooks have led to one another " + std::to_string(kMaxDepth) +
                 " deep"};
  }
  const Unmetered unmetered(*this);
  Thread& thread = threads_[depth_];
  if (thread.lua == nullptr) {
    thread.lua = lua_newthread(State());
    thread.anchor = Reference(State());
  }
  lua_checkstack(thread.lua, 2 * LUA_MINSTACK);
  push(thread.lua);

  const int status = Resume(thread.lua);
  if (status == LUA_OK) {
    if (take) take(thread.lua);
    lua_settop(thread.lua, 0);
    return {};
  }
  Error error = Explain(thread.lua, status);
  thread = {};
  if (status == LUA_ERRMEM && !refused_text_) lua_gc(State(), LUA_GCCOLLECT);
  return error;
}

int Sandbox::Resume(lua_State* thread) {
  if (depth_ == 0) last_deadline_ = spent_ + kMaxNestedBudgets * limits_.instructions;
  const int64_t callers_left = InstructionsLeft();
  deadline_ = std::min(spent_ + limits_.instructions, last_deadline_);
  lua_sethook(thread, OnInstructions, LUA_MASKCOUNT, kInstructionsPerCheck);

  lua_State* caller = depth_ > 0 ? threads_[depth_ - 1].lua : nullptr;
  int results = 0;
  ++depth_;
  metered_ = true;
  const int status = lua_resume(thread, caller, lua_gettop(thread) - 1, &results);
  metered_ = false;
  --depth_;

  // The instructions since the last check are not known, so a call costs half of that.
  spent_ += kInstructionsPerCheck / 2;
  deadline_ = std::min(spent_ + callers_left, last_deadline_);
  return status;
}

Error Sandbox::Explain(lua_State* thread, int status) const {
  std::string cause(status == LUA_YIELD ? "a hook cannot yield" : TextAt(thread, -1));
  if (cause.empty()) cause = std::string("an error with a ") + luaL_typename(thread, -1) + " for its message";
  if (status == LUA_ERRMEM) {
    cause = refused_text_ ? "a string is longer than " + std::to_string(kMaxTextBytes) + " bytes"
                          : "the scripts have used up their " + std::to_string(limits_.bytes >> 20) +
                                " MB (Scripts.MaxMegabytes)";
  }
  const size_t colon = cause.find(':');
  const bool has_place =
      colon != std::string::npos && cause.find_first_not_of("0123456789", colon + 1) > colon + 1;
  return {has_place ? cause : PlaceOf(thread) + cause};
}

void Sandbox::Charge(lua_State* lua, int64_t instructions) {
  Sandbox& self = Of(lua);
  self.spent_ += std::clamp<int64_t>(instructions, 0, std::max<int64_t>(self.InstructionsLeft(), 0) + 1);
  if (self.InstructionsLeft() >= 0) return;

  // From here on every instruction fails, so no pcall can keep the call alive.
  lua_sethook(lua, OnInstructions, LUA_MASKCOUNT, 1);
  Fail(lua, "the call has used up its " + std::to_string(self.limits_.instructions) +
                " instructions (Scripts.MaxInstructions)");
}

void Sandbox::OnInstructions(lua_State* lua, lua_Debug* /*frame*/) {
  const int count = lua_gethookcount(lua);
  if (count != kInstructionsPerCheck) lua_sethook(lua, OnInstructions, LUA_MASKCOUNT, kInstructionsPerCheck);
  Charge(lua, count);
}

// Lua gives a table's or a closure's own block as its pointer.
uint64_t Sandbox::SerialOf(lua_State* lua, int index) {
  uint64_t serial = 0;
  std::memcpy(&serial, static_cast<const char*>(lua_topointer(lua, index)) - kSerialBytes, kSerialBytes);
  return serial;
}

// For a new block, `old_size` is the type of what it will hold.
void* Sandbox::Allocate(void* self, void* block, size_t old_size, size_t size) {
  Sandbox& sandbox = *static_cast<Sandbox*>(self);
  const size_t type = block == nullptr ? std::exchange(old_size, 0) : LUA_TNIL;
  char* whole = block == nullptr ? nullptr : static_cast<char*>(block) - kSerialBytes;
  if (size == 0) {
    sandbox.used_bytes_ -= old_size;
    std::free(whole);
    return nullptr;
  }
  if (sandbox.metered_ && size > old_size && !sandbox.MayGrow(size - old_size, type == LUA_TSTRING))
    return nullptr;
  char* moved = static_cast<char*>(std::realloc(whole, size + kSerialBytes));
  if (moved == nullptr) return nullptr;
  sandbox.used_bytes_ += size - old_size;
  if (type == LUA_TTABLE || type == LUA_TFUNCTION) std::memcpy(moved, &++sandbox.serials_, kSerialBytes);
  return moved + kSerialBytes;
}

// After a refusal Lua collects all its garbage and asks again. A second refusal pays for that.
bool Sandbox::MayGrow(size_t by, bool is_text) {
  const bool too_long = is_text && by > kMaxTextBytes + kTextHeaderBytes;
  const bool refused = too_long || by > limits_.bytes - std::min(used_bytes_, limits_.bytes);
  if (refused) refused_text_ = too_long;
  if (!refused || refused_last_)
    spent_ += static_cast<int64_t>((refused ? used_bytes_ : by) / kBytesPerInstruction);
  refused_last_ = refused;
  return !refused;
}

}  // namespace throng
