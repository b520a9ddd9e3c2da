// The methods of clients and actors for their audiences.
#include "common/base/text.h"
#include "server/scripting/context.h"
#include "server/scripting/values/values.h"

namespace throng {
namespace {

constexpr int64_t kAudienceCost = 40;

std::string CheckAudienceName(lua_State* lua) {
  Sandbox::Charge(lua, kAudienceCost);
  const std::string_view name = CheckText(lua, 2);
  if (name.empty() || name.size() > kMaxNameBytes)
    Fail(lua, "an audience's name is 1 to " + std::to_string(kMaxNameBytes) + " bytes long");
  return std::string(name);
}

int JoinAudience(lua_State* lua) {
  const PlayerId player = CheckObject<ScriptClient>(lua, 1).player;
  const std::string name = CheckAudienceName(lua);
  if (SimulationOf(lua).GetPlayers().Contains(player))
    OrFail(lua, WorldOf(lua).GetAudiences().Join(player, name));
  return 0;
}

int LeaveAudience(lua_State* lua) {
  WorldOf(lua).GetAudiences().Leave(CheckObject<ScriptClient>(lua, 1).player, CheckAudienceName(lua));
  return 0;
}

int GetAudiences(lua_State* lua) {
  Sandbox::Charge(lua, kAudienceCost);
  const std::vector<std::string> names =
      WorldOf(lua).GetAudiences().NamesOf(CheckObject<ScriptClient>(lua, 1).player);
  PushValue(lua, List(names.begin(), names.end()));
  return 1;
}

int SetAudience(lua_State* lua) {
  OrFail(lua,
         WorldOf(lua).SetAudience(CheckActor(lua, 1), lua_isnoneornil(lua, 2) ? "" : CheckAudienceName(lua)));
  return 0;
}

int GetAudience(lua_State* lua) {
  const AudienceId audience = WorldOf(lua).AudienceOf(CheckActor(lua, 1));
  audience != kNoAudience ? PushText(lua, WorldOf(lua).GetAudiences().NameOf(audience)) : lua_pushnil(lua);
  return 1;
}

}  // namespace

void OpenAudienceApi(lua_State* lua) {
  ExtendClass(
      lua, ScriptClient::kClass,
      {{"JoinAudience", JoinAudience}, {"LeaveAudience", LeaveAudience}, {"GetAudiences", GetAudiences}});
  ExtendClass(lua, Part::kClass, {{"SetAudience", SetAudience}, {"GetAudience", GetAudience}});
}

}  // namespace throng
