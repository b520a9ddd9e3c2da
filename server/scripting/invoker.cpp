#include "server/scripting/invoker.h"

#include "server/scripting/context.h"

namespace throng {
namespace {

// An error that repeats on every tick is logged this often.
constexpr double kLinesPerSecondPerPlace = 0.1;

}  // namespace

bool Invoker::Has(const std::string& path, std::string_view function) {
  if (path.empty()) return false;
  const Sandbox::Unmetered unmetered(context_.sandbox);
  const bool found = context_.modules.PushMember(context_.sandbox.State(), path, function) == LUA_TFUNCTION;
  lua_pop(context_.sandbox.State(), 1);
  return found;
}

bool Invoker::Call(const std::string& path, std::string_view function,
                   const Sandbox::StackAccess& push_arguments, const Sandbox::StackAccess& take) {
  const auto push = [&](lua_State* lua) {
    context_.modules.PushMember(lua, path, function);
    push_arguments(lua);
  };
  return !Has(path, function) || Report(context_.sandbox.Call(push, take), function);
}

bool Invoker::Report(const Result<>& outcome, std::string_view during) {
  if (outcome) return true;
  ++failures_;
  const std::string line = Printable(outcome.GetError().message, kMaxErrorBytes);
  const Instant now = context_.world.Time();
  if (lines_.Admit(line.substr(0, line.find(": ")), RateLimit::Of(kLinesPerSecondPerPlace, {}), now) &&
      all_lines_.Admit(now))
    context_.options.log(Severity::kError, line + " (in " + std::string(during) + ")");
  return false;
}

}  // namespace throng
