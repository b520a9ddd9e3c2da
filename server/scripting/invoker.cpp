#include "server/scripting/invoker.h"

#include <algorithm>

#include "server/scripting/context.h"

namespace throng {
namespace {

// An error that repeats on every tick is logged this often.
constexpr double kLinesPerSecondPerPlace = 0.1;

std::string_view PlaceIn(std::string_view error) { return error.substr(0, error.find(": ")); }

}  // namespace

std::string DescribeTraceback(const std::vector<std::string>& traceback) {
  std::string text;
  for (size_t i = 0; traceback.size() > 1 && i < traceback.size(); ++i)
    text += (i == 0 ? "; traceback: " : ", from ") + traceback[i];
  return text;
}

bool Invoker::PushFunction(Modules::Script script, std::string_view function) {
  if (script == nullptr) return false;
  const Sandbox::Unmetered unmetered(context_.sandbox);
  if (Modules::PushMember(context_.sandbox.State(), script, function) == LUA_TFUNCTION) return true;
  lua_pop(context_.sandbox.State(), 1);
  return false;
}

bool Invoker::Has(const std::string& path, std::string_view function) {
  if (!PushFunction(context_.modules.ScriptAt(path), function)) return false;
  lua_pop(context_.sandbox.State(), 1);
  return true;
}

bool Invoker::Call(const std::string& path, std::string_view function,
                   const Sandbox::StackAccess& push_arguments, const Sandbox::StackAccess& take) {
  return Call(context_.modules.ScriptAt(path), function, push_arguments, take);
}

[[gnu::flatten]] bool Invoker::Call(Modules::Script script, std::string_view function,
                                    const Sandbox::StackAccess& push_arguments,
                                    const Sandbox::StackAccess& take) {
  if (!PushFunction(script, function)) return true;
  bool has_begun = false;
  const auto push = [&](lua_State* lua) {
    has_begun = true;
    lua_xmove(context_.sandbox.State(), lua, 1);
    push_arguments(lua);
  };
  // By reference, which spares std::function an allocation.
  const Result<> outcome = context_.sandbox.Call(std::ref(push), take);
  if (!has_begun) lua_pop(context_.sandbox.State(), 1);
  return outcome || Report(outcome, function);
}

[[gnu::noinline]] bool Invoker::Report(const Result<>& outcome, std::string_view during) {
  if (outcome) return true;
  ++failures_;
  ScriptError error{Printable(outcome.GetError().message, kMaxErrorBytes), std::string(during),
                    context_.sandbox.TakeTraceback(), 1, context_.world.Now()};
  const std::string place(PlaceIn(error.message));
  const Instant now = context_.world.Time();
  if (lines_.Admit(place, RateLimit::Of(kLinesPerSecondPerPlace, {}), now) && all_lines_.Admit(now))
    context_.options.log(Severity::kError,
                         error.message + " (in " + error.during + ")" + DescribeTraceback(error.traceback));

  auto earlier =
      std::ranges::find(recent_, place, [](const ScriptError& known) { return PlaceIn(known.message); });
  if (earlier != recent_.end()) {
    error.count += earlier->count;
  } else {
    recent_.resize(std::min(recent_.size() + 1, kMaxRecentErrors));
    earlier = recent_.end() - 1;
  }
  *earlier = std::move(error);
  std::rotate(recent_.begin(), earlier, earlier + 1);
  return false;
}

}  // namespace throng
