#include "server/scripting/sandbox/profile.h"

#include <algorithm>

#include "common/base/text.h"
#include "server/scripting/sandbox/sandbox.h"

namespace throng {
namespace {

// Lua does not keep a function's name, so it is read from its first line.
std::string NameOnLine(std::string_view source, int line) {
  constexpr std::string_view kKeyword = "function";
  if (line == 0) return "(the file)";
  for (; line > 1 && !source.empty(); --line)
    source.remove_prefix(std::min(source.find('\n'), source.size() - 1) + 1);
  source = source.substr(0, source.find('\n'));
  source.remove_prefix(std::min(source.find(kKeyword), source.size()));
  source.remove_prefix(std::min(kKeyword.size(), source.size()));
  const std::string_view name = Trim(source.substr(0, source.find('(')));
  return name.empty() ? "(anonymous)" : Printable(name, 2 * kMaxNameBytes);
}

}  // namespace

void Profile::Restart(ScriptSources sources) {
  sources_ = std::move(sources);
  functions_.clear();
  running_ = nullptr;
  last_serial_ = 0;
}

FunctionTime* Profile::Enter(lua_State* thread, Time now) {
  Charge(now);
  FunctionTime* const caller = running_;
  if (lua_status(thread) == LUA_YIELD) {
    lua_Debug frame{};
    if (lua_getstack(thread, 1, &frame) == 0) return caller;
    lua_getinfo(thread, "S", &frame);
    running_ = Find(frame);
  } else {
    running_ = FindFirst(thread);
  }
  if (running_ != nullptr) ++running_->calls;
  return caller;
}

void Profile::Leave(FunctionTime* caller, Time now) {
  Charge(now);
  running_ = caller;
}

void Profile::Sample(lua_State* thread, Time now) {
  lua_Debug frame{};
  if (lua_getstack(thread, 0, &frame) == 0) return;
  lua_getinfo(thread, "S", &frame);
  running_ = Find(frame);
  Charge(now);
}

// One hook is often called for thousands of actors in a row.
FunctionTime* Profile::FindFirst(lua_State* thread) {
  if (lua_type(thread, 1) != LUA_TFUNCTION || lua_iscfunction(thread, 1) != 0) return nullptr;
  const uint64_t serial = Sandbox::SerialOf(thread, 1);
  if (std::exchange(last_serial_, serial) == serial) return last_found_;
  lua_Debug frame{};
  lua_pushvalue(thread, 1);
  lua_getinfo(thread, ">S", &frame);
  return last_found_ = Find(frame);
}

FunctionTime* Profile::Find(const lua_Debug& frame) {
  if (!IsInScript(frame)) return nullptr;
  const auto [entry, is_new] = functions_.try_emplace({frame.source, frame.linedefined});
  if (is_new) {
    const std::string file = frame.source + 1;
    entry->second = {file, frame.linedefined, NameOnLine(sources_[file], frame.linedefined)};
  }
  return &entry->second;
}

void Profile::Charge(Time now) {
  const Time before = std::exchange(charged_, std::max(now, charged_));
  if (running_ != nullptr) running_->time += charged_ - before;
}

std::vector<FunctionTime> Profile::List() const {
  std::vector<FunctionTime> list;
  list.reserve(functions_.size());
  for (const auto& [place, function] : functions_) list.push_back(function);
  std::ranges::sort(list, std::greater(), &FunctionTime::time);
  return list;
}

}  // namespace throng
