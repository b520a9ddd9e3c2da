// Calls the game script's hooks for a player's join, its lost connections and its leave.
#pragma once

#include "server/scripting/context.h"

namespace throng {

class PlayerScripts {
 public:
  explicit PlayerScripts(ScriptContext& context) : context_(context) {}

  void Install(Hooks& hooks);

 private:
  bool Call(std::string_view hook, PlayerId player, const Sandbox::StackAccess& push_more = {},
            const Sandbox::StackAccess& take = {});
  std::optional<std::string> Admit(PlayerId player, const std::shared_ptr<const Account>& account);
  std::optional<PawnChoice> ChoosePawn(PlayerId player);

  ScriptContext& context_;
};

}  // namespace throng
