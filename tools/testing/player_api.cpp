// The methods of a test's player, which are those of its real client.
#include <cmath>

#include "server/scripting/api/options.h"
#include "server/scripting/values/targets.h"
#include "server/scripting/values/values.h"
#include "server/scripting/values/vector.h"
#include "tools/testing/test_api.h"

namespace throng {
namespace {

Client& ClientOf(lua_State* lua) { return TestApi::CheckPlayer(lua).machine.client; }

Client& SteeringClientOf(lua_State* lua) {
  if (!ClientOf(lua).IsInWorld() || !ClientOf(lua).Pawn()) Fail(lua, "the player has no pawn");
  return ClientOf(lua);
}

int Steer(lua_State* lua, const auto& change) {
  MoveInput input = SteeringClientOf(lua).GetInput();
  change(input);
  ClientOf(lua).SetInput(input);
  return 0;
}

int MovePlayer(lua_State* lua) {
  const double x = CheckNumber(lua, 2, "x", -kWorldExtentMetres, kWorldExtentMetres);
  const double y = CheckNumber(lua, 3, "y", -kWorldExtentMetres, kWorldExtentMetres);
  const double scale = MoveInput::kFullTilt / std::max(std::hypot(x, y), 1.0);
  return Steer(lua, [&](MoveInput& input) {
    input.x = static_cast<int16_t>(x * scale);
    input.y = static_cast<int16_t>(y * scale);
  });
}

int JumpPlayer(lua_State* lua) {
  return Steer(lua, [](MoveInput& input) { input.jump = true; });
}

int TurnPlayer(lua_State* lua) {
  return Steer(lua, [&](MoveInput& input) {
    input.yaw = CheckAngle(lua, 2);
    input.pitch = lua_isnoneornil(lua, 3) ? 0 : CheckAngle(lua, 3);
  });
}

// An actor or a component, and then a name. A component's member has its name first.
template <class Id>
std::pair<ActorId, Id> CheckMember(lua_State* lua, const auto ActorType::* members, const std::string& kind) {
  const Part part = CheckObject<Part>(lua, 2);
  const ActorType& type = WorldOf(lua).Game().Type(part.type);
  const std::string name =
      (part.index == 0 ? "" : type.components[part.index - 1].name + ".") + std::string(CheckText(lua, 3));
  const std::optional<Id> id = FindByName<Id>(type.*members, name);
  if (!id) Fail(lua, type.name + " has no " + kind + " " + Quote(name));
  return {part.actor, *id};
}

int CallServer(lua_State* lua) {
  const auto [actor, rpc] = CheckMember<RpcId>(lua, &ActorType::rpcs, "RPC");
  List arguments;
  for (int i = 4; i <= lua_gettop(lua); ++i) arguments.push_back(CheckValue(lua, i));
  OrFail(lua, ClientOf(lua).Call(actor, rpc, arguments));
  return 0;
}

int WriteProperty(lua_State* lua) {
  const auto [actor, property] = CheckMember<PropertyId>(lua, &ActorType::properties, "property");
  OrFail(lua, ClientOf(lua).Write(actor, property, CheckValue(lua, 4)));
  return 0;
}

AbilityId CheckAbilityName(lua_State* lua) {
  return CheckNamed<AbilityId>(lua, WorldOf(lua).Game().abilities, "ability");
}

// Gives the client's own verdict. With a fifth argument that is true, the server is asked whatever that is.
int BeginCast(lua_State* lua) {
  lua_settop(lua, 5);
  const AbilityId ability = CheckAbilityName(lua);
  const TargetHandle target = CheckTargetHandle(lua, 3, WorldOf(lua).Game().Ability(ability).targeting);
  const Record parameters = CheckRecord(lua, 4, "the parameters");
  TestApi::CheckPlayer(lua).verdicts.erase(ability);
  Verdict verdict = Verdict::kAccepted;
  if (lua_toboolean(lua, 5) != 0) {
    OrFail(lua, ClientOf(lua).RequestAbility(ability, target, parameters));
  } else {
    verdict = OrFail(lua, ClientOf(lua).ConfirmExecute(ability, target, parameters));
  }
  PushText(lua, NameOf(verdict));
  return 1;
}

int GetVerdict(lua_State* lua) {
  const auto& verdicts = TestApi::CheckPlayer(lua).verdicts;
  const auto verdict = verdicts.find(CheckAbilityName(lua));
  verdict != verdicts.end() ? PushText(lua, NameOf(verdict->second)) : lua_pushnil(lua);
  return 1;
}

template <Result<> (Client::*Ask)(AbilityId)>
int AskOfAbility(lua_State* lua) {
  OrFail(lua, (ClientOf(lua).*Ask)(CheckAbilityName(lua)));
  return 0;
}

int EquipSlot(lua_State* lua) {
  OrFail(lua, ClientOf(lua).Equip(
                  static_cast<size_t>(CheckNumber(lua, 2, "the slot", 0, kMaxInventorySlots, true))));
  return 0;
}

Record ViewOf(const Client& client, const Actor& actor) {
  const GameDefinition& game = client.Game();
  const ActorType& type = game.Type(actor.type);
  Record properties;
  for (size_t i = 0; i < type.properties.size(); ++i) {
    if (const std::optional<Value> value = client.Read(actor.id, static_cast<PropertyId>(i)))
      properties.push_back({type.properties[i].name, *value});
  }
  Record attributes;
  for (const AttributeAmount& own : type.kit.attributes) {
    if (const std::optional<double> value = client.GetAttribute(actor.id, own.attribute))
      attributes.push_back({game.Attribute(own.attribute).name, *value});
  }
  Record tags;
  const TagSet held = client.GetTags(actor.id).value_or(TagSet{});
  for (size_t i = 0; i < game.tags.size(); ++i) {
    if (held[i]) tags.push_back({game.tags[i].name, true});
  }
  const Pose pose = client.GetPose(actor.id).value_or(actor.pose);
  Record view{
      {"Level", std::string(NameOf(actor.level))},
      {"Position", Triple{ToMetres(pose.position.x), ToMetres(pose.position.y), ToMetres(pose.position.z)}},
      {"Yaw", ToDegrees(pose.yaw)},
      {"Properties", properties},
      {"Attributes", attributes},
      {"Tags", tags},
      {"Parent", client.ParentOf(actor.id)}};
  if (const std::optional<MontageState> playing = client.GetMontage(actor.id))
    view.push_back({"Montage", game.Montage(playing->montage).name});
  return view;
}

int SeeActor(lua_State* lua) {
  const Actor* actor = ClientOf(lua).Find(CheckObject<Part>(lua, 2).actor);
  actor != nullptr ? PushValue(lua, ViewOf(ClientOf(lua), *actor)) : lua_pushnil(lua);
  return 1;
}

// Gives what `describe` makes of each event about the RPC that the second argument names.
int GiveThoseOfRpc(lua_State* lua, const auto& events, const auto& describe) {
  const GameDefinition& game = WorldOf(lua).Game();
  const std::string_view name = CheckText(lua, 2);
  if (std::ranges::none_of(game.types, [&](const ActorType& type) { return type.FindRpc(name).has_value(); }))
    Fail(lua, "no type has an RPC " + Quote(name));
  List list;
  for (const auto& event : events) {
    if (game.Type(event.type).Rpc(event.rpc).name == name) list.emplace_back(describe(event));
  }
  PushValue(lua, list);
  return 1;
}

int GetCalls(lua_State* lua) {
  return GiveThoseOfRpc(lua, TestApi::CheckPlayer(lua).calls,
                        [](const on::Called& call) { return call.arguments; });
}

int GetRefusals(lua_State* lua) {
  return GiveThoseOfRpc(lua, TestApi::CheckPlayer(lua).refusals,
                        [](const on::CallRefused& refusal) { return std::string(NameOf(refusal.reason)); });
}

int GetDisconnect(lua_State* lua) {
  const std::optional<Farewell>& farewell = TestApi::CheckPlayer(lua).farewell;
  if (!farewell) return 0;
  PushText(lua, NameOf(farewell->reason));
  PushText(lua, farewell->text);
  return 2;
}

int GetOwnPawn(lua_State* lua) {
  ContextOf(lua).objects.PushActor(lua, ClientOf(lua).Pawn());
  return 1;
}

int SetLink(lua_State* lua) {
  TestApi::CheckPlayer(lua).machine.link = CheckLink(lua, 2);
  return 0;
}

int BeginLeave(lua_State* lua) {
  ClientOf(lua).Leave();
  return 0;
}

}  // namespace

Link CheckLink(lua_State* lua, int index) {
  constexpr double kDefaultRoundTrip = 0.05;
  const Options options(lua, index, {"RoundTrip", "Jitter", "Loss", "Kbit"});
  const auto number = [&](const char* key, double max, double usual) {
    return options.Push(key) ? CheckNumber(lua, -1, key, 0, max) : usual;
  };
  const double round_trip = number("RoundTrip", 10, kDefaultRoundTrip);
  const double jitter = number("Jitter", round_trip / 2, 0);
  Link link = Link::Symmetric(FromSeconds(round_trip), number("Loss", 1, 0), FromSeconds(jitter));
  link.down.kbit_per_second = static_cast<int>(std::ceil(number("Kbit", 1e6, 0)));
  return link;
}

void DefinePlayerClass(lua_State* lua) {
  DefineClass(lua, ScriptTestPlayer::kClass, {},
              {{"Move", MovePlayer},
               {"Jump", JumpPlayer},
               {"Look", TurnPlayer},
               {"Call", CallServer},
               {"Set", WriteProperty},
               {"BeginCast", BeginCast},
               {"GetVerdict", GetVerdict},
               {"Release", AskOfAbility<&Client::ReleaseAbility>},
               {"Cancel", AskOfAbility<&Client::CancelAbility>},
               {"Equip", EquipSlot},
               {"See", SeeActor},
               {"GetCalls", GetCalls},
               {"GetRefusals", GetRefusals},
               {"GetDisconnect", GetDisconnect},
               {"GetPawn", GetOwnPawn},
               {"SetLink", SetLink},
               {"BeginLeave", BeginLeave},
               {"IsPlaying",
                [](lua_State* l) {
                  return GiveFlag(
                      l, ClientOf(l).State() == ClientState::kReady && !ClientOf(l).IsReconnecting());
                }},
               {"GetCorrections", [](lua_State* l) {
                  lua_pushinteger(l, static_cast<lua_Integer>(ClientOf(l).Corrections()));
                  return 1;
                }}});
}

}  // namespace throng
