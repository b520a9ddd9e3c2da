// The Client class.
#include "server/scripting/context.h"
#include "server/scripting/values/json_shapes.h"
#include "server/scripting/values/values.h"

namespace throng {
namespace {

constexpr int64_t kOrderCost = 40;

PlayerId SelfOf(lua_State* lua) { return CheckObject<ScriptClient>(lua, 1).player; }

int DescribeClient(lua_State* lua) {
  PushText(lua, "Client " + std::to_string(CheckObject<ScriptClient>(lua, 1).number));
  return 1;
}

int GetClientId(lua_State* lua) {
  lua_pushinteger(lua, CheckObject<ScriptClient>(lua, 1).number);
  return 1;
}

int IsConnected(lua_State* lua) {
  return GiveFlag(lua, SimulationOf(lua).GetPlayers().Contains(SelfOf(lua)));
}

int IsSuspended(lua_State* lua) {
  return GiveFlag(lua, SimulationOf(lua).GetPlayers().IsSuspended(SelfOf(lua)));
}

int Kick(lua_State* lua) {
  Sandbox::Charge(lua, kOrderCost);
  SimulationOf(lua).GetPlayers().Kick(SelfOf(lua), FarewellAt(lua, 2));
  return 0;
}

int Possess(lua_State* lua) {
  Sandbox::Charge(lua, kOrderCost);
  const ActorId pawn = lua_isnoneornil(lua, 2) ? ActorId{} : CheckActor(lua, 2);
  if (pawn && WorldOf(lua).OwnerOf(pawn) != SelfOf(lua))
    Fail(lua, "a client can possess only its own actors; spawn this one with Owner = client");
  Players& players = SimulationOf(lua).GetPlayers();
  if (players.Contains(SelfOf(lua))) players.Possess(SelfOf(lua), pawn);
  return 0;
}

int GetAccount(lua_State* lua) {
  const Account* account = ContextOf(lua).objects.AccountOf(SelfOf(lua));
  account != nullptr && !account->name.empty() ? PushText(lua, account->name) : lua_pushnil(lua);
  return 1;
}

int GetClaims(lua_State* lua) {
  const Account* account = ContextOf(lua).objects.AccountOf(SelfOf(lua));
  PushJson(lua, account != nullptr ? account->claims : Record{});
  return 1;
}

int GetPawn(lua_State* lua) {
  ContextOf(lua).objects.PushActor(lua, SimulationOf(lua).GetPlayers().PawnOf(SelfOf(lua)));
  return 1;
}

int Owns(lua_State* lua) {
  const ActorId actor = CheckObject<Part>(lua, 2).actor;
  return GiveFlag(lua, WorldOf(lua).Contains(actor) && WorldOf(lua).OwnerOf(actor) == SelfOf(lua));
}

int GetOwnedActors(lua_State* lua) { return GiveActors(lua, WorldOf(lua).OwnedBy(SelfOf(lua))); }

int Order(lua_State* lua, const RelevancyChange& change) {
  Sandbox::Charge(lua, kOrderCost);
  WorldOf(lua).OrderView(SelfOf(lua), change);
  return 0;
}

int SetCaps(lua_State* lua) {
  relevancy::SetCaps change{lua_isnoneornil(lua, 4) ? kProximityBased : CheckGroup(lua, 4)};
  if (change.group == kAlwaysForeground) Fail(lua, "AlwaysForeground has no caps");
  if (!lua_isnoneornil(lua, 2) || !lua_isnoneornil(lua, 3)) {
    change.caps = {
        static_cast<uint16_t>(CheckNumber(lua, 2, "the foreground cap", 0, kMaxForegroundCap, true)),
        static_cast<uint16_t>(CheckNumber(lua, 3, "the midground cap", 0, kMaxMidgroundCap, true))};
  }
  return Order(lua, change);
}

int SetPriorityForOne(lua_State* lua) {
  return Order(lua, relevancy::SetPriority{CheckActor(lua, 2), CheckPriority(lua, 3)});
}

template <class Change>
int ChangeOrigin(lua_State* lua) {
  const Part* part = TestObject<Part>(lua, 2);
  return Order(lua, Change{part != nullptr ? Origin{part->actor} : Origin{CheckPosition(lua, 2)}});
}

}  // namespace

void OpenClientApi(lua_State* lua) {
  DefineClass(
      lua, ScriptClient::kClass,
      {{"__index", IndexOwnFieldOrMethod}, {"__newindex", AssignOwnField}, {"__tostring", DescribeClient}},
      {{"GetId", GetClientId},
       {"IsConnected", IsConnected},
       {"IsSuspended", IsSuspended},
       {"Kick", Kick},
       {"Possess", Possess},
       {"GetAccount", GetAccount},
       {"GetClaims", GetClaims},
       {"GetPawn", GetPawn},
       {"Owns", Owns},
       {"GetActors", GetOwnedActors},
       {"SetCaps", SetCaps},
       {"SetPriority", SetPriorityForOne},
       {"PushOrigin", ChangeOrigin<relevancy::PushOrigin>},
       {"RemoveOrigin", ChangeOrigin<relevancy::RemoveOrigin>}});
}

}  // namespace throng
