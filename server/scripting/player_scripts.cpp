#include "server/scripting/player_scripts.h"

#include "common/base/text.h"
#include "server/scripting/api/spawn_options.h"
#include "server/scripting/values/values.h"

namespace throng {
namespace {

// Its arguments are the hook and the hook's own, and its upvalue is where the answer goes. A wrong answer
// thus fails the call as any other error would.
int CallChoosePawn(lua_State* lua) {
  lua_call(lua, 2, 2);
  PawnChoice& choice = *static_cast<PawnChoice*>(lua_touserdata(lua, lua_upvalueindex(1)));
  choice.has_pawn = !lua_isboolean(lua, 1) || lua_toboolean(lua, 1) != 0;
  if (choice.has_pawn && !lua_isnil(lua, 1)) {
    if (lua_type(lua, 1) != LUA_TSTRING)
      Fail(lua, "the answer must be the name of a type, false for no pawn, or nothing for Game.Pawn");
    choice.type = CheckType(lua, 1);
  }
  const Options options(lua, 2, {"Position", "Yaw", "Values"});
  if (options.Push("Position")) choice.position = CheckPosition(lua, -1);
  if (options.Push("Yaw")) choice.yaw = CheckAngle(lua, -1);
  if (options.Push("Values"))
    choice.values = CheckSpawnValues(lua, choice.type.value_or(WorldOf(lua).Game().pawn_type));
  return 0;
}

}  // namespace

void PlayerScripts::Install(Hooks& hooks) {
  hooks.admit = std::bind_front(&PlayerScripts::Admit, this);
  hooks.choose_pawn = std::bind_front(&PlayerScripts::ChoosePawn, this);
  hooks.pawn_failed = [this](const Error& error) {
    context_.invoker.Report(Error{context_.content.game_script + ": " + error.message}, "ChoosePawn");
  };
  hooks.join = [this](PlayerId player) { Call("OnJoin", player); };
  hooks.suspend = [this](PlayerId player) { Call("OnSuspend", player); };
  hooks.resume = [this](PlayerId player) { Call("OnResume", player); };
  hooks.leave = [this](PlayerId player, DisconnectReason reason) {
    Call("OnLeave", player, [&](lua_State* lua) { PushText(lua, NameOf(reason)); });
  };
  hooks.forget = [this](PlayerId player) { context_.objects.Forget(player); };
}

bool PlayerScripts::Call(std::string_view hook, PlayerId player, const Sandbox::StackAccess& push_more,
                         const Sandbox::StackAccess& take) {
  const auto push = [&](lua_State* lua) {
    context_.game.Push(lua);
    context_.objects.PushClient(lua, player);
    if (push_more) push_more(lua);
  };
  return context_.invoker.Call(context_.content.game_script, hook, push, take);
}

// A hook that fails lets no one in.
std::optional<std::string> PlayerScripts::Admit(PlayerId player,
                                                const std::shared_ptr<const Account>& account) {
  context_.objects.Admit(player, account);
  if (!context_.invoker.Has(context_.content.game_script, "CanJoin")) return std::nullopt;
  std::optional<std::string> refusal = "";
  Call("CanJoin", player, {}, [&](lua_State* lua) {
    lua_settop(lua, 2);
    refusal = lua_toboolean(lua, 1) != 0 ? std::nullopt : std::optional(FarewellAt(lua, 2));
  });
  return refusal;
}

std::optional<PawnChoice> PlayerScripts::ChoosePawn(PlayerId player) {
  PawnChoice choice;
  const std::string& path = context_.content.game_script;
  if (!context_.invoker.Has(path, "ChoosePawn")) return choice;
  const auto push = [&](lua_State* lua) {
    lua_pushlightuserdata(lua, &choice);
    lua_pushcclosure(lua, CallChoosePawn, 1);
    context_.modules.PushMember(lua, path, "ChoosePawn");
    context_.game.Push(lua);
    context_.objects.PushClient(lua, player);
  };
  const bool ran = context_.invoker.Report(context_.sandbox.Call(push), "ChoosePawn");
  return ran ? std::optional(std::move(choice)) : std::nullopt;
}

}  // namespace throng
